//! The optimiser of "Bayesian Auto-Tuning for Performance Portability": TPE over one categorical
//! parameter whose choices are the valid points. A cost says nothing about any other point, so it
//! cannot do better than random search. It is here to reproduce that result.

use rand::RngExt;

use super::tpe::{CANDIDATES, Model, choice_density, good_and_bad};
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
        let model =
            Model::new(good_and_bad(history).map(|group| choice_density(size, group.into_iter())));
        let candidates = (0..CANDIDATES).map(|_| model.draw(rng));
        candidates
            .max_by(|a, b| model.promise(*a).total_cmp(&model.promise(*b)))
            .into_iter()
            .collect()
    }
}
