//! The stencil on the host's threads.

use std::ops::Range;

use rayon::prelude::*;

use super::fused::fused;
use super::weights::taps;
use super::{IN, OUT, Problem};
use crate::Point;
use crate::array::{Element, HostMemory, Procedure};
use crate::workloads::simd::{Real, vectorised};

/// Points whose sums stay in registers while the taps go by.
const RUN: usize = 32;
/// A smaller grid stays in the cache, where a second loop costs less than a second buffer.
const SMALLEST_FUSED: usize = 256;

pub fn kernel(problem: Problem, point: &Point) -> Procedure {
    let is_tuned = point.variant == "tuned";
    let size = point.size(if is_tuned { "rows" } else { "tile" });
    match (is_tuned && problem.n >= SMALLEST_FUSED, problem.element) {
        (true, Element::F32) => fused::<f32, { 2 * RUN }>(problem, size),
        (true, _) => fused::<f64, RUN>(problem, size),
        (false, Element::F32) => published::<f32>(problem, size),
        (false, _) => published::<f64>(problem, size),
    }
}

fn published<T: Real>(Problem { n, radius, shape, .. }: Problem, tile: usize) -> Procedure {
    let taps = taps(shape, radius)
        .iter()
        .map(|tap| (tap.row * n + tap.column, T::of(tap.weight)))
        .collect();
    let stencil = Stencil { n, radius, taps };
    Procedure::host(move |memory, _| stencil.in_two_loops(memory, tile))
}

struct Stencil<T> {
    n: usize,
    radius: usize,
    /// Each weight, with its offset from the top left of the stencil's square.
    taps: Vec<(usize, T)>,
}

impl<T: Real> Stencil<T> {
    fn in_two_loops(&self, memory: &mut HostMemory, tile: usize) {
        let [input, output] = memory.each([IN, OUT]);
        let (input, n) = (input.view_mut::<T>(), self.n);
        output.view_mut::<T>().par_chunks_mut(tile * n).enumerate().for_each(|(band, rows)| {
            vectorised(
                #[inline(always)]
                || {
                    for left in (0..n).step_by(tile) {
                        for (row, output) in (band * tile..).zip(rows.chunks_mut(n)) {
                            self.add_to_row(input, output, row, left..left + tile);
                        }
                    }
                },
            );
        });
        input.par_chunks_mut(tile * n).for_each(|values| {
            vectorised(
                #[inline(always)]
                || values.iter_mut().for_each(|value| *value += T::of(1.0)),
            )
        });
    }

    /// Adds the stencil to the interior points among `columns` of one row.
    #[inline(always)]
    fn add_to_row(&self, input: &[T], output: &mut [T], row: usize, columns: Range<usize>) {
        let Self { n, radius, .. } = *self;
        let (start, end) = (columns.start.max(radius), columns.end.min(n.saturating_sub(radius)));
        if row < radius || row + radius >= n || start >= end {
            return;
        }
        let window = &input[(row - radius) * n + start - radius..];
        let done = self.add_runs::<RUN>(window, &mut output[start..end]);
        let done = done + self.add_runs::<4>(&window[done..], &mut output[start + done..end]);
        self.add_runs::<1>(&window[done..], &mut output[start + done..end]);
    }

    /// Covers as many whole runs as fit, and returns the points done.
    #[inline(always)]
    fn add_runs<const LENGTH: usize>(&self, window: &[T], output: &mut [T]) -> usize {
        let (runs, _) = output.as_chunks_mut::<LENGTH>();
        for (index, run) in runs.iter_mut().enumerate() {
            let mut sums = [T::of(0.0); LENGTH];
            for &(offset, weight) in &self.taps {
                let values = &window[index * LENGTH + offset..][..LENGTH];
                for lane in 0..LENGTH {
                    sums[lane] += weight * values[lane];
                }
            }
            for lane in 0..LENGTH {
                run[lane] += sums[lane];
            }
        }
        runs.len() * LENGTH
    }
}
