//! The cost of a primitive, as the difference between a test body and a baseline body.

use std::time::Instant;

use records::{Cache, Outcome, Quantity, Work};

use super::Experiment;
use super::catalogue::Cells;
use super::expected::{Tally, most_exact};
use crate::{Bench, Failure, Job, Program};

pub const MOST_REPEATS: usize = 1 << 20;
/// Where one call takes a millisecond, as on a contended cell, a few already give a steady rate.
const FEWEST_REPEATS: usize = 4;
/// Threads leave their start in step, and fall into their steady pattern only after some bodies:
/// fences on a full GPU come out a fifth off with 4 to 16 of them.
const STEADY_REPEATS: usize = 64;
/// Calls on a common cell form one queue, which is steady at once and may be very slow. Their runs
/// grow to at most this many times what the clock needs.
const STEADY_ALLOWANCE: f64 = 25.0;
/// In one request to a rig.
pub const MOST_RUNS: usize = 64;
/// The runs of one sample. What drifts, or alternates from launch to launch, falls on both bodies
/// alike: on a full GPU the two orders of a pair can differ by a third.
const TURNS: [Body; 4] = [Body::Baseline, Body::Test, Body::Test, Body::Baseline];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Body {
    Baseline,
    Test,
}

impl Body {
    pub const BOTH: [Self; 2] = [Self::Baseline, Self::Test];

    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Test => "test",
        }
    }
}

/// How often each thread runs a body in one run.
#[derive(Clone, Copy, Debug)]
pub struct Length {
    pub warm_up: usize,
    pub repeats: usize,
}

impl Length {
    /// Quick bodies warm up the unrolled loop, whose instructions must be fetched before they count.
    fn new(repeats: usize, unroll: usize) -> Self {
        Self { warm_up: if repeats < unroll { 1 } else { unroll }, repeats }
    }

    pub fn bodies(self) -> u64 {
        (self.warm_up + self.repeats) as u64
    }
}

/// A back end's way to run the two bodies. Times are in the unit of [`Rig::quantity`].
pub trait Rig {
    fn quantity(&self) -> Quantity;

    fn program(&self) -> &Program;

    /// Bodies in one trip of the timed loop.
    fn unroll(&self) -> usize;

    fn memory_bytes(&self) -> u64;

    /// Gets ready to run, and returns how long a run must be to drown the noise of its ends.
    fn set_up(&mut self, bench: &mut Bench, outcome: &mut Outcome) -> Result<f64, Failure>;

    /// The time of a run of each body in `order`.
    fn time(
        &mut self,
        bench: &mut Bench,
        length: Length,
        order: &[Body],
    ) -> Result<Vec<f64>, Failure>;

    /// Runs each body on fresh cells.
    fn tally(&mut self, bench: &mut Bench, length: Length) -> Result<Vec<Tally>, Failure>;
}

pub struct Differencing<R> {
    experiment: Experiment,
    rig: R,
    length: Length,
}

impl<R: Rig> Differencing<R> {
    pub fn new(experiment: Experiment, rig: R) -> Self {
        Self { experiment, rig, length: Length { warm_up: 0, repeats: 0 } }
    }

    /// Repeats are a power of two, so that most rounds of a case choose the same.
    fn calibrate(&mut self, bench: &mut Bench, long_enough: f64) -> Result<Length, Failure> {
        let mut repeats = FEWEST_REPEATS;
        loop {
            // The quicker of two, since an interrupted run would end the search early.
            let length = Length::new(repeats, self.rig.unroll());
            let times = self.rig.time(bench, length, &[Body::Test; 2])?;
            let shortfall = long_enough / times.into_iter().fold(f64::INFINITY, f64::min);
            let scaled = |factor: f64| (repeats as f64 * factor.min(64.0)).ceil() as usize;
            if shortfall <= 1.0 || repeats == MOST_REPEATS {
                let affordable = match self.experiment.test.cells {
                    Cells::Common => 1 << scaled(STEADY_ALLOWANCE * shortfall).max(1).ilog2(),
                    Cells::Strided | Cells::Stack => STEADY_REPEATS,
                };
                return Ok(Length {
                    repeats: STEADY_REPEATS.min(affordable).max(repeats),
                    ..length
                });
            }
            repeats = scaled(shortfall).next_power_of_two().min(MOST_REPEATS);
        }
    }

    /// Through the loop that is timed, and odd in all, so that no rotation of a warp comes full circle.
    fn checked_length(&self) -> Length {
        let repeats = self.length.repeats.min(self.rig.unroll()).min(most_exact(&self.experiment));
        Length { warm_up: 1, repeats: repeats.next_multiple_of(2) }
    }
}

impl<R: Rig> Job for Differencing<R> {
    /// A whole batch is queued in one go, and a stall is as likely in a baseline as in a test.
    fn wants_stagger(&self) -> bool {
        false
    }

    fn work(&self) -> Work {
        Work::default()
    }

    fn quantity(&self) -> Quantity {
        self.rig.quantity()
    }

    fn memory_bytes(&self) -> u64 {
        self.rig.memory_bytes()
    }

    fn programs(&self) -> Vec<&Program> {
        vec![self.rig.program()]
    }

    fn validate(&mut self, bench: &mut Bench, outcome: &mut Outcome) -> Result<(), Failure> {
        let start = Instant::now();
        let long_enough = self.rig.set_up(bench, outcome)?;
        self.length = self.calibrate(bench, long_enough)?;
        self.length.repeats = self.experiment.repeats.unwrap_or(self.length.repeats);
        outcome.metrics.insert("repeats".to_owned(), self.length.repeats as f64);
        outcome.costs.prepare = start.elapsed().into();

        let start = Instant::now();
        let tallies = self.rig.tally(bench, self.checked_length())?;
        outcome.costs.validate = start.elapsed().into();
        tallies.iter().try_for_each(|tally| tally.check(&self.experiment))
    }

    /// Every difference counts, whatever its sign.
    fn sample(&mut self, bench: &mut Bench, count: usize, _: Cache) -> Result<Vec<f64>, Failure> {
        let extra_calls = (2 * self.length.repeats * self.experiment.chains()) as f64;
        let mut samples = Vec::with_capacity(count);
        for order in TURNS.repeat(count).chunks(MOST_RUNS) {
            let times = self.rig.time(bench, self.length, order)?;
            samples.extend(times.as_chunks().0.iter().map(|[before, first, second, after]| {
                (first + second - before - after) / extra_calls
            }));
        }
        Ok(samples)
    }
}
