//! Validating and sampling a kernel over buffers, on any device.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Instant;

use records::{Cache, Outcome, Seconds, Settings, Status, Value, Work};

use super::verdict::{expect, renew_guards};
use super::{Buffer, BufferId, Check, Fill, HostMemory};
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
        renew_guards(&mut *bench.device, &self.buffers)?;
        bench.device.rewind();
        if outcome.costs.first_launch == Seconds::default() {
            timed(&mut outcome.costs.first_launch, || bench.device.run(1))?;
            bench.device.run(check.passes - 1)?;
        } else {
            bench.device.run(check.passes)?;
        }
        if let Some(Buffer { name, length, .. }) = renew_guards(&mut *bench.device, &self.buffers)?
        {
            return Err(Failure::wrong_answer(format!(
                "the kernel wrote past the end of `{name}`, which has {length} elements"
            )));
        }
        let judge = |&expected| expect(&mut *bench.device, &self.buffers, expected, outcome);
        check.expectations.iter().try_for_each(judge)
    }

    /// Of a problem that is prepared, with the kernel loaded.
    pub(crate) fn check(
        &self,
        bench: &mut Bench,
        check: &Check,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        with_prepared(bench, |bench, prepared| self.run_check(bench, prepared, check, outcome))
    }

    /// Gives a buffer of a prepared problem its own fill again.
    pub(crate) fn refill(&self, bench: &mut Bench, id: BufferId) -> Result<(), Failure> {
        let (fill, unrecorded) = (&self.buffers[id.0].fill, &mut Outcome::default());
        with_prepared(bench, |bench, prepared| self.fill(bench, prepared, id, fill, unrecorded))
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

/// A kernel that is wrong may have spoilt the answers too, so they are then made again.
fn with_prepared(
    bench: &mut Bench,
    action: impl FnOnce(&mut Bench, &mut Prepared) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut prepared =
        bench.prepared.take().ok_or_else(|| Failure::launch("no problem is prepared"))?;
    let result = action(bench, &mut prepared);
    let is_wrong = result.as_ref().is_err_and(|failure| failure.status == Status::WrongAnswer);
    bench.prepared = (!is_wrong).then_some(prepared);
    result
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
        bench.prepared = Some(self.prepare(bench, outcome)?);
        outcome.costs.prepare = start.elapsed().into();

        let start = Instant::now();
        let loaded = self.load_kernel(bench, outcome);
        let load_time = start.elapsed();
        let checked = loaded.and_then(|()| {
            self.checks.iter().try_for_each(|check| self.check(bench, check, outcome))
        });
        outcome.costs.first_launch += load_time.into();
        outcome.costs.transfer += bench.device.take_transfer_time();
        outcome.costs.validate = start.elapsed().into();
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
