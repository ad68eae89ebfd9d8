//! What a report and its runs are called.

use analysis::study::Study;
use records::{Origin, Run};

use crate::model::counted;
use crate::wording::{distinct, joined, listed};

pub(super) fn is_imported(run: &Run) -> bool {
    matches!(run.manifest.origin, Origin::Imported { .. })
}

/// `name`, with the number of its run if the report has several.
pub(super) fn in_run(study: &Study, run: usize, name: &str) -> String {
    if study.runs.len() > 1 { format!("{name} (run {})", run + 1) } else { name.to_owned() }
}

pub(super) fn title(study: &Study) -> String {
    let mut titles = distinct(study.runs.iter().map(|run| run.manifest.title.trim().to_owned()));
    titles.retain(|title| !title.is_empty());
    match titles.len() {
        1..=3 => listed(&titles),
        _ => "Benchmark report".to_owned(),
    }
}

pub(super) fn subtitle(study: &Study) -> String {
    let devices = distinct(study.cases.iter().map(|summary| summary.device().to_owned()));
    let days = distinct(study.runs.iter().filter_map(|run| run.manifest.started.get(..10)));

    let days = match (days.iter().min(), days.iter().max()) {
        _ if study.runs.iter().any(is_imported) => String::new(),
        (Some(first), Some(last)) if first != last => format!("{first} to {last}"),
        _ => days.concat(),
    };
    let runs = if study.runs.len() > 1 { counted(study.runs.len(), "run") } else { String::new() };
    let parts = devices.into_iter().chain([days, runs, counted(study.cases.len(), "case")]);
    joined(parts, " · ")
}
