//! What a test must leave in its threads' results and cells, worked out without running it.

use std::ops::RangeInclusive;

use super::Experiment;
use super::catalogue::{Cells, Primitive};
use super::differencing::Body;
use crate::Failure;
use crate::array::Element;

/// The twins of `cells.hpp`.
const INITIAL: u64 = 7;
/// Weights repeat after this many threads, and so does every value: no warp is wider.
const PERIOD: u64 = 128;

fn operand(thread: u64) -> u64 {
    thread % 2 + 1
}

fn weight(thread: u64) -> u64 {
    thread % PERIOD + 1
}

/// The most repeats for which a sum over all threads stays below 2^24, where a float is exact.
pub fn most_exact(experiment: &Experiment) -> usize {
    match (experiment.element, experiment.test.cells) {
        (Element::F32, Cells::Common) => (1 << 22) / experiment.shape.all_threads() - 2,
        _ => usize::MAX,
    }
}

const CHECKED: [&str; 3] = ["threads' results", "first cells", "second cells"];

/// One run of a body from fresh cells, and what it left.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    pub body: Body,
    /// How often each thread ran the body, warm-up included.
    pub bodies: u64,
    pub threads: u64,
    /// In each warp or sub-group.
    pub lanes: u64,
    /// Weighted sums over the threads, of each of [`CHECKED`].
    pub checksums: [u64; 3],
}

/// A range where the order in which threads arrive decides the value.
type Values = RangeInclusive<u64>;

impl Tally {
    pub fn check(&self, experiment: &Experiment) -> Result<(), Failure> {
        let mut expected = [(0, 0); 3];
        for thread in 0..self.threads.min(PERIOD) {
            let weight = weight(thread) * (self.threads - thread).div_ceil(PERIOD);
            for ((low, high), values) in expected.iter_mut().zip(self.values(experiment, thread)) {
                *low += weight * values.start();
                *high += weight * values.end();
            }
        }
        for ((name, found), (low, high)) in CHECKED.iter().zip(self.checksums).zip(expected) {
            if !(low..=high).contains(&found) {
                let right = if low == high { low.to_string() } else { format!("{low} to {high}") };
                return Err(Failure::wrong_answer(format!(
                    "after {} {} bodies in {} threads, the {name} have the checksum {found}, where {right} is right",
                    self.bodies,
                    self.body.name(),
                    self.threads
                )));
            }
        }
        Ok(())
    }

    /// Of a primitive that the test body calls twice.
    fn calls(&self) -> u64 {
        self.bodies * if self.body == Body::Test { 2 } else { 1 }
    }

    fn values(&self, experiment: &Experiment, thread: u64) -> [Values; 3] {
        use Primitive::*;
        let exactly = |values: [u64; 3]| values.map(|value| value..=value);
        let (calls, untouched) = (self.calls(), INITIAL..=INITIAL);
        let all_operands = self.threads + self.threads / 2;
        let any_operand = 1..=operand(self.threads.min(2) - 1);
        let is_common = experiment.test.cells == Cells::Common;
        let added = if is_common { all_operands } else { operand(thread) };
        match experiment.test.primitive {
            Barrier | WarpBarrier => exactly([calls, INITIAL, INITIAL]),
            // The warm-up and the timed part each end with one more call, which gives the result.
            AtomicAdd => {
                let total = INITIAL + (calls + 2) * added;
                let own = INITIAL + (calls + 1) * operand(thread);
                [own..=total - operand(thread), total..=total, untouched]
            }
            Exchange => [any_operand.clone(), any_operand, untouched],
            CasPass | CasPassInVariables | CasFail => exactly([INITIAL; 3]),
            BlockFence | DeviceFence | SystemFence | Flush => {
                let total = INITIAL + self.bodies * added;
                exactly([0, total, total])
            }
            AtomicUpdate | CriticalAdd => exactly([0, INITIAL + calls * added, INITIAL]),
            AtomicCapture => {
                let total = INITIAL + calls * self.threads;
                [INITIAL + calls - 1..=total - 1, total..=total, untouched]
            }
            AtomicRead => exactly([INITIAL * self.bodies, INITIAL, INITIAL]),
            AtomicWrite if self.body == Body::Test => [0..=0, any_operand.clone(), any_operand],
            AtomicWrite => [0..=0, any_operand, untouched],
            collective => {
                let chain = |chain| self.end_of_chain(collective, thread % self.lanes, chain);
                let sum: u64 = (0..experiment.chains() as u64).map(chain).sum();
                exactly([sum % (1 << 32), INITIAL, INITIAL])
            }
        }
    }

    /// A shuffle chain starts at its number plus the lane. In a chain of votes only the lane of
    /// that number starts against. Matches are on `lane % 16`.
    fn end_of_chain(&self, primitive: Primitive, lane: u64, chain: u64) -> u64 {
        use Primitive::*;
        let (steps, last) = (self.calls(), self.lanes - 1);
        let all_lanes = (1 << self.lanes.min(32)) - 1;
        let has_supporter = self.lanes > 1 || chain > 0;
        match primitive {
            Shuffle => chain + (lane + steps) % self.lanes,
            ShuffleUp => chain + lane.saturating_sub(steps),
            ShuffleDown => chain + (lane + steps).min(last),
            ShuffleXor => chain + (lane ^ (steps % 2 * last)),
            VoteAll => u64::from(chain > last),
            VoteAny => u64::from(has_supporter),
            Ballot => all_lanes * u64::from(has_supporter),
            MatchAny => all_lanes & (0x1_0001 << (lane % 16)),
            MatchAll => u64::from(self.lanes == 1),
            other => unreachable!("{other:?} is not a collective"),
        }
    }
}
