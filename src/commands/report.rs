//! `bench-suite report`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use records::Run;
use reports::Templates;

use super::RUNS_FOLDER;
use crate::exit::Exit;
use crate::output::{print, say};

const DEFAULT_FOLDER: &str = "report";

/// Turn runs into a report
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bench-suite report
  bench-suite report runs/a100 runs/h100 --format latex --out paper/results
  bench-suite report --format csv > cases.csv")]
pub struct Arguments {
    /// Run folders, or names of recorded runs [default: the latest in runs/]
    #[arg(value_name = "RUN")]
    runs: Vec<PathBuf>,

    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Html)]
    format: Format,

    /// Where to write [default for html and latex: report/]
    ///
    /// markdown, csv and json always print to standard output. With --out they are written there
    /// too, and markdown gets its figures as SVG files.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Include the comparison of the last RUN with this run, result file or history
    #[arg(long, value_name = "BASE")]
    baseline: Option<PathBuf>,

    /// A folder of templates that take the place of the shipped ones of the same name
    #[arg(long, value_name = "DIR")]
    templates: Option<PathBuf>,

    /// Write the shipped templates into a folder, to edit and to pass to --templates
    #[arg(long, value_name = "DIR", exclusive = true)]
    export_templates: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// One page that works offline
    Html,
    /// report.tex for pdflatex, with each table and figure as a file to \input
    #[value(alias = "tex")]
    Latex,
    /// The text and the tables
    #[value(alias = "md")]
    Markdown,
    /// A row per case
    Csv,
    /// The whole document and every case, unrounded
    Json,
}

pub fn execute(arguments: Arguments) -> Result<Exit> {
    if let Some(folder) = &arguments.export_templates {
        return export_templates(folder);
    }
    let templates = arguments.templates.as_deref().map(Templates::overridden_by).transpose()?;
    let format = match arguments.format {
        Format::Html => reports::Format::Html,
        Format::Latex => reports::Format::Latex,
        Format::Markdown if arguments.out.is_some() => reports::Format::IllustratedMarkdown,
        Format::Markdown => reports::Format::Markdown,
        Format::Csv => reports::Format::Csv,
        Format::Json => reports::Format::Json,
    };
    let runs = open_all(&arguments.runs)?;
    let mut comparison = None;
    if let (Some(base), Some(run)) = (&arguments.baseline, runs.last()) {
        ensure!(format != reports::Format::Csv, "a CSV has no place for --baseline. Use `compare`");
        comparison = Some(super::compare::section(base, arguments.runs.last(), run)?);
    }
    let report = reports::report_with(&runs, format, &templates.unwrap_or_default(), |document| {
        document.sections.splice(..0, comparison);
    })?;

    if matches!(arguments.format, Format::Html | Format::Latex) {
        let folder = arguments.out.unwrap_or_else(|| DEFAULT_FOLDER.into());
        print(&format!("{}\n", report.save(&folder, format.file_name())?.display()))?;
    } else {
        if let Some(folder) = &arguments.out {
            say(&format!("wrote {}", report.save(folder, format.file_name())?.display()));
        }
        print(&report.text)?;
    }
    Ok(Exit::Success)
}

fn export_templates(folder: &Path) -> Result<Exit> {
    for name in Templates::export(folder)? {
        say(&format!("kept your {name}"));
    }
    print(&format!("{}\n", folder.display()))?;
    Ok(Exit::Success)
}

fn open_all(names: &[PathBuf]) -> Result<Vec<Run>> {
    if names.is_empty() {
        let latest = records::latest_run(Path::new(RUNS_FOLDER))?;
        say(&format!("reporting the latest run, {}", latest.display()));
        return Ok(vec![Run::open(&latest)?]);
    }
    names.iter().map(|name| open(name)).collect()
}

/// A run folder wins over a recorded run of the same name.
pub fn open(name: &Path) -> Result<Run> {
    if !records::is_run_folder(name) {
        if let Some(recorded) = name.to_str().and_then(reference_data::recorded_run) {
            return Ok(recorded?);
        }
        if !name.exists() {
            let recorded: Vec<_> = reference_data::recorded_names().collect();
            let others = match recorded.as_slice() {
                [] => String::new(),
                names => format!(", or a recorded run: {}", names.join(", ")),
            };
            bail!("{} does not exist. Name a run folder{others}", name.display());
        }
    }
    Ok(Run::open(name)?)
}
