//! Stencils on the host at the speed of its memory.
//!
//! A grid is taken as one flat array of runs, which start on cache lines whatever its shape. A run
//! may therefore cross from one row into the next.

use std::ops::Range;

use super::simd::{Real, has_fused_multiply_add, prefetch_line, vectorised};

const LINE_BYTES: usize = 64;
/// Far enough ahead to cover the latency of memory.
const PREFETCH_BYTES: usize = 2048;
/// The rows that a stencil reaches stay in the core's own cache if together they are no larger.
const WINDOW_BYTES: usize = 192 << 10;
/// A smaller array may well stay in the cache, where ordinary stores are faster.
const BYPASS_FROM_BYTES: usize = 16 << 20;

/// Less work than this is not worth handing to another thread.
pub const TASK_POINTS: usize = 1 << 14;
/// Enough to keep the threads of a processor busy.
const FEWEST_BANDS: usize = 16;

/// The points of a task, out of `total`: whole runs, and about `wanted` in a large grid.
pub fn band_length<const RUN: usize>(wanted: usize, total: usize) -> usize {
    wanted.min(total / FEWEST_BANDS).max(TASK_POINTS).next_multiple_of(RUN)
}

/// Where a run starts.
#[derive(Clone, Copy)]
pub struct Place {
    pub index: usize,
    pub row: usize,
    pub column: usize,
}

/// Visits each run that starts in `band`, strip by strip, for a stencil of `radius`.
#[inline(always)]
pub fn for_each_run<T, const RUN: usize>(
    band: Range<usize>,
    columns: usize,
    radius: usize,
    mut visit: impl FnMut(Place),
) {
    let strips = ((2 * radius + 1) * columns * size_of::<T>()).div_ceil(WINDOW_BYTES);
    let strip = columns.div_ceil(strips);
    for left in (0..columns).step_by(strip) {
        for row in band.start / columns..band.end.div_ceil(columns) {
            let start = band.start.max(row * columns + left).next_multiple_of(RUN);
            let end = band.end.min(row * columns + columns.min(left + strip));
            for index in (start..end).step_by(RUN) {
                visit(Place { index, row, column: index - row * columns });
            }
        }
    }
}

/// The weights of a stencil, each with its distance in the flat array.
pub struct Taps<T> {
    taps: Vec<(isize, T)>,
    reach: usize,
    fuses: bool,
}

impl<T: Real> Taps<T> {
    pub fn new(taps: impl Iterator<Item = (isize, T)>) -> Self {
        let taps: Vec<_> = taps.collect();
        Self {
            reach: taps.iter().map(|tap| tap.0.unsigned_abs()).max().unwrap_or(0),
            taps,
            fuses: has_fused_multiply_add(),
        }
    }

    /// Whether every tap of the run at `index` falls within `input`.
    #[inline(always)]
    pub fn fit<const RUN: usize>(&self, input: &[T], index: usize) -> bool {
        index >= self.reach && index + self.reach + RUN <= input.len()
    }

    /// The weighted sums of a run whose taps [`Taps::fit`].
    #[inline(always)]
    pub fn sums<const RUN: usize>(&self, input: &[T], index: usize) -> [T; RUN] {
        prefetch::<T, RUN>(input, index + self.reach);
        let window = &input[index - self.reach..index + self.reach + RUN];
        if self.fuses {
            self.sums_within(window, T::mul_add)
        } else {
            self.sums_within(window, |weight, value, sum| weight * value + sum)
        }
    }

    #[inline(always)]
    fn sums_within<const RUN: usize>(&self, window: &[T], add: impl Fn(T, T, T) -> T) -> [T; RUN] {
        assert!(window.len() == 2 * self.reach + RUN);
        let mut sums = [T::of(0.0); RUN];
        for &(distance, weight) in &self.taps {
            // SAFETY: no distance exceeds `reach`, so the run lies within the window.
            let values =
                unsafe { &*window.as_ptr().add(self.reach).offset(distance).cast::<[T; RUN]>() };
            for lane in 0..RUN {
                sums[lane] = add(weight, values[lane], sums[lane]);
            }
        }
        sums
    }

