//! A job's buffers on the GPU, filled and compared where they lie.

use std::sync::Arc;

use cudarc::driver::{CudaFunction, CudaModule, CudaStream};

use super::driver::{Allocation, Call};
use crate::Failure;
use crate::array::{
    Buffer, BufferId, Comparison, Fill, GUARD_BYTES, Guard, HostBuffer, HostCode, HostMemory,
    Tolerance,
};
use crate::device::settle_after_freeing;

const THREADS: u32 = 256;
const BLOCKS_PER_MULTIPROCESSOR: u32 = 8;

pub struct Memory {
    stream: Arc<CudaStream>,
    blocks: u32,
    fill_uniform: CudaFunction,
    fill_index_sum: CudaFunction,
    compare: CudaFunction,
    checksum: CudaFunction,
    /// Where those two leave their result.
    total: Allocation,
    /// Each allocation ends in a guard.
    buffers: Vec<(Buffer, Allocation)>,
}

impl Memory {
    pub fn new(
        stream: &Arc<CudaStream>,
        support: &Arc<CudaModule>,
        multiprocessors: u32,
    ) -> Result<Self, Failure> {
        Ok(Self {
            stream: stream.clone(),
            blocks: multiprocessors * BLOCKS_PER_MULTIPROCESSOR,
            fill_uniform: support.load_function("fill_uniform")?,
            fill_index_sum: support.load_function("fill_index_sum")?,
            compare: support.load_function("compare")?,
            checksum: support.load_function("checksum")?,
            total: Allocation::new(size_of::<Comparison>())?,
            buffers: Vec::new(),
        })
    }

    pub fn address(&self, buffer: BufferId) -> u64 {
        self.buffers[buffer.0].1.address
    }

    pub fn available_bytes(&self) -> Result<u64, Failure> {
        let (free, _) = self.stream.context().mem_get_info()?;
        Ok((free + self.buffers.iter().map(|(_, allocation)| allocation.bytes).sum::<usize>())
            as u64)
    }

    pub fn allocate(&mut self, buffers: &[Buffer]) -> Result<(), Failure> {
        let kept = Buffer::count_kept(self.buffers.iter().map(|(held, _)| held.layout()), buffers);
        settle_after_freeing(self.buffers.drain(kept..).map(|(_, freed)| freed.bytes).sum());
        for buffer in &buffers[kept..] {
            self.buffers.push((buffer.clone(), Allocation::new(buffer.bytes() + GUARD_BYTES)?));
        }
        Ok(())
    }

    pub fn fill(&self, id: BufferId, fill: &Fill, seed: u64) -> Result<(), Failure> {
        let (buffer, allocation) = &self.buffers[id.0];
        let queue = |kernel: &CudaFunction, rest: &[u64]| {
            let arguments =
                [&[allocation.address, buffer.element as u64, buffer.length as u64], rest].concat();
            Call::linear(kernel, self.blocks, THREADS, &arguments).queue(&self.stream)
        };
        match *fill {
            Fill::Poison | Fill::Answer | Fill::Generated(_) => {
                allocation.queue_set(0xff, &self.stream)
            }
            Fill::Constant(value) => {
                queue(&self.fill_uniform, &[value.to_bits(), value.to_bits(), 0, 0])
            }
            Fill::Uniform { low, high, stream } => {
                queue(&self.fill_uniform, &[low.to_bits(), high.to_bits(), seed, stream])
            }
            Fill::IndexSum { columns } => queue(&self.fill_index_sum, &[columns as u64]),
        }?;
        // Waiting keeps the fill out of the time of the first launch.
        Ok(self.stream.synchronize()?)
    }

    pub fn upload(&self, id: BufferId, bytes: &[u8]) -> Result<(), Failure> {
        self.buffers[id.0].1.write(0, bytes, &self.stream)
    }

    pub fn download(&self, id: BufferId) -> Result<Vec<u8>, Failure> {
        let (buffer, allocation) = &self.buffers[id.0];
        let mut bytes = vec![0; buffer.bytes()];
        allocation.read(0, &mut bytes, &self.stream)?;
        Ok(bytes)
    }

    pub fn value(&self, id: BufferId, index: usize) -> Result<f64, Failure> {
        let (buffer, allocation) = &self.buffers[id.0];
        let mut one = HostBuffer::new(buffer.element, 1);
        allocation.read(index * buffer.element.bytes(), one.view_mut::<u8>(), &self.stream)?;
        Ok(one.value(0))
    }

    pub fn compare(
        &self,
        output: BufferId,
        answer: BufferId,
        tolerance: Tolerance,
    ) -> Result<Comparison, Failure> {
        let element = |id: BufferId| self.buffers[id.0].0.element as u64;
        let length = self.buffers[output.0].0.length as u64;
        let arguments = [
            self.address(output),
            element(output),
            self.address(answer),
            element(answer),
            length,
            tolerance.absolute.to_bits(),
            tolerance.relative.to_bits(),
        ];
        self.reduce(&self.compare, &arguments, Comparison::EMPTY)
    }

    pub fn checksum(&self, id: BufferId) -> Result<u64, Failure> {
        let (buffer, allocation) = &self.buffers[id.0];
        let arguments = [allocation.address, buffer.element as u64, buffer.length as u64];
        self.reduce(&self.checksum, &arguments, 0)
    }

    /// Runs a kernel whose last argument points at a total.
    fn reduce<T: Copy>(
        &self,
        kernel: &CudaFunction,
        arguments: &[u64],
        start: T,
    ) -> Result<T, Failure> {
        let mut total = [start];
        self.total.write(0, &total, &self.stream)?;
        let arguments = [arguments, &[self.total.address]].concat();
        Call::linear(kernel, self.blocks, THREADS, &arguments).queue(&self.stream)?;
        self.total.read(0, &mut total, &self.stream)?;
        Ok(total[0])
    }

    pub fn replace_guard(&self, id: BufferId, guard: Guard) -> Result<Guard, Failure> {
        let (buffer, allocation) = &self.buffers[id.0];
        let mut found = guard;
        allocation.read(buffer.bytes(), &mut found, &self.stream)?;
        allocation.write(buffer.bytes(), &guard, &self.stream)?;
        Ok(found)
    }

    pub fn run_on_host(&self, code: &HostCode) -> Result<(), Failure> {
        let mut host = HostMemory::default();
        host.allocate(&self.buffers.iter().map(|(buffer, _)| buffer.clone()).collect::<Vec<_>>());
        for (index, (_, allocation)) in self.buffers.iter().enumerate() {
            allocation.read(0, host.get_mut(BufferId(index)).view_mut::<u8>(), &self.stream)?;
        }
        code(&mut host, 0);
        (0..self.buffers.len())
            .map(BufferId)
            .try_for_each(|id| self.upload(id, host.get(id).view()))
    }
}
