//! The back ends: each can hold buffers, run code and time it.

pub mod cuda;
pub mod host;
pub mod processor;
pub mod sycl;

use std::time::Duration;

use records::{Cache, Outcome, Seconds};

use crate::array::{Buffer, BufferId, Comparison, Fill, Guard, HostCode, Tolerance};
use crate::compile::Artifact;
use crate::{Failure, Lane, Launch, Program};

/// The fact that says how a kernel got its specialization constant: `native` or `emulated`.
pub const SPECIALIZATION: &str = "specialization";

/// Row-major `c = a · b` in true FP32, by the vendor's library.
#[derive(Clone, Copy, Debug)]
pub struct Sgemm {
    pub a: BufferId,
    pub b: BufferId,
    pub c: BufferId,
    pub m: i32,
    pub n: i32,
    pub k: i32,
}

pub enum Code<'a> {
    Host(HostCode),
    Device {
        artifact: Artifact,
        passes: &'a [Vec<Launch>],
        /// The share of a multiprocessor's threads to keep resident, in percent.
        occupancy: Option<u32>,
    },
    Cublas(Sgemm),
}

pub trait Device {
    fn description(&self) -> records::Device;

    /// What [`Device::allocate`] could get, counting what it would free.
    fn available_bytes(&self) -> Result<u64, Failure>;

    /// Replaces the buffers. Leading ones of unchanged type and length keep their contents.
    fn allocate(&mut self, buffers: &[Buffer]) -> Result<(), Failure>;

    fn fill(&mut self, buffer: BufferId, fill: &Fill, seed: u64) -> Result<(), Failure>;

    /// `bytes` is as long as the buffer.
    fn upload(&mut self, buffer: BufferId, bytes: &[u8]) -> Result<(), Failure>;

    fn download(&mut self, buffer: BufferId) -> Result<Vec<u8>, Failure>;

    fn value(&mut self, buffer: BufferId, index: usize) -> Result<f64, Failure>;

    fn compare(
        &mut self,
        output: BufferId,
        answer: BufferId,
        tolerance: Tolerance,
    ) -> Result<Comparison, Failure>;

    /// Of the contents and their order. Only sums from one device compare.
    fn checksum(&mut self, buffer: BufferId) -> Result<u64, Failure>;

    /// Writes the bytes that follow a buffer, and gives those that were there. Host code cannot
    /// reach past a buffer, and so has none.
    fn replace_guard(&mut self, _buffer: BufferId, guard: Guard) -> Result<Guard, Failure> {
        Ok(guard)
    }

    /// Runs host code on the buffers, wherever they lie.
    fn run_on_host(&mut self, code: &HostCode) -> Result<(), Failure>;

    /// Chooses what [`Device::run`] and [`Device::time`] execute, from its first pass, and notes
    /// the resources that it uses.
    fn load(&mut self, code: Code<'_>, outcome: &mut Outcome) -> Result<(), Failure>;

    /// Makes the first pass the next.
    fn rewind(&mut self);

    /// Runs passes and waits for them.
    fn run(&mut self, passes: usize) -> Result<(), Failure>;

    /// Times passes one by one, each from its first launch to the end of its last.
    fn time(&mut self, passes: usize, cache: Cache) -> Result<Vec<Seconds>, Failure>;

    /// The time of the copies that the device made of its own accord since the last call.
    fn take_transfer_time(&mut self) -> Seconds {
        Seconds::default()
    }

    /// Notes clocks, throttling and the like, just after sampling.
    fn observe(&mut self, _outcome: &mut Outcome) {}
}

/// For about 2.5 ms after each GiB is freed, an H100 runs a small copy 14% slower, and so steadily
/// that warming up cannot tell.
fn settle_after_freeing(bytes: usize) {
    const WAIT_PER_GIB: Duration = Duration::from_millis(8);
    std::thread::sleep(WAIT_PER_GIB.mul_f64(bytes as f64 / f64::from(1 << 30)));
}

/// The program that a lane's device needs for its own housekeeping.
pub fn support_program(lane: Lane) -> Option<Program> {
    match lane {
        Lane::CudaDriver => Some(cuda::support_program()),
        Lane::SyclRuntime(_) => Some(sycl::support_program()),
        Lane::Host => None,
    }
}

/// Opens device `ordinal` of a lane, given its compiled [`support_program`].
pub fn open(
    lane: Lane,
    ordinal: usize,
    support: Option<&Artifact>,
) -> Result<Box<dyn Device>, Failure> {
    let support =
        || support.ok_or_else(|| Failure::compile("the support kernels were not compiled"));
    Ok(match lane {
        Lane::CudaDriver => Box::new(cuda::CudaDevice::open(ordinal, support()?)?),
        Lane::SyclRuntime(_) => Box::new(sycl::SyclDevice::open(ordinal, support()?)?),
        Lane::Host => Box::new(host::HostDevice::default()),
    })
}
