//! `bench-suite build`.

use std::path::PathBuf;

use suite::{Prebuilder, Suite};

use super::selecting::Selecting;
use crate::exit::Exit;
use crate::output::{print, say};
use crate::{progress, signals};

/// Compile a suite's kernels for a GPU that need not be here.
#[derive(clap::Args)]
#[command(after_help = "Example, on a login node and then on a compute node:
  bench-suite build suites/paper.toml --arch sm_90 --out kernels-h100
  bench-suite run suites/paper.toml --kernels kernels-h100")]
pub struct Arguments {
    #[command(flatten)]
    selecting: Selecting,
    /// The GPU's architecture: sm_80 for an A100, sm_90 for an H100.
    #[arg(long, value_parser = architecture)]
    arch: String,
    /// The folder to write. Kernels that are in it already stay.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

fn architecture(text: &str) -> Result<String, String> {
    let text = text.trim().to_lowercase();
    let number = text
        .strip_prefix("sm_")
        .and_then(|number| number.parse::<u16>().ok())
        .filter(|number| (50..1000).contains(number));
    number.map(|number| format!("sm_{number}")).ok_or_else(|| {
        "write it as sm_90; `bench-suite doctor` on the GPU's machine shows it".to_owned()
    })
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    let suite = Suite::load(&arguments.selecting.suite)?;
    let mut prebuilder = Prebuilder::new(&arguments.arch)?;
    let (_, plan) = arguments.selecting.plan(&suite, |target| prebuilder.probe(target))?;
    let interrupt = signals::watch()?;
    let built = prebuilder.build(&plan, &arguments.out, &progress::Display::new(), &interrupt);
    signals::pass_on(&interrupt)?;
    let built = built?;
    built.notes.iter().for_each(|note| say(note));
    for (case, failure) in &built.failures {
        say(&format!("{}: {failure}", case.name));
    }
    print(&format!(
        "Built {} kernels for {} in {}.\n",
        built.kernels,
        arguments.arch,
        arguments.out.display()
    ))?;
    let only_expected_failures = built.failures.iter().all(|(case, failure)| {
        case.stage == records::Stage::Screening || failure.status == records::Status::Unsupported
    });
    Ok(if only_expected_failures { Exit::Success } else { Exit::Failure })
}
