//! `bench-suite completions` and `bench-suite schema`: the program, described to shells and editors.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::exit::Exit;
use crate::output::print;

/// Print a script that completes commands in a shell.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(bench-suite completions bash)")]
pub struct Completions {
    shell: Shell,
}

/// Print the JSON schema of a suite, for editors.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench-suite schema > suite.schema.json")]
pub struct Schema {}

pub fn completions(arguments: Completions) -> anyhow::Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut crate::Cli::command(),
        "bench-suite",
        &mut script,
    );
    print(&String::from_utf8(script)?).map(|()| Exit::Success)
}

pub fn schema(Schema {}: Schema) -> anyhow::Result<Exit> {
    print(&suite::Suite::schema()).map(|()| Exit::Success)
}
