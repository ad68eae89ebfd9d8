//! The extents of a launch.

use kernels::Point;

use super::axes::{Axes, whole_at};
use super::wire::WireFormula;
use crate::file::formula::Formula;
use crate::file::spanned::{At, Many, Scalar};
use crate::mistake::Mistake;

const DEFAULT_BLOCK_THREADS: u32 = 256;
/// CUDA's limit, in x.
const MAX_BLOCKS: i64 = i32::MAX as i64;

pub struct Geometry {
    extents: Vec<Formula>,
    /// Whether `extents` count threads, or blocks.
    counts_threads: bool,
    block: Vec<Formula>,
    shared_bytes: Option<Formula>,
}

/// `threads`, `grid` and `block`, as written.
pub type WireExtents<'a> = [&'a Option<Many<Scalar>>; 3];

impl Geometry {
    pub fn check(
        entry: &At<String>,
        [threads, grid, block]: WireExtents<'_>,
        shared_bytes: &Option<WireFormula>,
        axes: &Axes,
    ) -> Result<Self, Mistake> {
        let formulas = |written: &Many<Scalar>| match written.0.get(3) {
            Some(fourth) => Err(fourth.mistake("a launch has at most three dimensions")),
            None => written.0.iter().map(|extent| axes.formula(extent)).collect(),
        };
        let extents = match (threads, grid) {
            (Some(extents), None) | (None, Some(extents)) => formulas(extents)?,
            _ => {
                let mistake =
                    entry.mistake(format!("`{}` needs either `threads` or `grid`", entry.value));
                return Err(mistake.with_help(
                    "`threads = \"n\"` gives each of n elements a thread; `grid` counts blocks",
                ));
            }
        };
        Ok(Self {
            extents,
            counts_threads: threads.is_some(),
            block: block.as_ref().map(formulas).transpose()?.unwrap_or_default(),
            shared_bytes: shared_bytes.as_ref().map(|bytes| axes.formula(bytes)).transpose()?,
        })
    }

    pub fn block_at(&self, point: &Point) -> Result<[u32; 3], Mistake> {
        let mut block = [DEFAULT_BLOCK_THREADS, 1, 1];
        for (extent, formula) in block.iter_mut().zip(&self.block) {
            *extent =
                whole_at(formula, point, 1..=kernels::Launch::MAX_BLOCK_THREADS as i64)? as u32;
        }
        Ok(block)
    }

    pub fn grid_at(&self, point: &Point) -> Result<[u32; 3], Mistake> {
        let mut grid = [1; 3];
        for ((blocks, threads), formula) in
            grid.iter_mut().zip(self.block_at(point)?).zip(&self.extents)
        {
            let unit = if self.counts_threads { threads } else { 1 };
            let extent = whole_at(formula, point, 1..=MAX_BLOCKS * i64::from(unit))?;
            *blocks = (extent as u64).div_ceil(unit.into()) as u32;
        }
        Ok(grid)
    }

    pub fn shared_bytes_at(&self, point: &Point) -> Result<u32, Mistake> {
        self.shared_bytes
            .as_ref()
            .map_or(Ok(0), |bytes| Ok(whole_at(bytes, point, 0..=i32::MAX.into())? as u32))
    }
}
