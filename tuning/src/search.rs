//! The ask/tell loop. Every rule of a fair budget is enforced here, for all strategies alike.

use std::collections::{HashSet, VecDeque};

use rand::SeedableRng;

use crate::history::{History, Rng, Trial};
use crate::strategies::Proposer;
use crate::{Error, Space, Strategy};

/// What to search with. The same plan on the same costs gives the same trace.
#[derive(Clone, Copy, Debug)]
pub struct Plan<'a> {
    /// A name from [`crate::STRATEGIES`].
    pub strategy: &'a str,
    /// Evaluations, failures included. A search also ends when it has seen every point.
    pub budget: usize,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evaluation {
    pub point: usize,
    /// Lower is better. `None` is a failure.
    pub cost: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    pub evaluations: Vec<Evaluation>,
}

impl Trace {
    /// The first of the cheapest points and its cost. `None` if every evaluation failed.
    pub fn best(&self) -> Option<(usize, f64)> {
        let succeeded = self.evaluations.iter().filter_map(|each| Some((each.point, each.cost?)));
        succeeded.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// One search in progress: [`Search::ask`] for a point, [`Search::tell`] its cost, and repeat.
pub struct Search {
    proposer: Box<dyn Proposer>,
    charges_repeats: bool,
    history: History,
    rng: Rng,
    /// Rows that will be evaluated whatever their costs. The first is the open question.
    queue: VecDeque<usize>,
}

impl Search {
    pub fn new(space: &Space, plan: Plan) -> Result<Self, Error> {
        let strategy = Strategy::named(plan.strategy)?;
        let charges_repeats = strategy.charges_repeats;
        let budget = if charges_repeats { plan.budget } else { plan.budget.min(space.size()) };
        Ok(Self {
            proposer: (strategy.create)(&space.grid),
            charges_repeats,
            history: History::new(space.grid.clone(), budget),
            rng: Rng::seed_from_u64(plan.seed),
            queue: VecDeque::new(),
        })
    }

    /// The point to evaluate next, the same one until it is told. `None` ends the search.
    pub fn ask(&mut self) -> Option<usize> {
        self.upcoming().next()
    }

    /// The points that will be asked for next whatever their costs, starting with that of
    /// [`Search::ask`]. They can be compiled ahead.
    pub fn upcoming(&mut self) -> impl Iterator<Item = usize> {
        let remaining = self.history.remaining();
        if remaining > 0 && self.queue.is_empty() {
            self.refill();
        }
        self.queue.iter().take(remaining).map(|row| self.history.grid.point(*row))
    }

    /// Gives the cost of the point of [`Search::ask`]. `None`, or a cost that is not finite, is a
    /// failure. After the end of the search it does nothing.
    pub fn tell(&mut self, cost: Option<f64>) {
        if self.ask().is_some()
            && let Some(row) = self.queue.pop_front()
        {
            let cost = cost.filter(|cost| cost.is_finite()).unwrap_or(f64::INFINITY);
            self.history.record(Trial { row, cost });
        }
    }

    pub fn trace(&self) -> Trace {
        let evaluation = |trial: &Trial| Evaluation {
            point: self.history.grid.point(trial.row),
            cost: trial.cost.is_finite().then_some(trial.cost),
        };
        Trace { evaluations: self.history.trials().iter().map(evaluation).collect() }
    }

    /// Repeats are free and skipped. A strategy with nothing new to offer gets a random point, so
    /// that every search spends its whole budget.
    fn refill(&mut self) {
        self.history.rank();
        let mut rows = self.proposer.propose(&self.history, &mut self.rng);
        if !self.charges_repeats {
            let mut queued = HashSet::new();
            rows.retain(|row| !self.history.is_seen(*row) && queued.insert(*row));
        }
        if rows.is_empty() {
            rows = self.history.draw_unseen(1, &mut self.rng);
        }
        self.queue = rows.into();
    }
}
