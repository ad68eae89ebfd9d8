//! Validating and sampling a user's kernel.

use std::time::Instant;

use records::{Cache, Outcome, Work};

use super::{Call, Data, Output};
use crate::array::{ArrayJob, Buffer, BufferId, Check, Expectation, Fill, Procedure};
use crate::workloads::check_block;
use crate::{Argument, Bench, Failure, Job, Launch, Point, Program};

/// Poison is -1 in an integer, which may well be the right answer. So a second launch starts from
/// this, and so does the reference, lest an element that neither kernel writes should pass.
const SECOND_POISON: Fill = Fill::Constant(90.0);

struct CustomJob {
    array: ArrayJob,
    /// A kernel that keeps something from one launch to the next, such as a counter of work
    /// handed out, is right once and then quick.
    second_launch: Check,
    inputs: Vec<BufferId>,
    updated: Vec<BufferId>,
}

/// `reference` takes the kernel's arguments, with answers in place of the outputs.
pub fn job(
    point: &Point,
    work: Work,
    Data { mut buffers, inputs, outputs, updated }: Data,
    kernel: Call<'_>,
    mut reference: Option<Call<'_>>,
) -> Result<Box<dyn Job>, String> {
    let mut check = Check { fills: Vec::new(), passes: 1, expectations: Vec::new() };
    let mut second_fills = Vec::new();
    for Output { buffer: output, expected, tolerance } in outputs {
        let answer = BufferId(buffers.len());
        let Buffer { name, element, length, fill } = buffers[output.0].clone();
        let is_poisoned_integer = element.is_integer() && matches!(fill, Fill::Poison);
        second_fills.extend(is_poisoned_integer.then_some((output, SECOND_POISON)));
        let (element, fill) = match &expected {
            Some(file) => (file.element, file.fill()),
            None if is_poisoned_integer => (element, SECOND_POISON),
            None => (element, fill),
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
    let second_launch =
        Check { fills: [check.fills.clone(), second_fills].concat(), ..check.clone() };
    let array =
        ArrayJob { point: point.clone(), work, buffers, kernel, reference, checks: vec![check] };
    Ok(Box::new(CustomJob { array, second_launch, inputs, updated }))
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
    /// Later samples would run on other data, and perhaps have less to do.
    fn check_inputs_are_kept(&self, bench: &mut Bench) -> Result<(), Failure> {
        for &input in &self.inputs {
            let left = bench.device.checksum(input)?;
            self.array.refill(bench, input)?;
            if left != bench.device.checksum(input)? {
                return Err(Failure::wrong_answer(format!(
                    "the kernel changed its input `{}`. If it is meant to, set `output` or `scratch`",
                    self.array.buffers[input.0].name
                )));
            }
        }
        Ok(())
    }

    fn explain(&self, mut failure: Failure) -> Failure {
        let is_named = |(id, _): &(BufferId, Fill)| {
            failure.message.contains(&format!(" {}[", self.array.buffers[id.0].name))
        };
        if failure.message.ends_with("where NaN is right") {
            failure.message += ". An answer may not be NaN: see that the reference covers the buffer, or give the buffer a `fill`";
        } else if self
            .second_launch
            .fills
            .iter()
            .filter(|(_, fill)| !matches!(fill, Fill::Answer))
            .any(is_named)
        {
            failure.message +=
                ". If the kernel adds to this buffer or writes only part of it, give it a `fill`";
        }
        failure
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
        self.array.validate(bench, outcome).map_err(|failure| self.explain(failure))?;
        let start = Instant::now();
        self.check_inputs_are_kept(bench)?;
        self.array.check(bench, &self.second_launch, outcome).map_err(|mut failure| {
            failure.message.insert_str(0, "in its second launch, on buffers filled anew, ");
            self.explain(failure)
        })?;
        outcome.costs.transfer += bench.device.take_transfer_time();
        outcome.costs.validate += start.elapsed().into();
        Ok(())
    }

    fn activate(&mut self, bench: &mut Bench, outcome: &mut Outcome) -> Result<(), Failure> {
        self.array.activate(bench, outcome)
    }

    fn consumed_buffer(&self) -> Option<&str> {
        self.updated.first().map(|id| self.array.buffers[id.0].name.as_str())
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
            self.updated.iter().try_for_each(|&id| self.array.refill(bench, id))?;
            samples.extend(self.array.sample(bench, 1, cache)?);
        }
        Ok(samples)
    }
}
