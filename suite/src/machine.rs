//! This machine: which targets work, on what device, and workers that have one open.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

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
    pub(crate) builder: Builder,
    pub(crate) interrupt: Interrupt,
    /// Which GPU of those that the process can see.
    ordinal: usize,
    devices: HashMap<Lane, Result<Device, String>>,
}

impl Machine {
    /// `kernels` is a folder that `build` wrote.
    pub fn new(kernels: Option<&Path>, interrupt: &Interrupt) -> anyhow::Result<Self> {
        let ordinal = 0;
        let gpu = cuda::gpus().map(|mut gpus| gpus.swap_remove(ordinal));
        let toolchains =
            Toolchains::new(gpu.as_ref().ok().map(|gpu| gpu.architecture.clone()), kernels)?;
        let devices =
            HashMap::from([(Lane::CudaDriver, gpu), (Lane::Host, Ok(processor::describe()))]);
        Ok(Self {
            toolchains,
            builder: Builder::new(kernels.map(Store::at), interrupt),
            interrupt: interrupt.clone(),
            ordinal,
            devices,
        })
    }

    /// What results of `target` would be measured with, or all that is missing and how to get it.
    pub fn setup(&mut self, target: Target) -> Result<Setup, String> {
        if target == Target::Command {
            return Ok(Setup { device: processor::describe(), ..Setup::default() });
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
            let opened =
                self.open(target.lane(), 0).unwrap_or_else(|error| Err(Failure::launch(error)));
            self.devices.insert(
                target.lane(),
                opened.map(|(_, device)| device).map_err(|failure| failure.message),
            );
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

    /// Starts compiling what a lane's device needs, and gives its key.
    pub(crate) fn submit_support(&mut self, lane: Lane) -> Result<Option<String>, Failure> {
        let unit = self.toolchains.support_unit(lane).map_err(Failure::compile)?;
        self.builder.submit(unit.clone());
        Ok(unit.map(|unit| unit.key))
    }

    /// A fresh worker with the lane's device open.
    pub(crate) fn open(
        &mut self,
        lane: Lane,
        seed: u64,
    ) -> anyhow::Result<Result<(Worker, Device), Failure>> {
        let support: Result<Option<Artifact>, Failure> = match self.submit_support(lane) {
            Ok(Some(key)) => self.builder.wait_for(&key)?.map(Some),
            other => other.map(|_| None),
        };
        let support = match support {
            Ok(support) => support,
            Err(failure) => return Ok(Err(failure)),
        };
        let mut worker = Worker::start(&self.interrupt)?;
        let device = worker
            .ask(&Request::Open { lane, ordinal: self.ordinal, support, seed }, OPEN_TIME_LIMIT)?;
        Ok(device.map(|device| (worker, device)))
    }
}