    /// The same for any run: what lies before or after `input` counts as zero.
    #[inline(never)]
    pub fn sums_anywhere<const RUN: usize>(&self, input: &[T], index: usize) -> [T; RUN] {
        if self.fit::<RUN>(input, index) {
            return vectorised(
                #[inline(always)]
                || self.sums(input, index),
            );
        }
        let mut sums = [T::of(0.0); RUN];
        for &(distance, weight) in &self.taps {
            let first = index as isize + distance;
            let inside = sums.get_mut(first.min(0).unsigned_abs()..).unwrap_or_default();
            let values = input.get(first.max(0) as usize..).unwrap_or_default();
            inside.iter_mut().zip(values).for_each(|(sum, &value)| *sum += weight * value);
        }
        sums
    }
}

/// Asks for what comes a while after the run at `index`. The processor's own prefetcher stops at
/// the end of every page.
#[inline(always)]
pub fn prefetch<T, const RUN: usize>(array: &[T], index: usize) {
    for line in (0..size_of::<[T; RUN]>()).step_by(LINE_BYTES) {
        prefetch_line(array, index + (PREFETCH_BYTES + line) / size_of::<T>());
    }
}

/// Writes a band of a large array without first reading it into the cache, as a copy does.
pub struct Writer<'a, T> {
    band: &'a mut [T],
    bypasses_cache: bool,
}

impl<'a, T: Real> Writer<'a, T> {
    /// `length` is that of the whole array.
    pub fn new(band: &'a mut [T], length: usize) -> Self {
        Self {
            band,
            bypasses_cache: length * size_of::<T>() >= BYPASS_FROM_BYTES && bypass::exists(),
        }
    }

    /// Writes as much of a run as the band holds. Each run is written once.
    #[inline(always)]
    pub fn put<const RUN: usize>(&mut self, first: usize, values: [T; RUN]) {
        let rest = &mut self.band[first..];
        match rest.first_chunk_mut() {
            // SAFETY: the instruction exists, and the band stays borrowed until the fence in `drop`.
            Some(run) if self.bypasses_cache => unsafe { bypass::store(run, values) },
            Some(run) => *run = values,
            None => rest.copy_from_slice(&{ values }[..rest.len()]),
        }
    }
}

impl<T> Drop for Writer<'_, T> {
    fn drop(&mut self) {
        if self.bypasses_cache {
            bypass::fence();
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod bypass {
    use std::arch::x86_64::{__m256, _mm_sfence, _mm256_stream_ps};

    pub fn exists() -> bool {
        is_x86_feature_detected!("avx")
    }

    /// # Safety
    /// It must [`exists`], and nothing may touch `to` before a [`fence`].
    #[inline(always)]
    pub unsafe fn store<T: bytemuck::Pod, const RUN: usize>(to: &mut [T; RUN], values: [T; RUN]) {
        let values = bytemuck::cast_slice::<T, [f32; 8]>(&values);
        for (to, &values) in bytemuck::cast_slice_mut::<T, __m256>(to).iter_mut().zip(values) {
            // SAFETY: `to` is an aligned vector, and the caller vouches for the rest.
            unsafe { _mm256_stream_ps(std::ptr::from_mut(to).cast(), bytemuck::cast(values)) };
        }
    }

    pub fn fence() {
        // SAFETY: every x86-64 processor has SSE.
        unsafe { _mm_sfence() };
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod bypass {
    pub fn exists() -> bool {
        false
    }

    pub unsafe fn store<T, const RUN: usize>(to: &mut [T; RUN], values: [T; RUN]) {
        *to = values;
    }

    pub fn fence() {}
}
