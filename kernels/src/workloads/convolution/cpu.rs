//! The filter on the host's threads.

use rayon::prelude::*;

use super::{IN, OUT, Problem};
use crate::array::Procedure;
use crate::workloads::grid::Grid;
use crate::workloads::simd::vectorised;
use crate::workloads::stores::Stores;
use crate::{Axis, Point};

/// Pixels whose sums stay in registers while the taps go by.
const RUN: usize = 32;
/// Less work than this is not worth handing to another thread.
const TASK_PIXELS: usize = 1 << 14;

pub fn published(problem: Problem) -> Procedure {
    in_bands(problem.image, 1, move |input, top, output| problem.pixel_by_pixel(input, top, output))
}

pub fn tuned_parameters() -> Vec<Axis> {
    vec![Axis::integer("tile_rows", "rows for each task", 1..=4096, 64).tuned_over(&[16, 64, 256])]
}

pub fn tuned(problem: Problem, point: &Point) -> Procedure {
    let Grid { rows, columns } = problem.image;
    if columns < RUN + 2 {
        return published(problem);
    }
    let zeros = vec![0.0; columns];
    in_bands(
        problem.image,
        point.size("tile_rows").min(rows.div_ceil(16)),
        move |input, top, output| {
            let mut stores = Stores::for_array::<f32>(problem.image.points());
            for (row, output) in (top..).zip(output.chunks_mut(columns)) {
                let lines = [row.wrapping_sub(1), row, row + 1].map(|row| {
                    if row < rows { &input[row * columns..][..columns] } else { &zeros[..] }
                });
                output[0] = problem.pixel(input, row, 0);
                output[columns - 1] = problem.pixel(input, row, columns - 1);
                let (inner, stores) = (&mut output[1..columns - 1], &mut stores);
                vectorised(
                    #[inline(always)]
                    move || {
                        stores.fill(
                            inner,
                            #[inline(always)]
                            |first| problem.run(lines, first),
                        )
                    },
                );
            }
        },
    )
}

/// `band` gets the whole input, and the number and the output of its first row onwards.
fn in_bands(
    image: Grid,
    rows: usize,
    band: impl Fn(&[f32], usize, &mut [f32]) + Send + Sync + 'static,
) -> Procedure {
    let rows = rows.max(TASK_PIXELS / image.columns);
    Procedure::host(move |memory, _| {
        let [input, output] = memory.each([IN, OUT]);
        let bands = output.view_mut().par_chunks_mut(rows * image.columns).enumerate();
        bands.for_each(|(index, output)| band(input.view(), index * rows, output));
    })
}

impl Problem {
    fn pixel_by_pixel(&self, input: &[f32], top: usize, output: &mut [f32]) {
        for (row, output) in (top..).zip(output.chunks_mut(self.image.columns)) {
            for (column, output) in output.iter_mut().enumerate() {
                *output = self.pixel(input, row, column);
            }
        }
    }

    /// A place before the first row or column wraps round to one past the last.
    #[inline(always)]
    fn pixel(&self, input: &[f32], row: usize, column: usize) -> f32 {
        let mut sum = 0.0;
        for tap in 0..9 {
            let (row, column) =
                ((row + tap / 3).wrapping_sub(1), (column + tap % 3).wrapping_sub(1));
            if row < self.image.rows && column < self.image.columns {
                sum += self.filter.0[tap] * input[row * self.image.columns + column];
            }
        }
        sum
    }

    /// The pixels from column `first + 1` on, given the rows above, at and below them.
    #[inline(always)]
    fn run(&self, lines: [&[f32]; 3], first: usize) -> [f32; RUN] {
        let mut sums = [0.0; RUN];
        for (line, weights) in lines.into_iter().zip(self.filter.0.as_chunks::<3>().0) {
            let line = &line[first..][..RUN + 2];
            for lane in 0..RUN {
                sums[lane] += weights[0] * line[lane]
                    + weights[1] * line[lane + 1]
                    + weights[2] * line[lane + 2];
            }
        }
        sums
    }
}
