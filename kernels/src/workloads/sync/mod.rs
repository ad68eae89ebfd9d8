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

use records::{Outcome, Settings, Value};

use self::catalogue::{Cells, Mode, TESTS, TYPES, Test};
use self::count::Count;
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
                count("threads", "threads in a block, or OpenMP's: also like \"cores+4\"", 2),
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
    stride: usize,
    blocks: Count,
    threads: Count,
    repeats: Option<usize>,
    occupancy: Option<u32>,
}

/// An experiment's threads on one device.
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
        let found = types.iter().find(|(name, _)| *name == point.text("type"));
        let &(type_name, element) = found.ok_or_else(|| {
            let names: Vec<_> = types.iter().map(|(name, _)| *name).collect();
            format!("{name} has no type {}; it has {}", point.text("type"), names.join(", "))
        })?;
        let mode = modes.iter().find(|mode| mode.name() == point.text("mode"));
        let mode = *mode.ok_or_else(|| format!("{name} has only the mode {}", modes[0].name()))?;
        let count = |axis| Count::parse(axis, point.get(axis).unwrap_or(&Value::Int(1)));
        let optional = |axis| point.get(axis).and_then(Value::as_int);
        let experiment = Self {
            test,
            target: point.target,
            type_name,
            element,
            mode,
            stride: point.size("stride"),
            blocks: count("blocks")?,
            threads: count("threads")?,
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
        let Test { name, primitive, cells } = self.test;
        if *cells != Cells::Strided && self.stride != 1 {
            return Err(format!("{name} has no stride"));
        }
        if self.test.is_openmp() {
            let is_single = self.blocks.fixed() == Some(1);
            return if is_single { Ok(()) } else { Err(format!("{name} has no blocks")) };
        }
        let threads = self.threads.fixed().ok_or("the threads of a block must be a number")?;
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

    fn shape(&self, blocks: usize, threads: usize) -> Shape {
        let stride = if self.test.cells == Cells::Common { 0 } else { self.stride };
        Shape { blocks, threads, stride }
    }

    fn shape_on(&self, units: u32) -> Shape {
        self.shape(self.blocks.on(units), self.threads.on(units))
    }
}

impl Shape {
    fn all_threads(self) -> usize {
        self.blocks.saturating_mul(self.threads)
    }

    /// Where the second array starts, which is also the length of each.
    fn second(self) -> usize {
        (self.all_threads() * self.stride).max(1).next_multiple_of(ARRAY_ALIGNMENT)
    }

    fn record(self, outcome: &mut Outcome) {
        let counts = [("blocks", self.blocks), ("threads", self.threads)];
        outcome.metrics.extend(counts.map(|(name, count)| (name.to_owned(), count as f64)));
    }
}
