//! SYCL's `runtime` route: kernels go through a `sycl::queue`, on any device that it has.
//!
//! Inputs are made and answers compared on the host, in a mirror of the device's buffers.

mod runtime;

use std::time::Instant;

use records::{Cache, DeviceKind, Outcome, Seconds};

use self::runtime::{Allocation, Call, Runtime};
use super::{Code, Device, SPECIALIZATION, processor, settle_after_freeing};
use crate::array::{
    Buffer, BufferId, Comparison, Fill, GUARD_BYTES, Guard, HostCode, HostMemory, Tolerance,
};
use crate::compile::Artifact;
use crate::{Argument, Failure, Language, Launch, Program, SourceFile, source_file};

pub const SESSION_HEADER: SourceFile = source_file!("session.hpp");

/// After a launcher's name, the function that says whether its specialization constant is native.
pub const IS_NATIVE_SUFFIX: &str = "_is_native";

pub fn support_program() -> Program {
    Program { batchable: false, ..Program::new(Language::Sycl, source_file!("support.cpp"), &[]) }
}

/// Which side holds a buffer's present contents.
#[derive(Clone, Copy, PartialEq)]
enum Freshest {
    Host,
    Device,
    Both,
}

struct Mirrored {
    buffer: Buffer,
    /// Made on first use: an answer that the host computes never needs one.
    allocation: Option<Allocation>,
    freshest: Freshest,
}

pub struct SyclDevice {
    description: records::Device,
    runtime: Runtime,
    eviction: Allocation,
    host: HostMemory,
    buffers: Vec<Mirrored>,
    passes: Vec<Vec<Call>>,
    /// The buffers that the loaded code names, and whether it may write each.
    touched: Vec<(BufferId, bool)>,
    next_pass: usize,
    transfer_time: Seconds,
}

impl SyclDevice {
    pub fn open(ordinal: usize, support: &Artifact) -> Result<Self, Failure> {
        let (runtime, mut description) = Runtime::open(ordinal, support)?;
        if description.kind == DeviceKind::Cpu {
            // Runtimes report one core's cache as the device's.
            description.cache_bytes = processor::last_level_cache_bytes();
        }
        let eviction = runtime.allocate(2 * description.cache_bytes as usize)?;
        Ok(Self {
            description,
            runtime,
            eviction,
            host: HostMemory::default(),
            buffers: Vec::new(),
            passes: Vec::new(),
            touched: Vec::new(),
            next_pass: 0,
            transfer_time: Seconds::default(),
        })
    }

    /// Copies a buffer that is fresher on `side` to the other one.
    fn synchronize(&mut self, id: BufferId, side: Freshest) -> Result<(), Failure> {
        let mirrored = &mut self.buffers[id.0];
        let (Some(allocation), true) = (&mirrored.allocation, mirrored.freshest == side) else {
            return Ok(());
        };
        let start = Instant::now();
        match side {
            Freshest::Host => self.runtime.write(allocation, 0, self.host.get(id).view())?,
            _ => self.runtime.read(allocation, 0, self.host.get_mut(id).view_mut())?,
        }
        self.transfer_time += start.elapsed().into();
        mirrored.freshest = Freshest::Both;
        Ok(())
    }

    fn changed_on_host(&mut self, id: BufferId) -> Result<(), Failure> {
        self.buffers[id.0].freshest = Freshest::Host;
        self.synchronize(id, Freshest::Host)
    }

    fn queue_next_pass(&mut self) -> Result<(), Failure> {
        let pass =
            self.passes.get(self.next_pass).ok_or_else(|| Failure::launch("no code is loaded"))?;
        self.next_pass = (self.next_pass + 1) % self.passes.len();
        for &(id, _) in self.touched.iter().filter(|(_, written)| *written) {
            self.buffers[id.0].freshest = Freshest::Device;
        }
        pass.iter().try_for_each(|call| self.runtime.queue(call))
    }

    fn call(&mut self, artifact: &Artifact, launch: &Launch) -> Result<Call, Failure> {
        for argument in &launch.arguments {
            let (Argument::Input(id) | Argument::Output(id)) = *argument else { continue };
            if self.buffers[id.0].allocation.is_none() {
                self.buffers[id.0].allocation =
                    Some(self.runtime.allocate(self.buffers[id.0].buffer.bytes() + GUARD_BYTES)?);
                self.changed_on_host(id)?;
            }
            let touch = (id, matches!(argument, Argument::Output(_)));
            if !self.touched.contains(&touch) {
                self.touched.push(touch);
            }
        }
        let address = |id: BufferId| {
            self.buffers[id.0].allocation.as_ref().map_or(0, |allocation| allocation.address)
        };
        let arguments = launch.argument_words(address);
        Ok(Call {
            launcher: self.runtime.launcher(artifact, &launch.kernel)?,
            grid: launch.grid,
            block: launch.block,
            arguments,
        })
    }
}

impl Device for SyclDevice {
    fn description(&self) -> records::Device {
        self.description.clone()
    }

