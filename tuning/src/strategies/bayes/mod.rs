//! Bayesian optimisation: a Gaussian process on the ranks of the costs, and expected improvement
//! over a pool of candidates whose size does not depend on that of the space.

mod cholesky;
mod features;
mod improvement;
mod pool;
mod process;

use rand::RngExt;
use statrs::distribution::{ContinuousCDF, Normal};

use self::features::Features;
use self::pool::{Outlook, Pool};
use self::process::{Process, correlation};
use super::{Proposer, Strategy};
use crate::grid::Grid;
use crate::history::{History, Rng};

pub const STRATEGY: Strategy = Strategy::new(
    "bayes",
    "a Gaussian process that learns which parameters matter, with expected improvement",
    |grid| Box::new(Bayes::new(grid)),
);

const STARTUP_TRIALS: usize = 4;
/// Each start-up trial is the best of one draw per [`POINTS_PER_STARTUP_DRAW`] points, up to this
/// many. More would send every search of a small space to the same corners.
const MAX_STARTUP_DRAWS: usize = 64;
const POINTS_PER_STARTUP_DRAW: usize = 48;
/// The handicap of a start-up trial that is just like an earlier one.
const STARTUP_LIKENESS: f32 = 2.0;

/// The weights are fitted again when the model has grown by one part in this many.
const REFIT_PARTS: usize = 8;
/// A refit keeps this many trials at most, which bounds the cost of a proposal in a long search.
const MAX_MODELLED: usize = 200;

const POOL_DRAWS: usize = 1024;
/// The pool also holds the neighbours of this many of the best trials.
const POOL_LEADERS: usize = 4;
const MAX_CLIMBS: usize = 4;

/// A failure scores as the upper quartile. As the worst, it would also scare the search away from
/// its neighbours, and the fastest points are often those that only just fit the device.
const FAILURE_SCORE: f32 = 0.7;
/// Only a score this far below the best counts as an improvement. Ranks make the best trial look
/// hard to beat, and without a margin the search polishes its first find for too long.
const MARGIN: f32 = 0.45;
/// The fitted variance is too low, as it takes the fitted weights for certain.
const VARIANCE_FACTOR: f32 = 1.3;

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
        if history.trials().len() < STARTUP_TRIALS {
            return self.startup(history, rng);
        }
        pulp::Arch::new().dispatch(Choose(self, history, rng)).into_iter().collect()
    }
}

/// All that this inlines is compiled once for each width of vector. A closure would not be inlined.
struct Choose<'a>(&'a mut Bayes, &'a History, &'a mut Rng);

impl pulp::WithSimd for Choose<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Self::Output {
        let Self(bayes, history, rng) = self;
        bayes.choose(history, rng)
    }
}

impl Bayes {
    fn new(grid: &Grid) -> Self {
        let features = Features::new(grid);
        let process = Process::new(&features.usual_weights);
        Self { features, process, modelled: vec![], known: 0, next_refit: 0, pool: Pool::new(grid) }
    }

    /// Points with little handicap that are unlike each other.
    fn startup(&self, history: &History, rng: &mut Rng) -> Vec<usize> {
        let grid = &history.grid;
        let mut rows: Vec<usize> = history.trials().iter().map(|trial| trial.row).collect();
        let draws = grid.size().div_ceil(POINTS_PER_STARTUP_DRAW).min(MAX_STARTUP_DRAWS);
        for _ in rows.len()..STARTUP_TRIALS {
            let penalised = |row: usize| {
                let own = grid.levels(row);
                let distances =
                    rows.iter().map(|to| self.features.usual_distance(own, grid.levels(*to)));
                let likeness = distances.map(correlation).fold(0.0, f32::max);
                (self.features.handicap(own) + STARTUP_LIKENESS * likeness, row)
            };
            let drawn = history.draw_unseen(draws, rng).into_iter().map(penalised);
            let best = drawn.min_by(|a, b| a.0.total_cmp(&b.0));
            rows.extend(best.map(|(_, row)| row));
        }
        rows.split_off(history.trials().len())
    }

