//! The order of a sample: flush L2, hold the stream, queue the events and the work, release.
//!
//! Each sample has a hold of its own. With 16 behind one hold, an H100 adds half a microsecond to
//! each, and as much scatter.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use cudarc::driver::sys::CUevent_flags;
use cudarc::driver::{CudaEvent, CudaModule, CudaStream};
use records::{Cache, Device, Seconds};

use super::clock::ClockMeter;
use super::driver::{Allocation, Call, map_host_memory};
use super::loaded::Loaded;
use crate::Failure;

const HOLD_TIMEOUT: Duration = Duration::from_millis(500);
/// One time-out may be a stalled host; this many in a row mean that launches block.
const HOLD_ATTEMPTS: u32 = 3;

/// In host memory that the GPU can read. The layout is that of `HoldFlags` in `support.cu`.
#[repr(C)]
struct Flags {
    released: AtomicU32,
    timed_out: AtomicU32,
}

pub struct Timer {
    stream: Arc<CudaStream>,
    hold: Call,
    flags: &'static Flags,
    timeouts_in_a_row: u32,
    eviction: Allocation,
    start: CudaEvent,
    stop: CudaEvent,
    pub clock: ClockMeter,
}

impl Timer {
    pub fn new(
        stream: &Arc<CudaStream>,
        support: &Arc<CudaModule>,
        device: &Device,
    ) -> Result<Self, Failure> {
        let event = || stream.context().new_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
        // SAFETY: both flags are atomic integers.
        let (flags, address) = unsafe { map_host_memory() }?;
        let arguments = [address, HOLD_TIMEOUT.as_nanos() as u64];
        let hold = Call::linear(&support.load_function("hold")?, 1, 1, &arguments);
        Ok(Self {
            stream: stream.clone(),
            hold,
            flags,
            timeouts_in_a_row: 0,
            eviction: Allocation::new(2 * device.cache_bytes as usize)?,
            start: event()?,
            stop: event()?,
            clock: ClockMeter::new(support, device.compute_units)?,
        })
    }

    pub fn holds_stream(&self) -> bool {
        self.timeouts_in_a_row < HOLD_ATTEMPTS
    }

    pub fn time(&mut self, code: &mut Loaded, cache: Cache) -> Result<Seconds, Failure> {
        loop {
            if cache == Cache::Cold {
                self.eviction.queue_set(0, &self.stream)?;
                self.stream.synchronize()?;
            }
            let held = self.holds_stream();
            self.flags.released.store(0, Ordering::SeqCst);
            self.flags.timed_out.store(0, Ordering::SeqCst);
            self.clock.start.queue(&self.stream)?;
            if held {
                self.hold.queue(&self.stream)?;
            }
            let queued = self.queue_between_events(code);
            self.flags.released.store(1, Ordering::SeqCst);
            queued?;
            self.stream.synchronize()?;
            self.clock.add_span();

            // After a time-out the GPU may have waited for the host inside the sample.
            if self.flags.timed_out.load(Ordering::SeqCst) != 0 {
                self.timeouts_in_a_row += 1;
                continue;
            }
            if held {
                self.timeouts_in_a_row = 0;
            }
            return Ok(Seconds(f64::from(self.start.elapsed_ms(&self.stop)?) / 1e3));
        }
    }

    fn queue_between_events(&self, code: &mut Loaded) -> Result<(), Failure> {
        self.start.record(&self.stream)?;
        code.queue_next(&self.stream)?;
        self.stop.record(&self.stream)?;
        self.clock.stop.queue(&self.stream)
    }
}
