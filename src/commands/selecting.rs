//! The arguments that pick cases from a suite, shared by the commands that take one.

use std::path::PathBuf;

use anyhow::bail;
use kernels::Target;
use suite::{Available, Choice, Plan, Selection, Suite};

use crate::output::say;

#[derive(Clone, clap::Args)]
pub struct Selecting {
    /// The suite's TOML file.
    pub suite: PathBuf,
    /// Only these back ends, such as `cuda,sycl`, `cuda:nvcc` or `sycl:acpp`. One that is not
    /// available is an error.
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub backend: Vec<Choice>,
    /// Only cases whose name or workload contains this text.
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
}

impl Selecting {
    /// Also tells the user which back ends the plan goes without.
    pub fn plan(
        &self,
        suite: &Suite,
        probe: impl FnMut(Target) -> Result<Available, String>,
    ) -> anyhow::Result<(Selection, Plan)> {
        let selection = Selection::new(suite, &self.backend, probe)?;
        for (backend, reason) in &selection.missing {
            say(&format!("Skipping {backend}: {reason}."));
        }
        let mut plan = Plan::new(suite, &selection)?;
        if plan.is_empty() {
            bail!(
                "no experiment of this suite runs on these back ends. `bench-suite doctor` shows \
                 what this machine has; a `without_gpu` table lets an experiment run on the CPU"
            );
        }
        if let Some(text) = &self.filter {
            plan.filter(text);
            if plan.is_empty() {
                bail!("no case has `{text}` in its name. `bench-suite run --dry-run` lists them");
            }
        }
        Ok((selection, plan))
    }
}
