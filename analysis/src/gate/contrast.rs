//! The difference between two sets of rounds, with its noise, safe from a few wild rounds.

use records::median;

use crate::stats::{Alternative, Stat, TTest};

/// A timer's ticks can make all rounds equal. No case is believed to be steadier than this.
pub(crate) const LEAST_NOISE: f64 = 0.001;
/// A value is an outlier beyond this many standard deviations.
const OUTLIER_DISTANCE: f64 = 3.5;
/// At most one value in this many is set aside. More than that are a second mode, which is noise.
const VALUES_PER_OUTLIER: usize = 5;
/// Turns the median absolute deviation of normal data into its standard deviation.
const MAD_TO_SD: f64 = 1.4826;

/// A shift on a case's [`super::scale::Scale`], and how well it is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contrast {
    pub(crate) base: f64,
    pub(crate) shift: f64,
    /// Of one round, or of one night.
    pub(crate) variance: f64,
    /// The degrees of freedom of `variance`. With none, no test is possible.
    pub(crate) freedom: f64,
    /// The variance of `shift`, in multiples of `variance`.
    pub(crate) weight: f64,
}

impl Contrast {
    /// Pools the variance, so that one round can be tested against many. If the side with fewer
    /// rounds is the noisier, Welch's larger error holds.
    pub(crate) fn between(base: Moments, new: Moments) -> Self {
        let freedom = base.count + new.count - 2.0;
        let weight = base.count.recip() + new.count.recip();
        let pooled = (base.squares + new.squares) / freedom.max(1.0);
        let welch = (base.variance() / base.count + new.variance() / new.count) / weight;
        let variance = pooled.max(welch).max(LEAST_NOISE.powi(2));
        Self { base: base.mean, shift: new.mean - base.mean, variance, freedom, weight }
    }

    /// The chance of so large a shift, in the direction of `sign`, if nothing changed.
    pub(crate) fn p_value(&self, sign: f64) -> f64 {
        let direction = if sign > 0.0 { Alternative::Greater } else { Alternative::Less };
        self.test().map_or(1.0, |test| test.p_value(direction))
    }

    /// The shift that noise alone exceeds with this chance.
    pub(crate) fn margin(&self, chance: f64) -> f64 {
        self.test().map_or(f64::INFINITY, |test| test.interval(1.0 - 2.0 * chance).half_width())
    }

    fn test(&self) -> Stat<TTest> {
        TTest::new(self.shift, (self.variance * self.weight).sqrt(), self.freedom)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    pub(crate) count: f64,
    pub(crate) mean: f64,
    /// The sum of the squared distances from the mean.
    pub(crate) squares: f64,
}

impl Moments {
    pub(crate) fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        Self { count, mean, squares: values.iter().map(|value| (value - mean).powi(2)).sum() }
    }

    /// Leaves out values far from both their own median and the other side's, `other`. A value
    /// that resembles the other side stays: it shows that the case can land there by itself.
    pub(crate) fn without_outliers(values: &[f64], other: f64, spread: f64) -> Self {
        let own = centre(values);
        let distance = |value: &f64| (value - own).abs().min(2.0 * (value - other).abs());
        let mut kept = values.to_vec();
        kept.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let near = kept.partition_point(|value| distance(value) <= OUTLIER_DISTANCE * spread);
        Self::of(&kept[..near.max(values.len() - values.len() / VALUES_PER_OUTLIER)])
    }

    pub(crate) fn variance(&self) -> f64 {
        self.squares / (self.count - 1.0).max(1.0)
    }
}

pub(crate) fn centre(values: &[f64]) -> f64 {
    median(values).unwrap_or_default()
}

/// A standard deviation within groups that outliers do not move.
pub(crate) fn robust_spread(groups: &[&[f64]]) -> f64 {
    let mut distances = Vec::new();
    for group in groups {
        let centre = centre(group);
        let mut own: Vec<f64> = group.iter().map(|value| (value - centre).abs()).collect();
        // The median's distance from itself says nothing.
        own.sort_by(f64::total_cmp);
        distances.extend(own.into_iter().skip(1));
    }
    (MAD_TO_SD * centre(&distances)).max(LEAST_NOISE)
}
