//! The stencil and the increment in one pass over the host's memory.

use rayon::prelude::*;

use super::weights::{Tap, taps};
use super::{IN, OUT, Problem, SPARE_IN};
use crate::array::Procedure;
use crate::workloads::simd::{Real, vectorised};
use crate::workloads::streaming::{Place, Taps, Writer, band_length, for_each_run, prefetch};

pub fn fused<T: Real, const RUN: usize>(problem: Problem, rows: usize) -> Procedure {
    let Problem { n, radius, shape, .. } = problem;
    let distance = |tap: &Tap| (tap.row * n + tap.column) as isize - (radius * n + radius) as isize;
    let taps = Taps::new(taps(shape, radius).iter().map(|tap| (distance(tap), T::of(tap.weight))));
    let length = band_length::<RUN>(rows * n, n * n);
    Procedure::host(move |memory, pass| {
        let order = if pass.is_multiple_of(2) { [IN, SPARE_IN, OUT] } else { [SPARE_IN, IN, OUT] };
        let [input, next, output] = memory.each(order);
        let bands =
            output.view_mut().par_chunks_mut(length).zip(next.view_mut().par_chunks_mut(length));
        bands.enumerate().for_each(|(band, (output, next))| {
            let next = Writer::new(next, n * n);
            let band = Band::<T, RUN> {
                n,
                radius,
                taps: &taps,
                input: input.view(),
                first: band * length,
                output,
                next,
            };
            vectorised(
                #[inline(always)]
                || band.sweep(),
            );
        });
    })
}

/// One task's share of both arrays that are written.
struct Band<'a, T, const RUN: usize> {
    n: usize,
    radius: usize,
    taps: &'a Taps<T>,
    input: &'a [T],
    first: usize,
    output: &'a mut [T],
    next: Writer<'a, T>,
}

impl<T: Real, const RUN: usize> Band<'_, T, RUN> {
    #[inline(always)]
    fn sweep(mut self) {
        let (inner, points) = (
            self.radius..self.n.saturating_sub(self.radius),
            self.first..self.first + self.output.len(),
        );
        for_each_run::<T, RUN>(
            points,
            self.n,
            self.radius,
            #[inline(always)]
            |place| {
                if !inner.contains(&place.row)
                    || place.column < inner.start
                    || place.column + RUN > inner.end
                {
                    return self.run_at_border(place);
                }
                let sums = self.taps.sums::<RUN>(self.input, place.index);
                let own = place.index - self.first;
                prefetch::<T, RUN>(self.output, own);
                let (output, input) =
                    (&mut self.output[own..][..RUN], &self.input[place.index..][..RUN]);
                let mut next = [T::of(1.0); RUN];
                for lane in 0..RUN {
                    next[lane] += input[lane];
                }
                for lane in 0..RUN {
                    output[lane] += sums[lane];
                }
                self.next.put(own, next);
            },
        );
    }

    /// Only the interior takes its sums.
    #[inline(never)]
    fn run_at_border(&mut self, Place { index, row, column }: Place) {
        let Self { n, radius, .. } = *self;
        let (sums, own) = (self.taps.sums_anywhere::<RUN>(self.input, index), index - self.first);
        for row in row.max(radius)..(row + (column + RUN).div_ceil(n)).min(n.saturating_sub(radius))
        {
            let lanes = (row * n + radius).saturating_sub(index)
                ..(row * n + n - radius).saturating_sub(index).min(RUN);
            lanes.for_each(|lane| self.output[own + lane] += sums[lane]);
        }
        let mut next = [T::of(1.0); RUN];
        next.iter_mut().zip(&self.input[index..]).for_each(|(next, &value)| *next += value);
        self.next.put(own, next);
    }
}
