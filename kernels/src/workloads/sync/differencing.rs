//! The cost of a primitive, as the difference between a test body and a baseline body.

use std::time::Instant;

use records::{Cache, Outcome, Quantity, Work};

use super::Experiment;
use super::expected::Tally;
use crate::{Bench, Failure, Job, Program};

pub const MOST_REPEATS: usize = 1 << 20;
/// Where one call takes a millisecond, as on a contended cell, a few already give a steady rate.
const FEWEST_REPEATS: usize = 4;
/// Pairs of runs in one request to a rig.
pub const MOST_PAIRS: usize = 32;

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
    /// The warm-up passes once through the loop that the timed part spends its time in.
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
    repeats: usize,
    pairs_taken: usize,
}

impl<R: Rig> Differencing<R> {
    pub fn new(experiment: Experiment, rig: R) -> Self {
        Self { experiment, rig, repeats: FEWEST_REPEATS, pairs_taken: 0 }
    }

    /// The power of two at which a test run first lasts `long_enough`.
    fn calibrate(&mut self, bench: &mut Bench, long_enough: f64) -> Result<usize, Failure> {
        let mut repeats = FEWEST_REPEATS;
        while repeats < MOST_REPEATS {
            // The quicker of two, since an interrupted run would end the search early.
            let length = Length::new(repeats, self.rig.unroll());
            let times = self.rig.time(bench, length, &[Body::Test; 2])?;
            let shortfall = long_enough / times.into_iter().fold(f64::INFINITY, f64::min);
            if shortfall <= 1.0 {
                break;
            }
            let wanted = (repeats as f64 * shortfall.min(64.0)).ceil() as usize;
            repeats = wanted.next_power_of_two().min(MOST_REPEATS);
        }
        Ok(repeats)
    }
}

impl<R: Rig> Job for Differencing<R> {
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
        let calibrated = self.calibrate(bench, long_enough)?;
        self.repeats = self.experiment.repeats.unwrap_or(calibrated);
        outcome.metrics.insert("repeats".to_owned(), self.repeats as f64);
        outcome.costs.prepare = start.elapsed().into();

        // Short enough for sums in a float to be exact, and odd in all, so that no rotation of a
        // warp comes full circle.
        let (start, unroll) = (Instant::now(), self.rig.unroll());
        let mut length = Length::new(calibrated.min(unroll), unroll);
        length.repeats += usize::from(length.bodies().is_multiple_of(2));
        let tallies = self.rig.tally(bench, length)?;
        outcome.costs.validate = start.elapsed().into();
        tallies.iter().try_for_each(|tally| tally.check(&self.experiment))
    }

    /// Every difference counts, whatever its sign. The bodies take turns to go first.
    fn sample(&mut self, bench: &mut Bench, count: usize, _: Cache) -> Result<Vec<f64>, Failure> {
        let length = Length::new(self.repeats, self.rig.unroll());
        let calls = (self.repeats * self.experiment.chains()) as f64;
        let mut samples = Vec::with_capacity(count);
        while samples.len() < count {
            let pairs = self.pairs_taken..self.pairs_taken + MOST_PAIRS.min(count - samples.len());
            self.pairs_taken = pairs.end;
            let turns = [Body::BOTH, [Body::Test, Body::Baseline]];
            let order: Vec<Body> = pairs.flat_map(|pair| turns[pair % 2]).collect();
            let times = self.rig.time(bench, length, &order)?;
            samples.extend(times.chunks(2).zip(order.chunks(2)).map(|(times, bodies)| {
                let test = usize::from(bodies[1] == Body::Test);
                (times[test] - times[1 - test]) / calls
            }));
        }
        Ok(samples)
    }
}
