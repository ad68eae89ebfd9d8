//! Results of the analysis as numbers and cells, worded alike in every section.

use analysis::stats::{Difference, Estimate};
use analysis::study::{CaseSummary, Speedup};
use records::Status;

use crate::model::{Cell, Number, Tone, Unit};

pub(crate) fn number(estimate: Estimate, unit: Unit) -> Number {
    let interval = estimate.interval.ok().map(|interval| (interval.low, interval.high));
    Number::new(estimate.value, unit).within(interval)
}

/// The figure to quote for a case, in its own unit.
pub(crate) fn figure(summary: &CaseSummary) -> Option<Number> {
    Some(number(summary.estimate?, Unit::of(&summary.case.quantity)))
}

pub(crate) fn flop_rate(summary: &CaseSummary) -> Option<Number> {
    Some(in_custom_of(
        &summary.case.workload,
        number(summary.flop_per_second()?, Unit::FlopPerSecond),
    ))
}

/// The Parallel Research Kernels quote MFLOP/s, however many there are.
pub(crate) fn in_custom_of(workload: &str, number: Number) -> Number {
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

/// What the test says, in the given words for a faster and for a slower subject.
pub(crate) fn verdict(difference: Difference, faster: &str, slower: &str) -> Cell {
    match difference {
        Difference::Larger => Cell::badge(faster, Tone::Good),
        Difference::Smaller => Cell::badge(slower, Tone::Warning),
        Difference::Equivalent => Cell::badge("the same", Tone::Neutral),
        Difference::Undecided => "undecided".into(),
    }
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

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn listed(items: &[String]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}

/// Each item once, in order of first appearance.
pub(crate) fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

/// The figures of the subject and of the baseline, their ratio, and the [`verdict`].
pub(crate) fn speedup(speedup: &Speedup, faster: &str, slower: &str) -> [Cell; 4] {
    let bare = |summary| Cell::from(figure(summary).map(|number| number.within(None)));
    [
        bare(speedup.subject.summary),
        bare(speedup.baseline.summary),
        ratio(speedup).into(),
        verdict(speedup.difference, faster, slower),
    ]
}
