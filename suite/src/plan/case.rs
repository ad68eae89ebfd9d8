//! A case with all that the runner needs to measure it.

use std::sync::Arc;
use std::time::Duration;

use kernels::timing::Sampling;
use kernels::{Job, Point, Target, Workload};
use records::{Cache, Case, Settings, Stage};

use crate::file::{Experiment, Measure};
use crate::online::{Mode, OnlineRun};

#[derive(Clone)]
pub struct PlannedCase {
    /// Its `setup` and its hashes are the runner's to fill in.
    pub case: Case,
    pub(crate) point: Point,
    pub(crate) workload: Arc<dyn Workload>,
    pub memory_bytes: u64,
    pub(crate) sampling: Sampling,
    pub(crate) time_limit: Duration,
    pub(crate) compile_time_limit: Duration,
    /// The next higher occupancy in the same sweep, which stands in for this case if the driver
    /// gives both the same resident blocks.
    pub(crate) higher_occupancy: Option<i64>,
    pub(crate) online: Option<OnlineRun>,
}

impl PlannedCase {
    pub(super) fn new(
        experiment: &Experiment,
        measure: &Measure,
        point: &Point,
        job: &dyn Job,
        cache: Cache,
        is_default: bool,
    ) -> Self {
        let mut case = Case {
            experiment: experiment.name.value.clone(),
            workload: point.workload.clone(),
            variant: point.variant.clone(),
            backend: point.target.backend().name().to_owned(),
            toolchain: point.target.toolchain().to_owned(),
            problem: point.problem.clone(),
            parameters: point.parameters.clone(),
            is_default,
            // Nothing is known of the caches inside another program.
            cache: (point.target != Target::Command).then_some(cache),
            quantity: job.quantity(),
            work: job.work(),
            planned_rounds: measure.rounds,
            ..Case::default()
        };
        case.name = case.label();
        Self {
            case,
            point: point.clone(),
            workload: experiment.workload.clone(),
            memory_bytes: job.memory_bytes(),
            sampling: Sampling { cache, ..measure.sampling },
            time_limit: measure.time_limit,
            compile_time_limit: measure.compile_time_limit,
            higher_occupancy: None,
            online: None,
        }
    }

    /// A whole run of launches. An application launches back to back, so the cache stays warm.
    pub(super) fn online(
        experiment: &Experiment,
        measure: &Measure,
        untuned: &Point,
        job: &dyn Job,
        run: OnlineRun,
    ) -> Self {
        let is_default = run.mode == Mode::Untuned;
        let mut planned = Self::new(experiment, measure, untuned, job, Cache::Warm, is_default);
        run.describe_in(&mut planned.case);
        Self { online: Some(run), ..planned }
    }

    fn job(&self) -> Box<dyn Job> {
        self.job_at(&self.point)
    }

    fn job_at(&self, point: &Point) -> Box<dyn Job> {
        self.workload.job(point).expect("the plan holds only points that have a job")
    }

    /// Its own job, then those of any candidates that it tunes among.
    pub fn jobs(&self) -> Vec<Box<dyn Job>> {
        let candidates = self.online.iter().flat_map(|online| online.candidates.iter());
        let points = candidates
            .map(|parameters| Point { parameters: parameters.clone(), ..self.point.clone() });
        std::iter::once(self.job()).chain(points.map(|point| self.job_at(&point))).collect()
    }

    /// The same problem with other, valid, parameters, at another stage.
    pub(super) fn with(&self, parameters: Settings, stage: Stage, is_default: bool) -> Self {
        let mut other = self.clone();
        other.point.parameters.clone_from(&parameters);
        let job = other.job();
        (other.memory_bytes, other.case.work) = (job.memory_bytes(), job.work());
        (other.case.parameters, other.case.stage, other.case.is_default) =
            (parameters, stage, is_default);
        if stage == Stage::Screening {
            other.case.planned_rounds = 1;
        }
        other.case.name = other.case.label();
        other
    }
}
