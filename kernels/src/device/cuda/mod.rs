//! NVIDIA GPUs through the CUDA driver: the `cuda` back end, and SYCL's `driver` route.

mod census;
mod clock;
mod cublas;
mod driver;
mod loaded;
mod memory;
mod monitor;
mod occupancy;
mod timer;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaModule, CudaStream};
use records::{Cache, Outcome, Seconds};

pub use driver::gpus;

use self::census::Census;
use self::cublas::Cublas;
use self::loaded::Loaded;
use self::memory::Memory;
use self::monitor::Monitor;
use self::timer::Timer;
use super::{Code, Device};
use crate::array::{Buffer, BufferId, Comparison, Fill, Guard, HostCode, Tolerance};
use crate::compile::Artifact;
use crate::{Failure, Language, Program, source_file};

pub fn support_program() -> Program {
    Program::new(Language::Cuda, source_file!("support.cu"), &[])
}

pub struct CudaDevice {
    description: records::Device,
    stream: Arc<CudaStream>,
    memory: Memory,
    timer: Timer,
    census: Census,
    monitor: Monitor,
    modules: HashMap<PathBuf, Arc<CudaModule>>,
    cublas: Option<Arc<Cublas>>,
    loaded: Loaded,
}

impl CudaDevice {
    pub fn open(ordinal: usize, support: &Artifact) -> Result<Self, Failure> {
        let description = gpus().map_err(Failure::unsupported)?.into_iter().nth(ordinal);
        let description = description
            .ok_or_else(|| Failure::unsupported(format!("there is no GPU {ordinal}")))?;
        let monitor = Monitor::open(&description.uuid);
        let context = CudaContext::new(ordinal)?;
        // SAFETY: nothing is allocated yet, and all work goes to one stream, which orders it.
        unsafe { context.disable_event_tracking() };
        let stream = context.new_stream()?;
        let support = driver::load_module(&context, support)?;
        Ok(Self {
            memory: Memory::new(&stream, &support, description.compute_units)?,
            census: Census::new(&stream, &support, description.compute_units)?,
            timer: Timer::new(&stream, &support, &description)?,
            description,
            stream,
            monitor,
            modules: HashMap::new(),
            cublas: None,
            loaded: Loaded::default(),
        })
    }

    fn module(&mut self, artifact: &Artifact) -> Result<Arc<CudaModule>, Failure> {
        if let Some(module) = self.modules.get(&artifact.path) {
            return Ok(module.clone());
        }
        let module = driver::load_module(self.stream.context(), artifact)?;
        self.modules.insert(artifact.path.clone(), module.clone());
        Ok(module)
    }

    fn cublas(&mut self) -> Result<Arc<Cublas>, Failure> {
        let cublas = match self.cublas.take() {
            Some(cublas) => cublas,
            None => Arc::new(Cublas::open(&self.stream)?),
        };
        Ok(self.cublas.insert(cublas).clone())
    }
}

impl Device for CudaDevice {
    fn description(&self) -> records::Device {
        self.description.clone()
    }

    fn available_bytes(&self) -> Result<u64, Failure> {
        self.memory.available_bytes()
    }

    fn allocate(&mut self, buffers: &[Buffer]) -> Result<(), Failure> {
        // Loaded launches hold the addresses of the old buffers.
        self.loaded = Loaded::default();
        self.memory.allocate(buffers)
    }

    fn fill(&mut self, buffer: BufferId, fill: &Fill, seed: u64) -> Result<(), Failure> {
        self.memory.fill(buffer, fill, seed)
    }

    fn upload(&mut self, buffer: BufferId, bytes: &[u8]) -> Result<(), Failure> {
        self.memory.upload(buffer, bytes)
    }

    fn download(&mut self, buffer: BufferId) -> Result<Vec<u8>, Failure> {
        self.memory.download(buffer)
    }

    fn value(&mut self, buffer: BufferId, index: usize) -> Result<f64, Failure> {
        self.memory.value(buffer, index)
    }

    fn compare(
        &mut self,
        output: BufferId,
        answer: BufferId,
        tolerance: Tolerance,
    ) -> Result<Comparison, Failure> {
        self.memory.compare(output, answer, tolerance)
    }

    fn checksum(&mut self, buffer: BufferId) -> Result<u64, Failure> {
        self.memory.checksum(buffer)
    }

    fn replace_guard(&mut self, buffer: BufferId, guard: Guard) -> Result<Guard, Failure> {
        self.memory.replace_guard(buffer, guard)
    }

    fn run_on_host(&mut self, code: &HostCode) -> Result<(), Failure> {
        self.memory.run_on_host(code)
    }

    fn load(&mut self, code: Code<'_>, outcome: &mut Outcome) -> Result<(), Failure> {
        self.loaded = match code {
            Code::Device { artifact, passes, occupancy } => {
                let module = self.module(&artifact)?;
                let kernels = loaded::Kernels::resolve(
                    &module,
                    &artifact,
                    passes,
                    occupancy,
                    &self.census,
                    outcome,
                )?;
                Loaded::launches(&self.stream, &kernels, passes, &self.memory)?
            }
            Code::Cublas(product) => {
                let cublas = self.cublas()?;
                outcome.facts.insert("library".to_owned(), cublas.version()?);
                Loaded::cublas(cublas, product, &self.memory)
            }
            Code::Host(_) => return Err(Failure::unsupported("a GPU cannot run host code")),
        };
        Ok(())
    }

    fn rewind(&mut self) {
        self.loaded.rewind();
    }

    fn run(&mut self, passes: usize) -> Result<(), Failure> {
        (0..passes).try_for_each(|_| self.loaded.queue_next(&self.stream))?;
        Ok(self.stream.synchronize()?)
    }

    fn time(&mut self, passes: usize, cache: Cache) -> Result<Vec<Seconds>, Failure> {
        (0..passes).map(|_| self.timer.time(&mut self.loaded, cache)).collect()
    }

    fn observe(&mut self, outcome: &mut Outcome) {
        let conditions = &mut outcome.conditions;
        self.monitor.observe(conditions);
        conditions.sm_clock_mhz = self.timer.clock.take_mhz().or(conditions.sm_clock_mhz);
        if !self.timer.holds_stream() {
            outcome.facts.insert(
                "stream".to_owned(),
                "not held: launches are synchronous, as under a profiler".to_owned(),
            );
        }
    }
}
