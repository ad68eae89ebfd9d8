//! Results of the analysis as numbers and cells, worded alike in every section.

use analysis::stats::{Estimate, Stat};
use analysis::study::{CaseSummary, Pick, Speedup};
use records::{Quantity, Status};

use crate::model::{Cell, Number, Tone, Unit};
use crate::wording::distinct;

pub(crate) fn number(estimate: Estimate, unit: Unit) -> Number {
    let interval = estimate.interval.ok().map(|interval| (interval.low, interval.high));
    Number::new(estimate.value, unit).within(interval)
}

/// The figure to quote for a case, in its own unit.
pub(crate) fn figure(summary: &CaseSummary) -> Option<Number> {
    Some(number(summary.estimate?, Unit::of(&summary.case.quantity)))
}

/// What heads a column of these cases' figures.
pub(crate) fn figure_heading<'a>(
    cases: impl IntoIterator<Item = &'a CaseSummary<'a>>,
) -> &'static str {
    let word = |summary: &CaseSummary| match summary.case.quantity {
        Quantity::Time => "Time",
        Quantity::TimeDifference | Quantity::CycleDifference => "Cost",
        Quantity::Rate { .. } => "Rate",
    };
    match distinct(cases.into_iter().map(word))[..] {
        [only] => only,
        _ => "Result",
    }
}

/// [`figure`] without its interval.
pub(crate) fn bare_figure(summary: &CaseSummary) -> Option<Number> {
    figure(summary).map(Number::without_interval)
}

pub(crate) fn flop_rate(summary: &CaseSummary) -> Option<Number> {
    Some(in_customary_unit(
        &summary.case.workload,
        number(summary.flop_per_second()?, Unit::FlopPerSecond),
    ))
}

/// The Parallel Research Kernels quote MFLOP/s, however many there are.
pub(crate) fn in_customary_unit(workload: &str, number: Number) -> Number {
    if workload == "prk-stencil" && number.unit == Unit::FlopPerSecond {
        number.divided_by(1e6, Unit::Named("MFLOP/s".to_owned()))
    } else {
        number
    }
}

pub(crate) fn bandwidth(summary: &CaseSummary) -> Option<Number> {
    Some(number(summary.bytes_per_second()?, Unit::BytesPerSecond))
}

pub(crate) fn ratio(speedup: &Speedup) -> Option<Number> {
    Some(number(speedup.estimate().ok()?, Unit::Ratio))
}

pub(crate) fn status_words(status: Status) -> String {
    status.as_str().replace('_', " ")
}

pub(crate) fn status(status: Status) -> Cell {
    let words = status_words(status);
    if status.is_failure() { Cell::badge(words, Tone::Bad) } else { words.into() }
}

/// `untuned`, `online` or `cached` where a sample is a whole run of launches; otherwise empty.
pub(crate) fn online_mode(summary: &CaseSummary) -> String {
    summary.case.parameters.get("tuning").map(ToString::to_string).unwrap_or_default()
}

pub(crate) fn defined(number: Stat<Number>) -> Cell {
    number.map_or_else(|_| "undefined".into(), Cell::from)
}

/// Among how many settings it was the best, if that is more than one.
pub(crate) fn best_of(pick: Pick) -> Cell {
    (pick.out_of > 1).then_some(pick.out_of).into()
}
