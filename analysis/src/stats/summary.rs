//! Describing one set of values.

use records::median;

use super::{CONFIDENCE, Estimate, Stat, Undefined, finite, logarithms, one_sample_t, require};

pub fn mean(values: &[f64]) -> Stat<f64> {
    require(values, 1)?;
    // Summing offsets makes the mean of equal values exactly that value, and their variance zero.
    let offsets: f64 = values.iter().map(|value| value - values[0]).sum();
    finite(values[0] + offsets / values.len() as f64)
}

pub(crate) fn geometric_mean(values: &[f64]) -> Stat<f64> {
    mean(&logarithms(values)?).map(f64::exp)
}

pub(super) fn variance(values: &[f64]) -> Stat<f64> {
    require(values, 2)?;
    let mean = mean(values)?;
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    finite(squares / (values.len() - 1) as f64)
}

/// With n − 1 in the denominator.
pub fn standard_deviation(values: &[f64]) -> Stat<f64> {
    variance(values).map(f64::sqrt)
}

/// Interpolates linearly between the order statistics (R's type 7) of values in rising order.
pub(super) fn quantile(sorted: &[f64], fraction: f64) -> Stat<f64> {
    let last = sorted.len().checked_sub(1).ok_or(Undefined::TooFew { needed: 1, found: 0 })?;
    let position = fraction.clamp(0.0, 1.0) * last as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    finite(below + (above - below) * position.fract())
}

/// The median of the rounds, with Student's interval: on logarithms, unless values may be signed.
pub fn typical(rounds: &[f64], signed: bool) -> Stat<Estimate> {
    let value = middle(rounds)?;
    let interval = if signed {
        one_sample_t(rounds, 0.0).map(|test| test.interval(CONFIDENCE))
    } else {
        one_sample_t(&logarithms(rounds)?, 0.0)
            .and_then(|test| test.interval(CONFIDENCE).map(f64::exp))
    };
    Ok(Estimate::new(value, interval))
}

pub(super) fn middle(values: &[f64]) -> Stat<f64> {
    require(values, 1)?;
    median(values).ok_or(Undefined::TooFew { needed: 1, found: 0 })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Description {
    pub count: usize,
    pub mean: f64,
    pub sd: Stat<f64>,
    pub min: f64,
    pub lower_quartile: f64,
    pub median: f64,
    pub upper_quartile: f64,
    pub max: f64,
}

impl Description {
    pub fn of(values: &[f64]) -> Stat<Self> {
        let mean = mean(values)?;
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        Ok(Self {
            count: values.len(),
            mean,
            sd: standard_deviation(values),
            min: quantile(&sorted, 0.0)?,
            lower_quartile: quantile(&sorted, 0.25)?,
            median: quantile(&sorted, 0.5)?,
            upper_quartile: quantile(&sorted, 0.75)?,
            max: quantile(&sorted, 1.0)?,
        })
    }
}

impl Estimate {
    /// The mean, with Student's interval.
    pub fn mean_of(values: &[f64]) -> Stat<Self> {
        Ok(Self::new(
            mean(values)?,
            one_sample_t(values, 0.0).map(|test| test.interval(CONFIDENCE)),
        ))
    }
}
