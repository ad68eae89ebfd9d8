//! The candidates for the next evaluation. Each keeps `L⁻¹ k`, its solved correlations with the
//! evaluated points, so a new point costs one pass over the pool instead of a new solve.

use super::cholesky::add_scaled;
use super::features::Features;
use super::improvement::expected_improvement;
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
    fn predict(&self, posterior: &Posterior) -> (Lanes, Lanes) {
        let mut means = self.handicaps.map(|handicap| posterior.level + handicap);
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

#[derive(Clone, Copy)]
pub struct Candidate {
    pub row: usize,
    pub improvement: f32,
}

/// What candidates are judged by.
pub struct Outlook<'a> {
    pub process: &'a Process,
    pub posterior: Posterior,
    /// The score to beat.
    pub target: f32,
    pub history: &'a History,
}

pub struct Pool {
    blocks: Vec<Block>,
    has_row: Vec<bool>,
}

impl Pool {
    pub fn new(grid: &Grid) -> Self {
        Self { blocks: Vec::new(), has_row: vec![false; grid.size()] }
    }

    pub fn clear(&mut self) {
        for row in self.blocks.drain(..).flat_map(|block| block.rows) {
            self.has_row[row] = false;
        }
    }

    /// Adds the rows that are new, and returns the number of their first block.
    pub fn add(&mut self, mut rows: Vec<usize>, grid: &Grid, features: &Features) -> usize {
        let first = self.blocks.len();
        rows.retain(|row| !std::mem::replace(&mut self.has_row[*row], true));
        self.blocks.extend(rows.chunks(LANES).map(|rows| Block::new(rows, grid, features)));
        first
    }

    /// The unseen candidate with the highest expected improvement, from block `first` on.
    #[inline(always)]
    pub fn most_promising(&mut self, first: usize, outlook: &Outlook) -> Option<Candidate> {
        let mut best: Option<Candidate> = None;
        for block in &mut self.blocks[first..] {
            block.catch_up(outlook.process);
            let (means, deviations) = block.predict(&outlook.posterior);
            for ((&row, mean), deviation) in block.rows.iter().zip(means).zip(deviations) {
                let improvement = expected_improvement(mean, deviation, outlook.target);
                if best.is_none_or(|best| improvement > best.improvement)
                    && !outlook.history.is_seen(row)
                {
                    best = Some(Candidate { row, improvement });
                }
            }
        }
        best
    }
}
