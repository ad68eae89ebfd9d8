//! The GPU tests, in CUDA and in SYCL.

use std::cell::OnceCell;

use bytemuck::{Pod, Zeroable};
use records::{Cache, Outcome, Quantity};

use super::catalogue::{Cells, Mode};
use super::differencing::{Body, Length, MOST_RUNS, Rig};
use super::expected::Tally;
use super::{Experiment, Shape};
use crate::Argument::{self, Output};
use crate::array::{Buffer, BufferId, Element, Fill};
use crate::compile::Artifact;
use crate::device::Code;
use crate::{Backend, Bench, DeviceCode, Failure, Lane, Launch, Program, Sources, source_file};

const SOURCES: Sources = Sources {
    headers: &[
        source_file!("cells.hpp"),
        source_file!("primitives.hpp"),
        source_file!("harness.hpp"),
    ],
    cuda: source_file!("sync.cu"),
    sycl: source_file!("sync.cpp"),
};

const REPORTS: BufferId = BufferId(0);
const RESULTS: BufferId = BufferId(1);
const CELLS: BufferId = BufferId(2);
const ELEMENTS: [Element; 3] = [Element::U64, Element::U32, Element::U64];

/// Calls in one trip of the baseline's loop.
pub const CALLS_PER_TRIP: usize = 32;
/// More than any GPU holds at once, and few enough for their sums in a float to be exact.
pub const MOST_THREADS: usize = 1 << 20;
/// One more than the runs, for the launch that leads them.
const MOST_REPORTS: usize = MOST_RUNS + 1;
const AUDIT_SHAPE: (usize, usize) = (16, 64);
/// Two runs of one kernel differ by up to a few hundred cycles at their ends.
const LONG_ENOUGH_CYCLES: f64 = 20_000.0;
/// A runtime's events are uncertain by tens of microseconds.
const LONG_ENOUGH_SECONDS: f64 = 1e-3;

/// The twin of `Report` in `harness.hpp`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Report {
    cycles: u64,
    arrivals: u64,
    late_blocks: u64,
    lanes: u64,
    lacks_primitive: u64,
    checksums: [u64; 3],
}

// SAFETY: only `u64`s, with no padding; any bit pattern is valid.
unsafe impl Zeroable for Report {}
// SAFETY: as above.
unsafe impl Pod for Report {}

pub struct Gpu {
    experiment: Experiment,
    /// Made when it is first asked for: planning makes tens of thousands of jobs and needs none.
    program: OnceCell<Program>,
    artifact: Option<Artifact>,
}

impl Gpu {
    pub fn new(experiment: Experiment) -> Self {
        Self { experiment, program: OnceCell::new(), artifact: None }
    }

    fn program_of(experiment: Experiment) -> Program {
        let program = (SOURCES.program(experiment.target))
            .define("PRIMITIVE", format!("{:?}", experiment.test.primitive))
            .define("ELEMENT", experiment.element.cpp_name())
            .define("COMMON_CELL", experiment.test.cells == Cells::Common)
            .define("DEPENDENT", experiment.mode == Mode::Latency)
            .define("COUNTS_CYCLES", counts_cycles(&experiment))
            .define("CHAINS", experiment.chains())
            .define("UNROLL", CALLS_PER_TRIP / experiment.chains());
        // Declared for the largest block, so that one build serves every shape.
        let largest = Shape { threads: Launch::MAX_BLOCK_THREADS, ..experiment.shape };
        let launches = tally_launches(largest, Length { warm_up: 0, repeats: 0 });
        DeviceCode::new(program, vec![launches], |id| ELEMENTS[id.0]).program
    }

    fn buffers(&self, shape: Shape) -> [Buffer; 3] {
        let report_words = MOST_REPORTS * size_of::<Report>() / size_of::<u64>();
        let buffer = |name, id: BufferId, length| {
            Buffer::new(name, ELEMENTS[id.0], length, Fill::Constant(0.0))
        };
        [
            buffer("reports", REPORTS, report_words),
            buffer("results", RESULTS, shape.all_threads()),
            buffer("cells", CELLS, 2 * shape.second()),
        ]
    }

