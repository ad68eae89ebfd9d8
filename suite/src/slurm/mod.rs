//! Running a suite on Slurm: an array with a task for each shard, and a merge that waits for it.
//!
//! Users' text reaches `sbatch` and the job only as arguments, never as part of a script.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, ensure};

const TASK_SCRIPT: &str = include_str!("task.sh");
const MERGE_SCRIPT: &str = "#!/bin/sh\nexec \"$@\"\n";
/// How long before its time limit a task is told to stop and requeue itself. Slurm may send the
/// signal up to a minute earlier still.
const WARNING_SECONDS: u64 = 40;
const SHORTEST_TIME_LIMIT: Duration = Duration::from_secs(120);
const DEFAULT_SHARDS: u32 = 4;

/// What to ask of Slurm. Anything unset is left to the cluster's defaults.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub shards: Option<u32>,
    pub partition: Option<String>,
    pub account: Option<String>,
    /// For each task, as Slurm's `--gres=gpu:` takes it: `1`, or `h100:2`.
    pub gpus: Option<String>,
    pub cpus: Option<u32>,
    pub time_limit: Option<Duration>,
}

impl Resources {
    pub fn or(self, other: &Self) -> Self {
        let other = other.clone();
        Self {
            shards: self.shards.or(other.shards),
            partition: self.partition.or(other.partition),
            account: self.account.or(other.account),
            gpus: self.gpus.or(other.gpus),
            cpus: self.cpus.or(other.cpus),
            time_limit: self.time_limit.or(other.time_limit),
        }
    }

    fn gpu_count(&self) -> anyhow::Result<u32> {
        let Some(gpus) = &self.gpus else { return Ok(0) };
        let count = gpus.rsplit(':').next().and_then(|count| count.parse::<u8>().ok());
        count
            .map(u32::from)
            .with_context(|| format!("`{gpus}` is no number of GPUs: write 1, or h100:2"))
    }

    /// The options of both jobs.
    fn placement(&self) -> Vec<String> {
        let options = [("partition", &self.partition), ("account", &self.account)];
        options
            .into_iter()
            .filter_map(|(option, value)| Some(format!("--{option}={}", value.as_ref()?)))
            .collect()
    }

    fn of_a_task(&self) -> anyhow::Result<Vec<String>> {
        ensure!(
            self.time_limit.is_none_or(|limit| limit >= SHORTEST_TIME_LIMIT),
            "a task needs a time limit of at least 2min, to measure something before it is warned to stop"
        );
        let has_gpus = self.gpu_count()? > 0;
        let gpus = self.gpus.as_ref().filter(|_| has_gpus).map(|gpus| format!("--gres=gpu:{gpus}"));
        let cpus = self.cpus.map(|cpus| format!("--cpus-per-task={cpus}"));
        let minutes =
            self.time_limit.map(|limit| format!("--time={}", limit.as_secs().div_ceil(60)));
        Ok([gpus, cpus, minutes].into_iter().flatten().collect())
    }
}

pub struct Submission {
    pub resources: Resources,
    /// The merged run. Shards, logs and scripts go into [`Submission::work_folder`].
    pub out: PathBuf,
    /// Of `bench-suite run`, less those that the submission adds.
    pub run_arguments: Vec<OsString>,
}

impl Submission {
    pub fn work_folder(&self) -> PathBuf {
        self.out.with_added_extension("shards")
    }

    fn sbatch(&self, name: &str, log: &str) -> Command {
        // sbatch reads `%` in the path of a log as a pattern.
        let work = self.work_folder().to_string_lossy().replace('%', "%%");
        let mut command = Command::new("sbatch");
        command.args(["--parsable", "--nodes=1", "--open-mode=append"]);
        command
            .args([format!("--job-name={name}"), format!("--output={work}/{log}")])
            .args(self.resources.placement());
        command
    }

    pub fn array(&self) -> anyhow::Result<Command> {
        let (work, shards) = (self.work_folder(), self.resources.shards.unwrap_or(DEFAULT_SHARDS));
        let mut command = self.sbatch("bench-suite", "%a.log");
        command
            .args([
                format!("--array=1-{shards}"),
                "--requeue".to_owned(),
                format!("--signal=B:USR1@{WARNING_SECONDS}"),
            ])
            .args(self.resources.of_a_task()?);
        command.arg(work.join("task.sh")).arg(shards.to_string()).arg(&work);
        command.arg(std::env::current_exe()?).arg("run").args(&self.run_arguments);
        let gpus: Vec<String> =
            (0..self.resources.gpu_count()?).map(|gpu| gpu.to_string()).collect();
        command.args((gpus.len() > 1).then(|| format!("--devices={}", gpus.join(","))));
        Ok(command)
    }

    /// It waits for the tasks however they end: one with a failed case exits with 1, and is whole.
    pub fn merge(&self, array_job: &str, wait: bool) -> anyhow::Result<Command> {
        let work = self.work_folder();
        let mut command = self.sbatch("bench-suite-merge", "merge.log");
        command
            .arg(format!("--dependency=afterany:{array_job}"))
            .arg("--time=10")
            .args(wait.then_some("--wait"));
        command
            .arg(work.join("merge.sh"))
            .arg(std::env::current_exe()?)
            .arg("merge")
            .arg(&work)
            .arg("--out")
            .arg(&self.out);
        Ok(command)
    }

    pub fn write_scripts(&self) -> anyhow::Result<()> {
        let write = |work: &Path| {
            fs::create_dir_all(work)?;
            fs::write(work.join("task.sh"), TASK_SCRIPT)?;
            fs::write(work.join("merge.sh"), MERGE_SCRIPT)
        };
        write(&self.work_folder())
            .with_context(|| format!("cannot write to {}", self.work_folder().display()))
    }
}

/// Runs an `sbatch` command, and gives the job's number.
pub fn submit(mut sbatch: Command) -> anyhow::Result<String> {
    let output = sbatch
        .stdin(Stdio::null())
        .output()
        .context("cannot run sbatch. Submit from a login node of a Slurm cluster")?;
    let printed = String::from_utf8_lossy(&output.stdout);
    // With several clusters it is `NUMBER;CLUSTER`.
    let job = printed.trim().split(';').next().unwrap_or_default();
    ensure!(
        !job.is_empty(),
        "Slurm refused the job: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(job.to_owned())
}
