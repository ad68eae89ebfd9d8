//! Bayesian optimisation: a Gaussian process on the ranks of the costs, and expected improvement.

mod cholesky;
mod features;
mod pool;
mod process;

use statrs::distribution::{ContinuousCDF, Normal};

use self::features::Features;
use self::pool::Pool;
use self::process::Process;
use super::{Proposer, Strategy};
use crate::grid::Grid;
use crate::history::{History, Rng};

pub const STRATEGY: Strategy = Strategy::new(
    "bayes",
    "a Gaussian process that learns which parameters matter, with expected improvement",
    |grid| Box::new(Bayes::new(grid)),
);

const STARTUP_TRIALS: usize = 5;
/// A refit keeps this many trials at most, which bounds the cost of a proposal in a long search.
const MAX_MODELLED: usize = 200;
const POOL_DRAWS: usize = 8192;
const POOL_LEADERS: usize = 8;
const HANDICAP: f32 = 0.5;

struct Bayes {
    features: Features,
    process: Process,
    /// The trial behind each point of the process.
    modelled: Vec<usize>,
    /// How many trials had been made at the last proposal.
    known: usize,
    next_refit: usize,
    pool: Pool,
}

impl Proposer for Bayes {
    fn propose(&mut self, history: &History, rng: &mut Rng) -> Vec<usize> {
        let made = history.trials().len();
        if made < STARTUP_TRIALS {
            return history.draw_unseen(STARTUP_TRIALS - made, rng);
        }
        let choice = pulp::Arch::new().dispatch(
            #[inline(always)]
            || self.choose(history, rng),
        );
        choice.into_iter().collect()
    }
}

impl Bayes {
    fn new(grid: &Grid) -> Self {
        let features = Features::new(grid);
        let process = Process::new(&features.usual_weights);
        Self { features, process, modelled: vec![], known: 0, next_refit: 0, pool: Pool::default() }
    }

    #[inline(always)]
    fn choose(&mut self, history: &History, rng: &mut Rng) -> Option<usize> {
        let made = history.trials().len();
        let refits = made >= self.next_refit;
        if refits {
            self.process.clear();
            self.modelled = history.ranking().iter().copied().take(MAX_MODELLED).collect();
            self.next_refit = made + self.modelled.len().div_ceil(5);
        } else {
            self.modelled.extend(self.known..made);
        }
        self.known = made;
        let levels = |trial: &usize| history.grid.levels(history.trials()[*trial].row);
        for trial in &self.modelled[self.process.size()..] {
            self.process.push(self.features.of(levels(trial)));
        }
        let mut scores = normal_scores(self.modelled.iter().map(|at| history.trials()[*at].cost));
        let best = scores.iter().copied().fold(f32::INFINITY, f32::min);
        for (score, trial) in scores.iter_mut().zip(&self.modelled) {
            *score -= HANDICAP * self.features.handicap(levels(trial));
        }
        if refits {
            self.process.fit(&scores, 6);
            let mut rows = history.draw_unseen(POOL_DRAWS, rng);
            for leader in history.ranked().take(POOL_LEADERS) {
                rows.extend(history.grid.neighbours(leader.row));
            }
            self.pool = Pool::default();
            self.pool.add(&rows, &history.grid, &self.features);
        }
        let posterior = self.process.posterior(&scores);
        self.pool.most_promising(&self.process, &posterior, best, HANDICAP, history)
    }
}

/// Replaces each cost by the normal quantile of its rank. Equal costs share a rank.
fn normal_scores(costs: impl Iterator<Item = f64> + Clone) -> Vec<f32> {
    let mut sorted: Vec<f64> = costs.clone().collect();
    sorted.sort_by(f64::total_cmp);
    let score = |cost: f64| {
        let below = sorted.partition_point(|other| *other < cost);
        let up_to = sorted.partition_point(|other| *other <= cost);
        Normal::standard().inverse_cdf((below + up_to) as f64 / (2 * sorted.len()) as f64) as f32
    };
    costs.map(score).collect()
}
