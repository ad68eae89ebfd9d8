//! Effect sizes: positive when the first side is larger.

use super::rank::{doubled_ranks, u_statistic};
use super::summary::variance;
use super::{Stat, Undefined, differences, finite, mean, require};

/// The difference of the means, in pooled standard deviations.
pub fn cohens_d(first: &[f64], second: &[f64]) -> Stat<f64> {
    let (n, m) = (first.len() as f64 - 1.0, second.len() as f64 - 1.0);
    let pooled = finite((n * variance(first)? + m * variance(second)?) / (n + m))?;
    if pooled == 0.0 {
        return Err(Undefined::NoVariation);
    }
    finite((mean(first)? - mean(second)?) / pooled.sqrt())
}

/// The share of pairs in which the first side is larger, minus the share in which it is smaller.
pub fn cliffs_delta(first: &[f64], second: &[f64]) -> Stat<f64> {
    require(first, 1)?;
    require(second, 1)?;
    let u = u_statistic(&doubled_ranks(&[first, second].concat())[..first.len()]);
    Ok(2.0 * u / (first.len() as f64 * second.len() as f64) - 1.0)
}

/// Spearman's rank correlation, with mean ranks for ties.
pub fn spearman(first: &[f64], second: &[f64]) -> Stat<f64> {
    require(&differences(first, second)?, 3)?;
    let centred = |values: &[f64]| -> Vec<f64> {
        doubled_ranks(values).iter().map(|rank| *rank as f64 - (values.len() + 1) as f64).collect()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (a, b) = (centred(first), centred(second));
    finite(dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()).map_err(|_| Undefined::NoVariation)
}
