//! The OpenMP tests.

use records::{Outcome, Quantity};

use super::Experiment;
use super::binding::{Binding, Seat};
use super::catalogue::Cells;
use super::differencing::{Body, Length, Rig};
use super::expected::Tally;
use super::team::Team;
use crate::{Bench, Failure, Language, Program, source_file};

pub const UNROLL: usize = 8;
/// As in the source work: enough to show what sharing a processor costs.
const MOST_SURPLUS_THREADS: usize = 4;
/// Spinning threads leave a barrier within a microsecond of each other.
const LONG_ENOUGH_SECONDS: f64 = 200e-6;
/// Threads that share a processor sleep at a barrier, and take tens of microseconds to wake.
const LONG_ENOUGH_OVERSUBSCRIBED_SECONDS: f64 = 500e-6;

pub struct OpenMp {
    experiment: Experiment,
    program: Program,
    team: Option<Team>,
}

/// Nanoseconds, and three checksums.
type Run = [i64; 4];

impl OpenMp {
    /// One program holds every test.
    pub fn new(experiment: Experiment) -> Self {
        let headers = [source_file!("cells.hpp"), source_file!("openmp_bodies.hpp")];
        let program = Program::new(Language::OpenMp, source_file!("openmp.cpp"), &headers);
        Self { experiment, program: program.define("UNROLL", UNROLL), team: None }
    }

    fn run(&mut self, length: Length, order: &[Body]) -> Result<Vec<Run>, Failure> {
        let team = self.team.as_mut().ok_or_else(|| Failure::launch("the test was not set up"))?;
        let order: String = order.iter().map(|body| &body.name()[..1]).collect();
        let numbers = team.ask(&format!("{} {} {order}", length.warm_up, length.repeats))?;
        match numbers.as_chunks() {
            (runs, []) if runs.len() == order.len() => Ok(runs.to_vec()),
            _ => Err(Failure::launch("the OpenMP test left out some of its runs")),
        }
    }
}

impl Rig for OpenMp {
    fn quantity(&self) -> Quantity {
        Quantity::TimeDifference
    }

    fn program(&self) -> &Program {
        &self.program
    }

    fn unroll(&self) -> usize {
        UNROLL
    }

    fn memory_bytes(&self) -> u64 {
        (2 * self.experiment.shape.second() * self.experiment.element.bytes()) as u64
    }

    fn set_up(&mut self, bench: &mut Bench, outcome: &mut Outcome) -> Result<f64, Failure> {
        let Experiment { test, mode, type_name, shape, .. } = self.experiment;
        let cores = bench.device.description().compute_units as usize;
        if shape.threads > cores + MOST_SURPLUS_THREADS {
            return Err(Failure::unsupported(format!(
                "{} threads are too many for {cores} logical cores; the most is cores+{MOST_SURPLUS_THREADS}",
                shape.threads
            )));
        }

        let binding = Binding::of(test);
        let storage = if test.cells == Cells::Stack { "stack" } else { "heap" };
        let primitive = format!("{:?}", test.primitive);
        let words = [&primitive, mode.name(), type_name, binding.name()].map(str::to_owned);
        let sizes = [shape.threads, shape.stride, shape.second()].map(|size| size.to_string());
        let arguments = [&words[..], &sizes, &[storage.to_owned()]].concat();
        let program = bench.artifact(&self.program)?.path;
        let team = self.team.insert(Team::start(&program, &arguments, &binding.environment())?);

        let greeting = team.reply()?;
        let (places, seats) = greeting
            .split_first()
            .ok_or_else(|| Failure::launch("the OpenMP test did not say where its threads run"))?;
        let seat = |&[place, allowed, processor]: &[i64; 3]| Seat { place, allowed, processor };
        let seats: Vec<Seat> = seats.as_chunks().0.iter().map(seat).collect();
        outcome.facts.insert("binding".to_owned(), binding.verify(*places, &seats)?);
        Ok(match shape.threads > cores {
            true => LONG_ENOUGH_OVERSUBSCRIBED_SECONDS,
            false => LONG_ENOUGH_SECONDS,
        })
    }

    fn time(&mut self, _: &mut Bench, length: Length, order: &[Body]) -> Result<Vec<f64>, Failure> {
        Ok(self.run(length, order)?.iter().map(|run| run[0] as f64 * 1e-9).collect())
    }

    fn tally(&mut self, _: &mut Bench, length: Length) -> Result<Vec<Tally>, Failure> {
        let runs = self.run(length, &Body::BOTH)?;
        let tally = |(body, [_, checksums @ ..]): (Body, Run)| Tally {
            body,
            bodies: length.bodies(),
            threads: self.experiment.shape.threads as u64,
            lanes: 1,
            checksums: checksums.map(|sum| sum as u64),
        };
        Ok(Body::BOTH.into_iter().zip(runs).map(tally).collect())
    }
}
