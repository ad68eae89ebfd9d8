//! `bench-suite merge`.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use records::Run;

use crate::exit::Exit;
use crate::output::{print, say};

/// Join the shards of a run into one run folder.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench-suite merge runs/shard-1 runs/shard-2 --out runs/whole")]
pub struct Arguments {
    /// Run folders, or a folder of them
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The run folder to make
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Join what there is when shards are missing or unfinished. Reports then say that it is partial
    #[arg(long)]
    partial: bool,
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    let mut parts = Vec::new();
    for folder in
        arguments.runs.iter().map(|path| folders_at(path)).collect::<Result<Vec<_>, _>>()?.concat()
    {
        parts.push((folder.display().to_string(), Run::open(&folder)?));
    }
    let missing = records::missing_shards(&parts)
        .into_iter()
        .map(|shard| format!("shard {shard} is missing"));
    let unfinished = parts
        .iter()
        .filter(|(_, run)| !run.is_complete())
        .map(|(name, _)| format!("{name} is unfinished"));
    let gaps: Vec<String> = missing.chain(unfinished).collect();
    let run = records::merge(parts).map_err(|records::MergeError(faults)| {
        records::MergeError([faults, gaps.clone()].concat())
    })?;
    if !gaps.is_empty() {
        let gaps = gaps.join(", and ");
        ensure!(
            arguments.partial,
            "{gaps}. Measure the rest with `run --shard I/N --resume`, or join what there is with --partial"
        );
        say(&format!("The run is partial: {gaps}."));
    }
    run.save(&arguments.out)?;
    print(&format!("{}\n", arguments.out.display()))?;
    Ok(Exit::Success)
}

fn folders_at(path: &Path) -> Result<Vec<PathBuf>, records::Error> {
    let inner = if path.is_dir() && !records::is_run_folder(path) {
        records::runs_in(path)?
    } else {
        Vec::new()
    };
    Ok(if inner.is_empty() { vec![path.to_owned()] } else { inner })
}
