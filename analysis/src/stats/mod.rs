//! Intervals, tests and effect sizes.
//!
//! Every function takes one value per round or per seed, never raw samples, and gives either finite
//! numbers or an [`Undefined`] that says why there are none.

mod bootstrap;
mod distribution;
mod effect;
mod estimate;
mod holm;
mod rank;
mod ratio;
mod student;
mod summary;

pub use bootstrap::{bootstrap_ratio, propagate};
pub use distribution::Alternative;
pub use effect::{cliffs_delta, cohens_d, spearman};
pub use estimate::{Estimate, Interval};
pub(crate) use holm::is_significant;
pub use holm::{holm, holm_defined};
pub use rank::{RankTest, mann_whitney, mann_whitney_normal, wilcoxon};
pub use ratio::{Difference, Ratio, compare_family};
pub use student::{TTest, one_sample_t, paired_t, welch};
pub(crate) use summary::geometric_mean;
pub use summary::{Description, mean, standard_deviation, typical};

/// The level of every interval in a report.
pub const CONFIDENCE: f64 = 0.95;

/// The rate of false findings that a family of tests may have.
const ALPHA: f64 = 0.05;

/// A statistic, or the reason why it does not exist.
pub type Stat<T> = Result<T, Undefined>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undefined {
    #[error("it needs at least {needed} independent values and has {found}")]
    TooFew { needed: usize, found: usize },
    #[error("the values do not vary")]
    NoVariation,
    #[error("a value is zero or negative")]
    NotPositive,
    #[error("a cost is under one clock cycle, too small to divide by")]
    Unresolved,
    #[error("a value is too large or not a number")]
    NotFinite,
    #[error("the two sides have different numbers of values")]
    Unpaired,
}

fn require(values: &[f64], needed: usize) -> Stat<()> {
    if values.len() < needed {
        return Err(Undefined::TooFew { needed, found: values.len() });
    }
    values.iter().try_for_each(|value| finite(*value).map(drop))
}

fn finite(value: f64) -> Stat<f64> {
    if value.is_finite() { Ok(value) } else { Err(Undefined::NotFinite) }
}

/// Timings scatter by factors, so their tests work on logarithms.
pub(crate) fn logarithms(values: &[f64]) -> Stat<Vec<f64>> {
    let logarithm =
        |value: f64| if value > 0.0 { Ok(value.ln()) } else { Err(Undefined::NotPositive) };
    values.iter().map(|value| logarithm(finite(*value)?)).collect()
}

/// `first[i] - second[i]`, for the paired tests.
pub fn differences(first: &[f64], second: &[f64]) -> Stat<Vec<f64>> {
    if first.len() != second.len() {
        return Err(Undefined::Unpaired);
    }
    first.iter().zip(second).map(|(a, b)| finite(a - b)).collect()
}
