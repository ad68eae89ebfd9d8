//! The candidates for the next evaluation. Each keeps `L⁻¹ k`, its solved correlations with the
//! evaluated points, so a new point costs one pass over the pool instead of a new solve.

use std::sync::LazyLock;

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use super::cholesky::add_scaled;
use super::features::Features;
use super::process::{Posterior, Process, add_distances, correlation};
use crate::grid::Grid;
use crate::history::History;

/// Enough candidates side by side to keep the vector units busy.
const LANES: usize = 64;
type Lanes = [f32; LANES];

struct Block {
    rows: Vec<usize>,
    features: Vec<Lanes>,
    handicaps: Lanes,
    /// An entry per point of the process.
    solved: Vec<Lanes>,
    /// The share of the variance that those points leave.
    unexplained: Lanes,
}

impl Block {
    fn new(rows: &[usize], grid: &Grid, features: &Features) -> Self {
        let mut columns = vec![[0.0; LANES]; features.usual_weights.len()];
        let mut handicaps = [0.0; LANES];
        for (lane, row) in rows.iter().enumerate() {
            let levels = grid.levels(*row);
            columns.iter_mut().zip(features.of(levels)).for_each(|(to, value)| to[lane] = value);
            handicaps[lane] = features.handicap(levels);
        }
        let (rows, solved) = (rows.to_vec(), Vec::new());
        Self { rows, features: columns, handicaps, solved, unexplained: [1.0; LANES] }
    }

    /// Takes in the points that the process has gained.
    #[inline(always)]
    fn catch_up(&mut self, process: &Process) {
        for point in self.solved.len()..process.size() {
            let mut values = [0.0; LANES];
            let weighted = process.columns.iter().zip(process.weights());
            for (others, (column, weight)) in self.features.iter().zip(weighted) {
                add_distances(&mut values, *weight, column[point], others);
            }
            values.iter_mut().for_each(|value| *value = correlation(*value));
            let factors = process.factor.row(point);
            for (earlier, factor) in self.solved.iter().zip(factors) {
                add_scaled(&mut values, -factor, earlier);
            }
            let scale = 1.0 / factors[point];
            for (value, unexplained) in values.iter_mut().zip(&mut self.unexplained) {
                *value *= scale;
                *unexplained -= *value * *value;
            }
            self.solved.push(values);
        }
    }

    /// The means and standard deviations of the scores.
    #[inline(always)]
    fn predict(&self, posterior: &Posterior, handicap: f32) -> (Lanes, Lanes) {
        let mut means = [posterior.level; LANES];
        add_scaled(&mut means, handicap, &self.handicaps);
        for (solved, whitened) in self.solved.iter().zip(&posterior.whitened) {
            add_scaled(&mut means, *whitened, solved);
        }
        let mut deviations = self.unexplained;
        deviations
            .iter_mut()
            .for_each(|share| *share = (share.max(1e-6) * posterior.variance).sqrt());
        (means, deviations)
    }
}

#[derive(Default)]
pub struct Pool {
    blocks: Vec<Block>,
}

impl Pool {
    pub fn add(&mut self, rows: &[usize], grid: &Grid, features: &Features) {
        self.blocks.extend(rows.chunks(LANES).map(|rows| Block::new(rows, grid, features)));
    }

    /// The unseen candidate with the highest expected improvement on the score `best`.
    #[inline(always)]
    pub fn most_promising(
        &mut self,
        process: &Process,
        posterior: &Posterior,
        best: f32,
        handicap: f32,
        history: &History,
    ) -> Option<usize> {
        let table = &*IMPROVEMENTS;
        let (mut highest, mut choice) = (f32::NEG_INFINITY, None);
        for block in &mut self.blocks {
            block.catch_up(process);
            let (means, deviations) = block.predict(posterior, handicap);
            for ((row, mean), deviation) in block.rows.iter().zip(means).zip(deviations) {
                let gain = deviation * standard_improvement(table, (best - mean) / deviation);
                if gain > highest && !history.is_seen(*row) {
                    (highest, choice) = (gain, Some(*row));
                }
            }
        }
        choice
    }
}

const TABLE_REACH: f32 = 8.0;
const TABLE_STEPS_PER_UNIT: f32 = 32.0;
const TABLE_STEPS: usize = (2.0 * TABLE_REACH * TABLE_STEPS_PER_UNIT) as usize;
type Table = [f32; TABLE_STEPS + 1];

static IMPROVEMENTS: LazyLock<Table> = LazyLock::new(|| {
    let normal = Normal::standard();
    std::array::from_fn(|step| {
        let lead = f64::from(step as f32 / TABLE_STEPS_PER_UNIT - TABLE_REACH);
        (lead * normal.cdf(lead) + normal.pdf(lead)) as f32
    })
});

/// `E[max(lead + Z, 0)]` for a standard normal `Z`. Above the table it goes on as a line.
#[inline(always)]
fn standard_improvement(table: &Table, lead: f32) -> f32 {
    let position = ((lead + TABLE_REACH) * TABLE_STEPS_PER_UNIT).max(0.0);
    let step = (position as u32 as usize).min(TABLE_STEPS - 1);
    table[step] + (position - step as f32) * (table[step + 1] - table[step])
}
