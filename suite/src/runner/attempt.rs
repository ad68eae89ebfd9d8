//! One round of one case, in a worker that has the device to itself.

use std::collections::HashMap;

use anyhow::anyhow;
use kernels::compile::{Artifact, hash_of};
use kernels::{Failure, Lane};
use records::{Outcome, Status};

use super::Runner;
use super::converged::ConvergedValue;
use super::rounds::Entered;
use crate::device_lock::DeviceLock;
use crate::file::Measure;
use crate::plan::PlannedCase;
use crate::worker::{Measured, Method, Request, Worker};

/// Fields drop in order, so the worker has gone before another run gets the GPU.
pub struct DeviceWorker {
    worker: Worker,
    _lock: Option<DeviceLock>,
}

impl Runner<'_> {
    /// Starts a worker if `slot` is empty, and empties it if the worker can no longer be trusted.
    pub(super) fn attempt(
        &mut self,
        case: &Entered<'_>,
        round: u32,
        slot: &mut Option<DeviceWorker>,
    ) -> anyhow::Result<Outcome> {
        let PlannedCase { point, sampling, time_limit, higher_occupancy, online, .. } =
            case.planned;
        let DeviceWorker { worker, .. } = match slot.take() {
            Some(worker) => slot.insert(worker),
            None => slot.insert(self.start_worker(point.target.lane())?),
        };
        let artifacts = match self.artifacts(case)? {
            Ok(artifacts) => artifacts,
            Err(failure) => return Ok(failure.into()),
        };
        let own = case.keys.first().and_then(|(hash, _)| artifacts.get(hash));
        let compile = own.map(|artifact| artifact.compile_time).unwrap_or_default();
        let memory = self.converged_value(case);
        let method = match online {
            None => Method::Sample { sampling: *sampling, higher_occupancy: *higher_occupancy },
            Some(run) => Method::Online {
                run: run.clone(),
                remembered: memory.as_ref().and_then(ConvergedValue::read),
                seed: self.suite.seed.wrapping_add(round.into()),
            },
        };
        let request = Request::Measure { point: point.clone(), artifacts, method };
        // The limit is on hanging, so the time that the suite allows for sampling comes on top.
        let (mut outcome, converged): Measured = worker
            .ask(&request, *time_limit + 2 * sampling.time_cap)?
            .unwrap_or_else(|failure| (failure.into(), None));
        if let (Some(memory), Some(parameters)) = (memory, converged) {
            memory.write(&parameters)?;
        }
        outcome.costs.compile = compile;
        // A kernel that went wrong may have damaged the context, or the reference answer.
        if !worker.is_alive()
            || matches!(outcome.status, Status::Crashed | Status::WrongAnswer | Status::TooLarge)
        {
            *slot = None;
        }
        Ok(outcome)
    }

    /// Keyed by the device, compiler, sources, problem and candidates, so that it is found again
    /// only where it still holds.
    fn converged_value(&self, case: &Entered<'_>) -> Option<ConvergedValue> {
        let candidates = &case.planned.online.as_ref()?.candidates;
        let ledger = self.ledger();
        let entered = &ledger.result(case.index).case;
        let setup = ledger.writer.run().setup_of(entered);
        Some(ConvergedValue::at(&hash_of(&(
            setup,
            &entered.source_hash,
            &case.planned.point,
            candidates,
        ))))
    }

    fn start_worker(&mut self, lane: Lane) -> anyhow::Result<DeviceWorker> {
        let broken = |failure: Failure| anyhow!("cannot open the device: {failure}");
        let support = self.compiling(|machine| machine.support(lane))?.map_err(broken)?;
        let tell =
            || self.progress.note("Waiting for another run to finish its round on this GPU.");
        let lock = self
            .machine
            .gpu_identity(lane)
            .map(|gpu| DeviceLock::acquire(&gpu, &self.machine.interrupt, tell))
            .transpose()?;
        let (mut worker, _) = self.machine.open(lane, support, self.suite.seed)?.map_err(broken)?;
        let learn =
            Request::Learn { file: self.suite.file.clone(), folder: self.suite.folder.clone() };
        worker.ask::<()>(&learn, Measure::default().time_limit)?.map_err(broken)?;
        Ok(DeviceWorker { worker, _lock: lock })
    }

    fn artifacts(
        &mut self,
        case: &Entered<'_>,
    ) -> anyhow::Result<Result<HashMap<String, Artifact>, Failure>> {
        let mut artifacts = HashMap::new();
        for (position, (hash, key)) in case.keys.iter().enumerate() {
            match self.compiling(|machine| machine.builder.wait_for(key))? {
                Ok(artifact) => drop(artifacts.insert(hash.clone(), artifact)),
                // An online search passes over a candidate that did not compile.
                Err(_) if position > 0 && case.planned.online.is_some() => {}
                Err(failure) => return Ok(Err(failure)),
            }
        }
        Ok(Ok(artifacts))
    }
}
