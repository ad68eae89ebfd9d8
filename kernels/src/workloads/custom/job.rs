//! Validating and sampling a user's kernel.

use records::{Cache, Outcome, Work};

use super::{Call, Data, Output};
use crate::array::{
    ArrayJob, Buffer, BufferId, Check, Element, Expectation, Fill, Procedure, Tolerance,
};
use crate::workloads::check_block;
use crate::{Argument, Bench, Failure, Job, Launch, Point, Program};

/// Differs from the poison of an output, so that an integer that neither kernel writes cannot pass.
const UNWRITTEN_INTEGER: f64 = 90.0;

struct CustomJob {
    array: ArrayJob,
    /// With the contents of each that was generated, once a sample has needed them.
    updated: Vec<(BufferId, Option<Vec<u8>>)>,
}

/// `reference` takes the kernel's arguments, with answers in place of the outputs.
pub fn job(
    point: &Point,
    work: Work,
    Data { mut buffers, outputs, updated }: Data,
    kernel: Call<'_>,
    mut reference: Option<Call<'_>>,
) -> Result<Box<dyn Job>, String> {
    let mut check = Check { fills: Vec::new(), passes: 1, expectations: Vec::new() };
    for Output { buffer: output, expected, tolerance } in outputs {
        let answer = BufferId(buffers.len());
        let Buffer { name, element, length, fill } = buffers[output.0].clone();
        let (element, fill) = match (&expected, fill) {
            (Some(file), _) => (file.element, file.fill()),
            (None, Fill::Poison) if element.unit_roundoff() == 0.0 => {
                (element, Fill::Constant(UNWRITTEN_INTEGER))
            }
            (None, fill) => (element, fill),
        };
        buffers.push(Buffer::new(&format!("the answer to {name}"), element, length, fill));
        check.fills.push((answer, Fill::Answer));
        check.expectations.push(Expectation::Elements { output, answer, tolerance });
        let redirected = reference.iter_mut().filter(|_| expected.is_none());
        for (_, argument) in redirected.flat_map(|call| &mut call.arguments) {
            if *argument == Argument::Output(output) {
                *argument = Argument::Output(answer);
            }
        }
    }
    let kernel = procedure(kernel, &buffers)?;
    let reference = reference.map(|call| procedure(call, &buffers)).transpose();
    let reference = reference.map_err(|rule| format!("in the reference, {rule}"))?;
    let array =
        ArrayJob { point: point.clone(), work, buffers, kernel, reference, checks: vec![check] };
    Ok(Box::new(CustomJob { array, updated: updated.into_iter().map(|id| (id, None)).collect() }))
}

fn procedure(call: Call<'_>, buffers: &[Buffer]) -> Result<Procedure, String> {
    check_block(
        call.block.iter().fold(1, |all: usize, &extent| all.saturating_mul(extent as usize)),
    )?;
    let cpp_type = |argument: &Argument| match *argument {
        Argument::Input(id) | Argument::Output(id) => {
            format!("{}*", buffers[id.0].element.cpp_name())
        }
        Argument::Scalar(element, _) => element.cpp_name().to_owned(),
    };
    let declared: Vec<_> =
        call.arguments.iter().map(|(name, argument)| (*name, cpp_type(argument))).collect();
    let program = call.source.program(call.entry, &call.defines, &declared);
    let launch = Launch {
        kernel: call.entry.to_owned().into(),
        grid: call.grid,
        block: call.block,
        dynamic_shared_bytes: call.dynamic_shared_bytes,
        arguments: call.arguments.into_iter().map(|(_, argument)| argument).collect(),
    };
    Ok(Procedure::device(program, vec![vec![launch]], buffers))
}

impl CustomJob {
    /// Devices compare in FP64, which cannot tell apart neighbours above 2⁵³.
    fn compare_wide_integers(&self, bench: &mut Bench) -> Result<(), Failure> {
        for expectation in self.array.checks.iter().flat_map(|check| &check.expectations) {
            let Expectation::Elements { output, answer, tolerance } = *expectation else {
                continue;
            };
            let is_wide = |id: BufferId| {
                matches!(self.array.buffers[id.0].element, Element::I64 | Element::U64)
            };
            if !(is_wide(output) && is_wide(answer) && tolerance == Tolerance::EXACT) {
                continue;
            }
            let (actual, right) = (bench.device.download(output)?, bench.device.download(answer)?);
            if let Some(byte) =
                actual.iter().zip(&right).position(|(actual, right)| actual != right)
            {
                let (name, index) = (&self.array.buffers[output.0].name, byte / size_of::<u64>());
                return Err(Failure::wrong_answer(format!(
                    "{name}[{index}] is wrong in its low bits"
                )));
            }
        }
        Ok(())
    }

    fn restore_inputs(&mut self, bench: &mut Bench) -> Result<(), Failure> {
        for (id, contents) in &mut self.updated {
            match (&self.array.buffers[id.0].fill, contents) {
                (Fill::Generated(_), Some(bytes)) => bench.device.upload(*id, bytes)?,
                (Fill::Generated(generate), unread) => {
                    bench.device.upload(*id, unread.insert(generate(bench.seed)?))?
                }
                (fill, _) => bench.device.fill(*id, fill, bench.seed)?,
            }
        }
        Ok(())
    }
}

impl Job for CustomJob {
    fn work(&self) -> Work {
        self.array.work()
    }

    fn memory_bytes(&self) -> u64 {
        self.array.memory_bytes()
    }

    fn programs(&self) -> Vec<&Program> {
        self.array.programs()
    }

    fn validate(&mut self, bench: &mut Bench, outcome: &mut Outcome) -> Result<(), Failure> {
        self.array.validate(bench, outcome).map_err(|mut failure| {
            if failure.message.ends_with("where NaN is right") {
                failure.message += ". An answer may not be NaN: see that the reference covers the buffer, or give the buffer a `fill`";
            }
            failure
        })?;
        self.compare_wide_integers(bench)
    }

    fn activate(&mut self, bench: &mut Bench, outcome: &mut Outcome) -> Result<(), Failure> {
        self.array.activate(bench, outcome)
    }

    fn repeat(&mut self, bench: &mut Bench, count: usize) -> Result<(), Failure> {
        self.array.repeat(bench, count)
    }

    fn sample(
        &mut self,
        bench: &mut Bench,
        count: usize,
        cache: Cache,
    ) -> Result<Vec<f64>, Failure> {
        if self.updated.is_empty() {
            return self.array.sample(bench, count, cache);
        }
        // A sort in place would otherwise be timed on sorted data.
        let mut samples = Vec::with_capacity(count);
        for _ in 0..count {
            self.restore_inputs(bench)?;
            samples.extend(self.array.sample(bench, 1, cache)?);
        }
        Ok(samples)
    }
}
