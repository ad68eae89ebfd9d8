//! Online tuning, as Kokkos does it with APEX: an application's own launches are the measurements.
//!
//! A sample is the wall time of all the launches, the tuner's own work included. Every candidate is
//! validated before the clock starts. This runs in a worker.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use kernels::{Bench, Failure, Job, OCCUPANCY, Point, Workload};
use records::{Cache, Case, Outcome, Settings, Status, Work, describe};
use serde::{Deserialize, Serialize};

use crate::file::Online;
use crate::points::PointsBuilder;

pub const MAX_CANDIDATES: usize = 1000;
/// The axis that a case's problem gains.
pub const LAUNCHES: &str = "launches";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    Untuned,
    /// Searches from nothing, and then keeps the best.
    Online,
    /// Starts from the result of an earlier search.
    Cached,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Untuned, Self::Online, Self::Cached];
}

#[derive(Clone, Serialize, Deserialize)]
pub struct OnlineRun {
    pub mode: Mode,
    pub settings: Online,
    pub candidates: Arc<Vec<Settings>>,
}

struct Candidate {
    parameters: Settings,
    job: Box<dyn Job>,
}

impl OnlineRun {
    /// Turns the case of one untuned launch into that of this whole run.
    pub fn describe_in(&self, case: &mut Case) {
        let mode = match self.mode {
            Mode::Untuned => "untuned",
            Mode::Online => "online",
            Mode::Cached => "cached",
        };
        let launches = self.settings.launches;
        case.parameters = Settings::from([("tuning".to_owned(), mode.into())]);
        case.problem.insert(LAUNCHES.to_owned(), i64::from(launches).into());
        let total = |each: Option<f64>| each.map(|each| each * f64::from(launches));
        case.work = Work { flop: total(case.work.flop), bytes: total(case.work.bytes) };
        case.name = case.label();
    }

    /// `remembered` is what an earlier search converged to. Also gives what a search of its own did.
    pub fn measure(
        &self,
        bench: &mut Bench,
        workload: &dyn Workload,
        untuned: &Point,
        remembered: Option<&Settings>,
        seed: u64,
    ) -> Result<(Outcome, Option<Settings>), Failure> {
        let mut outcome = Outcome::default();
        let mut validated = |bench: &mut Bench, parameters: &Settings| {
            validate(bench, workload, untuned, parameters, &mut outcome)
        };
        let settled = match self.mode {
            Mode::Untuned => Some(&untuned.parameters),
            Mode::Online => None,
            Mode::Cached => remembered.filter(|parameters| self.candidates.contains(parameters)),
        };
        let mut candidates = match settled {
            Some(parameters) => vec![validated(bench, parameters)?.0],
            None => self.distinct_candidates(|parameters| validated(bench, parameters))?,
        };

        let mut start = Instant::now();
        let (mut best, mut launched) = (0, 0);
        if settled.is_none() {
            (best, launched) = self.search(bench, &mut candidates, seed)?;
            if self.mode == Mode::Cached {
                // Nothing was cached yet, so that search stands for an earlier run's.
                (start, launched) = (Instant::now(), 0);
            }
        }
        let Candidate { parameters, job } = &mut candidates[best];
        job.activate(bench, &mut Outcome::default())?;
        job.repeat(bench, (self.settings.launches - launched) as usize)?;
        outcome.costs.measure = start.elapsed().into();
        outcome.samples = vec![outcome.costs.measure.0];
        bench.device.observe(&mut outcome);

        if self.mode != Mode::Untuned {
            outcome.facts.insert("converged".to_owned(), describe(parameters));
            outcome.metrics.insert("tuning_launches".to_owned(), launched.into());
        }
        Ok((outcome, settled.is_none().then(|| parameters.clone())))
    }

    /// Those that launch, with one occupancy, the highest, for each count of resident blocks.
    fn distinct_candidates(
        &self,
        mut validated: impl FnMut(&Settings) -> Result<(Candidate, Option<u64>), Failure>,
    ) -> Result<Vec<Candidate>, Failure> {
        let mut distinct = BTreeMap::new();
        let mut last_failure = Failure::launch("there is no candidate");
        let mut ascending: Vec<&Settings> = self.candidates.iter().collect();
        ascending.sort_by_key(|parameters| parameters.get(OCCUPANCY));
        for parameters in ascending {
            match validated(parameters) {
                Ok((candidate, resident_blocks)) => {
                    let mut rest = parameters.clone();
                    let blocks = rest.remove(OCCUPANCY).and(resident_blocks);
                    distinct.insert((rest, blocks), candidate);
                }
                Err(failure)
                    if matches!(
                        failure.status,
                        Status::CompileFailed | Status::LaunchFailed | Status::Unsupported
                    ) =>
                {
                    last_failure = failure
                }
                Err(failure) => return Err(failure),
            }
        }
        if distinct.is_empty() { Err(last_failure) } else { Ok(distinct.into_values().collect()) }
    }

    /// The best candidate, and the launches that it took to find.
    fn search(
        &self,
        bench: &mut Bench,
        candidates: &mut [Candidate],
        seed: u64,
    ) -> Result<(usize, u32), Failure> {
        let Online { window, strategy, budget, .. } = &self.settings;
        let mut points = PointsBuilder::default();
        candidates.iter().for_each(|candidate| points.push(&candidate.parameters));
        let plan = tuning::Plan { strategy, budget: *budget as usize, seed };
        let mut search = points
            .finish()
            .and_then(|points| tuning::Search::new(&points.space, plan))
            .map_err(Failure::launch)?;
        let mut launched = 0;
        while let Some(point) = search.ask() {
            let job = &mut candidates[point].job;
            job.activate(bench, &mut Outcome::default())?;
            search.tell(
                job.sample(bench, *window as usize, Cache::Warm)?.into_iter().reduce(f64::min),
            );
            launched += window;
        }
        Ok((search.trace().best().map_or(0, |(point, _)| point), launched))
    }
}

/// The candidate, and its resident blocks where the device tells them.
fn validate(
    bench: &mut Bench,
    workload: &dyn Workload,
    untuned: &Point,
    parameters: &Settings,
    total: &mut Outcome,
) -> Result<(Candidate, Option<u64>), Failure> {
    let mut job = workload
        .job(&Point { parameters: parameters.clone(), ..untuned.clone() })
        .map_err(Failure::launch)?;
    if job.quantity() != records::Quantity::Time {
        return Err(Failure::unsupported("online tuning needs a workload whose samples are times"));
    }
    let mut own = Outcome::default();
    job.validate(bench, &mut own)?;
    total.costs.prepare += own.costs.prepare;
    total.costs.validate += own.costs.validate;
    Ok((
        Candidate { parameters: parameters.clone(), job },
        own.metrics.get(kernels::RESIDENT_BLOCKS).map(|blocks| *blocks as u64),
    ))
}
