//! What synchronization primitives cost: barriers, atomics, fences, shuffles and votes.

mod binding;
mod catalogue;
mod count;
mod differencing;
mod expected;
mod gpu;
mod openmp;
mod team;
#[cfg(test)]
mod tests;

use records::{Settings, Value};

use self::catalogue::{Cells, Mode, TESTS, TYPES, Test};
use self::count::counts;
use self::differencing::{Differencing, MOST_REPEATS};
use super::check_block;
use crate::array::Element;
use crate::{
    Axis, Backend, DefaultValue, Description, Domain, Job, OCCUPANCY, Point, Target, Variant,
    Workload,
};

/// Independent chains of shuffles or votes that hide the latency of one.
const ISSUE_CHAINS: usize = 8;
/// The second array starts on a cache line of its own, at least this many elements after the first.
const ARRAY_ALIGNMENT: usize = 128;

pub struct Synchronization(Description);

impl Synchronization {
    pub fn new() -> Self {
        let tests = TESTS.map(|test| test.name);
        let types = TYPES.map(|(name, _)| name);
        let count = |name, help, default: i64| {
            Axis::new(name, help, Domain::Any, DefaultValue::Value(default.into()))
        };
        let modes = Mode::ALL.map(Mode::name);
        let repeats = Domain::Integer { min: 1, max: MOST_REPEATS as i64 };
        Self(Description {
            name: "sync".to_owned(),
            summary: "the cost of one barrier, atomic, fence, shuffle or vote".to_owned(),
            problem: vec![
                Axis::choice(
                    "test",
                    "a cuda_ test runs on cuda, and its counterpart on sycl; an omp_ test on openmp",
                    &tests,
                    tests[0],
                ),
                Axis::choice("type", "the type of the values", &types, "int"),
                Axis::integer("stride", "elements between threads in an array test", 1..=4096, 1),
                count("blocks", "GPU blocks: a number, or one like \"sms/2\" or \"2*sms\"", 1),
                count("threads", "threads in a block, or OpenMP's: also like \"1..cores+4\"", 2),
            ],
            variants: vec![Variant::new(
                "published",
                "a test body with one more call than a baseline body, and their difference",
                &[Backend::Cuda, Backend::Sycl, Backend::OpenMp],
                vec![
                    Axis::choice(
                        "mode",
                        "independent calls, or each waiting for the last; by default the source work's",
                        &modes,
                        modes[1],
                    ),
                    Axis::new(
                        "repeats",
                        "bodies in a timed run; by default as many as the clock needs",
                        repeats,
                        DefaultValue::Absent,
                    ),
                ],
            )],
        })
    }
}

impl Workload for Synchronization {
    fn description(&self) -> &Description {
        &self.0
    }

    fn problems_on(&self, problem: &Settings, compute_units: u32) -> Result<Vec<Settings>, String> {
        let counts = |axis| counts(axis, &problem[axis], compute_units);
        let (blocks, threads) = (counts("blocks")?, counts("threads")?);
        if blocks.start() != blocks.end() && threads.start() != threads.end() {
            return Err("only one of `blocks` and `threads` can be a range".to_owned());
        }
        let pairs = blocks.flat_map(|blocks| threads.clone().map(move |threads| [blocks, threads]));
        let resolved = |pair: [i64; 2]| {
            let mut problem = problem.clone();
            for (axis, count) in ["blocks", "threads"].into_iter().zip(pair) {
                *problem.get_mut(axis).expect("it was just read") = count.into();
            }
            problem
        };
        Ok(pairs.map(resolved).collect())
    }

    fn default_parameters(&self, point: &Point) -> Settings {
        let mode = Test::named(point.text("test")).primitive.modes()[0];
        Settings::from([("mode".to_owned(), mode.name().into())])
    }

    fn job(&self, point: &Point) -> Result<Box<dyn Job>, String> {
        let experiment = Experiment::at(point)?;
        Ok(match experiment.test.is_openmp() {
            true => Box::new(Differencing::new(experiment, openmp::OpenMp::new(experiment))),
            false => Box::new(Differencing::new(experiment, gpu::Gpu::new(experiment))),
        })
    }
}

