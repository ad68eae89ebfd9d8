//! Writing a large array without first reading it into the cache, as a copy does.

use std::marker::PhantomData;

use bytemuck::Pod;

const LINE_BYTES: usize = 64;
/// A smaller array may well stay in the cache, where ordinary stores are faster.
const BYPASS_FROM_BYTES: usize = 16 << 20;

/// Holds on to all that it has written until it is dropped, which orders its stores.
pub struct Stores<'a> {
    bypasses_cache: bool,
    written: PhantomData<&'a mut [u8]>,
}

impl<'a> Stores<'a> {
    pub fn for_array<T>(length: usize) -> Self {
        Self { bypasses_cache: length * size_of::<T>() >= BYPASS_FROM_BYTES, written: PhantomData }
    }

    /// Fills `to`, which holds at least one run. `run_at` gives the values from an index on.
    #[inline(always)]
    pub fn fill<T: Pod, const RUN: usize>(
        &mut self,
        to: &'a mut [T],
        run_at: impl Fn(usize) -> [T; RUN],
    ) {
        const { assert!(size_of::<[T; RUN]>().is_multiple_of(LINE_BYTES)) };
        let last = to.len() - RUN;
        let (head, rest) = to.split_at_mut(to.as_ptr().align_offset(LINE_BYTES));
        let (runs, tail) = rest.as_chunks_mut::<RUN>();
        head.copy_from_slice(&run_at(0)[..head.len()]);
        for (index, run) in runs.iter_mut().enumerate() {
            self.store(run, run_at(head.len() + index * RUN));
        }
        tail.copy_from_slice(&run_at(last)[RUN - tail.len()..]);
    }

    /// `to` is whole cache lines.
    #[inline(always)]
    fn store<T: Pod, const RUN: usize>(&self, to: &mut [T; RUN], values: [T; RUN]) {
        #[cfg(target_arch = "x86_64")]
        if self.bypasses_cache {
            use std::arch::x86_64::{__m128, _mm_stream_ps};
            let (to, values) = (to.as_mut_ptr().cast::<__m128>(), values.as_ptr().cast::<__m128>());
            for index in 0..size_of::<[T; RUN]>() / size_of::<__m128>() {
                // SAFETY: both arrays have this many vectors, and `to` is aligned. Nothing else can
                // reach it before the fence in `drop`.
                unsafe { _mm_stream_ps(to.add(index).cast(), values.add(index).read_unaligned()) };
            }
            return;
        }
        *to = values;
    }
}

impl Drop for Stores<'_> {
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        if self.bypasses_cache {
            // SAFETY: every x86-64 processor has SSE.
            unsafe { std::arch::x86_64::_mm_sfence() };
        }
    }
}
