//! The order of a sample: flush L2, hold the stream, queue the events and the work, release.
//!
//! Each sample has a hold of its own. With 16 behind one hold, an H100 adds half a microsecond to
//! each, and as much scatter.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use cudarc::driver::sys::{self, CUevent_flags};
use cudarc::driver::{CudaEvent, CudaFunction, CudaModule, CudaStream, result};
use records::{Cache, Seconds};

use super::driver::{Allocation, Call};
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
}

impl Timer {
    pub fn new(
        stream: &Arc<CudaStream>,
        support: &Arc<CudaModule>,
        cache_bytes: u64,
    ) -> Result<Self, Failure> {
        let event = || stream.context().new_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
        let (flags, hold) = mapped_flags(&support.load_function("hold")?)?;
        Ok(Self {
            stream: stream.clone(),
            hold,
            flags,
            timeouts_in_a_row: 0,
            eviction: Allocation::new(2 * cache_bytes as usize)?,
            start: event()?,
            stop: event()?,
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
            if held {
                self.hold.queue(&self.stream)?;
            }
            let queued = self.queue_between_events(code);
            self.flags.released.store(1, Ordering::SeqCst);
            queued?;
            self.stream.synchronize()?;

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
        Ok(self.stop.record(&self.stream)?)
    }
}

/// The flags, and the call of the kernel that watches them.
fn mapped_flags(hold: &CudaFunction) -> Result<(&'static Flags, Call), Failure> {
    let mut address = 0;
    // SAFETY: the allocation is page-aligned and large enough for `Flags`, any bits are valid in
    // it, and it is never freed: a worker opens its device once and keeps it to the end.
    let flags = unsafe {
        let host = result::malloc_host(size_of::<Flags>(), sys::CU_MEMHOSTALLOC_DEVICEMAP)?;
        sys::cuMemHostGetDevicePointer_v2(&mut address, host, 0).result()?;
        &*host.cast::<Flags>()
    };
    Ok((flags, Call::linear(hold, 1, 1, &[address, HOLD_TIMEOUT.as_nanos() as u64])))
}
