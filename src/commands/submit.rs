//! `bench-suite submit`.

use std::ffi::OsString;
use std::path::{self, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use records::{Run, Shard};
use suite::slurm::{self, Resources, Submission};
use suite::{Plan, Selection, Suite};

use super::run::folder;
use super::selecting::Selecting;
use crate::exit::Exit;
use crate::output::{print, say, warn};

/// Run a suite on Slurm, as a job array with a merge that follows it.
///
/// Options come before the suite's [slurm] table. Submitting again with the same --out measures
/// only what the shards still lack.
#[derive(clap::Args)]
#[command(after_help = "Example:
  bench-suite submit suites/paper.toml --shards 8 --partition gpu --gpus 1 --time-limit 30min")]
pub struct Arguments {
    #[command(flatten)]
    selecting: Selecting,
    /// The merged run. Shards and logs go beside it, into DIR.shards
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Use the kernels that `bench-suite build` wrote to this folder
    #[arg(long, value_name = "DIR")]
    kernels: Option<PathBuf>,
    /// Tasks in the job array [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Shard::MAX_COUNT)))]
    shards: Option<u32>,
    /// The partition of both jobs
    #[arg(long)]
    partition: Option<String>,
    /// The account to charge
    #[arg(long)]
    account: Option<String>,
    /// GPUs for each task: a number, or a type and a number such as h100:2
    #[arg(long, value_name = "N")]
    gpus: Option<String>,
    /// Processors for each task
    #[arg(long, value_name = "N")]
    cpus: Option<u32>,
    /// Of one task, such as 2h. A task that runs out goes back into the queue and resumes
    #[arg(long, visible_alias = "time", value_name = "TIME", value_parser = time_limit)]
    time_limit: Option<Duration>,
    /// Return when the run is merged, with the exit status of `run`
    #[arg(long)]
    wait: bool,
    /// Print the sbatch commands, and submit nothing
    #[arg(long)]
    dry_run: bool,
}

fn time_limit(text: &str) -> Result<Duration, String> {
    suite::parse_duration(text)
        .ok_or_else(|| "give it units, as in 90min or \"1h 30min\"".to_owned())
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    let Arguments {
        selecting,
        out,
        kernels,
        shards,
        partition,
        account,
        gpus,
        cpus,
        time_limit,
        wait,
        dry_run,
    } = arguments;
    let suite = Suite::load(&selecting.suite)?;
    // A mistake shows now, and not after hours in the queue.
    Plan::check(&suite, &Selection::everything(&suite, true))?;
    if let Some(text) = &selecting.filter {
        warn_if_nothing_matches(&suite, text)?;
    }
    let out = path::absolute(out.unwrap_or_else(|| folder::default_name(suite.stem())))?
        .components()
        .collect::<PathBuf>();
    ensure!(
        !out.read_dir().is_ok_and(|mut entries| entries.next().is_some()),
        records::Error::Occupied(out)
    );

    let resources =
        Resources { shards, partition, account, gpus, cpus, time_limit }.or(&suite.slurm);
    let submission =
        Submission { resources, out, run_arguments: run_arguments(&selecting, kernels)? };
    if dry_run {
        print(&format!("{:?}\n{:?}\n", submission.array()?, submission.merge("ARRAY", wait)?))?;
        return Ok(Exit::Success);
    }
    let array = submission.array()?;
    submission.write_scripts()?;
    let array = slurm::submit(array)?;
    let work = submission.work_folder();
    say(&format!("Submitted the job array {array}. Its shards and logs go to {}.", work.display()));
    let merge = slurm::submit(submission.merge(&array, wait)?).with_context(|| {
        format!(
            "the array runs, but its merge was not submitted. When it ends, run \
             `bench-suite merge {} --out {}`",
            work.display(),
            submission.out.display()
        )
    })?;
    say(&format!("Job {merge} merges them."));
    print(&format!("{}\n", submission.out.display()))?;
    if !wait {
        return Ok(Exit::Success);
    }
    let run = Run::open(&submission.out).with_context(|| {
        format!("the run was not merged; the logs in {} say why", work.display())
    })?;
    Ok(Exit::of_run(&run))
}

/// Only a warning: names also hold a node's toolchain, and counts that follow its device.
fn warn_if_nothing_matches(suite: &Suite, filter: &str) -> anyhow::Result<()> {
    for has_gpu in [true, false] {
        let mut plan = Plan::new(suite, &Selection::everything(suite, has_gpu))?;
        plan.filter(filter);
        if !plan.is_empty() {
            return Ok(());
        }
    }
    warn(&[format!(
        "no case has `{filter}` in its name here. Unless it names a toolchain or a size of the \
         nodes, every task will fail"
    )]);
    Ok(())
}

fn run_arguments(selecting: &Selecting, kernels: Option<PathBuf>) -> anyhow::Result<Vec<OsString>> {
    let mut arguments = vec![path::absolute(&selecting.suite)?.into_os_string()];
    arguments.extend(selecting.backend.iter().map(|backend| format!("--backend={backend}").into()));
    arguments.extend(selecting.filter.iter().map(|text| format!("--filter={text}").into()));
    if let Some(kernels) = kernels {
        arguments.extend(["--kernels".into(), path::absolute(kernels)?.into_os_string()]);
    }
    Ok(arguments)
}
