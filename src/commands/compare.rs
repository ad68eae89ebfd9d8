//! `bench-suite compare`.

use std::path::{Path, PathBuf};

use analysis::gate::{self, Comparison, Decision, Options};
use analysis::history::{self, Night, Opener, Standing};
use analysis::import::name_of;
use anyhow::ensure;
use records::Run;
use reports::comparison::{SUMMARY_ROW_LIMIT, document};
use reports::model::Section;
use reports::render::{self, Templates};

use super::threshold::Threshold;
use crate::exit::Exit;
use crate::output::{json, print, say, warn};

/// Gate a run against a baseline.
///
/// Exits with 0 if the run passes; 1 for a confirmed slowdown, or a case that was fine and now
/// fails or is missing; 2 for bad input; 3 if no test is possible.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bench-suite compare runs/main runs/branch\n  \
                        bench-suite compare history/ runs/tonight --record --format markdown")]
pub struct Arguments {
    /// A run folder, a file that `import` reads, or a history: a folder of either
    base: PathBuf,
    /// A run folder, a file that `import` reads, or a folder of such files
    new: PathBuf,
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Text)]
    format: Format,
    /// Also write comparison.html, comparison.json and junit.xml into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threshold: Threshold,
    /// How many of a history's latest runs make up the baseline
    #[arg(long, value_name = "RUNS", default_value_t = gate::DEFAULT_WINDOW as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=history::RUN_LIMIT as i64))]
    window: u16,
    /// Exit with 3 if a case that was tested stays undecided
    #[arg(long)]
    strict: bool,
    /// Add NEW to the history BASE, which may not exist yet. A run that fails is kept out of the
    /// baseline
    #[arg(long)]
    record: bool,
    /// Take NEW as the new baseline whatever the verdict, and pass
    #[arg(long, requires = "record")]
    accept: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
    Junit,
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    let Arguments { base, record, accept, strict, window, .. } = &arguments;
    let options =
        Options { window: usize::from(*window), strict: *strict, ..arguments.threshold.options() };
    ensure!(
        !record || history::is_history(base)?,
        "--record adds to a folder of runs, and {} is none. Name a new folder to start a history",
        base.display()
    );
    let (opener, path) = (Opener::default(), history::latest_in(&arguments.new)?);
    let (baseline, run) = opener.sides(base, &path)?;
    warn(&opener.into_warnings());
    ensure!(*record || !baseline.is_empty(), no_baseline(base));
    let kept = record.then(|| run.clone());
    let new = Night::new(name_of(&path), run);
    let mut comparison = match gate::compare(&baseline, &new, &options) {
        // A run that is accepted anyway need have nothing in common with the old ones.
        Err(_) if *accept => gate::compare(&[], &new, &options),
        comparison => comparison,
    }?;
    comparison.accepted = *accept;
    if let Some(folder) = &arguments.out {
        save(&comparison, folder)?;
    }
    if let Some(run) = kept {
        keep(base, &run, &comparison)?;
    }
    print(&match arguments.format {
        Format::Text => render::text(&document(&comparison, usize::MAX)),
        Format::Markdown => {
            render::markdown(&document(&comparison, SUMMARY_ROW_LIMIT), &Templates::default())?
        }
        Format::Json => json(&comparison)?,
        Format::Junit => reports::junit(&comparison),
    })?;
    Ok(exit_of(&comparison))
}

fn exit_of(comparison: &Comparison) -> Exit {
    match comparison.decision {
        Decision::Fail if !comparison.accepted => Exit::Failure,
        Decision::Undecided if !comparison.accepted => Exit::Undecided,
        _ => Exit::Success,
    }
}

/// Gates one run against another by the defaults, and prints the result as text.
pub fn two_runs(base: (&Path, Run), new: (&Path, Run)) -> anyhow::Result<Exit> {
    let [base, new] = [base, new].map(|(path, run)| Night::new(name_of(path), run));
    let comparison = gate::compare(&[base], &new, &Options::default())?;
    print(&render::text(&document(&comparison, usize::MAX)))?;
    Ok(exit_of(&comparison))
}

/// The comparison as a part of a report. With no `path`, the run is the latest.
pub fn section(base: &Path, path: Option<&PathBuf>, run: &Run) -> anyhow::Result<Section> {
    let latest = || records::latest_run(Path::new(super::RUNS_FOLDER));
    let path = path.cloned().map_or_else(latest, Ok)?;
    let opener = Opener::default();
    let baseline = opener.baseline(base, &path)?;
    warn(&opener.into_warnings());
    ensure!(!baseline.is_empty(), no_baseline(base));
    let new = Night::new(name_of(&path), run.clone());
    Ok(reports::comparison::section(&gate::compare(&baseline, &new, &Options::default())?))
}

fn no_baseline(base: &Path) -> String {
    let state = if base.exists() { "holds no earlier run" } else { "does not exist" };
    format!(
        "{} {state}. Name a run or a result file, or start a history with `compare --record`",
        base.display()
    )
}

fn save(comparison: &Comparison, folder: &Path) -> anyhow::Result<()> {
    let mut page = render::html(&document(comparison, usize::MAX), &Templates::default())?;
    page.files.push(("comparison.json".to_owned(), serde_json::to_string_pretty(comparison)?));
    page.files.push(("junit.xml".to_owned(), reports::junit(comparison)));
    say(&format!("wrote {}", page.save(folder, "comparison.html")?.display()));
    Ok(())
}

fn keep(history: &Path, run: &Run, comparison: &Comparison) -> anyhow::Result<()> {
    let standing = match comparison.decision {
        _ if comparison.accepted => Standing::Accepted,
        Decision::Fail => Standing::Rejected,
        Decision::Undecided | Decision::Pass => Standing::Ordinary,
    };
    let folder = history::record(history, run, standing)?;
    say(&format!("Recorded as {}.", folder.display()));
    if standing == Standing::Rejected {
        let (history, name) = (history.display(), name_of(&folder));
        say(&format!(
            "It is kept out of the baseline. If the change is meant, accept it: \
             bench-suite history {history} --accept {name}"
        ));
    }
    Ok(())
}
