//! Giving cases their rounds.

use std::collections::HashMap;
use std::time::Duration;

use kernels::Lane;
use kernels::compile::{hash_of, hash_of_file};
use kernels::workloads::HOST_SOURCE_HASH;
use records::{Case, Entry, Outcome, Round, Status};

use super::attempt::DeviceWorker;
use super::units::{Keys, Units};
use super::{Runner, schedule};
use crate::interrupt::Interrupted;
use crate::plan::PlannedCase;

/// How much later than its workers a run may get a signal that is sent to them all.
const SIGNAL_LAG: Duration = Duration::from_millis(300);

/// A planned case that is entered in the run.
pub struct Entered<'a> {
    pub planned: &'a PlannedCase,
    /// Into [`records::Run::cases`].
    pub index: usize,
    /// Of each of its programs.
    pub keys: Vec<Keys>,
}

impl Runner<'_> {
    /// Gives the cases every round that they lack, and returns their indices in the run. Each round
    /// has fresh workers, unless the caller keeps some in `kept`.
    pub(super) fn measure(
        &mut self,
        cases: &[PlannedCase],
        mut kept: Option<&mut HashMap<Lane, DeviceWorker>>,
    ) -> anyhow::Result<Vec<usize>> {
        let mut units = Units::default();
        let entered: Vec<Entered<'_>> = cases
            .iter()
            .map(|planned| self.enter(planned, &mut units))
            .collect::<Result<_, _>>()?;
        self.progress
            .expect(entered.iter().map(|case| self.ledger().rounds_left(case.index)).sum());

        for round in 0..cases.iter().map(|planned| planned.case.planned_rounds).max().unwrap_or(0) {
            let due = entered.iter().filter(|case| self.ledger().is_due(case.index, round));
            let lanes = schedule::order(
                due.map(|case| (case, &case.planned.point)),
                self.suite.seed,
                round,
            );
            self.submit(&lanes, &mut units)?;
            for (lane, cases) in lanes {
                let mut worker = kept.as_mut().and_then(|kept| kept.remove(&lane));
                self.measure_on(lane, &mut worker, &cases, round)?;
                if let (Some(kept), Some(worker)) = (&mut kept, worker) {
                    kept.insert(lane, worker);
                }
            }
            self.ledger().writer.sync()?;
        }
        Ok(entered.iter().map(|case| case.index).collect())
    }

    /// Also adds what the case needs compiled to `units`.
    fn enter<'p>(
        &mut self,
        planned: &'p PlannedCase,
        units: &mut Units,
    ) -> anyhow::Result<Entered<'p>> {
        let target = planned.point.target;
        let setup = self.machine.setup(target).map_err(anyhow::Error::msg)?;
        let toolchains = &mut self.machine.toolchains;
        let add = |program| units.add(toolchains, target, program, planned.compile_time_limit);
        let jobs = planned.jobs();
        let keys: Result<Vec<Keys>, String> =
            jobs.iter().flat_map(|job| job.programs()).map(add).collect();
        let keys = keys.map_err(anyhow::Error::msg)?;
        let hash_once = |path| {
            self.file_hashes.entry(path).or_insert_with_key(|path| hash_of_file(path).ok()).clone()
        };
        let inputs: Vec<_> =
            planned.workload.input_files(&planned.point).into_iter().map(hash_once).collect();
        // A command's files are its code.
        let has_data = !inputs.is_empty() && target != kernels::Target::Command;
        let data_hash = if has_data { hash_of(&inputs) } else { String::new() };
        let source_hash = hash_of(&(HOST_SOURCE_HASH, &keys, inputs));
        let index =
            self.ledger().enter(Case { source_hash, data_hash, ..planned.case.clone() }, &setup)?;
        Ok(Entered { planned, index, keys })
    }

    /// Starts compiling what a round needs, in its order.
    fn submit(
        &mut self,
        lanes: &[(Lane, Vec<&Entered<'_>>)],
        units: &mut Units,
    ) -> anyhow::Result<()> {
        lanes.iter().try_for_each(|(lane, _)| self.machine.submit_support(*lane).map(drop))?;
        let keys = lanes.iter().flat_map(|(_, cases)| cases).flat_map(|case| &case.keys);
        self.machine.builder.submit(keys.filter_map(|(_, key)| units.take(key)));
        Ok(())
    }

    fn measure_on(
        &mut self,
        lane: Lane,
        worker: &mut Option<DeviceWorker>,
        cases: &[&Entered<'_>],
        round: u32,
    ) -> anyhow::Result<()> {
        for case in cases {
            self.machine.interrupt.check()?;
            self.progress.begin(&case.planned.case.name);
            // Only samples behind the CUDA driver's held stream are immune to a busy host.
            if lane != Lane::CudaDriver || case.planned.online.is_some() {
                self.compiling(|machine| machine.builder.wait_for_all())?;
            }
            let outcome = self.attempt(case, round, worker)?;
            self.check_not_stopped(outcome.status)?;
            self.record(case, round, outcome)?;
        }
        Ok(())
    }

    /// A batch system stops a job by signalling all its processes, in any order. What dies of that
    /// has not failed, and is left for `--resume`.
    fn check_not_stopped(&self, status: Status) -> Result<(), Interrupted> {
        if matches!(status, Status::Crashed | Status::Failed) {
            std::thread::sleep(SIGNAL_LAG);
        }
        if status.is_failure() { self.machine.interrupt.check() } else { Ok(()) }
    }

    fn record(&mut self, case: &Entered<'_>, round: u32, outcome: Outcome) -> anyhow::Result<()> {
        self.wall.preparing += outcome.costs.prepare;
        self.wall.validating += outcome.costs.validate;
        self.wall.measuring += outcome.costs.measure;
        let complaint =
            format!("{}: {}: {}", case.planned.case.name, outcome.status, outcome.message);
        let mut ledger = self.ledger();
        let steps_before = ledger.rounds_left(case.index);
        ledger.writer.append(Entry::Round(Round { case: case.index, round, outcome }))?;
        if ledger.result(case.index).fails_the_run() {
            self.progress.note(&complaint);
        }
        self.progress.advance(steps_before - ledger.rounds_left(case.index));
        Ok(())
    }
}
