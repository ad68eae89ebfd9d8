//! `bench-suite doctor`.

use std::path::PathBuf;

use indicatif::HumanBytes;
use kernels::Target;
use kernels::compile::Store;
use records::Setup;
use suite::{Interrupt, Machine};

use crate::exit::Exit;
use crate::output::print;

/// Say what this machine can run, and how to get the rest.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench-suite doctor")]
pub struct Arguments {
    /// Count in the kernels that `bench-suite build` wrote to this folder.
    #[arg(long, value_name = "DIR")]
    kernels: Option<PathBuf>,
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    let mut machine = Machine::new(0, arguments.kernels.as_deref(), &Interrupt::default())?;
    for target in Target::ALL {
        let (state, detail) = machine
            .setup(target)
            .map_or_else(|reason| ("missing", reason), |setup| ("ready", describe(&setup)));
        print(&format!("{target:<18} {state:<8} {detail}\n"))?;
    }
    print(&format!(
        "\nCompiled kernels are cached in {}.\n",
        Store::user_cache().folder().display()
    ))?;
    Ok(Exit::Success)
}

fn describe(Setup { device, compiler, .. }: &Setup) -> String {
    // Either stands for a size that is not known.
    let memory = match device.memory_bytes {
        0 | u64::MAX => String::new(),
        bytes => HumanBytes(bytes).to_string(),
    };
    let driver =
        if device.driver.is_empty() { String::new() } else { format!("driver {}", device.driver) };
    let compiler = compiler
        .as_ref()
        .map(|compiler| format!("{} {}", compiler.name, compiler.version))
        .unwrap_or_default();
    [&device.name, &device.architecture, &memory, &driver, &compiler]
        .map(String::as_str)
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(", ")
}
