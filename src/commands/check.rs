//! `bench-suite check`.

use std::path::PathBuf;

use suite::{Plan, Selection, Suite};

use crate::exit::Exit;
use crate::output::print;

/// Look for mistakes in a suite, running nothing.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench-suite check suites/paper.toml")]
pub struct Arguments {
    /// The suite's TOML file.
    suite: PathBuf,
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    let suite = Suite::load(&arguments.suite)?;
    let cases = |has_gpu| Plan::check(&suite, &Selection::everything(&suite, has_gpu));
    let (with_gpu, without_gpu) = (cases(true)?, cases(false)?);
    print(&format!(
        "The suite is valid: {} experiment(s), {with_gpu} cases with every back end, {without_gpu} with no GPU.\n",
        suite.experiment_count()
    ))?;
    Ok(Exit::Success)
}
