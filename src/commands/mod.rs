//! One file per subcommand.

mod report;
mod tune;

use clap::Subcommand;

use crate::exit::Exit;

/// Where runs go, and where the latest is looked for, unless the user names a folder.
const RUNS_FOLDER: &str = "runs";

#[derive(Subcommand)]
pub enum Command {
    Tune(tune::Arguments),
    Report(report::Arguments),
}

impl Command {
    pub fn execute(self) -> anyhow::Result<Exit> {
        match self {
            Self::Tune(arguments) => tune::execute(arguments),
            Self::Report(arguments) => report::execute(arguments),
        }
    }
}
