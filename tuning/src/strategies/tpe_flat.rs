//! The optimiser of "Bayesian Auto-Tuning for Performance Portability": TPE over one categorical
//! parameter whose choices are the valid points. A cost says nothing about any other point, so it
//! cannot do better than random search. It is here to reproduce that result.

use rand::RngExt;

use super::tpe::{CANDIDATES, Votes, good_and_bad};
use super::{Proposer, Strategy};
use crate::history::{History, Rng};

pub const STRATEGY: Strategy = Strategy {
    charges_repeats: true,
    ..Strategy::new(
        "tpe-flat",
        "TPE with the whole space as one category, as published; repeats are charged",
        |_| Box::new(TpeFlat),
    )
};

const STARTUP_TRIALS: usize = 6;

struct TpeFlat;

impl Proposer for TpeFlat {
    fn propose(&mut self, history: &History, rng: &mut Rng) -> Vec<usize> {
        let size = history.grid.size();
        if history.trials().len() < STARTUP_TRIALS {
            let startup = history.trials().len()..STARTUP_TRIALS;
            return startup.map(|_| rng.random_range(0..size)).collect();
        }
        let [good, bad] = good_and_bad(history).map(|group| Votes::new(size, group.into_iter()));
        let promise = |row: &usize| good.mass(*row) / bad.mass(*row);
        let candidates = (0..CANDIDATES).map(|_| draw(&good, size, rng));
        candidates.max_by(|a, b| promise(a).total_cmp(&promise(b))).into_iter().collect()
    }
}

/// A choice, in proportion to its mass, without a pass over all the choices.
fn draw(votes: &Votes, choices: usize, rng: &mut Rng) -> usize {
    let total = votes.own.values().sum::<f64>() + votes.shared * choices as f64;
    let mut left = rng.random::<f64>() * total;
    let voted = votes.own.iter().find(|(_, mass)| {
        left -= *mass;
        left < 0.0
    });
    voted.map_or_else(|| rng.random_range(0..choices), |(choice, _)| *choice)
}
