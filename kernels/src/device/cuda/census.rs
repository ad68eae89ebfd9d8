//! Counting the blocks that really share a multiprocessor.

use std::sync::Arc;

use cudarc::driver::{CudaFunction, CudaModule, CudaStream};

use super::driver::{Allocation, Call, MULTIPROCESSOR_SLOTS, claim_shared_memory};
use crate::Failure;

/// Runs `census` of `support.cu`.
pub struct Census {
    stream: Arc<CudaStream>,
    function: CudaFunction,
    multiprocessors: u32,
    /// The highest count, and then each multiprocessor's present one.
    counts: Allocation,
}

impl Census {
    pub fn new(
        stream: &Arc<CudaStream>,
        support: &Arc<CudaModule>,
        multiprocessors: u32,
    ) -> Result<Self, Failure> {
        let counts = Allocation::new((1 + MULTIPROCESSOR_SLOTS) * size_of::<u32>())?;
        Ok(Self {
            stream: stream.clone(),
            function: support.load_function("census")?,
            multiprocessors,
            counts,
        })
    }

    /// The most blocks of this shape on one multiprocessor, when each is offered twice `enough`.
    pub fn count(
        &self,
        threads: u32,
        carve_out: i32,
        shared_bytes: u32,
        enough: u32,
    ) -> Result<u32, Failure> {
        claim_shared_memory(&self.function, carve_out, shared_bytes)?;
        self.counts.queue_set(0, &self.stream)?;
        let call = Call::linear(
            &self.function,
            2 * enough * self.multiprocessors,
            threads,
            &[self.counts.address, self.counts.address + size_of::<u32>() as u64],
        );
        Call { shared_bytes, ..call }.queue(&self.stream)?;
        let mut most = [0];
        self.counts.read(0, &mut most, &self.stream)?;
        Ok(most[0])
    }
}
