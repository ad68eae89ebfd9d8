//! Measuring planned cases, round by round, into a run folder.

mod ledger;
mod schedule;
mod search;

use std::collections::HashMap;
use std::time::Instant;

use anyhow::anyhow;
use kernels::compile::{Artifact, hash_of};
use kernels::workloads::HOST_SOURCE_HASH;
use kernels::{Failure, Lane};
use records::{Entry, Outcome, Round, Run, Seconds, Session, Status, WallTime, Writer};

use self::ledger::Ledger;
use crate::builder::Unit;
use crate::interrupt::Interrupted;
use crate::plan::{Plan, PlannedCase};
use crate::worker::{Method, Request, Worker};
use crate::{Machine, Suite};

/// Where a runner tells how far it is. A step is one round of one case.
pub trait Progress {
    /// So many more steps are to come.
    fn expect(&mut self, steps: usize);
    fn begin(&mut self, case: &str);
    fn advance(&mut self, steps: usize);
    fn note(&mut self, message: &str);
}

pub struct Runner<'a> {
    suite: &'a Suite,
    machine: &'a mut Machine,
    progress: &'a mut dyn Progress,
    ledger: Ledger,
    started: Instant,
    wall: WallTime,
}

/// A planned case that is entered in the run.
struct Entered<'a> {
    planned: &'a PlannedCase,
    /// Into [`Run::cases`].
    index: usize,
    /// The builder's key of each program, by the program's own hash.
    keys: Vec<(String, String)>,
}

impl<'a> Runner<'a> {
    /// `started` is when the user's command began.
    pub fn new(
        suite: &'a Suite,
        machine: &'a mut Machine,
        writer: Writer,
        progress: &'a mut dyn Progress,
        started: Instant,
    ) -> Self {
        Self {
            suite,
            machine,
            progress,
            ledger: Ledger::new(writer),
            started,
            wall: WallTime::default(),
        }
    }

    /// Measures what the run folder lacks of the plan. An interruption leaves the run partial, and
    /// is no error.
    pub fn execute(mut self, plan: &Plan) -> anyhow::Result<Run> {
        let complete = match self.measure_all(plan) {
            Err(error) if error.is::<Interrupted>() => false,
            other => other.map(|()| true)?,
        };
        let mut wall = WallTime { total: self.started.elapsed().into(), ..self.wall };
        wall.waiting = Seconds(
            (wall.total.0
                - wall.compiling.0
                - wall.preparing.0
                - wall.validating.0
                - wall.measuring.0)
                .max(0.0),
        );
        self.ledger.writer.append(Entry::Session(Session { complete, wall }))?;
        self.ledger.writer.sync()?;
        let mut run = self.run().clone();
        run.retain_cases(|result| !result.stale);
        Ok(run)
    }

    fn run(&self) -> &Run {
        self.ledger.writer.run()
    }

    fn measure_all(&mut self, plan: &Plan) -> anyhow::Result<()> {
        let points = plan.spaces.iter().flat_map(search::replayed_points);
        let cases: Vec<PlannedCase> = plan.cases.iter().cloned().chain(points).collect();
        let mut indices = self.measure(&cases, None)?.into_iter().skip(plan.cases.len());
        let mut finalists = Vec::new();
        for space in &plan.spaces {
            let count =
                if space.mode() == records::SearchMode::Replayed { space.size() } else { 0 };
            finalists
                .extend(self.search(space, indices.by_ref().take(count).enumerate().collect())?);
        }
        self.measure(&finalists, None).map(drop)
    }

