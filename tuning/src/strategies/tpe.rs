//! The tree-structured Parzen estimator of Bergstra et al. (2011), with Optuna's default
//! settings: draw candidates near the best trials, and take the one least like the other trials.

use std::collections::BTreeMap;

use rand::RngExt;

use super::{Proposer, Strategy};
use crate::grid::{Axis, Level};
use crate::history::{History, Rng};

pub const STRATEGY: Strategy =
    Strategy::new("tpe", "a tree-structured Parzen estimator with a model per parameter", |_| {
        Box::new(Tpe)
    });

const STARTUP_TRIALS: usize = 10;
pub(super) const CANDIDATES: usize = 24;
/// Draws that are invalid or already measured are no candidates, so more are made, up to this many.
const MAX_DRAWS: usize = 20 * CANDIDATES;
const MAX_GOOD_TRIALS: usize = 25;
/// This many of a group's latest trials count in full, and older ones less and less.
const RECENT_TRIALS: usize = 25;
/// Kernels are cut off this many widths from their centre.
const KERNEL_REACH: f64 = 4.0;

struct Tpe;

impl Proposer for Tpe {
    fn propose(&mut self, history: &History, rng: &mut Rng) -> Vec<usize> {
        if history.trials().len() < STARTUP_TRIALS {
            return history.draw_unseen(STARTUP_TRIALS - history.trials().len(), rng);
        }
        let groups = good_and_bad(history);
        let grid = &history.grid;
        let model = |(at, axis)| {
            let level = |row| usize::from(grid.levels(row)[at]);
            Model::new(groups.each_ref().map(|group| {
                density(axis, group.iter().map(|(row, weight)| (level(*row), *weight)))
            }))
        };
        let models: Vec<Model> = grid.axes.iter().enumerate().map(model).collect();
        let mut draw = || models.iter().map(|model| model.draw(rng) as Level).collect::<Vec<_>>();
        let promise = |row: &usize| -> f64 {
            let parts = models.iter().zip(grid.levels(*row));
            parts.map(|(model, level)| model.promise(usize::from(*level))).sum()
        };
        let valid = (0..MAX_DRAWS).filter_map(|_| grid.find(&draw()));
        let candidates = valid.filter(|row| !history.is_seen(*row)).take(CANDIDATES);
        let best = candidates.max_by(|a, b| promise(a).total_cmp(&promise(b)));
        let fallback = draw();
        best.or_else(|| history.nearest_unseen(&fallback, rng)).into_iter().collect()
    }
}

/// Where the good and the bad trials lie on one axis.
struct Model {
    good: Vec<f64>,
    bad: Vec<f64>,
    cumulative_good: Vec<f64>,
}

impl Model {
    /// The masses need not add up to 1.
    fn new([good, bad]: [Vec<f64>; 2]) -> Self {
        let running_total = good.iter().scan(0.0, |total, mass| {
            *total += mass;
            Some(*total)
        });
        Self { cumulative_good: running_total.collect(), good, bad }
    }

    /// A level, drawn as the good trials lie.
    fn draw(&self, rng: &mut Rng) -> usize {
        let target = rng.random::<f64>() * self.cumulative_good[self.good.len() - 1];
        self.cumulative_good.partition_point(|mass| *mass < target)
    }

    fn promise(&self, level: usize) -> f64 {
        (self.good[level] / self.bad[level]).ln()
    }
}

/// The rows of the best tenth of the trials and of the rest, each with its weight.
pub(super) fn good_and_bad(history: &History) -> [Vec<(usize, f64)>; 2] {
    let trials = history.trials();
    let good = &history.ranking()[..trials.len().div_ceil(10).min(MAX_GOOD_TRIALS)];
    let mut is_good = vec![false; trials.len()];
    good.iter().for_each(|at| is_good[*at] = trials[*at].cost.is_finite());
    [true, false].map(|wanted| {
        let members = trials.iter().zip(&is_good).filter(|(_, is_good)| **is_good == wanted);
        let old = members.clone().count().saturating_sub(RECENT_TRIALS).max(1);
        let weight = |at: usize| ((at + 1) as f64 / old as f64).min(1.0);
        members.enumerate().map(|(at, (trial, _))| (trial.row, weight(at))).collect()
    })
}

/// The mass on unordered choices. A trial gives its own choice one vote, and every choice a small
/// one; a flat prior counts as one more trial.
pub(super) struct Votes {
    /// What every choice has.
    pub shared: f64,
    /// What the trials' choices have beyond that.
    pub own: BTreeMap<usize, f64>,
}

impl Votes {
    pub fn new(choices: usize, trials: impl ExactSizeIterator<Item = (usize, f64)>) -> Self {
        let small_vote = 1.0 / (trials.len() + 1) as f64;
        let votes = 1.0 + small_vote * choices as f64;
        let (mut shared, mut own) = (1.0 / choices as f64, BTreeMap::new());
        for (choice, weight) in trials {
            *own.entry(choice).or_default() += weight / votes;
            shared += weight * small_vote / votes;
        }
        Self { shared, own }
    }

    pub fn mass(&self, choice: usize) -> f64 {
        self.shared + self.own.get(&choice).unwrap_or(&0.0)
    }
}

/// The mass on each level: a flat prior, and a bell around each trial that is as wide as the gap
/// to its neighbours.
fn density(axis: &Axis, trials: impl ExactSizeIterator<Item = (usize, f64)>) -> Vec<f64> {
    if axis.numbers.is_none() {
        let votes = Votes::new(axis.levels, trials);
        return (0..axis.levels).map(|level| votes.mass(level)).collect();
    }
    let narrowest = axis.levels as f64 / (trials.len() + 2).min(100) as f64;
    let mut weights = vec![0.0; axis.levels];
    trials.for_each(|(level, weight)| weights[level] += weight);
    let taken: Vec<usize> = (0..axis.levels).filter(|level| weights[*level] > 0.0).collect();
    let mut masses = vec![1.0 / axis.levels as f64; axis.levels];
    for (at, centre) in taken.iter().enumerate() {
        let around = &taken[at.saturating_sub(1)..taken.len().min(at + 2)];
        let gap = around.iter().map(|level| level.abs_diff(*centre)).max().unwrap_or(0);
        add_bell(&mut masses, *centre, narrowest.max(gap as f64 / 2.0), weights[*centre]);
    }
    masses
}

fn add_bell(masses: &mut [f64], centre: usize, width: f64, weight: f64) {
    let reach = (KERNEL_REACH * width).ceil() as usize;
    let levels = centre.saturating_sub(reach)..masses.len().min(centre + reach + 1);
    let height = |level: usize| (-0.5 * (level.abs_diff(centre) as f64 / width).powi(2)).exp();
    let total: f64 = levels.clone().map(height).sum();
    levels.for_each(|level| masses[level] += weight * height(level) / total);
}
