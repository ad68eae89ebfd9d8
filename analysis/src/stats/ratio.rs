//! The ratio of two timings, and what may be said of it.

use super::summary::middle;
use super::{
    Alternative, CONFIDENCE, Estimate, Interval, Stat, TTest, finite, holm_defined, is_significant,
    logarithms, welch,
};

/// The ratio of the medians of two sets of rounds, with Welch's test on their logarithms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    pub estimate: Estimate,
    /// Its difference is the logarithm of the ratio.
    pub test: Stat<TTest>,
}

impl Ratio {
    pub fn of(numerator: &[f64], denominator: &[f64]) -> Stat<Self> {
        let test = welch(&logarithms(numerator)?, &logarithms(denominator)?);
        Ok(Self::new(finite(middle(numerator)? / middle(denominator)?)?, test))
    }

    /// `value`, with the interval of a test of its logarithm.
    pub(crate) fn new(value: f64, test: Stat<TTest>) -> Self {
        let interval = test.and_then(|test| test.interval(CONFIDENCE).map(f64::exp));
        Self { estimate: Estimate::new(value, interval), test }
    }

    /// Allows for a side that is the best of `count` on these same rounds, by Bonferroni's bound.
    pub fn picked_from(self, count: usize) -> Self {
        if count <= 1 {
            return self;
        }
        Self::new(self.estimate.value, self.test.map(|test| test.widened(count)))
    }

    /// Two-sided, against a ratio of 1.
    pub(crate) fn p_value(&self) -> Stat<f64> {
        self.test.map(|test| test.p_value(Alternative::TwoSided))
    }

    /// A small value shows that neither side exceeds the other by the fraction `margin`.
    pub(crate) fn equivalence_p_value(&self, margin: f64) -> Stat<f64> {
        let high = margin.ln_1p();
        self.test.map(|test| test.equivalence_p_value(Interval { low: -high, high }))
    }
}

/// What the evidence says of a numerator against its denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    Larger,
    Smaller,
    /// Shown to lie within the margin. A difference that is significant but that small ends here.
    Equivalent,
    /// Shown neither to differ nor to be equivalent.
    Undecided,
}

/// Judges a family of ratios, with Holm's correction. `margin` is the fraction that counts as equal.
pub fn compare_family(ratios: &[Ratio], margin: f64) -> Vec<Difference> {
    let differs = holm_defined(ratios.iter().map(Ratio::p_value));
    let equivalent = holm_defined(ratios.iter().map(|ratio| ratio.equivalence_p_value(margin)));
    let judge = |index: usize| {
        let Estimate { value, interval } = ratios[index].estimate;
        match interval {
            Ok(_) if is_significant(equivalent[index]) && value.ln().abs() < margin.ln_1p() => {
                Difference::Equivalent
            }
            Ok(interval) if is_significant(differs[index]) && interval.low > 1.0 => {
                Difference::Larger
            }
            Ok(interval) if is_significant(differs[index]) && interval.high < 1.0 => {
                Difference::Smaller
            }
            _ => Difference::Undecided,
        }
    };
    (0..ratios.len()).map(judge).collect()
}
