//! `bench-suite tune SUITE`.

use std::path::PathBuf;

use anyhow::ensure;
use records::{Run, TuneRequest};
use suite::{Choice, Suite};

use super::Format;
use crate::commands::run;
use crate::commands::selecting::Selecting;
use crate::exit::Exit;
use crate::output::{print, say};

#[derive(clap::Args)]
#[group(id = "live_arguments", conflicts_with = "spaces")]
pub struct Arguments {
    /// The suite to tune, or the folder of an earlier search to export again
    #[arg(required_unless_present = "spaces")]
    pub suite: Option<PathBuf>,
    /// Only these back ends, such as `cuda,sycl`
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    backend: Vec<Choice>,
    /// The run folder. The default is a new one under `runs/`
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Use the kernels that `bench-suite build` wrote to this folder
    #[arg(long, value_name = "DIR")]
    kernels: Option<PathBuf>,
    /// Finish the search in `--out`
    #[arg(long, requires = "out")]
    resume: bool,
}

pub fn execute(path: PathBuf, arguments: super::Arguments) -> anyhow::Result<Exit> {
    let format = arguments.format;
    let (run, why_no_search) = if records::is_run_folder(&path) {
        (
            Run::open(&path)?,
            "this run holds no search. Tune its suite, or see the best of a sweep in its report",
        )
    } else {
        (
            search(path, arguments)?,
            "there was nothing to tune: no experiment has more than one valid setting of its parameters. Give one a `space`",
        )
    };
    ensure!(!run.searches.is_empty(), why_no_search);
    print(&match format {
        Format::Text => reports::best::text(&run),
        Format::Json => reports::best::json(&run),
        Format::Header => reports::best::header(&run),
    })?;
    Ok(Exit::of_run(&run))
}

fn search(path: PathBuf, arguments: super::Arguments) -> anyhow::Result<Run> {
    let super::Arguments {
        live: Arguments { backend, out, kernels, resume, .. },
        strategy,
        budget,
        seed,
        filter,
        ..
    } = arguments;
    let mut suite = Suite::load(&path)?;
    let budget = budget.map(|budget| u32::try_from(budget).unwrap_or(u32::MAX));
    suite.tune_everything(TuneRequest { strategy, budget })?;
    suite.seed = seed.map_or(suite.seed, u64::from);
    let selecting = Selecting { suite: path, backend, filter };
    let (run, folder) = run::measure(
        &suite,
        run::Arguments { out, kernels, resume, ..run::Arguments::of(selecting) },
    )?;
    say(&format!(
        "The run is in {0}. Export it with: bench-suite tune {0} --format header",
        folder.display()
    ));
    Ok(run)
}