    #[inline(always)]
    fn choose(&mut self, history: &History, rng: &mut Rng) -> Option<usize> {
        let refits = history.trials().len() >= self.next_refit;
        self.take_in_trials(history, refits);
        let trials = self.modelled.iter().map(|at| history.trials()[*at]);
        let mut scores = normal_scores(trials.clone().map(|trial| trial.cost));
        let target = scores.iter().copied().fold(f32::INFINITY, f32::min) - MARGIN;
        for (score, trial) in scores.iter_mut().zip(trials) {
            *score -= self.features.handicap(history.grid.levels(trial.row));
        }
        if refits {
            self.process.fit(&scores);
            self.renew_pool(history, rng);
        }
        let mut posterior = self.process.posterior(&scores);
        posterior.variance *= VARIANCE_FACTOR;
        let outlook = Outlook { process: &self.process, posterior, target, history };
        climb(&mut self.pool, &outlook, &self.features)
    }

    #[inline(always)]
    fn take_in_trials(&mut self, history: &History, afresh: bool) {
        let made = history.trials().len();
        if afresh {
            self.process.clear();
            self.modelled = thinned(history.ranking());
            self.next_refit = made + self.modelled.len().div_ceil(REFIT_PARTS);
        } else {
            self.modelled.extend(self.known..made);
        }
        self.known = made;
        for trial in &self.modelled[self.process.size()..] {
            self.process.push(self.features.of(history.grid.levels(history.trials()[*trial].row)));
        }
    }

    fn renew_pool(&mut self, history: &History, rng: &mut Rng) {
        let grid = &history.grid;
        let mut rows: Vec<usize> = if grid.size() <= POOL_DRAWS {
            (0..grid.size()).collect()
        } else {
            (0..POOL_DRAWS).map(|_| rng.random_range(0..grid.size())).collect()
        };
        rows.extend(
            history.ranked().take(POOL_LEADERS).flat_map(|trial| grid.neighbours(trial.row)),
        );
        rows.retain(|row| !history.is_seen(*row));
        self.pool.clear();
        self.pool.add(rows, grid, &self.features);
    }
}

/// Goes from the pool's best candidate to better and better neighbours, which join the pool.
#[inline(always)]
fn climb(pool: &mut Pool, outlook: &Outlook, features: &Features) -> Option<usize> {
    let grid = &outlook.history.grid;
    let mut best = pool.most_promising(0, outlook)?;
    for _ in 0..MAX_CLIMBS {
        let added = pool.add(grid.neighbours(best.row), grid, features);
        match pool.most_promising(added, outlook) {
            Some(neighbour) if neighbour.improvement > best.improvement => best = neighbour,
            _ => break,
        }
    }
    Some(best.row)
}

/// At most [`MAX_MODELLED`] trials: half are the best, and half an even sample of the rest.
fn thinned(ranking: &[usize]) -> Vec<usize> {
    let half = MAX_MODELLED / 2;
    let (best, rest) = ranking.split_at(half.min(ranking.len()));
    let kept = half.min(rest.len());
    best.iter().copied().chain((0..kept).map(|at| rest[at * rest.len() / kept])).collect()
}

/// Replaces each cost by the normal quantile of its rank. Equal costs share a rank.
fn normal_scores(costs: impl Iterator<Item = f64> + Clone) -> Vec<f32> {
    let mut sorted: Vec<f64> = costs.clone().filter(|cost| cost.is_finite()).collect();
    sorted.sort_by(f64::total_cmp);
    let score = |cost: f64| {
        let below = sorted.partition_point(|other| *other < cost);
        let up_to = sorted.partition_point(|other| *other <= cost);
        Normal::standard().inverse_cdf((below + up_to) as f64 / (2 * sorted.len()) as f64) as f32
    };
    costs.map(|cost| if cost.is_finite() { score(cost) } else { FAILURE_SCORE }).collect()
}
