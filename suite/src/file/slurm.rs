//! The `[slurm]` table.

use schemars::JsonSchema;
use serde::Deserialize;

use super::measure::{count, duration};
use super::spanned::{At, Scalar};
use crate::mistake::Mistake;
use crate::slurm::Resources;

/// What `bench-suite submit` asks of Slurm. Its options come before these.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WireSlurm {
    /// Tasks in the job array. The default is 4.
    shards: Option<At<u32>>,
    partition: Option<String>,
    account: Option<String>,
    /// For each task: a number, or a type and a number such as "h100:2".
    gpus: Option<Scalar>,
    /// Processors for each task. Kernels compile on all of them.
    cpus: Option<At<u32>>,
    /// Of one task, such as "2h". A task that runs out goes back into the queue and resumes.
    time_limit: Option<At<Scalar>>,
}

impl WireSlurm {
    pub fn check(&self) -> Result<Resources, Mistake> {
        let some_count = |written: &Option<At<u32>>| {
            written
                .as_ref()
                .map(|written| count(written, 1..=records::Shard::MAX_COUNT))
                .transpose()
        };
        Ok(Resources {
            shards: some_count(&self.shards)?,
            partition: self.partition.clone(),
            account: self.account.clone(),
            gpus: self.gpus.as_ref().map(|gpus| gpus.0.to_string()),
            cpus: some_count(&self.cpus)?,
            time_limit: self.time_limit.as_ref().map(duration).transpose()?,
        })
    }
}