    fn available_bytes(&self) -> Result<u64, Failure> {
        // On a CPU device the mirror and the buffers come out of the same memory.
        let copies = if self.description.kind == DeviceKind::Cpu { 2 } else { 1 };
        Ok(self
            .description
            .memory_bytes
            .min(processor::available_bytes() / copies + self.host.bytes()))
    }

    fn allocate(&mut self, buffers: &[Buffer]) -> Result<(), Failure> {
        self.passes.clear();
        let kept =
            Buffer::count_kept(self.buffers.iter().map(|held| held.buffer.layout()), buffers);
        let freed_bytes = self.buffers[kept..].iter().map(|held| held.buffer.bytes()).sum();
        self.buffers
            .drain(kept..)
            .filter_map(|mirrored| mirrored.allocation)
            .try_for_each(|allocation| self.runtime.free(allocation))?;
        settle_after_freeing(freed_bytes);
        self.buffers.extend(buffers[kept..].iter().map(|buffer| Mirrored {
            buffer: buffer.clone(),
            allocation: None,
            freshest: Freshest::Host,
        }));
        self.host.allocate(buffers);
        Ok(())
    }

    fn fill(&mut self, buffer: BufferId, fill: &Fill, seed: u64) -> Result<(), Failure> {
        self.host.get_mut(buffer).fill(fill, seed);
        self.changed_on_host(buffer)
    }

    fn upload(&mut self, buffer: BufferId, bytes: &[u8]) -> Result<(), Failure> {
        self.host.get_mut(buffer).view_mut().copy_from_slice(bytes);
        self.changed_on_host(buffer)
    }

    fn download(&mut self, buffer: BufferId) -> Result<Vec<u8>, Failure> {
        self.synchronize(buffer, Freshest::Device)?;
        Ok(self.host.get(buffer).view().to_vec())
    }

    fn value(&mut self, buffer: BufferId, index: usize) -> Result<f64, Failure> {
        self.synchronize(buffer, Freshest::Device)?;
        Ok(self.host.get(buffer).value(index))
    }

    fn compare(
        &mut self,
        output: BufferId,
        answer: BufferId,
        tolerance: Tolerance,
    ) -> Result<Comparison, Failure> {
        self.synchronize(output, Freshest::Device)?;
        self.synchronize(answer, Freshest::Device)?;
        Ok(self.host.get(output).compare(self.host.get(answer), tolerance))
    }

    fn checksum(&mut self, buffer: BufferId) -> Result<u64, Failure> {
        self.synchronize(buffer, Freshest::Device)?;
        Ok(self.host.get(buffer).checksum())
    }

    fn replace_guard(&mut self, buffer: BufferId, guard: Guard) -> Result<Guard, Failure> {
        let (Mirrored { buffer, allocation, .. }, mut found) = (&self.buffers[buffer.0], guard);
        if let Some(allocation) = allocation {
            self.runtime.read(allocation, buffer.bytes(), &mut found)?;
            self.runtime.write(allocation, buffer.bytes(), &guard)?;
        }
        Ok(found)
    }

    fn run_on_host(&mut self, code: &HostCode) -> Result<(), Failure> {
        let all = (0..self.buffers.len()).map(BufferId);
        all.clone().try_for_each(|id| self.synchronize(id, Freshest::Device))?;
        code(&mut self.host, 0);
        all.clone().try_for_each(|id| self.changed_on_host(id))
    }

    fn load(&mut self, code: Code<'_>, outcome: &mut Outcome) -> Result<(), Failure> {
        let Code::Device { artifact, passes, .. } = code else {
            return Err(Failure::unsupported("a SYCL queue runs only SYCL kernels"));
        };
        if let Some(kind) = outcome.facts.get_mut(SPECIALIZATION)
            && self.runtime.specializes_natively(&artifact, &passes[0][0].kernel)?
        {
            *kind = "native".to_owned();
        }
        self.touched.clear();
        self.passes = passes
            .iter()
            .map(|pass| pass.iter().map(|launch| self.call(&artifact, launch)).collect())
            .collect::<Result<_, _>>()?;
        self.rewind();
        Ok(())
    }

    fn rewind(&mut self) {
        self.next_pass = 0;
    }

    fn run(&mut self, passes: usize) -> Result<(), Failure> {
        let queued = (0..passes).try_for_each(|_| self.queue_next_pass());
        queued.and(self.runtime.wait())
    }

    fn time(&mut self, passes: usize, cache: Cache) -> Result<Vec<Seconds>, Failure> {
        let mut sample = || {
            if cache == Cache::Cold {
                self.runtime.queue_clear(&self.eviction)?;
            }
            self.queue_next_pass()?;
            Ok(self.runtime.wait_for_time()?.into())
        };
        (0..passes).map(|_| sample()).collect()
    }

    fn take_transfer_time(&mut self) -> Seconds {
        std::mem::take(&mut self.transfer_time)
    }
}
