//! The `cpu` back end: Rust code on the host's threads.

use std::hint::black_box;
use std::time::Instant;

use records::{Cache, Outcome, Seconds};

use super::{Code, Device, processor};
use crate::Failure;
use crate::array::{
    Buffer, BufferId, Comparison, Element, Fill, HostBuffer, HostCode, HostMemory, Tolerance,
};

#[derive(Default)]
pub struct HostDevice {
    memory: HostMemory,
    code: Option<HostCode>,
    next_pass: usize,
    eviction: Option<HostBuffer>,
}

impl HostDevice {
    /// Reads twice the last-level cache. Every thread takes a share, as each has caches of its own.
    fn flush_caches(&mut self) {
        let words = || 2 * processor::last_level_cache_bytes() as usize / size_of::<u64>();
        let words = self
            .eviction
            .get_or_insert_with(|| HostBuffer::new(Element::U64, words()))
            .view::<u64>();
        rayon::broadcast(|thread| {
            let share = words.len() / thread.num_threads();
            black_box(
                words[thread.index() * share..][..share]
                    .iter()
                    .step_by(8)
                    .fold(0, |all, word| all | word),
            )
        });
    }
}

impl Device for HostDevice {
    fn description(&self) -> records::Device {
        processor::describe()
    }

    fn available_bytes(&self) -> Result<u64, Failure> {
        Ok(processor::available_bytes().saturating_add(self.memory.bytes()))
    }

    fn allocate(&mut self, buffers: &[Buffer]) -> Result<(), Failure> {
        self.memory.allocate(buffers);
        Ok(())
    }

    fn fill(&mut self, buffer: BufferId, fill: &Fill, seed: u64) -> Result<(), Failure> {
        self.memory.get_mut(buffer).fill(fill, seed);
        Ok(())
    }

    fn upload(&mut self, buffer: BufferId, bytes: &[u8]) -> Result<(), Failure> {
        self.memory.get_mut(buffer).view_mut().copy_from_slice(bytes);
        Ok(())
    }

    fn download(&mut self, buffer: BufferId) -> Result<Vec<u8>, Failure> {
        Ok(self.memory.get(buffer).view().to_vec())
    }

    fn value(&mut self, buffer: BufferId, index: usize) -> Result<f64, Failure> {
        Ok(self.memory.get(buffer).value(index))
    }

    fn checksum(&mut self, buffer: BufferId) -> Result<u64, Failure> {
        Ok(self.memory.get(buffer).checksum())
    }

    fn compare(
        &mut self,
        output: BufferId,
        answer: BufferId,
        tolerance: Tolerance,
    ) -> Result<Comparison, Failure> {
        Ok(self.memory.get(output).compare(self.memory.get(answer), tolerance))
    }

    fn run_on_host(&mut self, code: &HostCode) -> Result<(), Failure> {
        code(&mut self.memory, 0);
        Ok(())
    }

    fn load(&mut self, code: Code<'_>, _outcome: &mut Outcome) -> Result<(), Failure> {
        let Code::Host(code) = code else {
            return Err(Failure::unsupported("the CPU cannot run device code"));
        };
        self.code = Some(code);
        self.rewind();
        Ok(())
    }

    fn rewind(&mut self) {
        self.next_pass = 0;
    }

    fn run(&mut self, passes: usize) -> Result<(), Failure> {
        let code = self.code.as_ref().ok_or_else(|| Failure::launch("no code is loaded"))?;
        for _ in 0..passes {
            code(&mut self.memory, self.next_pass);
            self.next_pass += 1;
        }
        Ok(())
    }

    fn time(&mut self, passes: usize, cache: Cache) -> Result<Vec<Seconds>, Failure> {
        let mut sample = || {
            if cache == Cache::Cold {
                self.flush_caches();
            }
            let start = Instant::now();
            self.run(1)?;
            Ok(start.elapsed().into())
        };
        // Inside the pool, so that no sample pays for handing work to it.
        rayon::scope(|_| (0..passes).map(|_| sample()).collect())
    }
}