    /// Gives the cases every round that they lack, and returns their indices in the run. Each round
    /// has fresh workers, unless the caller keeps some in `kept`.
    fn measure(
        &mut self,
        cases: &[PlannedCase],
        mut kept: Option<&mut HashMap<Lane, Worker>>,
    ) -> anyhow::Result<Vec<usize>> {
        let entered: Vec<Entered<'_>> =
            cases.iter().map(|planned| self.enter(planned)).collect::<Result<_, _>>()?;
        let steps = entered.iter().map(|case| self.rounds_left(case)).sum();
        self.progress.expect(steps);

        let mut is_submitted = false;
        for round in 0..cases.iter().map(|planned| planned.case.planned_rounds).max().unwrap_or(0) {
            let is_due = |case: &Entered<'_>| {
                self.rounds_left(case) > 0
                    && round < case.planned.case.planned_rounds
                    && !self.run().cases[case.index].has_round(round)
            };
            let due = entered
                .iter()
                .enumerate()
                .filter(|(_, case)| is_due(case))
                .map(|(position, case)| (position, &case.planned.point));
            let lanes = schedule::order(due, self.suite.seed, round);
            if !is_submitted && !lanes.is_empty() {
                let unfinished =
                    (0..entered.len()).filter(|position| self.rounds_left(&entered[*position]) > 0);
                let soonest_first: Vec<usize> = lanes
                    .iter()
                    .flat_map(|(_, positions)| positions.iter().copied())
                    .chain(unfinished)
                    .collect();
                self.submit(soonest_first.into_iter().map(|position| entered[position].planned))?;
                is_submitted = true;
            }
            for (lane, positions) in lanes {
                let mut worker = kept.as_mut().and_then(|kept| kept.remove(&lane));
                self.measure_on(
                    lane,
                    &mut worker,
                    positions.into_iter().map(|position| &entered[position]),
                    round,
                )?;
                kept.iter_mut()
                    .for_each(|kept| kept.extend(worker.take().map(|worker| (lane, worker))));
            }
            self.ledger.writer.sync()?;
        }
        Ok(entered.iter().map(|case| case.index).collect())
    }

    fn rounds_left(&self, case: &Entered<'_>) -> usize {
        let result = &self.run().cases[case.index];
        if result.is_finished() {
            0
        } else {
            result.case.planned_rounds as usize - result.rounds.len()
        }
    }

    fn units(&mut self, planned: &PlannedCase) -> anyhow::Result<Vec<Unit>> {
        let unit = |program| {
            self.machine
                .toolchains
                .unit(planned.point.target, program, planned.compile_time_limit)
                .map_err(anyhow::Error::msg)
        };
        planned.jobs().iter().flat_map(|job| job.programs()).map(unit).collect()
    }

    fn enter<'p>(&mut self, planned: &'p PlannedCase) -> anyhow::Result<Entered<'p>> {
        let setup = self.machine.setup(planned.point.target).map_err(anyhow::Error::msg)?;
        let keys: Vec<(String, String)> =
            self.units(planned)?.into_iter().map(|unit| (unit.program.hash(), unit.key)).collect();
        let source_hash =
            hash_of(&(HOST_SOURCE_HASH, keys.iter().map(|(_, key)| key).collect::<Vec<_>>()));
        let index =
            self.ledger.enter(records::Case { source_hash, ..planned.case.clone() }, &setup)?;
        Ok(Entered { planned, index, keys })
    }

    /// Starts compiling all that the cases need, in their order.
    fn submit<'p>(&mut self, cases: impl Iterator<Item = &'p PlannedCase>) -> anyhow::Result<()> {
        let (mut units, mut lanes, mut seen) =
            (Vec::new(), Vec::new(), std::collections::HashSet::new());
        for planned in cases {
            let lane = planned.point.target.lane();
            if !lanes.contains(&lane) {
                lanes.push(lane);
                self.machine.submit_support(lane)?;
            }
            units.extend(
                self.units(planned)?.into_iter().filter(|unit| seen.insert(unit.key.clone())),
            );
        }
        self.machine.builder.submit(units);
        Ok(())
    }

    fn measure_on<'e>(
        &mut self,
        lane: Lane,
        worker: &mut Option<Worker>,
        cases: impl Iterator<Item = &'e Entered<'e>>,
        round: u32,
    ) -> anyhow::Result<()> {
        // Only the CUDA driver's held stream makes a timing immune to a busy host.
        if lane != Lane::CudaDriver {
            self.progress.begin("compiling");
            let start = Instant::now();
            self.machine.builder.wait_for_all()?;
            self.wall.compiling += start.elapsed().into();
        }
        for case in cases {
            self.machine.interrupt.check()?;
            self.progress.begin(&case.planned.case.name);
            let outcome = self.measure_once(case, round, worker)?;
            self.record(case, round, outcome)?;
        }
        Ok(())
    }

    fn measure_once(
        &mut self,
        case: &Entered<'_>,
        round: u32,
        slot: &mut Option<Worker>,
    ) -> anyhow::Result<Outcome> {
        let PlannedCase { point, sampling, time_limit, .. } = case.planned;
        let worker = match slot.take() {
            Some(worker) => slot.insert(worker),
            None => slot.insert(self.start_worker(point.target.lane())?),
        };
        let artifacts = match self.artifacts(case)? {
            Ok(artifacts) => artifacts,
            Err(failure) => return Ok(failure.into()),
        };
        let compile = case
            .keys
            .first()
            .and_then(|(hash, _)| artifacts.get(hash))
            .map(|artifact| artifact.compile_time)
            .unwrap_or_default();
        let request =
            Request::Measure { point: point.clone(), artifacts, method: self.method(case, round) };
        // The limit is on hanging, so the time that the suite allows for sampling comes on top.
        let mut outcome: Outcome = worker
            .ask(&request, *time_limit + 2 * sampling.time_cap)?
            .unwrap_or_else(Outcome::from);
        outcome.costs.compile = compile;
        // A kernel that went wrong may have damaged the context, or the reference answer.
        if !worker.is_alive()
            || matches!(outcome.status, Status::Crashed | Status::WrongAnswer | Status::TooLarge)
        {
            *slot = None;
        }
        Ok(outcome)
    }

    fn method(&self, case: &Entered<'_>, round: u32) -> Method {
        let PlannedCase { point, sampling, higher_occupancy, online, .. } = case.planned;
        let Some(run) = online else {
            return Method::Sample { sampling: *sampling, higher_occupancy: *higher_occupancy };
        };
        let entered = &self.run().cases[case.index].case;
        let key =
            hash_of(&(self.run().setup_of(entered), &entered.source_hash, point, &run.candidates));
        Method::Online { run: run.clone(), key, seed: self.suite.seed.wrapping_add(round.into()) }
    }

    fn start_worker(&mut self, lane: Lane) -> anyhow::Result<Worker> {
        let broken = |failure: Failure| anyhow!("cannot open the device: {failure}");
        let (mut worker, _) = self.machine.open(lane, self.suite.seed)?.map_err(broken)?;
        let learn =
            Request::Learn { file: self.suite.file.clone(), folder: self.suite.folder.clone() };
        worker.ask::<()>(&learn, crate::file::Measure::default().time_limit)?.map_err(broken)?;
        Ok(worker)
    }

    fn artifacts(
        &mut self,
        case: &Entered<'_>,
    ) -> Result<Result<HashMap<String, Artifact>, Failure>, Interrupted> {
        let start = Instant::now();
        let mut artifacts = HashMap::new();
        let mut first_failure = None;
        for (hash, key) in &case.keys {
            match self.machine.builder.wait_for(key)? {
                Ok(artifact) => drop(artifacts.insert(hash.clone(), artifact)),
                Err(failure) => drop(first_failure.get_or_insert(failure)),
            }
        }
        // An online search passes over a candidate that did not compile, if it has others.
        let has_own = case.keys.first().is_some_and(|(hash, _)| artifacts.contains_key(hash));
        let fatal = first_failure.filter(|_| case.planned.online.is_none() || !has_own);
        self.wall.compiling += start.elapsed().into();
        Ok(fatal.map_or(Ok(artifacts), Err))
    }

    fn record(&mut self, case: &Entered<'_>, round: u32, outcome: Outcome) -> anyhow::Result<()> {
        self.wall.preparing += outcome.costs.prepare;
        self.wall.validating += outcome.costs.validate;
        self.wall.measuring += outcome.costs.measure;
        let complaint =
            format!("{}: {}: {}", case.planned.case.name, outcome.status, outcome.message);
        let steps_before = self.rounds_left(case);
        self.ledger.writer.append(Entry::Round(Round { case: case.index, round, outcome }))?;
        if self.run().cases[case.index].fails_the_run() {
            self.progress.note(&complaint);
        }
        self.progress.advance(steps_before - self.rounds_left(case));
        Ok(())
    }
}
