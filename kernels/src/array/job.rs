//! Validating and sampling a kernel over buffers, on any device.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Instant;

use records::{Cache, Outcome, Seconds, Settings, Value, Work};

use super::{Buffer, BufferId, Check, Expectation, Fill, HostMemory, Tolerance};
use crate::device::{Code, SPECIALIZATION, Sgemm};
use crate::{Bench, DeviceCode, Failure, Job, Launch, OCCUPANCY, Point, Program};

/// Runs the pass of the given number on the host.
pub type HostCode = Arc<dyn Fn(&mut HostMemory, usize) + Send + Sync>;

/// Something that computes: the kernel under test, or its reference.
#[derive(Clone)]
pub enum Procedure {
    Host(HostCode),
    Device(DeviceCode),
    /// One pass of many steps, whose launches are made only when it is loaded.
    Steps(Program, Arc<dyn Fn() -> Vec<Launch> + Send + Sync>),
    Cublas(Sgemm),
}

impl Procedure {
    pub fn host(code: impl Fn(&mut HostMemory, usize) + Send + Sync + 'static) -> Self {
        Self::Host(Arc::new(code))
    }

    pub fn device(program: Program, passes: Vec<Vec<Launch>>, buffers: &[Buffer]) -> Self {
        Self::Device(DeviceCode::new(program, passes, |buffer| buffers[buffer.0].element))
    }

    /// Every step must launch the same kernels. Planning then pays for one step, not for all.
    pub fn steps(
        program: Program,
        count: usize,
        step: impl Fn(usize) -> Vec<Launch> + Send + Sync + 'static,
        buffers: &[Buffer],
    ) -> Self {
        let first = DeviceCode::new(program, vec![step(0)], |buffer| buffers[buffer.0].element);
        Self::Steps(first.program, Arc::new(move || (0..count).flat_map(&step).collect()))
    }

    fn program(&self) -> Option<&Program> {
        match self {
            Self::Device(DeviceCode { program, .. }) | Self::Steps(program, _) => Some(program),
            Self::Host(_) | Self::Cublas(_) => None,
        }
    }
}

pub struct ArrayJob {
    pub point: Point,
    pub work: Work,
    /// Those that only some variants need come last, so that the rest stay in place between cases.
    pub buffers: Vec<Buffer>,
    pub kernel: Procedure,
    /// Writes the [`Fill::Answer`] buffers in one pass, from freshly filled inputs.
    pub reference: Option<Procedure>,
    /// Samples are taken on the data that the last one leaves.
    pub checks: Vec<Check>,
}

/// The problem whose reference answers are on the device.
pub(crate) struct Prepared {
    workload: String,
    problem: Settings,
    generated: HashMap<String, Vec<u8>>,
}

fn timed<T>(total: &mut Seconds, action: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = action();
    *total += start.elapsed().into();
    result
}

impl ArrayJob {
    fn prepare(&self, bench: &mut Bench, outcome: &mut Outcome) -> Result<Prepared, Failure> {
        let is_this_problem = |prepared: &Prepared| {
            prepared.workload == self.point.workload && prepared.problem == self.point.problem
        };
        let kept = bench.prepared.take().filter(is_this_problem);
        bench.allocate(&self.buffers)?;
        if let Some(prepared) = kept {
            return Ok(prepared);
        }
        let mut prepared = Prepared {
            workload: self.point.workload.clone(),
            problem: self.point.problem.clone(),
            generated: HashMap::new(),
        };
        for (index, buffer) in self.buffers.iter().enumerate() {
            self.fill(bench, &mut prepared, BufferId(index), &buffer.fill, outcome)?;
        }
        match &self.reference {
            Some(Procedure::Host(code)) => bench.device.run_on_host(code)?,
            Some(reference) => {
                load(bench, reference, None, &mut Outcome::default())?;
                bench.device.run(1)?;
            }
            None => {}
        }
        Ok(prepared)
    }

    fn fill(
        &self,
        bench: &mut Bench,
        prepared: &mut Prepared,
        id: BufferId,
        fill: &Fill,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let Fill::Generated(generate) = fill else {
            return bench.device.fill(id, fill, bench.seed);
        };
        let buffer = &self.buffers[id.0];
        let bytes = match prepared.generated.entry(buffer.name.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(generate(bench.seed)?),
        };
        if bytes.len() != buffer.bytes() {
            return Err(Failure::launch(format!(
                "`{}` takes {} bytes, but its data has {}",
                buffer.name,
                buffer.bytes(),
                bytes.len()
            )));
        }
        timed(&mut outcome.costs.transfer, || bench.device.upload(id, bytes))
    }

