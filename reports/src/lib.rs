//! The document model and report formats of bench-suite.
//!
//! `sections` turns a study of runs into a [`model::Document`], and [`render`] writes any document
//! in any format. No statistic is computed here.

pub mod best;
pub mod calibration;
mod case_rows;
pub mod comparison;

mod draw;
mod error;
mod escape;
pub mod history;
pub mod model;
pub mod render;
mod sections;
mod summary;
mod wording;

use analysis::study::Study;
use records::Run;
use serde::Serialize;

pub use comparison::junit;
pub use error::Error;
pub use render::{Rendered, Templates};
pub use summary::summary;

use crate::case_rows::CaseRow;
use crate::model::Document;

/// Raised whenever a field of the JSON report changes its meaning or goes away.
const JSON_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Html,
    Latex,
    Markdown,
    /// Markdown with an SVG file for each figure.
    IllustratedMarkdown,
    Csv,
    Json,
}

impl Format {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Html => "report.html",
            Self::Latex => "report.tex",
            Self::Markdown | Self::IllustratedMarkdown => "report.md",
            Self::Csv => "report.csv",
            Self::Json => "report.json",
        }
    }
}

/// The report of one or several runs. The same runs give the same bytes.
pub fn report(runs: &[Run], format: Format, templates: &Templates) -> Result<Rendered, Error> {
    report_with(runs, format, templates, |_| ())
}

/// As [`report`], after `amend` has changed the document.
pub fn report_with(
    runs: &[Run],
    format: Format,
    templates: &Templates,
    amend: impl FnOnce(&mut Document),
) -> Result<Rendered, Error> {
    let study = Study::new(runs);
    let document = || {
        let mut document = sections::document(&study);
        amend(&mut document);
        document
    };
    let with_cases = |mut document: Document| {
        document.sections.push(sections::all_cases(&study));
        document
    };
    match format {
        Format::Html => render::html(&with_cases(document()), templates),
        Format::Latex => render::latex(&with_cases(document()), templates),
        Format::Markdown => {
            render::markdown(&with_cases(document()), templates).map(Rendered::alone)
        }
        Format::IllustratedMarkdown => {
            render::illustrated_markdown(&with_cases(document()), templates)
        }
        Format::Csv => case_rows::csv(&study).map(Rendered::alone),
        Format::Json => json(&document(), &study).map(Rendered::alone),
    }
}

fn json(document: &Document, study: &Study) -> Result<String, Error> {
    #[derive(Serialize)]
    struct Report<'a> {
        format_version: u32,
        #[serde(flatten)]
        document: &'a Document,
        cases: Vec<CaseRow<'a>>,
    }
    let cases = study.cases.iter().map(CaseRow::of).collect();
    Ok(serde_json::to_string(&Report { format_version: JSON_VERSION, document, cases })? + "\n")
}
