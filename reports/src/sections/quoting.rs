//! Naming cases and findings outside their experiment.

use analysis::stats::{Difference, Stat};
use analysis::study::{CaseSummary, Pick, Study};
use records::describe;

use super::factors::{Factor, Factors};
use super::{cells, labels};
use crate::model::{Cell, Number};

pub fn defined(number: Stat<Number>) -> Cell {
    number.map_or_else(|_| "undefined".into(), Cell::from)
}

/// The quoted figure of a case, without its interval.
pub fn figure_of(summary: &CaseSummary) -> Option<Number> {
    Some(cells::figure(summary)?.within(None))
}

pub fn word(difference: Difference) -> &'static str {
    match difference {
        Difference::Larger => "faster",
        Difference::Smaller => "slower",
        Difference::Equivalent => "the same",
        Difference::Undecided => "undecided",
    }
}

pub fn finding(difference: Difference) -> Cell {
    cells::verdict(difference, "faster", "slower")
}

/// `tile=16 (best of 6)`.
pub fn setting(pick: Pick) -> String {
    let parameters = describe(&pick.summary.case.parameters);
    if pick.out_of > 1 { format!("{parameters} (best of {})", pick.out_of) } else { parameters }
}

/// `gemm k=m=n=1024`.
pub fn problem(summary: &CaseSummary) -> String {
    words([
        summary.case.workload.clone(),
        Factors::of_problem(&[summary]).label(summary).replace(", ", " "),
    ])
}

/// `tuned on cuda:nvrtc`.
pub fn implementation(summary: &CaseSummary) -> String {
    match summary.case.variant.as_str() {
        "" => summary.case.target(),
        variant => format!("{variant} on {}", summary.case.target()),
    }
}

/// The device, and the run too where there are several.
pub fn device(study: &Study, summary: &CaseSummary) -> String {
    let name = if summary.device().is_empty() { "an unnamed device" } else { summary.device() };
    labels::in_run(study, summary.run, name)
}

pub fn words(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// `3 faster, 1 undecided`.
pub fn tally(differences: impl IntoIterator<Item = Difference>) -> String {
    let differences: Vec<_> = differences.into_iter().collect();
    let kinds =
        [Difference::Larger, Difference::Equivalent, Difference::Smaller, Difference::Undecided];
    let counts =
        kinds.map(|kind| (differences.iter().filter(|found| **found == kind).count(), word(kind)));
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    counts.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
}

/// Among how many settings it was the best, if that is more than one.
pub fn best_of(pick: Pick) -> Cell {
    (pick.out_of > 1).then_some(pick.out_of).into()
}

/// The leading columns of a table with one implementation and problem in each row.
pub struct Rows {
    pub factors: Factors,
    /// ` (published, n=1024)`: what all rows have in common, for the caption.
    pub shared: String,
}

impl Rows {
    pub fn of<'a>(cases: impl Iterator<Item = &'a CaseSummary<'a>>) -> Self {
        let cases: Vec<_> = cases.collect();
        let factors = Factors::of(&cases).without_parameters().with_target();
        let mut shared = Factors::of_problem(&cases);
        shared.0.insert(0, Factor::Variant);
        let shared = shared.filter(|factor| !factors.0.contains(factor));
        let shared =
            cases.first().map(|first| shared.label(first)).filter(|label| !label.is_empty());
        Self { factors, shared: shared.map(|label| format!(" ({label})")).unwrap_or_default() }
    }

    pub fn columns<const N: usize>(&self, results: [&str; N]) -> Vec<String> {
        self.factors.titles().chain(results.map(str::to_owned)).collect()
    }
}