    /// Every buffer is filled anew, so that nothing an earlier kernel did can help or harm this one.
    fn run_check(
        &self,
        bench: &mut Bench,
        prepared: &mut Prepared,
        check: &Check,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        for (index, buffer) in self.buffers.iter().enumerate() {
            let replaced = check.fills.iter().find(|(id, _)| id.0 == index);
            let fill = replaced.map_or(&buffer.fill, |(_, fill)| fill);
            if !matches!(fill, Fill::Answer) {
                self.fill(bench, prepared, BufferId(index), fill, outcome)?;
            }
        }
        bench.device.rewind();
        if outcome.costs.first_launch == Seconds::default() {
            timed(&mut outcome.costs.first_launch, || bench.device.run(1))?;
            bench.device.run(check.passes - 1)?;
        } else {
            bench.device.run(check.passes)?;
        }
        check
            .expectations
            .iter()
            .try_for_each(|expectation| self.expect(bench, *expectation, outcome))
    }

    fn expect(
        &self,
        bench: &mut Bench,
        expectation: Expectation,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        match expectation {
            Expectation::Elements { output, answer, tolerance } => {
                let comparison = bench.device.compare(output, answer, tolerance)?;
                if comparison.wrong > 0 {
                    let Buffer { name, length, .. } = &self.buffers[output.0];
                    let (wrong, index) = (comparison.wrong, comparison.first_wrong as usize);
                    let (actual, expected) =
                        (bench.device.value(output, index)?, bench.device.value(answer, index)?);
                    return Err(Failure::wrong_answer(format!(
                        "{wrong} of {length} elements are wrong; the first is {name}[{index}] = {actual:?}, where {expected:?} is right"
                    )));
                }
                if let Some(error) = comparison.relative_error() {
                    let worst = outcome.metrics.entry("relative_error".to_owned()).or_default();
                    *worst = worst.max(error);
                }
            }
            Expectation::MeanMagnitude { output, count, expected, tolerance } => {
                let mean = bench.device.compare(output, output, Tolerance::EXACT)?.magnitude_sum
                    / count as f64;
                if !(Tolerance { absolute: tolerance, relative: 0.0 }).admits(mean, expected) {
                    let name = &self.buffers[output.0].name;
                    return Err(Failure::wrong_answer(format!(
                        "the mean magnitude of {name} is {mean:?}, where {expected:?} is right"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Makes the kernel the one that the device runs and times.
    fn load_kernel(&self, bench: &mut Bench, outcome: &mut Outcome) -> Result<(), Failure> {
        if self.kernel.program().is_some_and(|program| program.specialized_arguments > 0) {
            // Only a SYCL runtime can do better, and its device then says so.
            outcome.facts.insert(SPECIALIZATION.to_owned(), "emulated".to_owned());
        }
        let occupancy = self.point.parameters.get(OCCUPANCY).and_then(Value::as_int);
        load(bench, &self.kernel, occupancy.map(|percent| percent as u32), outcome)
    }
}

fn load(
    bench: &mut Bench,
    procedure: &Procedure,
    occupancy: Option<u32>,
    outcome: &mut Outcome,
) -> Result<(), Failure> {
    let passes;
    let code = match procedure {
        Procedure::Host(code) => Code::Host(code.clone()),
        Procedure::Device(code) => Code::Device {
            artifact: bench.artifact(&code.program)?,
            passes: &code.passes,
            occupancy,
        },
        Procedure::Steps(program, launches) => {
            passes = [launches()];
            Code::Device { artifact: bench.artifact(program)?, passes: &passes, occupancy }
        }
        Procedure::Cublas(product) => Code::Cublas(*product),
    };
    bench.device.load(code, outcome)
}

impl Job for ArrayJob {
    fn work(&self) -> Work {
        self.work
    }

    fn memory_bytes(&self) -> u64 {
        Buffer::total_bytes(&self.buffers)
    }

    fn programs(&self) -> Vec<&Program> {
        std::iter::once(&self.kernel)
            .chain(&self.reference)
            .filter_map(Procedure::program)
            .collect()
    }

    fn validate(&mut self, bench: &mut Bench, outcome: &mut Outcome) -> Result<(), Failure> {
        let start = Instant::now();
        let mut prepared = self.prepare(bench, outcome)?;
        outcome.costs.prepare = start.elapsed().into();

        let start = Instant::now();
        let loaded = self.load_kernel(bench, outcome);
        let load_time = start.elapsed();
        let checked = loaded.and_then(|()| {
            self.checks
                .iter()
                .try_for_each(|check| self.run_check(bench, &mut prepared, check, outcome))
        });
        outcome.costs.first_launch += load_time.into();
        outcome.costs.transfer += bench.device.take_transfer_time();
        outcome.costs.validate = start.elapsed().into();
        bench.prepared = Some(prepared);
        checked
    }

    fn activate(&mut self, bench: &mut Bench, outcome: &mut Outcome) -> Result<(), Failure> {
        bench.prepared = Some(self.prepare(bench, outcome)?);
        self.load_kernel(bench, outcome)
    }

    fn repeat(&mut self, bench: &mut Bench, count: usize) -> Result<(), Failure> {
        bench.device.run(count)
    }

    fn sample(
        &mut self,
        bench: &mut Bench,
        count: usize,
        cache: Cache,
    ) -> Result<Vec<f64>, Failure> {
        Ok(bench.device.time(count, cache)?.into_iter().map(|seconds| seconds.0).collect())
    }
}
