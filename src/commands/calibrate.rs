//! `bench-suite calibrate`.

use std::path::{Path, PathBuf};

use analysis::gate::calibration::{are_of_one_machine, calibrate};
use analysis::history::{Night, Opener};
use anyhow::ensure;
use records::CaseResult;
use reports::calibration::document;
use reports::render::{self, Templates};
use suite::Suite;

use super::run;
use super::selecting::Selecting;
use super::threshold::{Threshold, percentage};
use crate::exit::Exit;
use crate::output::{json, print, say, warn};

/// Compare this machine with itself: its noise, its false alarms, and the rounds that it needs.
///
/// Runs SUITE several times. SUITE may also be a folder of runs of unchanged code.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench-suite calibrate suites/regression.toml --slowdown 3%")]
pub struct Arguments {
    #[command(flatten)]
    selecting: Selecting,
    /// How often to run the suite. Every run is gated against every other
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(2..=100))]
    runs: u8,
    /// The slowdown that the gate should catch
    #[arg(long, value_name = "PERCENT", default_value = "3%", value_parser = percentage)]
    slowdown: f64,
    #[command(flatten)]
    threshold: Threshold,
    /// Where the runs go. The default is a new folder under `runs/`
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Use the kernels that `bench-suite build` wrote to this folder
    #[arg(long, value_name = "DIR")]
    kernels: Option<PathBuf>,
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    let options = arguments.threshold.options();
    ensure!(
        arguments.slowdown > options.threshold,
        "the gate lets a slowdown below its threshold pass. Raise --slowdown, or lower --threshold"
    );
    let source = &arguments.selecting.suite;
    let runs = if source.is_dir() { open(source)? } else { measure(&arguments)? };
    let calibration = calibrate(&runs, arguments.slowdown, &options)?;
    print(&match arguments.format {
        Format::Text => render::text(&document(&calibration)),
        Format::Markdown => render::markdown(&document(&calibration), &Templates::default())?,
        Format::Json => json(&calibration)?,
    })?;
    let failed = runs.iter().flat_map(|night| &night.run.cases).find(|it| it.fails_the_run());
    if let Some(CaseResult { case, .. }) = failed {
        say(&format!("Cases failed and are left out, such as {:?}.", case.name));
    }
    Ok(if failed.is_some() { Exit::Failure } else { Exit::Success })
}

fn open(folder: &Path) -> anyhow::Result<Vec<Night>> {
    let opener = Opener::default();
    let runs = opener.nights(folder)?;
    warn(&opener.into_warnings());
    ensure!(runs.len() > 1, "{} holds one run, and a calibration needs two", folder.display());
    ensure!(
        are_of_one_machine(&runs),
        "the runs in {} are from different devices. Calibrate each machine on its own",
        folder.display()
    );
    Ok(runs)
}

fn measure(arguments: &Arguments) -> anyhow::Result<Vec<Night>> {
    let suite = Suite::load(&arguments.selecting.suite)?;
    let default = run::folder::default_name("calibration");
    let folder = arguments.out.as_ref().unwrap_or(&default);
    let measure_once = |number: u8| {
        say(&format!("Run {number} of {}, into {}", arguments.runs, folder.display()));
        let name = format!("run-{number}");
        let run = run::Arguments {
            out: Some(folder.join(&name)),
            kernels: arguments.kernels.clone(),
            ..run::Arguments::of(arguments.selecting.clone())
        };
        let (run, _) = run::measure(&suite, run)?;
        Ok(Night::new(name, run))
    };
    (1..=arguments.runs).map(measure_once).collect()
}
