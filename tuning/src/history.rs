//! What a search has evaluated so far, and the ways that strategies look for something new.

use std::collections::HashSet;
use std::sync::Arc;

use rand::RngExt;

use crate::grid::{Grid, Level};

pub(crate) type Rng = rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Trial {
    pub row: usize,
    /// Infinite for a failure, which therefore ranks last everywhere.
    pub cost: f64,
}

pub(crate) struct History {
    pub grid: Arc<Grid>,
    pub budget: usize,
    trials: Vec<Trial>,
    /// Indices into `trials`, cheapest first; the earlier of two equals comes first.
    /// [`History::rank`] brings it up to date.
    ranking: Vec<usize>,
    is_seen: Vec<bool>,
    unseen: usize,
}

impl History {
    pub fn new(grid: Arc<Grid>, budget: usize) -> Self {
        let (is_seen, unseen) = (vec![false; grid.size()], grid.size());
        Self { grid, budget, trials: Vec::new(), ranking: Vec::new(), is_seen, unseen }
    }

    pub fn record(&mut self, trial: Trial) {
        self.trials.push(trial);
        self.unseen -= usize::from(!self.is_seen[trial.row]);
        self.is_seen[trial.row] = true;
    }

    /// Ranks the trials since the last call. Each shifts the whole ranking, so this waits for a
    /// proposal: a sweep or a random search makes only one, however long it is.
    pub fn rank(&mut self) {
        for (at, trial) in self.trials.iter().enumerate().skip(self.ranking.len()) {
            let rank = self.ranking.partition_point(|other| self.trials[*other].cost <= trial.cost);
            self.ranking.insert(rank, at);
        }
    }

    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// Indices into [`History::trials`], cheapest first.
    pub fn ranking(&self) -> &[usize] {
        &self.ranking
    }

    /// The trials, cheapest first.
    pub fn ranked(&self) -> impl Iterator<Item = Trial> {
        self.ranking.iter().map(|at| self.trials[*at])
    }

    #[inline]
    pub fn is_seen(&self, row: usize) -> bool {
        self.is_seen[row]
    }

    /// How many more evaluations there can be at most.
    pub fn remaining(&self) -> usize {
        if self.unseen == 0 { 0 } else { self.budget - self.trials.len() }
    }

    /// Up to `count` distinct unseen rows, drawn uniformly. A larger count extends the same draw.
    pub fn draw_unseen(&self, count: usize, rng: &mut Rng) -> Vec<usize> {
        let mut drawn = HashSet::new();
        std::iter::repeat_with(|| rng.random_range(0..self.grid.size()))
            .filter(|row| !self.is_seen(*row) && drawn.insert(*row))
            .take(count.min(self.unseen))
            .collect()
    }

    /// The unseen row closest to `levels`, which need not be valid. Ties fall at random.
    pub fn nearest_unseen(&self, levels: &[Level], rng: &mut Rng) -> Option<usize> {
        let grid = &*self.grid;
        if let Some(row) = grid.find(levels).filter(|row| !self.is_seen(*row)) {
            return Some(row);
        }
        // Whole numbers, so that equal distances tie whatever the order of the axes.
        let tables: Vec<Vec<u32>> = (grid.axes.iter().zip(levels))
            .map(|(axis, to)| {
                let steps = |from| (axis.distance(from, *to) * 65536.0) as u32;
                (0..axis.levels as Level).map(steps).collect()
            })
            .collect();
        let (mut least, mut nearest) = (u32::MAX, Vec::new());
        for row in (0..grid.size()).filter(|row| !self.is_seen(*row)) {
            let parts = grid.levels(row).iter().zip(&tables);
            let distance = parts.map(|(level, table)| table[usize::from(*level)]).sum();
            if distance < least {
                least = distance;
                nearest.clear();
            }
            if distance == least {
                nearest.push(row);
            }
        }
        rand::seq::IndexedRandom::choose(&nearest[..], rng).copied()
    }
}
