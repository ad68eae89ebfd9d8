//! The t tests, their intervals, and the test of equivalence.

use super::distribution::Student;
use super::summary::variance;
use super::{Alternative, CONFIDENCE, Interval, Stat, Undefined, differences, finite, mean};

/// An estimated difference whose error follows Student's distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TTest {
    difference: f64,
    standard_error: f64,
    distribution: Student,
}

impl TTest {
    pub(crate) fn new(difference: f64, standard_error: f64, degrees_of_freedom: f64) -> Stat<Self> {
        if finite(standard_error)? <= 0.0 {
            return Err(Undefined::NoVariation);
        }
        finite(difference / standard_error)?;
        Ok(Self { difference, standard_error, distribution: Student::new(degrees_of_freedom)? })
    }

    pub fn difference(&self) -> f64 {
        self.difference
    }

    pub fn degrees_of_freedom(&self) -> f64 {
        self.distribution.degrees_of_freedom()
    }

    pub fn t(&self) -> f64 {
        self.difference / self.standard_error
    }

    pub fn p_value(&self, alternative: Alternative) -> f64 {
        self.p_value_against(0.0, alternative)
    }

    /// Tests the difference against `null` in place of zero.
    pub(crate) fn p_value_against(&self, null: f64, alternative: Alternative) -> f64 {
        self.distribution.tails((self.difference - null) / self.standard_error).p_value(alternative)
    }

    /// The two-sided interval of the difference.
    pub fn interval(&self, confidence: f64) -> Interval {
        let half_width = self.distribution.critical((1.0 - confidence) / 2.0) * self.standard_error;
        Interval { low: self.difference - half_width, high: self.difference + half_width }
    }

    /// With an error so large that `count` such 95% intervals all hold together.
    pub(super) fn widened(self, count: usize) -> Self {
        let tail = (1.0 - CONFIDENCE) / 2.0;
        let factor =
            self.distribution.critical(tail / count as f64) / self.distribution.critical(tail);
        Self { standard_error: self.standard_error * factor, ..self }
    }

    /// Two one-sided tests: a small value shows that the difference lies within `margin`.
    pub fn equivalence_p_value(&self, margin: Interval) -> f64 {
        let above_low = self.p_value_against(margin.low, Alternative::Greater);
        above_low.max(self.p_value_against(margin.high, Alternative::Less))
    }
}

/// Tests the mean of `values` minus `expected`.
pub fn one_sample_t(values: &[f64], expected: f64) -> Stat<TTest> {
    let count = values.len() as f64;
    let standard_error = (variance(values)? / count).sqrt();
    TTest::new(mean(values)? - expected, standard_error, count - 1.0)
}

/// Tests the mean of `first[i] - second[i]`.
pub fn paired_t(first: &[f64], second: &[f64]) -> Stat<TTest> {
    one_sample_t(&differences(first, second)?, 0.0)
}

/// Tests the mean of `first` minus that of `second`, whose variances may differ.
pub fn welch(first: &[f64], second: &[f64]) -> Stat<TTest> {
    let (n, m) = (first.len() as f64, second.len() as f64);
    let (a, b) = (variance(first)? / n, variance(second)? / m);
    let share = a / (a + b);
    let degrees_of_freedom = 1.0 / (share.powi(2) / (n - 1.0) + (1.0 - share).powi(2) / (m - 1.0));
    TTest::new(mean(first)? - mean(second)?, (a + b).sqrt(), degrees_of_freedom)
}
