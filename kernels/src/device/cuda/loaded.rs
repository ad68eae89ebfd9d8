//! Code that is ready to be queued, pass by pass.

use std::collections::HashMap;
use std::sync::Arc;

use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaFunction, CudaGraph, CudaModule, CudaStream};
use records::Outcome;

use super::census::Census;
use super::cublas::Cublas;
use super::driver::Call;
use super::memory::Memory;
use super::occupancy;
use crate::compile::Artifact;
use crate::device::Sgemm;
use crate::{Failure, Launch};

/// A longer pass becomes a graph: the driver queues only so many launches behind a held stream.
const MAX_PLAIN_LAUNCHES: usize = 16;

/// The functions that a job's launches name, each with the dynamic shared bytes to launch it with.
pub struct Kernels<'a>(HashMap<&'a str, (CudaFunction, u32)>);

impl<'a> Kernels<'a> {
    /// The metrics describe the kernel that takes the most registers.
    pub fn resolve(
        module: &Arc<CudaModule>,
        artifact: &Artifact,
        passes: &'a [Vec<Launch>],
        occupancy: Option<u32>,
        census: &Census,
        outcome: &mut Outcome,
    ) -> Result<Self, Failure> {
        let (mut kernels, mut most_registers) = (HashMap::new(), 0);
        for launch in passes.iter().flatten() {
            if kernels.contains_key(&*launch.kernel) {
                continue;
            }
            let function = module.load_function(&artifact.symbol(&launch.kernel)).map_err(|_| {
                Failure::launch(format!("the source has no kernel `{}`. A CUDA kernel must be declared `extern \"C\" __global__`", launch.kernel))
            })?;
            let residency = occupancy::configure(&function, launch, occupancy, census)?;
            if function.num_regs()? > most_registers {
                most_registers = function.num_regs()?;
                let metrics = [
                    ("registers", f64::from(most_registers)),
                    ("spill_bytes", f64::from(function.local_size_bytes()?)),
                    (
                        "shared_bytes",
                        f64::from(function.shared_size_bytes()?)
                            + f64::from(residency.dynamic_shared_bytes),
                    ),
                    (crate::RESIDENT_BLOCKS, f64::from(residency.blocks)),
                    ("achieved_occupancy", residency.percent),
                ];
                outcome.metrics.extend(metrics.map(|(name, value)| (name.to_owned(), value)));
            }
            kernels.insert(&*launch.kernel, (function, residency.dynamic_shared_bytes));
        }
        Ok(Self(kernels))
    }
}

enum Pass {
    Calls(Vec<Call>),
    Graph(CudaGraph),
    Cublas { library: Arc<Cublas>, product: Sgemm, addresses: [u64; 3] },
}

#[derive(Default)]
pub struct Loaded {
    passes: Vec<Pass>,
    next: usize,
}

impl Loaded {
    pub fn launches(
        stream: &Arc<CudaStream>,
        kernels: &Kernels<'_>,
        passes: &[Vec<Launch>],
        memory: &Memory,
    ) -> Result<Self, Failure> {
        let call = |launch: &Launch| {
            let (function, shared_bytes) = kernels.0[&*launch.kernel].clone();
            Call {
                function,
                grid: launch.grid,
                block: launch.block,
                shared_bytes,
                arguments: launch.argument_words(|buffer| memory.address(buffer)),
            }
        };
        let pass = |launches: &Vec<Launch>| {
            let calls: Vec<Call> = launches.iter().map(call).collect();
            if calls.len() > MAX_PLAIN_LAUNCHES {
                capture(stream, &calls).map(Pass::Graph)
            } else {
                Ok(Pass::Calls(calls))
            }
        };
        Ok(Self { passes: passes.iter().map(pass).collect::<Result<_, _>>()?, next: 0 })
    }

    pub fn cublas(library: Arc<Cublas>, product: Sgemm, memory: &Memory) -> Self {
        let addresses = [product.a, product.b, product.c].map(|buffer| memory.address(buffer));
        Self { passes: vec![Pass::Cublas { library, product, addresses }], next: 0 }
    }

    pub fn rewind(&mut self) {
        self.next = 0;
    }

    pub fn queue_next(&mut self, stream: &CudaStream) -> Result<(), Failure> {
        let pass =
            self.passes.get(self.next).ok_or_else(|| Failure::launch("no code is loaded"))?;
        self.next = (self.next + 1) % self.passes.len();
        match pass {
            Pass::Calls(calls) => calls.iter().try_for_each(|call| call.queue(stream)),
            Pass::Graph(graph) => Ok(graph.launch()?),
            Pass::Cublas { library, product, addresses } => library.queue(product, *addresses),
        }
    }
}

fn capture(stream: &Arc<CudaStream>, calls: &[Call]) -> Result<CudaGraph, Failure> {
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
    let queued = calls.iter().try_for_each(|call| call.queue(stream));
    // The capture must end even after a refused launch, or the stream stays unusable.
    let graph = stream.end_capture(CUgraphInstantiate_flags(0));
    queued?;
    let graph = graph?.ok_or_else(|| Failure::launch("the driver captured no graph"))?;
    graph.upload()?;
    Ok(graph)
}
