//! The sweeps on the host's threads.

use std::hint::black_box;
use std::ops::Range;

use rayon::prelude::*;

use super::{Problem, Tiling, interior};
use crate::array::Procedure;
use crate::workloads::grid::Grid;
use crate::workloads::simd::vectorised;
use crate::workloads::streaming::TASK_POINTS;
use crate::{Axis, Point};

/// The floats that `tn` counts as one.
const VECTOR: usize = 8;
const LONG_RUN: usize = 32;

pub fn published(problem: Problem, point: &Point) -> Result<Procedure, String> {
    let tiling = Tiling::of(point)?;
    Ok(in_passes(problem, 1, move |from, to, _| staged_sweep(problem.grid, tiling, from, to)))
}

pub fn tuned_parameters() -> Vec<Axis> {
    vec![
        Axis::integer("tile_rows", "the most rows of a tile", 1..=1 << 16, 512)
            .tuned_over(&[128, 512]),
        Axis::integer("tile_columns", "columns of a tile", 1..=1 << 16, 4096)
            .tuned_over(&[512, 1024, 4096]),
        super::depth_axis(8).tuned_over(&[4, 8, 16]),
    ]
}

pub fn tuned(problem: Problem, point: &Point) -> Procedure {
    let ([tile_rows, tile_columns, depth], grid) =
        (["tile_rows", "tile_columns", "depth"].map(|name| point.size(name)), problem.grid);
    in_passes(problem, depth, move |from, to, sweeps| {
        if sweeps == 1 && is_narrow(grid) {
            return flat_sweep(grid, from, to);
        }
        let share = grid.rows.div_ceil(rayon::current_num_threads());
        let tile_rows = tile_rows.min(share.max(TASK_POINTS / grid.columns).max(2 * sweeps));
        to.par_chunks_mut(tile_rows * grid.columns).enumerate().for_each(|(band, to)| {
            let rows = band * tile_rows..band * tile_rows + to.len() / grid.columns;
            let mut pipeline = Pipeline::new(grid, sweeps, tile_columns);
            for left in (0..grid.columns).step_by(tile_columns) {
                let columns = left..grid.columns.min(left + tile_columns);
                vectorised(
                    #[inline(always)]
                    || pipeline.run(from, to, &rows, &columns),
                );
            }
        });
    })
}

/// Rows this short cost more to set up than to compute, so they are best swept as one long row.
pub fn is_narrow(grid: Grid) -> bool {
    (3..LONG_RUN).contains(&grid.columns)
}

fn flat_sweep(Grid { rows, columns }: Grid, from: &[f32], to: &mut [f32]) {
    let last_row = (rows - 1) * columns;
    to[..columns].copy_from_slice(&from[..columns]);
    to[last_row..].copy_from_slice(&from[last_row..]);
    let (inner, length) =
        (to.get_mut(columns..last_row).unwrap_or_default(), TASK_POINTS.next_multiple_of(columns));
    inner.par_chunks_mut(length).enumerate().for_each(|(band, to)| {
        let (from, count) = (&from[band * length..], to.len());
        vectorised(
            #[inline(always)]
            || relax([from, &from[columns..], &from[2 * columns..]], &mut to[1..count - 1]),
        );
        for (new, old) in to.chunks_mut(columns).zip(from[columns..].chunks(columns)) {
            (new[0], new[columns - 1]) = (old[0], old[columns - 1]);
        }
    });
}

/// `pass` gets the grid to read, the grid to write and the sweeps to do.
fn in_passes(
    problem: Problem,
    depth: usize,
    pass: impl Fn(&[f32], &mut [f32], usize) + Send + Sync + 'static,
) -> Procedure {
    Procedure::host(move |memory, _| {
        for (buffers, sweeps) in problem.passes(depth) {
            let [from, to] = memory.each(buffers);
            pass(from.view(), to.view_mut(), sweeps);
        }
    })
}

/// The paper's sweep, with a task for each row of tiles.
fn staged_sweep(grid: Grid, Tiling { bm, bn, bk, tm, tn }: Tiling, from: &[f32], to: &mut [f32]) {
    let (inner, columns, pitch) = (interior(grid), grid.columns, bn + 2 + bk);
    let bands = to[columns..][..inner.rows * columns].par_chunks_mut(bm * columns).enumerate();
    let new_tile = || vec![0.0; (bm + 2) * pitch];
    bands.with_min_len(TASK_POINTS.div_ceil(bm * columns)).for_each_init(
        new_tile,
        |tile, (band, to)| {
            let height = to.len() / columns;
            vectorised(
                #[inline(always)]
                || {
                    for left in (0..inner.columns).step_by(bn) {
                        let width = bn.min(inner.columns - left);
                        for row in 0..height + 2 {
                            let line = &from[(band * bm + row) * columns + left..][..width + 2];
                            tile[row * pitch..][..width + 2].copy_from_slice(line);
                        }
                        for top in (0..height).step_by(tm) {
                            for first in (0..width).step_by(tn * VECTOR) {
                                let count = (tn * VECTOR).min(width - first);
                                for row in top..height.min(top + tm) {
                                    let line = |down| &tile[(row + down) * pitch + first..];
                                    let new = &mut to[row * columns + left + first + 1..][..count];
                                    relax([line(0), line(1), line(2)], new);
                                }
                            }
                        }
                    }
                },
            );
        },
    );
}

