//! Seeded resampling, for figures that have no formula for their interval.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use statrs::statistics::Statistics;

use super::summary::{middle, quantile, variance};
use super::{CONFIDENCE, Estimate, Interval, Stat, Undefined, finite, logarithms, mean, require};

const RESAMPLES: usize = 2000;

/// With fewer values a side has too few distinct resamples.
const FEWEST_TO_RESAMPLE: usize = 4;

/// The ratio of two means, with the studentized bootstrap's interval. The plain percentile
/// interval is not offered: with a few rounds it is far too narrow.
pub fn bootstrap_ratio(numerator: &[f64], denominator: &[f64], seed: u64) -> Stat<Estimate> {
    logarithms(numerator)?;
    logarithms(denominator)?;
    let value = finite(mean(numerator)? / mean(denominator)?)?;
    Ok(Estimate::new(value, studentized_interval(numerator, denominator, seed)))
}

fn studentized_interval(numerator: &[f64], denominator: &[f64], seed: u64) -> Stat<Interval> {
    require(numerator, FEWEST_TO_RESAMPLE)?;
    require(denominator, FEWEST_TO_RESAMPLE)?;
    let (centre, error) = log_ratio(numerator, denominator)?;
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mut top, mut bottom) = (numerator.to_vec(), denominator.to_vec());
    let pivots = (0..RESAMPLES).filter_map(|_| {
        top.fill_with(|| numerator[random.random_range(0..numerator.len())]);
        bottom.fill_with(|| denominator[random.random_range(0..denominator.len())]);
        log_ratio(&top, &bottom).ok().map(|(resampled, error)| (resampled - centre) / error)
    });
    let interval =
        central_interval(pivots.collect())?.map(|pivot| (centre - pivot * error).exp())?;
    // A resample of near ties has almost no error, and its pivot would pass every value seen.
    let least = Statistics::min(numerator) / Statistics::max(denominator);
    let most = Statistics::max(numerator) / Statistics::min(denominator);
    interval.map(|end| end.clamp(least, most))
}

/// The logarithm of the ratio of the means, and its standard error by the delta method.
fn log_ratio(numerator: &[f64], denominator: &[f64]) -> Stat<(f64, f64)> {
    let side = |values: &[f64]| -> Stat<(f64, f64)> {
        let mean = mean(values)?;
        Ok((mean.ln(), variance(values)? / (mean * mean * values.len() as f64)))
    };
    let (top, bottom) = (side(numerator)?, side(denominator)?);
    let error = finite((top.1 + bottom.1).sqrt())?;
    if error == 0.0 { Err(Undefined::NoVariation) } else { Ok((top.0 - bottom.0, error)) }
}

/// `figure` of the medians of several sets of positive rounds, with a parametric bootstrap's
/// interval: each set's level is redrawn from the t distribution of its logarithms.
pub fn propagate(sets: &[&[f64]], figure: impl Fn(&[f64]) -> f64, seed: u64) -> Stat<Estimate> {
    let medians = sets.iter().map(|set| middle(set)).collect::<Stat<Vec<_>>>()?;
    let logarithms = sets.iter().map(|set| logarithms(set)).collect::<Stat<Vec<_>>>()?;
    Ok(Estimate::new(finite(figure(&medians))?, redrawn_interval(&logarithms, figure, seed)))
}

fn redrawn_interval(
    logarithms: &[Vec<f64>],
    figure: impl Fn(&[f64]) -> f64,
    seed: u64,
) -> Stat<Interval> {
    let fit = |set: &Vec<f64>| {
        let count = set.len() as f64;
        Ok((mean(set)?, (variance(set)? / count).sqrt(), count - 1.0))
    };
    let fits = logarithms.iter().map(fit).collect::<Stat<Vec<_>>>()?;
    if fits.iter().all(|(_, error, _)| *error == 0.0) {
        return Err(Undefined::NoVariation);
    }
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut levels = vec![0.0; fits.len()];
    let figures = (0..RESAMPLES).map(|_| {
        for (level, (centre, error, freedom)) in levels.iter_mut().zip(&fits) {
            *level = (centre + error * draw_student(&mut random, *freedom)).exp();
        }
        figure(&levels)
    });
    central_interval(figures.filter(|figure| !figure.is_nan()).collect())
}

/// Bailey's polar method.
fn draw_student(random: &mut ChaCha8Rng, degrees_of_freedom: f64) -> f64 {
    let (uniform, turn): (f64, f64) = (1.0 - random.random::<f64>(), random.random());
    let radius = (degrees_of_freedom * (uniform.powf(-2.0 / degrees_of_freedom) - 1.0)).sqrt();
    radius * (std::f64::consts::TAU * turn).cos()
}

fn central_interval(mut draws: Vec<f64>) -> Stat<Interval> {
    draws.sort_unstable_by(f64::total_cmp);
    let tail = (1.0 - CONFIDENCE) / 2.0;
    Ok(Interval { low: quantile(&draws, tail)?, high: quantile(&draws, 1.0 - tail)? })
}
