//! Naming cases outside their experiment.

use analysis::study::{CaseSummary, Pick, Study};
use records::describe;

use super::factors::{Factor, Factors};
use super::labels;
use crate::wording::joined;

/// `tile=16 (best of 6)`.
pub fn setting(pick: Pick) -> String {
    let parameters = describe(&pick.summary.case.parameters);
    if pick.out_of > 1 { format!("{parameters} (best of {})", pick.out_of) } else { parameters }
}

/// `, best of 6`, if it was picked among several.
pub fn among(pick: Pick) -> String {
    if pick.out_of > 1 { format!(", best of {}", pick.out_of) } else { String::new() }
}

/// `gemm k=64 m=64 n=128`.
pub fn problem(summary: &CaseSummary) -> String {
    let sizes = Factors::of_problem(&[summary]).label(summary).replace(", ", " ");
    joined([summary.case.workload.clone(), sizes], " ")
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