    /// Allocating takes far longer than measuring, so on a GPU all the usual cases share buffers.
    fn allocate(&self, bench: &mut Bench, shape: Shape, units: u32) -> Result<(), Failure> {
        let usual = Shape { blocks: 2 * units as usize, threads: 1024, stride: 128 };
        let fits = shape.all_threads() <= usual.all_threads() && shape.second() <= usual.second();
        bench.prepared = None;
        if counts_cycles(&self.experiment)
            && fits
            && bench.device.allocate(&self.buffers(usual)).is_ok()
        {
            return Ok(());
        }
        bench.allocate(&self.buffers(shape))
    }

    /// Makes each launch a pass of its own, and returns what the driver says of the first.
    fn load(&self, bench: &mut Bench, launches: Vec<Launch>) -> Result<Outcome, Failure> {
        let passes: Vec<_> = launches.into_iter().map(|launch| vec![launch]).collect();
        let artifact = self.artifact.clone().ok_or_else(|| Failure::launch("no code is loaded"))?;
        let occupancy = self.experiment.occupancy;
        let mut resources = Outcome::default();
        bench.device.load(Code::Device { artifact, passes: &passes, occupancy }, &mut resources)?;
        Ok(resources)
    }

    fn run(&self, bench: &mut Bench, launches: Vec<Launch>) -> Result<Vec<Report>, Failure> {
        let count = launches.len();
        self.load(bench, launches)?;
        bench.device.upload(REPORTS, bytemuck::cast_slice(&[Report::zeroed(); MOST_REPORTS]))?;
        bench.device.run(count)?;
        let bytes = bench.device.download(REPORTS)?;
        let reports = bytes.chunks_exact(size_of::<Report>()).map(bytemuck::pod_read_unaligned);
        let reports: Vec<Report> = reports.take(count).collect();
        if reports.iter().any(|report| report.late_blocks > 0) {
            return Err(Failure::launch(
                "the blocks did not all start together. Is another program using part of the GPU?",
            ));
        }
        if reports.iter().any(|report| report.lacks_primitive > 0) {
            return Err(Failure::unsupported("this SYCL implementation has no atomic_fence"));
        }
        Ok(reports)
    }

    /// Blocks that had to wait for others to end would never contend with them.
    fn check_residency(&self, bench: &mut Bench, shape: Shape, units: u32) -> Result<(), Failure> {
        for body in Body::BOTH {
            let launch = timed_launch(shape, body, 0, Length { warm_up: 0, repeats: 0 });
            let resources = self.load(bench, vec![launch])?;
            let resident = resources.metrics.get(crate::RESIDENT_BLOCKS);
            let most = resident.map_or(usize::MAX, |blocks| *blocks as usize * units as usize);
            if shape.blocks > most {
                return Err(Failure::unsupported(format!(
                    "{} blocks of {} threads cannot run at once: this GPU holds {most}",
                    shape.blocks, shape.threads
                )));
            }
        }
        Ok(())
    }
}

/// SYCL itself has no cycle counter, and a runtime's device is not known beforehand.
fn counts_cycles(experiment: &Experiment) -> bool {
    experiment.target.lane() == Lane::CudaDriver
}

fn launch(kernel: &'static str, size: (usize, usize), shape: Shape, rest: &[Argument]) -> Launch {
    let cells = [Output(CELLS), (shape.stride as i32).into(), (shape.second() as i64).into()];
    Launch::covering(kernel, [size.0 * size.1, 1], [size.1, 1], [&cells, rest].concat())
}

fn timed_launch(shape: Shape, body: Body, report: usize, length: Length) -> Launch {
    let kernel = if body == Body::Test { "sync_test" } else { "sync_baseline" };
    let counts = [report, length.warm_up, length.repeats].map(|count| (count as i32).into());
    let rest = [&[Output(RESULTS), Output(REPORTS)][..], &counts, &[0_u32.into()]].concat();
    launch(kernel, (shape.blocks, shape.threads), shape, &rest)
}

