//! What the CPU kernels share: their element types, the choice of instruction set, and prefetching.

use std::ops::{Add, AddAssign, Mul};

pub trait Real:
    bytemuck::Pod + Send + Sync + Add<Output = Self> + AddAssign + Mul<Output = Self> + Into<f64>
{
    fn of(value: f64) -> Self;

    /// Very slow unless the processor [`has_fused_multiply_add`].
    fn mul_add(self, factor: Self, addend: Self) -> Self;
}

impl Real for f32 {
    fn of(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        f32::mul_add(self, factor, addend)
    }
}

impl Real for f64 {
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        f64::mul_add(self, factor, addend)
    }
}

/// Every instruction set that [`vectorised`] chooses has it.
pub fn has_fused_multiply_add() -> bool {
    !matches!(pulp::Arch::new(), pulp::Arch::Scalar)
}

/// Compiles `work` for each instruction set and runs the widest that this processor has. Only what
/// is inlined into `work` gains, so mark it and its callees `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// Asks for the cache line of element `index`, which may lie past the end of `array`.
#[inline(always)]
pub fn prefetch_line<T>(array: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, wherever it points.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(array.as_ptr().wrapping_add(index).cast());
    }
}
