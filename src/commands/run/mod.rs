//! `bench-suite run`.

mod dry;
pub mod folder;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use records::{CaseResult, Manifest, Run, Shard, Writer};
use suite::{Choice, Machine, Suite};

use super::selecting::Selecting;
use crate::exit::{Exit, print, say};
use crate::{progress, signals};

/// Measure a suite into a run folder.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bench-suite run suites/paper.toml
  bench-suite run suites/paper.toml --backend cuda,sycl --filter gemm --out runs/gemm
  bench-suite run suites/paper.toml --out runs/gemm --resume")]
pub struct Arguments {
    #[command(flatten)]
    pub selecting: Selecting,
    /// The run folder. The default is a new one under `runs/`.
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Use the kernels that `bench-suite build` wrote to this folder.
    #[arg(long, value_name = "DIR")]
    pub kernels: Option<PathBuf>,
    /// Finish the run in `--out`, or the latest run of this suite, measuring only what it lacks.
    #[arg(long)]
    pub resume: bool,
    /// Measure only part I of N. `merge` joins the parts.
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<(u32, u32)>,
    /// The GPUs to share the cases among, such as `0,1,2,3`. They must be of one model.
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub devices: Vec<usize>,
    /// List the cases and the memory that they need, and measure nothing.
    #[arg(long)]
    pub dry_run: bool,
}

fn shard(text: &str) -> Result<(u32, u32), String> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    numbers.filter(|(index, count)| Shard::exists(*index, *count)).ok_or_else(|| {
        format!("write it as 2/4: shards count from 1, and there are at most {}", Shard::MAX_COUNT)
    })
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    let suite = Suite::load(&arguments.selecting.suite)?;
    let Some((run, folder)) = measure(&suite, arguments)? else { return Ok(Exit::Success) };
    print(&reports::summary(&run))?;
    say(&format!("The run is in {0}. See it with: bench-suite report {0}", folder.display()));
    Ok(if run.cases.iter().any(CaseResult::fails_the_run) { Exit::Failure } else { Exit::Success })
}

/// The finished run and its folder, or `None` after a dry run.
pub fn measure(suite: &Suite, mut arguments: Arguments) -> anyhow::Result<Option<(Run, PathBuf)>> {
    let started = Instant::now();
    let resumed =
        if arguments.resume { folder::to_resume(arguments.out.as_deref(), suite)? } else { None };
    resumed.iter().try_for_each(|(_, earlier)| arguments.take_selection_of(earlier))?;
    let interrupt = signals::watch()?;
    let mut machines = arguments.machines(&interrupt)?;
    let planned = arguments.selecting.plan(suite, |target| machines[0].probe(target));
    // Either would have made a back end seem missing.
    signals::pass_on(&interrupt)?;
    machines[0].check_cache()?;
    let (selection, mut plan) = planned?;
    let manifest = Manifest {
        backends: arguments.selecting.backend.iter().map(ToString::to_string).collect(),
        filter: arguments.selecting.filter.clone(),
        shard: arguments.shard.map(|(index, count)| Shard {
            index,
            count,
            plan: plan.fingerprint(),
        }),
        ..suite::provenance::manifest(suite, &selection)
    };
    if let Some((index, count)) = arguments.shard {
        plan = plan.split(count as usize).swap_remove(index as usize - 1);
    }
    if manifest.without_gpu {
        say("This run uses no GPU: it measures the CPU, at the suite's `without_gpu` sizes.");
    }
    if arguments.dry_run {
        return print(&dry::describe(&plan)).map(|()| None);
    }

    let (writer, folder) = match resumed {
        Some((folder, earlier)) => (folder::resume(&folder, &earlier, &manifest)?, folder),
        None => {
            let folder = arguments.out.map_or_else(|| folder::create(&manifest, suite), Ok)?;
            (Writer::create(&folder, manifest)?, folder)
        }
    };
    let run =
        suite::execute(suite, plan, &mut machines, writer, &progress::Display::new(), started);
    drop(machines);
    if !run.as_ref().is_ok_and(Run::is_complete) {
        say(&format!(
            "What was finished is in {0}. To go on, repeat the command with: --out {0} --resume",
            folder.display()
        ));
    }
    signals::pass_on(&interrupt)?;
    Ok(Some((run?, folder)))
}

impl Arguments {
    /// A plain run of the selected cases.
    pub fn of(selecting: Selecting) -> Self {
        Self {
            selecting,
            out: None,
            kernels: None,
            resume: false,
            shard: None,
            devices: Vec::new(),
            dry_run: false,
        }
    }

    /// Selects the cases that an earlier run did.
    pub fn take_selection_of(&mut self, earlier: &Manifest) -> anyhow::Result<()> {
        let backends: Vec<Choice> = earlier
            .backends
            .iter()
            .map(|name| name.parse())
            .collect::<Result<_, String>>()
            .map_err(anyhow::Error::msg)?;
        let shard = earlier.shard.as_ref().map(|shard| (shard.index, shard.count));
        let Selecting { backend, filter, .. } = &mut self.selecting;
        let agrees = (backend.is_empty() || *backend == backends)
            && (filter.is_none() || *filter == earlier.filter)
            && (self.shard.is_none() || self.shard == shard);
        ensure!(
            agrees,
            "that run was begun with another --backend, --filter or --shard. Leave them out to go on with it"
        );
        (*backend, *filter, self.shard) = (backends, earlier.filter.clone(), shard);
        Ok(())
    }

    fn machines(&self, interrupt: &suite::Interrupt) -> anyhow::Result<Vec<Machine>> {
        let (first, others) = self.devices.split_first().unwrap_or((&0, &[]));
        let first = Machine::new(*first, self.kernels.as_deref(), interrupt)?;
        let mut machines: Vec<Machine> =
            others.iter().map(|ordinal| first.with_gpu(*ordinal)).collect::<Result<_, _>>()?;
        machines.insert(0, first);
        Ok(machines)
    }
}
