//! The clock that the multiprocessors really ran at. Under load it sags below the one that was
//! asked of them, which is all that NVML reports.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cudarc::driver::{CudaModule, CudaStream};

use super::driver::{Call, MULTIPROCESSOR_SLOTS, map_host_memory};
use crate::Failure;

/// The layout is that of `Stamp` in `support.cu`. Zero where no block ran.
#[repr(C, align(16))]
struct Stamp {
    cycles: AtomicU64,
    nanoseconds: AtomicU64,
}

impl Stamp {
    fn take(&self) -> Option<[u64; 2]> {
        let nanoseconds = self.nanoseconds.load(Ordering::Acquire);
        (nanoseconds != 0).then(|| {
            self.nanoseconds.store(0, Ordering::Release);
            [self.cycles.load(Ordering::Acquire), nanoseconds]
        })
    }
}

/// A moment on every multiprocessor, each of which counts its own cycles.
pub struct Moment {
    stamps: &'static [Stamp; MULTIPROCESSOR_SLOTS],
    call: Call,
}

impl Moment {
    fn new(support: &Arc<CudaModule>, multiprocessors: u32) -> Result<Self, Failure> {
        // SAFETY: zeros are valid stamps, and all their fields are atomic.
        let (stamps, address) = unsafe { map_host_memory() }?;
        let call = Call::linear(&support.load_function("stamp")?, multiprocessors, 1, &[address]);
        Ok(Self { stamps, call })
    }

    pub fn queue(&self, stream: &CudaStream) -> Result<(), Failure> {
        self.call.queue(stream)
    }
}

pub struct ClockMeter {
    pub start: Moment,
    pub stop: Moment,
    cycles: u64,
    nanoseconds: u64,
}

impl ClockMeter {
    pub fn new(support: &Arc<CudaModule>, multiprocessors: u32) -> Result<Self, Failure> {
        let moment = || Moment::new(support, multiprocessors);
        Ok(Self { start: moment()?, stop: moment()?, cycles: 0, nanoseconds: 0 })
    }

    /// Counts the span between the two moments, once the stream has passed both.
    pub fn add_span(&mut self) {
        for (start, stop) in self.start.stamps.iter().zip(self.stop.stamps) {
            if let (Some(start), Some(stop)) = (start.take(), stop.take()) {
                self.cycles += stop[0].saturating_sub(start[0]);
                self.nanoseconds += stop[1].saturating_sub(start[1]);
            }
        }
    }

    /// The mean over the spans since the last call.
    pub fn take_mhz(&mut self) -> Option<u32> {
        let [cycles, nanoseconds] = [&mut self.cycles, &mut self.nanoseconds].map(std::mem::take);
        (nanoseconds > 0).then(|| (1e3 * cycles as f64 / nanoseconds as f64).round() as u32)
    }
}
