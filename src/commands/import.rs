//! `bench-suite import`.

use std::path::PathBuf;

use analysis::import::{self, Imported};
use records::Status;
use reports::model::counted;

use crate::exit::Exit;
use crate::output::{print, say, warn};

/// Turn another program's results into a run folder.
///
/// Reads the JSON of Google Benchmark, nvbench and hyperfine, a criterion folder, the output of
/// BabelStream and of the Parallel Research Kernels, and a CSV with the columns case, round and
/// time_s (or time_ms, time_us, time_ns). It recognises the format itself.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench-suite import first.json second.json --out runs/baseline")]
pub struct Arguments {
    /// Result files of one program, or a folder of them. Each file adds its rounds
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The run folder to write. It must be empty, or not exist yet
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The commit that was measured, for `history` to name
    #[arg(long)]
    commit: Option<String>,
    /// The device that was measured, where the files name none. `compare` keeps devices apart
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    let Imported { mut run, warnings } = import::read(&arguments.files)?;
    warn(&warnings);
    run.manifest.commit = arguments.commit;
    for setup in run.setups.iter_mut().filter(|setup| setup.device.name.is_empty()) {
        setup.device.name = arguments.device.clone().unwrap_or_default();
    }
    run.save(&arguments.out)?;
    let untimed = run.cases.iter().filter(|result| result.status() != Status::Ok).count();
    let untimed =
        if untimed == 0 { String::new() } else { format!(", {untimed} of them failed or skipped") };
    say(&format!(
        "Imported {}: {}{untimed}.",
        run.manifest.title,
        counted(run.cases.len(), "case")
    ));
    print(&format!("{}\n", arguments.out.display()))?;
    Ok(Exit::Success)
}
