//! This machine: which targets work, on what device, and workers that have one open.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use kernels::compile::{Artifact, Store};
use kernels::device::{cuda, processor};
use kernels::{Failure, Lane, Target};
use records::{Compiler, Device, DeviceKind, Setup};

use crate::builder::Builder;
use crate::interrupt::Interrupt;
use crate::plan::Available;
use crate::toolchains::Toolchains;
use crate::worker::{Request, Worker};

const OPEN_TIME_LIMIT: Duration = Duration::from_secs(120);

pub struct Machine {
    pub(crate) toolchains: Toolchains,
    pub(crate) builder: Arc<Builder>,
    pub(crate) interrupt: Interrupt,
    /// Which GPU of those that the process can see.
    ordinal: usize,
    devices: HashMap<Lane, Result<Device, String>>,
}

impl Machine {
    /// With the GPU `ordinal`, if it has any. `kernels` is a folder that `build` wrote.
    pub fn new(
        ordinal: usize,
        kernels: Option<&Path>,
        interrupt: &Interrupt,
    ) -> anyhow::Result<Self> {
        let gpu = gpu(ordinal)?;
        let toolchains =
            Toolchains::new(gpu.as_ref().ok().map(|gpu| gpu.architecture.clone()), kernels)?;
        let builder = Arc::new(Builder::new(kernels.map(Store::at), interrupt));
        Ok(Self {
            toolchains,
            builder,
            interrupt: interrupt.clone(),
            ordinal,
            devices: known_devices(gpu),
        })
    }

    /// The same machine with another of its GPUs. The two share their compiled kernels.
    pub fn with_gpu(&self, ordinal: usize) -> anyhow::Result<Self> {
        let gpu = gpu(ordinal)?;
        if let (Ok(gpu), Some(Ok(first))) = (&gpu, self.devices.get(&Lane::CudaDriver)) {
            ensure!(
                gpu.name == first.name,
                "GPU {} is {} and GPU {ordinal} is {}: one run needs GPUs of one model",
                self.ordinal,
                first.name,
                gpu.name
            );
        }
        Ok(Self {
            toolchains: self.toolchains.clone(),
            builder: self.builder.clone(),
            interrupt: self.interrupt.clone(),
            ordinal,
            devices: known_devices(gpu),
        })
    }

    /// What results of `target` would be measured with, or all that is missing and how to get it.
    pub fn setup(&mut self, target: Target) -> Result<Setup, String> {
        if target == Target::Command {
            // The program may well use a GPU, so its results must not pass for the processor's.
            let name = format!("a host with {}", processor::describe().name);
            return Ok(Setup { device: Device { name, ..Device::default() }, ..Setup::default() });
        }
        let compiler = self.toolchains.check(target).and_then(|()| match target {
            Target::Cpu => Ok(Compiler {
                name: "rustc".to_owned(),
                version: env!("RUSTC_VERSION").to_owned(),
                flags: vec![format!("--profile={}", env!("PROFILE"))],
            }),
            _ => Ok(self.toolchains.get(target)?.compiler.clone()),
        });
        if compiler.is_ok() && !self.devices.contains_key(&target.lane()) {
            let device = self.describe(target.lane()).map_err(|error| format!("{error:#}"));
            self.devices.insert(target.lane(), device);
        }
        match (self.devices.get(&target.lane()).cloned(), compiler) {
            (Some(Ok(device)), Ok(compiler)) => {
                Ok(Setup { device, compiler: Some(compiler), route: target.route() })
            }
            (device, compiler) => Err([device.and_then(Result::err), compiler.err()]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join("; and ")),
        }
    }

    pub fn probe(&mut self, target: Target) -> Result<Available, String> {
        self.setup(target).map(|setup| Available {
            target,
            is_gpu: setup.device.kind == DeviceKind::Gpu,
            compute_units: Some(setup.device.compute_units),
        })
    }

    /// Fails if a probe found the cache unusable, which is no reason to go without a back end.
    pub fn check_cache(&self) -> anyhow::Result<()> {
        self.builder.wait_for_all()
    }

    /// Starts compiling what a lane's device needs, and gives its key.
    pub(crate) fn submit_support(&mut self, lane: Lane) -> Result<Option<String>, Failure> {
        let unit = self.toolchains.support_unit(lane).map_err(Failure::compile)?;
        self.builder.submit(unit.clone());
        Ok(unit.map(|unit| unit.key))
    }

    /// Waits until what a lane's device needs is compiled.
    pub(crate) fn support(
        &mut self,
        lane: Lane,
    ) -> anyhow::Result<Result<Option<Artifact>, Failure>> {
        Ok(match self.submit_support(lane) {
            Ok(Some(key)) => self.builder.wait_for(&key)?.map(Some),
            other => other.map(|_| None),
        })
    }

    /// A fresh worker with the lane's device open.
    pub(crate) fn open(
        &self,
        lane: Lane,
        support: Option<Artifact>,
        seed: u64,
    ) -> anyhow::Result<Result<(Worker, Device), Failure>> {
        let mut worker = Worker::start(&self.interrupt)?;
        let device = worker
            .ask(&Request::Open { lane, ordinal: self.ordinal, support, seed }, OPEN_TIME_LIMIT)?;
        Ok(device.map(|device| (worker, device)))
    }

    /// Only a SYCL runtime knows its own device.
    fn describe(&mut self, lane: Lane) -> anyhow::Result<Device> {
        let support = self.support(lane)??;
        Ok(self.open(lane, support, 0)??.1)
    }

    /// A name for the lane's GPU that every run on this host agrees on. `None` for a CPU.
    pub(crate) fn gpu_identity(&self, lane: Lane) -> Option<String> {
        let device_of = |lane| self.devices.get(&lane)?.as_ref().ok();
        let device = device_of(lane).filter(|device| device.kind == DeviceKind::Gpu)?;
        let through_cuda = device_of(Lane::CudaDriver).filter(|gpu| gpu.name == device.name);
        Some(
            through_cuda.map_or_else(
                || format!("{} {}", device.name, self.ordinal),
                |gpu| gpu.uuid.clone(),
            ),
        )
    }
}

/// The NVIDIA GPU of that number, or why the machine has none at all.
fn gpu(ordinal: usize) -> anyhow::Result<Result<Device, String>> {
    Ok(match cuda::gpus() {
        Ok(gpus) => Ok(gpus.get(ordinal).cloned().with_context(|| {
            format!("there is no GPU {ordinal}: this process sees {}, numbered from 0", gpus.len())
        })?),
        Err(reason) => Err(reason),
    })
}

fn known_devices(gpu: Result<Device, String>) -> HashMap<Lane, Result<Device, String>> {
    HashMap::from([(Lane::CudaDriver, gpu), (Lane::Host, Ok(processor::describe()))])
}
