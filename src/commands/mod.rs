//! One file per subcommand.

mod build;
mod calibrate;
mod check;
mod compare;
mod describe;
mod doctor;
mod history;
mod import;
mod init;
mod list;
mod merge;
mod report;
mod reproduce;
mod run;
mod selecting;
mod submit;
mod threshold;
mod tune;

use clap::Subcommand;

use crate::exit::Exit;

/// Where runs go, and where the latest is looked for, unless the user names a folder.
const RUNS_FOLDER: &str = "runs";

#[derive(Subcommand)]
pub enum Command {
    Run(run::Arguments),
    Report(report::Arguments),
    Compare(compare::Arguments),
    History(history::Arguments),
    Calibrate(calibrate::Arguments),
    Import(import::Arguments),
    Tune(tune::Arguments),
    Reproduce(reproduce::Arguments),
    Submit(submit::Arguments),
    Merge(merge::Arguments),
    Build(build::Arguments),
    Check(check::Arguments),
    List(list::Arguments),
    Doctor(doctor::Arguments),
    Init(init::Arguments),
    Completions(describe::Completions),
    Schema(describe::Schema),
    #[command(name = suite::worker::SUBCOMMAND, hide = true)]
    Worker,
}

impl Command {
    pub fn execute(self) -> anyhow::Result<Exit> {
        match self {
            Self::Run(arguments) => run::execute(arguments),
            Self::Report(arguments) => report::execute(arguments),
            Self::Tune(arguments) => tune::execute(arguments),
            Self::Build(arguments) => build::execute(arguments),
            Self::Check(arguments) => check::execute(arguments),
            Self::List(arguments) => list::execute(arguments),
            Self::Doctor(arguments) => doctor::execute(arguments),
            Self::Reproduce(arguments) => reproduce::execute(arguments),
            Self::Submit(arguments) => submit::execute(arguments),
            Self::Merge(arguments) => merge::execute(arguments),
            Self::Init(arguments) => init::execute(arguments),
            Self::Completions(arguments) => describe::completions(arguments),
            Self::Schema(arguments) => describe::schema(arguments),
            Self::Worker => suite::worker::serve().map(|()| Exit::Success),
            Self::Compare(arguments) => compare::execute(arguments),
            Self::History(arguments) => history::execute(arguments),
            Self::Calibrate(arguments) => calibrate::execute(arguments),
            Self::Import(arguments) => import::execute(arguments),
        }
    }
}
