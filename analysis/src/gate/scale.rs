//! One axis for times, rates and differences, on which larger is slower and 0.01 is about 1%.

use records::{CaseResult, Outcome};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    Time,
    Rate,
    /// A difference can be zero or negative and has no logarithm. It counts in multiples of the
    /// baseline's size.
    Difference {
        size: f64,
    },
}

impl Scale {
    /// The scale for results of one case, the baseline first.
    pub(crate) fn of(results: &[&CaseResult]) -> Self {
        if results.iter().any(|result| result.case.quantity.is_signed()) {
            let mut sizes = results.iter().filter_map(|result| result.value()).map(f64::abs);
            Self::Difference { size: sizes.find(|size| size.is_normal()).unwrap_or(1.0) }
        } else if results.iter().any(|result| result.case.quantity.higher_is_better()) {
            Self::Rate
        } else {
            Self::Time
        }
    }

    pub(crate) fn position(self, value: f64) -> f64 {
        match self {
            Self::Time => value.ln(),
            Self::Rate => -value.ln(),
            Self::Difference { size } => value / size,
        }
    }

    pub(crate) fn value(self, position: f64) -> f64 {
        match self {
            Self::Time => position.exp(),
            Self::Rate => (-position).exp(),
            Self::Difference { size } => position * size,
        }
    }

    /// New time over base time, for a move by `shift`.
    pub(crate) fn ratio(self, shift: f64) -> f64 {
        if self.is_logarithmic() { shift.exp() } else { 1.0 + shift }
    }

    /// The move that makes a case slower by a fraction.
    pub(crate) fn shift(self, slowdown: f64) -> f64 {
        if self.is_logarithmic() { slowdown.ln_1p() } else { slowdown }
    }

    pub(crate) fn is_logarithmic(self) -> bool {
        !matches!(self, Self::Difference { .. })
    }

    /// Each result's rounds on this scale. Where one file kept only a mean, all are taken by
    /// their means: timings are skewed, so a mean against a median would look slower.
    pub(crate) fn rounds(self, results: &[&CaseResult]) -> Vec<Vec<f64>> {
        let lacks_median = |it: &Outcome| {
            it.samples.is_empty() && it.summary.is_some_and(|it| it.median.is_none())
        };
        let by_mean = results.iter().flat_map(|result| result.outcomes()).any(lacks_median);
        let value =
            |outcome: &Outcome| by_mean.then(|| mean_of(outcome)).flatten().or(outcome.value());
        let rounds = |result: &&CaseResult| {
            result.outcomes().filter_map(value).map(|value| self.position(value)).collect()
        };
        results.iter().map(rounds).collect()
    }
}

pub(crate) fn mean_of(outcome: &Outcome) -> Option<f64> {
    crate::stats::mean(&outcome.samples).ok().or_else(|| outcome.summary?.mean)
}
