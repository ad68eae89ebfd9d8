//! The strategies: a file each, and an entry in [`STRATEGIES`].

mod annealing;
mod bayes;
mod exhaustive;
mod genetic;
mod random;
mod tpe;
mod tpe_flat;

use crate::Error;
use crate::grid::Grid;
use crate::history::{History, Rng};

pub const DEFAULT_STRATEGY: &str = bayes::STRATEGY.name;

pub const STRATEGIES: &[Strategy] = &[
    bayes::STRATEGY,
    tpe::STRATEGY,
    tpe_flat::STRATEGY,
    random::STRATEGY,
    annealing::STRATEGY,
    genetic::STRATEGY,
    exhaustive::STRATEGY,
];

#[derive(Clone, Copy, Debug)]
pub struct Strategy {
    pub name: &'static str,
    /// One line, for lists and help.
    pub description: &'static str,
    /// Whether it may ask for a point again, and pays for that.
    pub charges_repeats: bool,
    pub(crate) create: fn(&Grid) -> Box<dyn Proposer>,
}

impl Strategy {
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        STRATEGIES.iter().find(|strategy| strategy.name == name).ok_or_else(|| {
            let names: Vec<&str> = STRATEGIES.iter().map(|strategy| strategy.name).collect();
            Error::UnknownStrategy { name: name.to_owned(), known: names.join(", ") }
        })
    }

    const fn new(
        name: &'static str,
        description: &'static str,
        create: fn(&Grid) -> Box<dyn Proposer>,
    ) -> Self {
        Self { name, description, charges_repeats: false, create }
    }
}

pub(crate) trait Proposer: Send {
    /// The rows to evaluate next, whatever their costs turn out to be. It is called when all
    /// earlier proposals are in `history` and some budget and some unseen row are left.
    fn propose(&mut self, history: &History, rng: &mut Rng) -> Vec<usize>;
}
