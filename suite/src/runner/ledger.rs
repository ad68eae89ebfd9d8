//! Entering planned cases in the run folder, where an earlier session may have begun them.

use std::collections::HashMap;

use records::{Case, Entry, Setup, Writer};

pub struct Ledger {
    pub writer: Writer,
    by_name: HashMap<String, usize>,
}

impl Ledger {
    pub fn new(writer: Writer) -> Self {
        let live = writer.run().cases.iter().enumerate().filter(|(_, result)| !result.stale);
        Self {
            by_name: live.map(|(index, result)| (result.case.name.clone(), index)).collect(),
            writer,
        }
    }

    /// The index of the case. Earlier results stand only if nothing about it has changed.
    pub fn enter(&mut self, mut case: Case, setup: &Setup) -> Result<usize, records::Error> {
        if let Some(&index) = self.by_name.get(&case.name) {
            let earlier = &self.writer.run().cases[index].case;
            case.setup = earlier.setup;
            if *earlier == case && is_alike(self.writer.run().setup_of(earlier), setup) {
                return Ok(index);
            }
            self.writer.append(Entry::Stale { case: index })?;
        }
        case.setup = self.writer.setup_index(setup)?;
        let name = case.name.clone();
        let index = self.writer.declare(case)?;
        self.by_name.insert(name, index);
        Ok(index)
    }
}

/// A requeued job may get another card of the same model; that alone makes nothing stale.
fn is_alike(earlier: &Setup, now: &Setup) -> bool {
    let mut earlier = earlier.clone();
    earlier.device.uuid.clone_from(&now.device.uuid);
    earlier.device.memory_bytes = now.device.memory_bytes;
    earlier == *now
}
