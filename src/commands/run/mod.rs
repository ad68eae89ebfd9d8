//! `bench-suite run`.

mod dry;
pub mod folder;
mod session;

use std::path::PathBuf;

use anyhow::ensure;
use records::{Manifest, Run, Shard};
use suite::{Choice, Suite};

use self::session::Session;
use super::selecting::Selecting;
use crate::exit::Exit;
use crate::output::{print, say};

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
    if arguments.dry_run {
        print(&dry::describe(&Session::prepare(&suite, arguments)?.plan))?;
        return Ok(Exit::Success);
    }
    let (run, folder) = measure(&suite, arguments)?;
    print(&reports::summary(&run))?;
    say(&format!("The run is in {0}. See it with: bench-suite report {0}", folder.display()));
    Ok(Exit::of_run(&run))
}

/// The finished run, and its folder.
pub fn measure(suite: &Suite, arguments: Arguments) -> anyhow::Result<(Run, PathBuf)> {
    Session::prepare(suite, arguments)?.measure()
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
}
