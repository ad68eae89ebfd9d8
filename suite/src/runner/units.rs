//! What a set of cases needs compiled.

use std::collections::HashMap;
use std::time::Duration;

use kernels::{Program, Target};

use crate::builder::Unit;
use crate::toolchains::Toolchains;

/// A program's own hash, and the builder's key for it.
pub type Keys = (String, String);
/// What mostly tells programs apart, and is quick to read: target, definitions and blocks.
type Outline = (Target, Vec<(String, String)>, Vec<[u32; 3]>);

#[derive(Default)]
pub struct Units {
    unsubmitted: HashMap<String, Unit>,
    /// Thousands of cases can share a program, and hashing its source is most of entering a case.
    hashed: HashMap<Outline, (Program, Keys)>,
}

impl Units {
    pub fn add(
        &mut self,
        toolchains: &mut Toolchains,
        target: Target,
        program: &Program,
        time_limit: Duration,
    ) -> Result<Keys, String> {
        let blocks = program.kernels.iter().map(|kernel| kernel.block).collect();
        let outline = (target, program.defines.clone(), blocks);
        if let Some((_, keys)) = self.hashed.get(&outline).filter(|(known, _)| known == program) {
            return Ok(keys.clone());
        }
        let unit = toolchains.unit(target, program, time_limit)?;
        let keys = (program.hash(), unit.key.clone());
        self.unsubmitted.entry(unit.key.clone()).or_insert(unit);
        self.hashed.insert(outline, (program.clone(), keys.clone()));
        Ok(keys)
    }

    /// Gives each unit once.
    pub fn take(&mut self, key: &str) -> Option<Unit> {
        self.unsubmitted.remove(key)
    }
}