/// A point that exists.
#[derive(Clone, Copy)]
struct Experiment {
    test: &'static Test,
    target: Target,
    type_name: &'static str,
    element: Element,
    mode: Mode,
    shape: Shape,
    repeats: Option<usize>,
    occupancy: Option<u32>,
}

#[derive(Clone, Copy)]
struct Shape {
    blocks: usize,
    threads: usize,
    /// 0 where all threads have one cell.
    stride: usize,
}

impl Experiment {
    fn at(point: &Point) -> Result<Self, String> {
        let test = Test::named(point.text("test"));
        let (name, types, modes) = (test.name, test.primitive.types(), test.primitive.modes());
        let (asked_type, asked_mode) = (point.text("type"), point.text("mode"));
        let found = types.iter().find(|(name, _)| *name == asked_type);
        let &(type_name, element) = found.ok_or_else(|| {
            let names: Vec<_> = types.iter().map(|(name, _)| *name).collect();
            format!("{name} has no type {asked_type}; it has {}", names.join(", "))
        })?;
        let mode = modes.iter().find(|mode| mode.name() == asked_mode);
        let mode = *mode.ok_or_else(|| format!("{name} has only the mode {}", modes[0].name()))?;
        let stride = match (test.cells, point.size("stride")) {
            (Cells::Strided, stride) | (Cells::Stack, stride @ 1) => stride,
            (Cells::Common, 1) => 0,
            _ => return Err(format!("{name} has no stride")),
        };
        let optional = |axis| point.get(axis).and_then(Value::as_int);
        let experiment = Self {
            test,
            target: point.target,
            type_name,
            element,
            mode,
            shape: Shape { blocks: point.size("blocks"), threads: point.size("threads"), stride },
            repeats: optional("repeats").map(|repeats| repeats as usize),
            occupancy: optional(OCCUPANCY).map(|percent| percent as u32),
        };
        experiment.check_back_end()?;
        experiment.check_shape()?;
        Ok(experiment)
    }

    fn check_back_end(&self) -> Result<(), String> {
        let Test { name, primitive, .. } = self.test;
        match (self.test.is_openmp(), self.target.backend()) {
            (true, Backend::OpenMp) | (false, Backend::Cuda) => Ok(()),
            (false, Backend::Sycl) if primitive.in_sycl().is_some() => Ok(()),
            (false, Backend::Sycl) => Err(format!("SYCL has no counterpart of {name}")),
            (true, _) => Err(format!("{name} runs only on the openmp back end")),
            (false, _) => Err(format!("{name} runs only on the cuda and sycl back ends")),
        }
    }

    fn check_shape(&self) -> Result<(), String> {
        let (Test { name, primitive, .. }, Shape { blocks, threads, .. }) = (self.test, self.shape);
        if self.test.is_openmp() {
            return if blocks == 1 { Ok(()) } else { Err(format!("{name} has no blocks")) };
        }
        if self.shape.all_threads() > gpu::MOST_THREADS {
            return Err(format!("a grid can have at most {} threads", gpu::MOST_THREADS));
        }
        if primitive.is_collective() && !threads.is_power_of_two() {
            return Err(format!("{name} needs a power of two of threads, for warps of one width"));
        }
        check_block(threads)
    }

    /// The calls that a test body has more than a baseline body.
    fn chains(&self) -> usize {
        let overlaps = self.test.primitive.is_collective() && self.mode == Mode::Issue;
        if overlaps { ISSUE_CHAINS } else { 1 }
    }
}

impl Shape {
    fn all_threads(self) -> usize {
        self.blocks * self.threads
    }

    /// Where the second array starts, which is also the length of each.
    fn second(self) -> usize {
        (self.all_threads() * self.stride).max(1).next_multiple_of(ARRAY_ALIGNMENT)
    }
}
