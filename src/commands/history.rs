//! `bench-suite history`.

use std::path::{Path, PathBuf};

use analysis::history::{self, Opener, Standing};
use anyhow::{Context, ensure};
use reports::history::{document, summary};
use reports::render::{self, Templates};

use super::threshold::Threshold;
use crate::exit::Exit;
use crate::output::{json, print, say, warn};

/// Find the steps and drifts in a folder of runs, and draw the trends.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bench-suite history runs/ --format html --out site/")]
pub struct Arguments {
    /// A folder of runs, or of files that `import` reads
    #[arg(default_value = super::RUNS_FOLDER)]
    folder: PathBuf,
    /// html writes history.html and prints its path [default: text, or html with --out]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Where history.html goes [default: the current folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threshold: Threshold,
    /// Start the baseline afresh at this run of the folder, such as one that failed the gate
    #[arg(long, value_name = "RUN")]
    accept: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
    Html,
}

pub fn execute(arguments: Arguments) -> anyhow::Result<Exit> {
    let Arguments { folder, out, .. } = &arguments;
    let format =
        arguments.format.unwrap_or(if out.is_some() { Format::Html } else { Format::Text });
    ensure!(
        out.is_none() || format == Format::Html,
        "--out is for --format html; the others print"
    );
    ensure!(!history::is_vacant(folder), records::Error::NoRuns(folder.clone()));
    if let Some(run) = &arguments.accept {
        accept(folder, run)?;
    }
    let opener = Opener::default();
    let nights = opener.nights(folder)?;
    warn(&opener.into_warnings());
    let trends = history::trends(&nights, &arguments.threshold.options());
    let templates = Templates::default();
    print(&match format {
        Format::Text => render::text(&summary(&trends)),
        Format::Markdown => render::markdown(&summary(&trends), &templates)?,
        Format::Json => json(&trends)?,
        Format::Html => {
            let page = render::html(&document(&trends), &templates)?;
            format!(
                "{}\n",
                page.save(out.as_deref().unwrap_or(Path::new(".")), "history.html")?.display()
            )
        }
    })?;
    Ok(Exit::Success)
}

fn accept(folder: &Path, run: &Path) -> anyhow::Result<()> {
    let path = run.file_name().map(|name| folder.join(name));
    let path = path.filter(|path| records::is_run_folder(path)).with_context(|| {
        format!("{} has no run named {}. Name one of its folders", folder.display(), run.display())
    })?;
    Standing::Accepted.give_to(&path)?;
    say(&format!("The baseline now starts at {}.", path.display()));
    Ok(())
}