/// Sweeps that follow each other down a tile, one row apart. Each keeps only its last three rows,
/// so all but the first and the last work within the core's own cache.
struct Pipeline {
    grid: Grid,
    sweeps: usize,
    pitch: usize,
    recent: Vec<f32>,
}

impl Pipeline {
    fn new(grid: Grid, sweeps: usize, tile_columns: usize) -> Self {
        let pitch = grid.columns.min(tile_columns + 2 * sweeps).next_multiple_of(VECTOR);
        Self { grid, sweeps, pitch, recent: vec![0.0; 3 * sweeps * pitch] }
    }

    /// Writes `columns` of `to`, which holds `rows`.
    #[inline(always)]
    fn run(&mut self, from: &[f32], to: &mut [f32], rows: &Range<usize>, columns: &Range<usize>) {
        let Self { grid, sweeps, pitch, .. } = *self;
        let origin = columns.start.saturating_sub(sweeps);
        for step in rows.start.saturating_sub(sweeps)..rows.end + sweeps {
            for sweep in 0..sweeps.min(step + 1) {
                let (row, halo) = (step - sweep, sweeps - 1 - sweep);
                if !widened(rows, halo, grid.rows).contains(&row) {
                    continue;
                }
                let (earlier, own) = self.recent.split_at_mut(3 * sweep * pitch);
                let old = |row: usize| match sweep {
                    0 => &from[row * grid.columns + origin..],
                    _ => &earlier[(3 * (sweep - 1) + row % 3) * pitch..],
                };
                let new = match halo {
                    0 => &mut to[(row - rows.start) * grid.columns + origin..],
                    _ => &mut own[row % 3 * pitch..],
                };
                let wanted = widened(columns, halo, grid.columns);
                let (start, end) = (wanted.start - origin, wanted.end - origin);
                if row == 0 || row == grid.rows - 1 || grid.columns <= 2 {
                    new[start..end].copy_from_slice(&old(row)[start..end]);
                    continue;
                }
                // These two stay only where they are part of the fixed ring.
                (new[start], new[end - 1]) = (old(row)[start], old(row)[end - 1]);
                let start = start + usize::from(wanted.start == 0);
                let end = end - usize::from(wanted.end == grid.columns);
                let line = |row| &old(row)[start - 1..];
                relax([line(row - 1), line(row), line(row + 1)], &mut new[start..end]);
            }
        }
    }
}

#[inline(always)]
fn widened(range: &Range<usize>, halo: usize, extent: usize) -> Range<usize> {
    range.start.saturating_sub(halo)..extent.min(range.end + halo)
}

/// For each point to be written, its five terms in the order of their addition.
type Neighbours<'a> = [&'a [f32]; 5];

/// Fills `new` from the rows above, at and below it, which start one column to its left.
#[inline(always)]
fn relax([up, own, down]: [&[f32]; 3], new: &mut [f32]) {
    // A compiler that sees these overlap builds them by shuffling, which is slower than loading.
    let (one, two) = black_box((1, 2));
    let count = new.len();
    let old = [
        &own[one..][..count],
        &up[1..][..count],
        &down[1..][..count],
        &own[..count],
        &own[two..][..count],
    ];
    match new.len() {
        LONG_RUN.. => relax_in_runs::<LONG_RUN>(old, new),
        VECTOR.. => relax_in_runs::<VECTOR>(old, new),
        1.. => relax_in_runs::<1>(old, new),
        0 => {}
    }
}

/// The last run overlaps the one before, which costs less than finishing point by point.
#[inline(always)]
fn relax_in_runs<const RUN: usize>(neighbours: Neighbours<'_>, new: &mut [f32]) {
    let last = new.len() - RUN;
    for first in (0..last).step_by(RUN) {
        relax_run::<RUN>(neighbours, new, first);
    }
    relax_run::<RUN>(neighbours, new, last);
}

#[inline(always)]
fn relax_run<const RUN: usize>(
    [centre, up, down, left, right]: Neighbours<'_>,
    new: &mut [f32],
    first: usize,
) {
    let mut sums = [0.0; RUN];
    sums.copy_from_slice(&centre[first..first + RUN]);
    for values in [up, down, left, right] {
        let values = &values[first..first + RUN];
        for lane in 0..RUN {
            sums[lane] += values[lane];
        }
    }
    for sum in &mut sums {
        *sum *= 0.2;
    }
    new[first..first + RUN].copy_from_slice(&sums);
}