/// They leave the baseline's checksums in the first report, and the test's in the second.
fn tally_launches(shape: Shape, length: Length) -> Vec<Launch> {
    let of_body = |(report, body): (usize, Body)| {
        let [index, threads] = [report, shape.all_threads()].map(|count| (count as i32).into());
        let audited = [Output(RESULTS), Output(REPORTS), index, threads];
        [
            reset_launch(shape),
            timed_launch(shape, body, report, length),
            launch("sync_audit", AUDIT_SHAPE, shape, &audited),
        ]
    };
    Body::BOTH.into_iter().enumerate().flat_map(of_body).collect()
}

fn reset_launch(shape: Shape) -> Launch {
    launch("sync_reset", (shape.blocks, shape.threads), shape, &[])
}

impl Rig for Gpu {
    fn quantity(&self) -> Quantity {
        match counts_cycles(&self.experiment) {
            true => Quantity::CycleDifference,
            false => Quantity::TimeDifference,
        }
    }

    fn program(&self) -> &Program {
        self.program.get_or_init(|| Self::program_of(self.experiment))
    }

    fn unroll(&self) -> usize {
        CALLS_PER_TRIP / self.experiment.chains()
    }

    fn memory_bytes(&self) -> u64 {
        Buffer::total_bytes(&self.buffers(self.experiment.shape))
    }

    fn set_up(&mut self, bench: &mut Bench, outcome: &mut Outcome) -> Result<f64, Failure> {
        let units = bench.device.description().compute_units;
        let shape = self.experiment.shape;
        if self.experiment.target.backend() == Backend::Sycl {
            let call = self.experiment.test.primitive.in_sycl().unwrap_or_default();
            outcome.facts.insert("primitive".to_owned(), call.to_owned());
        }
        self.artifact = Some(bench.artifact(self.program())?);
        self.allocate(bench, shape, units)?;
        self.check_residency(bench, shape, units)?;
        self.load(bench, vec![reset_launch(shape)])?;
        bench.device.run(1)?;
        Ok(if counts_cycles(&self.experiment) { LONG_ENOUGH_CYCLES } else { LONG_ENOUGH_SECONDS })
    }

    fn time(
        &mut self,
        bench: &mut Bench,
        length: Length,
        order: &[Body],
    ) -> Result<Vec<f64>, Failure> {
        let shape = self.experiment.shape;
        // The first launch after a pause is slower, so an empty run leads, and is not counted.
        let launches = |length| {
            let runs = order.iter().map(|body| (*body, length));
            let runs = [(Body::Test, Length { repeats: 0, ..length })].into_iter().chain(runs);
            let launch = |(report, (body, length))| timed_launch(shape, body, report, length);
            runs.enumerate().map(launch).collect()
        };
        if counts_cycles(&self.experiment) {
            let reports = self.run(bench, launches(length))?;
            return Ok(reports[1..].iter().map(|report| report.cycles as f64).collect());
        }
        // Events time the whole kernel, so a warm-up within it would count.
        self.load(bench, launches(Length { warm_up: 0, ..length }))?;
        let times = bench.device.time(order.len() + 1, Cache::Warm)?;
        Ok(times[1..].iter().map(|time| time.0).collect())
    }

    fn tally(&mut self, bench: &mut Bench, length: Length) -> Result<Vec<Tally>, Failure> {
        let shape = self.experiment.shape;
        let reports = self.run(bench, tally_launches(shape, length))?;
        let tally = |(body, report): (Body, Report)| Tally {
            body,
            bodies: length.bodies(),
            threads: shape.all_threads() as u64,
            lanes: report.lanes.max(1),
            checksums: report.checksums,
        };
        Ok(Body::BOTH.into_iter().zip(reports).map(tally).collect())
    }
}
