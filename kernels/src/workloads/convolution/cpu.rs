//! The filter on the host's threads.

use rayon::prelude::*;

use super::{IN, OUT, Problem};
use crate::array::Procedure;
use crate::workloads::simd::vectorised;
use crate::workloads::streaming::{Place, TASK_POINTS, Taps, Writer, band_length, for_each_run};
use crate::{Axis, Point};

/// Pixels whose sums stay in registers while the taps go by.
const RUN: usize = 64;
/// In a narrower image most pixels lie on a side, where runs gain nothing.
const NARROWEST_FOR_RUNS: usize = 8;

pub fn published(problem: Problem) -> Procedure {
    let columns = problem.image.columns;
    in_bands(TASK_POINTS.next_multiple_of(columns), move |input, first, band| {
        for (row, output) in (first / columns..).zip(band.chunks_mut(columns)) {
            for (column, output) in output.iter_mut().enumerate() {
                *output = problem.pixel(input, row, column);
            }
        }
    })
}

pub fn tuned_parameters() -> Vec<Axis> {
    vec![
        Axis::integer("tile_rows", "the most rows for each task", 1..=4096, 64)
            .tuned_over(&[16, 64, 256]),
    ]
}

pub fn tuned(problem @ Problem { image, filter }: Problem, point: &Point) -> Procedure {
    if image.columns < NARROWEST_FOR_RUNS {
        return published(problem);
    }
    let distance = |tap: isize| (tap / 3 - 1) * image.columns as isize + tap % 3 - 1;
    let taps = Taps::new((0..).map(distance).zip(filter.0).filter(|&(_, weight)| weight != 0.0));
    let length = band_length::<RUN>(point.size("tile_rows") * image.columns, image.points());
    in_bands(length, move |input, first, band| {
        let (pixels, mut writer) = (first..first + band.len(), Writer::new(band, input.len()));
        vectorised(
            #[inline(always)]
            || {
                for_each_run::<f32, RUN>(
                    pixels,
                    image.columns,
                    1,
                    #[inline(always)]
                    |place| {
                        let Place { index, column, .. } = place;
                        if column > 0
                            && column + RUN < image.columns
                            && taps.fit::<RUN>(input, index)
                        {
                            writer.put::<RUN>(index - first, taps.sums(input, index));
                        } else {
                            let sums = taps.sums_anywhere(input, index);
                            writer
                                .put(index - first, problem.with_mended_sides(input, place, sums));
                        }
                    },
                )
            },
        );
    })
}

/// `filter` gets the whole input, the index of a band's first pixel, and the band of the output.
fn in_bands(
    pixels: usize,
    filter: impl Fn(&[f32], usize, &mut [f32]) + Send + Sync + 'static,
) -> Procedure {
    Procedure::host(move |memory, _| {
        let [input, output] = memory.each([IN, OUT]);
        let bands = output.view_mut().par_chunks_mut(pixels).enumerate();
        bands.for_each(|(index, band)| filter(input.view(), index * pixels, band));
    })
}

impl Problem {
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

    /// In the first and the last column a run's taps wrap into other rows, so those are done again.
    #[inline(never)]
    fn with_mended_sides(&self, input: &[f32], place: Place, mut sums: [f32; RUN]) -> [f32; RUN] {
        let columns = self.image.columns;
        for down in 0..(place.column + RUN).div_ceil(columns) {
            for column in [0, columns - 1] {
                let lane = (down * columns + column).wrapping_sub(place.column);
                if let Some(sum) = sums.get_mut(lane) {
                    *sum = self.pixel(input, place.row + down, column);
                }
            }
        }
        sums
    }
}
