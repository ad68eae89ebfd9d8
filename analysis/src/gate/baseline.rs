//! What many nights say about one case: its level, its noise from night to night, and its drift.

use std::ops::Range;

use super::contrast::{Contrast, LEAST_NOISE, Moments, robust_spread};
use crate::history::steps::{LEAST_NIGHTS_OF_DRIFT, Line, find_steps};

/// A level is believed once it has held for this many nights.
const NIGHTS_TO_SETTLE: usize = 3;
/// With fewer, a history of two or three nights could confirm nothing at all.
const LEAST_FREEDOM: f64 = 4.0;
/// The spread of a few nights is known less well than that of rounds, so outliers lie farther out.
const OUTLIER_CAUTION: f64 = 1.7;
const STEP_SIGNIFICANCE: f64 = 0.001;

/// One case's level on each night, the new run last.
pub(super) struct Series {
    pub(super) levels: Vec<f64>,
    /// The nights that the user accepted.
    pub(super) accepted: Vec<usize>,
    pub(super) window: usize,
    /// The smallest shift that counts.
    pub(super) threshold: f64,
}

/// The nights that a new run is held against.
pub(super) struct Stretch {
    /// Where each earlier level starts, and then this one.
    starts: Vec<usize>,
    /// The first night that does not count: the new run, or the first of a recent slowdown.
    pub(super) end: usize,
}

impl Stretch {
    fn start(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    /// The latest `count` nights, split by level, latest first.
    fn latest(&self, count: usize) -> impl Iterator<Item = Range<usize>> {
        let (first, mut end) = (self.end.saturating_sub(count), self.end);
        let ranges = self
            .starts
            .iter()
            .rev()
            .map(move |&start| start.max(first)..std::mem::replace(&mut end, start));
        ranges.take_while(|range| !range.is_empty())
    }
}

impl Series {
    /// A level starts at an accepted night, or at a step that has held. A slowdown that nobody
    /// accepted does not count while the window still holds a night from before it.
    pub(super) fn stretch(&self) -> Stretch {
        let new = self.levels.len() - 1;
        let mut stretch = Stretch { starts: vec![0], end: new };
        stretch.starts.extend(self.accepted.iter().filter(|&&night| night > 0));
        let last_accepted = stretch.start();
        let steps = find_steps(&self.levels, self.threshold, STEP_SIGNIFICANCE);
        let ends = steps.iter().skip(1).map(|step| step.after).chain([new]);
        for (step, end) in steps.iter().zip(ends) {
            let is_recent = step.after > last_accepted && new - step.after < self.window;
            if is_recent && step.shift > 0.0 {
                stretch.end = step.after;
                break;
            } else if end - step.after >= NIGHTS_TO_SETTLE {
                stretch.starts.push(step.after);
            }
        }
        stretch.starts.sort_unstable();
        stretch.starts.dedup();
        stretch
    }

    /// The new run against the window's nights, whose spread is the noise. `rounds` is its
    /// contrast with the last night alone; nights are never taken to be steadier than their
    /// rounds allow. Also gives the number of nights in the level.
    pub(super) fn contrast(
        &self,
        stretch: &Stretch,
        rounds: &Contrast,
    ) -> Option<(Contrast, usize)> {
        let new = self.levels[self.levels.len() - 1];
        let groups: Vec<&[f64]> = stretch.latest(self.window).map(|it| &self.levels[it]).collect();
        let spread = OUTLIER_CAUTION * robust_spread(&groups).max(self.threshold / 4.0);
        let moments: Vec<Moments> =
            groups.iter().map(|group| Moments::without_outliers(group, new, spread)).collect();
        let freedom: f64 = moments.iter().map(|group| group.count - 1.0).sum();
        let level = moments.first().filter(|_| freedom > 0.0)?;
        let between_nights = moments.iter().map(|group| group.squares).sum::<f64>() / freedom;
        let from_rounds = rounds.variance * rounds.weight / 2.0;
        let contrast = Contrast {
            base: level.mean,
            shift: new - level.mean,
            variance: between_nights.max(from_rounds).max(LEAST_NOISE.powi(2)),
            freedom: freedom.max(rounds.freedom.min(LEAST_FREEDOM)),
            weight: 1.0 + level.count.recip(),
        };
        Some((contrast, groups[0].len()))
    }

    /// The surest rise of a line through the latest nights, if the line and the new run both end
    /// at least the threshold above its start. A window follows a slow drift; this does not.
    pub(super) fn drift(&self, stretch: &Stretch) -> Option<Drift> {
        let nights = &self.levels[stretch.start()..];
        let doubling = std::iter::successors(Some(self.window + 1), |span| span.checked_mul(2));
        let mut spans: Vec<usize> = doubling.take_while(|span| *span < nights.len()).collect();
        spans.push(nights.len());
        spans.retain(|span| *span >= LEAST_NIGHTS_OF_DRIFT);
        let drift = |&span: &usize| {
            let (line, new) =
                (Line::through(&nights[nights.len() - span..]), nights[nights.len() - 1]);
            let contrast = line.rise();
            let counts = contrast.shift.min(new - contrast.base) >= self.threshold;
            let p_value = counts.then(|| contrast.p_value(1.0) * spans.len() as f64)?;
            Some(Drift { contrast, nights: span, p_value })
        };
        spans.iter().filter_map(drift).min_by(|a, b| a.p_value.total_cmp(&b.p_value))
    }
}

pub(super) struct Drift {
    pub(super) contrast: Contrast,
    pub(super) nights: usize,
    /// Corrected for the spans that were tried.
    pub(super) p_value: f64,
}
