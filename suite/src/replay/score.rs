//! How close a strategy comes to a landscape's optimum, over many seeds.

use std::ops::Range;

use rayon::prelude::*;
use statrs::statistics::Statistics;
use tuning::{Plan, Search};

use super::Landscape;

/// A time is near the optimum if it is at most 5% above it.
const NEAR: f64 = 1.0 / 1.05;

pub struct Study<'a> {
    pub strategy: &'a str,
    pub budget: usize,
    pub seeds: Range<u64>,
}

/// A fraction is the optimum over the best time found; 0 if every evaluation failed.
pub struct Score {
    /// At the end of each seed's search.
    pub fractions: Vec<f64>,
    /// The mean fraction after each evaluation, until no seed improves any more.
    pub curve: Vec<f64>,
    /// The share of the seeds that came within 5% of the optimum.
    pub share_near_optimum: f64,
    /// The exact mean fraction of random search at the same budget.
    pub random_expectation: f64,
}

#[derive(Clone, Copy)]
pub struct Estimate {
    pub mean: f64,
    /// One seed gives none.
    pub standard_error: Option<f64>,
}

impl Estimate {
    /// Of the mean fraction over spaces. They share their seeds, so a seed is the unit.
    pub fn of(scores: &[Score]) -> Self {
        let seeds = scores.first().map_or(0, |score| score.fractions.len());
        let of_seed = |seed: usize| scores.iter().map(|score| score.fractions[seed]).mean();
        let means: Vec<f64> = (0..seeds).map(of_seed).collect();
        let standard_error = (seeds > 1).then(|| ((&means).variance() / seeds as f64).sqrt());
        Self { mean: means.mean(), standard_error }
    }
}

/// An evaluation, counted from 0, that raised the fraction, and the new fraction.
type Improvement = (usize, f64);

impl Study<'_> {
    pub fn score(&self, landscape: &Landscape) -> Result<Score, tuning::Error> {
        let seeds = self.seeds.clone().into_par_iter();
        let searches: Vec<Vec<Improvement>> =
            seeds.map(|seed| self.improvements(landscape, seed)).collect::<Result<_, _>>()?;
        let fractions: Vec<f64> =
            searches.iter().map(|search| search.last().map_or(0.0, |last| last.1)).collect();
        let near = fractions.iter().filter(|fraction| **fraction >= NEAR).count();
        Ok(Score {
            share_near_optimum: near as f64 / fractions.len() as f64,
            fractions,
            curve: mean_curve(&searches),
            random_expectation: random_expectation(landscape, self.budget),
        })
    }

    /// Stops at the optimum, which nothing can improve on.
    fn improvements(
        &self,
        landscape: &Landscape,
        seed: u64,
    ) -> Result<Vec<Improvement>, tuning::Error> {
        let plan = Plan { strategy: self.strategy, budget: self.budget, seed };
        let mut search = Search::new(&landscape.space, plan)?;
        let (mut improvements, mut evaluation, mut best) = (Vec::new(), 0, 0.0);
        while best < 1.0
            && let Some(point) = search.ask()
        {
            let time = landscape.times[point];
            search.tell(time);
            let fraction = fraction(landscape, time);
            if fraction > best {
                best = fraction;
                improvements.push((evaluation, best));
            }
            evaluation += 1;
        }
        Ok(improvements)
    }
}

fn fraction(landscape: &Landscape, time: Option<f64>) -> f64 {
    time.map_or(0.0, |time| landscape.optimum.1 / time)
}

fn mean_curve(searches: &[Vec<Improvement>]) -> Vec<f64> {
    let length = searches.iter().flatten().map(|(evaluation, _)| evaluation + 1).max();
    let mut gains = vec![0.0; length.unwrap_or(0)];
    for search in searches {
        let mut before = 0.0;
        for &(evaluation, fraction) in search {
            gains[evaluation] += fraction - std::mem::replace(&mut before, fraction);
        }
    }
    let running_mean = gains.iter().scan(0.0, |total: &mut f64, gain| {
        *total += gain;
        Some((*total / searches.len() as f64).min(1.0))
    });
    running_mean.collect()
}

/// A point is the best of the draw if it is drawn and no better one is.
fn random_expectation(landscape: &Landscape, budget: usize) -> f64 {
    let mut fractions: Vec<f64> =
        landscape.times.iter().map(|it| fraction(landscape, *it)).collect();
    fractions.sort_by(|a, b| b.total_cmp(a));
    let (mut expectation, mut none_better) = (0.0, 1.0);
    for (rank, fraction) in fractions.iter().enumerate() {
        let drawn = (budget as f64 / (fractions.len() - rank) as f64).min(1.0);
        expectation += none_better * drawn * fraction;
        none_better *= 1.0 - drawn;
    }
    expectation
}
