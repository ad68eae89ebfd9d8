//! A genetic search. The parents are always the best points so far, and the population follows
//! the budget, so that even a short search has several generations.

use rand::RngExt;

use super::{Proposer, Strategy};
use crate::grid::{Grid, Level};
use crate::history::{History, Rng};

pub const STRATEGY: Strategy =
    Strategy::new("genetic", "crossover and mutation among the best points so far", |_| {
        Box::new(Genetic)
    });

/// Children bred in search of a new valid one, before the last is moved to the nearest such point.
const ATTEMPTS: usize = 20;

struct Genetic;

impl Proposer for Genetic {
    fn propose(&mut self, history: &History, rng: &mut Rng) -> Vec<usize> {
        let population = history.budget.isqrt().clamp(2, 32);
        if history.trials().len() < population {
            return history.draw_unseen(population - history.trials().len(), rng);
        }
        let fit = history.ranked().take(population).filter(|trial| trial.cost.is_finite());
        let parents: Vec<usize> = fit.map(|trial| trial.row).collect();
        if parents.is_empty() {
            return history.draw_unseen(population, rng);
        }
        (0..population).filter_map(|_| new_child(history, &parents, rng)).collect()
    }
}

fn new_child(history: &History, parents: &[usize], rng: &mut Rng) -> Option<usize> {
    let grid = &history.grid;
    (0..ATTEMPTS)
        .find_map(|_| grid.find(&breed(grid, parents, rng)).filter(|row| !history.is_seen(*row)))
        .or_else(|| history.nearest_unseen(&breed(grid, parents, rng), rng))
}

/// Takes each gene from one of two parents, and redraws one gene on average.
fn breed(grid: &Grid, parents: &[usize], rng: &mut Rng) -> Vec<Level> {
    // The parents are ranked, so the lower of two draws wins a tournament.
    let mut draw = || rng.random_range(0..parents.len());
    let couple = [(); 2].map(|()| grid.levels(parents[draw().min(draw())]));
    let genes = grid.axes.iter().enumerate().map(|(at, axis)| {
        if rng.random_range(0..grid.axes.len()) == 0 {
            rng.random_range(0..axis.levels as Level)
        } else {
            couple[usize::from(rng.random::<bool>())][at]
        }
    });
    genes.collect()
}
