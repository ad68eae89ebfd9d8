//! Step changes in a series of nights.
//!
//! The series is cut into the level or sloping pieces that fit it best, at a price for each piece
//! (optimal partitioning). So a drift is a slope and no step, and one wild night is a piece of its
//! own, which is passed over.

use std::ops::Range;

use crate::gate::contrast::{Contrast, LEAST_NOISE, Moments, centre, robust_spread};

/// In squared standard deviations. A piece's price also grows with the length of the series.
const PIECE_PRICE: f64 = 10.0;
const SLOPE_PRICE: f64 = 8.0;
const LEAST_SLOPING_NIGHTS: usize = 5;
pub(crate) const LEAST_NIGHTS_OF_DRIFT: usize = 6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    /// The last night at the old level, and the first at the new one.
    pub(crate) before: usize,
    pub(crate) after: usize,
    pub(crate) shift: f64,
}

/// The steps of at least `threshold` that noise would give with at most the chance `significance`.
pub(crate) fn find_steps(levels: &[f64], threshold: f64, significance: f64) -> Vec<Step> {
    let variance = nightly_variance(levels).max((threshold / 8.0).max(LEAST_NOISE).powi(2));
    let mut pieces = partition(levels, variance);
    pieces.retain(|piece| piece.nights.len() > 1);
    let freedom: f64 = pieces.iter().map(|it| it.line.freedom(it.slopes)).sum();
    let residual: f64 = pieces.iter().map(|it| it.line.squares(it.slopes)).sum();
    let step = |pair: &[Piece]| {
        let ((from, old_weight), (to, new_weight)) = (pair[0].end(1.0), pair[1].end(-1.0));
        let variance = variance.max(residual / freedom);
        let weight = old_weight + new_weight;
        let contrast = Contrast { base: from, shift: to - from, variance, freedom, weight };
        let p_value = 2.0 * contrast.p_value(contrast.shift.signum()) * levels.len() as f64;
        let (before, after) = (pair[0].nights.end - 1, pair[1].nights.start);
        let counts = contrast.shift.abs() >= threshold && p_value <= significance;
        counts.then_some(Step { before, after, shift: contrast.shift })
    };
    pieces.windows(2).filter_map(step).collect()
}

/// From the differences between neighbours, which neither a drift nor a few steps inflate.
fn nightly_variance(levels: &[f64]) -> f64 {
    let differences: Vec<f64> = levels.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let (usual, spread) = (centre(&differences), robust_spread(&[&differences]));
    let ordinary: Vec<f64> =
        differences.into_iter().filter(|it| (it - usual).abs() <= 4.0 * spread).collect();
    Moments::of(&ordinary).variance() / 2.0
}

#[derive(Clone)]
struct Piece {
    nights: Range<usize>,
    line: Line,
    slopes: bool,
}

impl Piece {
    /// The level half a night past its last night (`side` 1) or before its first (-1), and that
    /// level's variance in multiples of a night's.
    fn end(&self, side: f64) -> (f64, f64) {
        let Line { count, mean, .. } = self.line;
        let reach = if self.slopes { count / 2.0 } else { 0.0 };
        (mean + side * reach * self.line.slope(), count.recip() + reach * reach / self.line.span())
    }
}

fn partition(levels: &[f64], variance: f64) -> Vec<Piece> {
    let price = PIECE_PRICE + 2.0 * (levels.len() as f64).ln();
    // For each night, the cost of the best cut of all nights up to it, and that cut's last piece.
    let mut best: Vec<Option<(f64, Piece)>> = vec![None; levels.len()];
    for start in 0..levels.len() {
        let before = start.checked_sub(1).and_then(|it| best[it].as_ref()).map_or(0.0, |it| it.0);
        let mut line = Line::default();
        for last in start..levels.len() {
            line.push(levels[last]);
            let (level, sloping) =
                (line.squares(false) / variance, line.squares(true) / variance + SLOPE_PRICE);
            let slopes = last + 1 - start >= LEAST_SLOPING_NIGHTS && sloping < level;
            let cost = before + price + if slopes { sloping } else { level };
            if best[last].as_ref().is_none_or(|(least, _)| cost < *least) {
                best[last] = Some((cost, Piece { nights: start..last + 1, line, slopes }));
            }
        }
    }
    let mut pieces = Vec::new();
    while let Some((_, piece)) = best.pop().flatten() {
        best.truncate(piece.nights.start);
        pieces.push(piece);
    }
    pieces.reverse();
    pieces
}

/// A least-squares line through nights 0, 1, 2, ..., updated night by night.
#[derive(Clone, Copy, Default)]
pub(crate) struct Line {
    count: f64,
    mean: f64,
    /// Sums of products of distances from the means: of level and level, and of night and level.
    level_squares: f64,
    products: f64,
}

impl Line {
    pub(crate) fn through(levels: &[f64]) -> Self {
        let mut line = Self::default();
        levels.iter().for_each(|level| line.push(*level));
        line
    }

    /// From its first night to its last.
    pub(crate) fn rise(&self) -> Contrast {
        let (nights, freedom) = (self.count - 1.0, self.freedom(true));
        Contrast {
            base: self.mean - self.slope() * nights / 2.0,
            shift: self.slope() * nights,
            variance: (self.squares(true) / freedom).max(LEAST_NOISE.powi(2)),
            freedom,
            weight: nights * nights / self.span(),
        }
    }

    fn push(&mut self, level: f64) {
        let distance = level - self.mean;
        self.products += distance * self.count / 2.0;
        self.count += 1.0;
        self.mean += distance / self.count;
        self.level_squares += distance * (level - self.mean);
    }

    /// The sum of the squared distances of the nights from the middle one.
    fn span(&self) -> f64 {
        (self.count * (self.count * self.count - 1.0) / 12.0).max(f64::MIN_POSITIVE)
    }

    fn slope(&self) -> f64 {
        self.products / self.span()
    }

    /// What is left unexplained, with the slope or without.
    fn squares(&self, slopes: bool) -> f64 {
        self.level_squares - if slopes { self.products * self.slope() } else { 0.0 }
    }

    fn freedom(&self, slopes: bool) -> f64 {
        self.count - if slopes { 2.0 } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where the steps start, in a series with a fixed jitter of about 0.4%.
    fn steps_in(level: impl Fn(usize) -> f64) -> Vec<usize> {
        let jittered = |night: usize| level(night) + 0.006 * (night as f64 * 2.4).sin();
        let levels: Vec<f64> = (0..30).map(jittered).collect();
        find_steps(&levels, 0.02, 0.01).iter().map(|step| step.after).collect()
    }

    #[test]
    fn a_staircase_has_its_steps() {
        assert_eq!(steps_in(|night| 0.05 * (night / 10) as f64), [10, 20]);
    }

    #[test]
    fn neither_a_drift_nor_a_wild_night_is_a_step() {
        assert!(steps_in(|night| 0.005 * night as f64).is_empty());
        assert!(steps_in(|night| if night == 12 || night == 29 { 0.3 } else { 0.0 }).is_empty());
    }

    #[test]
    fn a_line_has_the_least_squares_rise() {
        let rise = Line::through(&[1.0, 3.0, 2.0, 5.0]).rise();
        assert!((rise.shift - 3.3).abs() < 1e-12 && (rise.base - 1.1).abs() < 1e-12);
        assert!((rise.variance - 1.35).abs() < 1e-12);
    }
}
