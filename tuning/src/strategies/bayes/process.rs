//! A Gaussian process over the evaluated points, and the fit of its feature weights.

use super::cholesky::{Cholesky, add_scaled, dot};
use super::features::difference;

const USUAL_NOISE: f32 = 0.005;
/// Keeps the factor well conditioned in single precision.
const LEAST_NOISE: f32 = 0.001;
/// The standard deviation of the prior on the logarithm of a weight.
const WEIGHT_SPREAD: f32 = 0.9;
/// Few are enough, as each fit goes on from the last.
const FIT_ROUNDS: usize = 4;

/// The correlation of two points whose weighted differences add up to `distance`: the Cauchy
/// kernel. Its long tail lets one parameter's effect carry over to points that differ in others.
#[inline(always)]
pub fn correlation(distance: f32) -> f32 {
    1.0 / (1.0 + distance)
}

/// The derivative of [`correlation`], from its value.
#[inline(always)]
fn slope(correlation: f32) -> f32 {
    -correlation * correlation
}

/// Adds one feature's part to the distances between `own` and `others`.
#[inline(always)]
pub fn add_distances(distances: &mut [f32], weight: f32, own: f32, others: &[f32]) {
    for (distance, other) in distances.iter_mut().zip(others) {
        *distance += weight * difference(own, *other);
    }
}

pub struct Process {
    /// A weight per feature, then the noise.
    settings: Vec<f32>,
    usual: Vec<f32>,
    /// For each feature, its value at each point.
    pub columns: Vec<Vec<f32>>,
    pub factor: Cholesky,
}

/// The process conditioned on a score for each point.
pub struct Posterior {
    /// The mean far from all points.
    pub level: f32,
    /// `L⁻¹ (scores - level)`.
    pub whitened: Vec<f32>,
    /// The variance far from all points.
    pub variance: f32,
}

impl Process {
    pub fn new(usual_weights: &[f32]) -> Self {
        let usual = [usual_weights, &[USUAL_NOISE]].concat();
        let columns = vec![Vec::new(); usual_weights.len()];
        Self { settings: usual.clone(), usual, columns, factor: Cholesky::default() }
    }

    pub fn weights(&self) -> &[f32] {
        &self.settings[..self.columns.len()]
    }

    fn noise(&self) -> f32 {
        self.settings[self.columns.len()]
    }

    pub fn size(&self) -> usize {
        self.columns[0].len()
    }

    /// Forgets the points and keeps the weights.
    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(Vec::clear);
        self.factor = Cholesky::default();
    }

    #[inline(always)]
    pub fn push(&mut self, features: impl Iterator<Item = f32>) {
        self.columns.iter_mut().zip(features).for_each(|(column, value)| column.push(value));
        self.factor.push(self.correlations(self.size() - 1), self.noise() + LEAST_NOISE);
    }

    /// Between a point and each earlier one.
    #[inline(always)]
    fn correlations(&self, point: usize) -> Vec<f32> {
        let mut values = vec![0.0; point];
        for (column, weight) in self.columns.iter().zip(&self.settings) {
            add_distances(&mut values, *weight, column[point], column);
        }
        values.iter_mut().for_each(|value| *value = correlation(*value));
        values
    }

    /// The level and the variance take their most likely values.
    #[inline(always)]
    pub fn posterior(&self, scores: &[f32]) -> Posterior {
        let ones = self.factor.solve(vec![1.0; scores.len()]);
        let mut whitened = self.factor.solve(scores.to_vec());
        let level = dot(&ones, &whitened) / dot(&ones, &ones);
        add_scaled(&mut whitened, -level, &ones);
        let variance = (dot(&whitened, &whitened) / scores.len() as f32).max(1e-6);
        Posterior { level, whitened, variance }
    }

    /// Moves the settings towards their most probable values. Each takes steps of its own size,
    /// which grow while its gradient keeps its sign (Rprop).
    #[inline(always)]
    pub fn fit(&mut self, scores: &[f32]) {
        let mut steps = vec![0.0f32; self.settings.len()];
        for _ in 0..FIT_ROUNDS {
            let gradient = self.likelihood_gradient(scores);
            for (at, step) in steps.iter_mut().enumerate() {
                let prior = -(self.settings[at] / self.usual[at]).ln() / WEIGHT_SPREAD.powi(2);
                let ascent = gradient[at] + prior;
                let growth = if ascent * *step > 0.0 { 1.2 } else { 0.5 };
                let size = if *step == 0.0 { 0.3 } else { (step.abs() * growth).min(1.0) };
                *step = size.copysign(ascent);
                self.settings[at] *= step.exp();
            }
            self.factor = Cholesky::default();
            for point in 0..self.size() {
                self.factor.push(self.correlations(point), self.noise() + LEAST_NOISE);
            }
        }
    }

    /// Of the log likelihood, by the logarithm of each setting: `½ tr((a aᵀ - K⁻¹) ∂K)`.
    #[inline(always)]
    fn likelihood_gradient(&self, scores: &[f32]) -> Vec<f32> {
        let Posterior { whitened, variance, .. } = self.posterior(scores);
        let solved = self.factor.solve_transposed(whitened);
        let mut gradient = vec![0.0; self.settings.len()];
        let mut parts = Vec::new();
        for (point, inverse) in self.factor.inverse().iter().enumerate() {
            let own = solved[point] / variance;
            let mut pulls = self.correlations(point);
            for ((pull, other), inverse) in pulls.iter_mut().zip(&solved).zip(inverse) {
                *pull = (own * other - inverse) * slope(*pull);
            }
            for (at, column) in self.columns.iter().enumerate() {
                parts.clear();
                parts.resize(point, 0.0);
                add_distances(&mut parts, self.settings[at], column[point], column);
                gradient[at] += dot(&pulls, &parts);
            }
            gradient[self.columns.len()] +=
                0.5 * (own * solved[point] - inverse[point]) * self.noise();
        }
        gradient
    }
}

#[cfg(test)]
mod tests {
    use super::Process;

    fn process_on(points: &[[f32; 2]], weights: [f32; 2]) -> Process {
        let mut process = Process::new(&weights);
        points.iter().for_each(|point| process.push(point.iter().copied()));
        process
    }

    fn log_likelihood(process: &Process, scores: &[f32]) -> f32 {
        let log_diagonal: f32 = (0..scores.len()).map(|at| process.factor.row(at)[at].ln()).sum();
        -0.5 * scores.len() as f32 * process.posterior(scores).variance.ln() - log_diagonal
    }

    #[test]
    fn the_gradient_matches_finite_differences_and_favours_the_feature_that_matters() {
        let points: Vec<[f32; 2]> =
            (0..20).map(|at| [(at % 5) as f32 / 4.0, (at / 5) as f32 / 3.0]).collect();
        let scores: Vec<f32> = points.iter().map(|[x, y]| (9.0 * x).sin() + 0.1 * y).collect();
        let gradient = process_on(&points, [3.0; 2]).likelihood_gradient(&scores);
        for feature in 0..2 {
            let [below, above] = [-0.05f32, 0.05].map(|shift| {
                let mut weights = [3.0; 2];
                weights[feature] *= shift.exp();
                log_likelihood(&process_on(&points, weights), &scores)
            });
            let expected = (above - below) / 0.1;
            assert!((gradient[feature] / expected - 1.0).abs() < 0.02, "{gradient:?} {expected}");
        }
        assert!(gradient[0] > 0.0 && gradient[1] < 0.0, "{gradient:?}");
    }
}
