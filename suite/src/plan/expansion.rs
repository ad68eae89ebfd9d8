//! One experiment, expanded into cases or tuning spaces.

use std::collections::HashSet;
use std::sync::Arc;

use kernels::{Axis, Job, Point, Target};
use records::{Cache, Settings, describe};

use super::combinations::{Combinations, parameter_grids, with_defaults};
use super::limits::Tally;
use super::space::{PlannedSpace, PointsBuilder};
use super::{Plan, PlannedCase, Selection};
use crate::file::{Design, Experiment, Online, Search, Tuning};
use crate::mistake::Mistake;
use crate::online::{MAX_CANDIDATES, Mode, OnlineRun};

pub struct Expansion<'a> {
    pub experiment: &'a Experiment,
    pub design: &'a Design,
    pub selection: &'a Selection,
    pub plan: &'a mut Plan,
    pub tally: &'a mut Tally,
    pub seen: HashSet<String>,
    pub first_rejection: Option<String>,
}

/// The parameters of one variant on one target and problem.
struct Parameters {
    axes: Vec<Axis>,
    defaults: Settings,
}

impl Expansion<'_> {
    pub fn add_all(&mut self, targets: &[Target]) -> Result<(), Mistake> {
        let design = self.design;
        for grid in &design.problems {
            let problems = Combinations::new(&self.experiment.workload.description().problem, grid);
            for problem in problems.iter(&Settings::new()) {
                for variant in &design.variants {
                    targets
                        .iter()
                        .try_for_each(|target| self.add_problem(&problem, variant, *target))?;
                }
            }
        }
        let needs_a_case = self.experiment.scales_down || !self.selection.may_rule_out_all;
        match self.first_rejection.take() {
            Some(reason) if self.seen.is_empty() && needs_a_case => {
                Err(self.mistake("every case of this experiment is ruled out", &reason))
            }
            _ => Ok(()),
        }
    }

    fn mistake(&self, message: &str, help: &str) -> Mistake {
        self.experiment.name.mistake(message).with_help(help)
    }

    fn add_problem(
        &mut self,
        written: &Settings,
        variant: &str,
        target: Target,
    ) -> Result<(), Mistake> {
        let Experiment { workload, name, .. } = self.experiment;
        let Some(own) = workload.description().variant(variant, target.backend()) else {
            return Ok(());
        };
        let problems = workload.problems_on(written, self.selection.compute_units(target));
        for problem in problems.map_err(|message| name.mistake(message))? {
            let point = Point {
                workload: workload.description().name.clone(),
                variant: variant.to_owned(),
                target,
                problem,
                parameters: Settings::new(),
            };
            let axes = own.parameters_on(target);
            let parameters = Parameters {
                defaults: with_defaults(
                    &axes,
                    &workload.default_parameters(&point),
                    Settings::new(),
                ),
                axes,
            };
            match &self.design.tuning {
                None => self.each_valid(point, &parameters, |this, point, job| {
                    this.add_listed(point, job, &parameters)
                }),
                Some(Tuning::Search(search)) => self.add_space(point, &parameters, search),
                Some(Tuning::Online(online)) => self.add_online(point, &parameters, online),
            }?;
        }
        Ok(())
    }

    /// Visits each distinct setting of the parameters that the constraints and the workload allow.
    fn each_valid(
        &mut self,
        mut point: Point,
        parameters: &Parameters,
        mut visit: impl FnMut(&mut Self, &Point, &dyn Job) -> Result<(), Mistake>,
    ) -> Result<(), Mistake> {
        let grids = parameter_grids(self.design, &parameters.axes);
        let mut visited = HashSet::new();
        for grid in &grids {
            let combinations = Combinations::new(&parameters.axes, grid);
            self.tally.add_combinations(combinations.count(), self.experiment)?;
            for settings in combinations.iter(&parameters.defaults) {
                if grids.len() > 1 && !visited.insert(settings.clone()) {
                    continue;
                }
                point.parameters = settings;
                match self.job_or_rejection(&point)? {
                    Ok(job) => visit(self, &point, job.as_ref())?,
                    Err(reason) => {
                        self.plan.ruled_out += 1;
                        self.first_rejection.get_or_insert_with(|| {
                            format!(
                                "at {} {}: {reason}",
                                describe(&point.problem),
                                describe(&point.parameters)
                            )
                        });
                    }
                }
            }
        }
        Ok(())
    }

    fn job_or_rejection(&self, point: &Point) -> Result<Result<Box<dyn Job>, String>, Mistake> {
        for constraint in &self.design.constraints {
            if constraint.applies_to(point) && !constraint.holds_at(point)? {
                return Ok(Err(format!("`{}` is false", constraint.text())));
            }
        }
        Ok(self.experiment.workload.job(point))
    }

    /// The point in each state of the cache.
    fn cases(&self, point: &Point, job: &dyn Job, parameters: &Parameters) -> Vec<PlannedCase> {
        let (measure, is_default) = (&self.design.measure, point.parameters == parameters.defaults);
        measure
            .caches
            .iter()
            .map(|cache| PlannedCase::new(self.experiment, measure, point, job, *cache, is_default))
            .collect()
    }

    fn add(&mut self, planned: PlannedCase) -> Result<(), Mistake> {
        if self.seen.insert(planned.case.name.clone()) {
            self.tally.add_cases(1, self.experiment)?;
            self.plan.cases.push(planned);
        }
        Ok(())
    }

    fn add_listed(
        &mut self,
        point: &Point,
        job: &dyn Job,
        parameters: &Parameters,
    ) -> Result<(), Mistake> {
        self.cases(point, job, parameters).into_iter().try_for_each(|planned| self.add(planned))
    }

    fn add_space(
        &mut self,
        point: Point,
        parameters: &Parameters,
        search: &Search,
    ) -> Result<(), Mistake> {
        let default = Point { parameters: parameters.defaults.clone(), ..point.clone() };
        let default = self.experiment.workload.job(&default).is_ok().then_some(default.parameters);
        let (mut points, mut count, mut examples) = (PointsBuilder::default(), 0, Vec::new());
        self.each_valid(point, parameters, |this, point, job| {
            if count == 0 {
                examples = this.cases(point, job, parameters);
            }
            count += 1;
            points.push(&point.parameters);
            Ok(())
        })?;
        // A variant with nothing to tune, such as a library, is simply measured.
        if count <= 1 {
            return examples.into_iter().try_for_each(|planned| self.add(planned));
        }
        let points = Arc::new(
            points.finish().map_err(|error| self.experiment.name.mistake(error.to_string()))?,
        );
        for example in examples {
            let space = PlannedSpace {
                example,
                points: points.clone(),
                default: default.clone(),
                search: search.clone(),
            };
            if self.seen.insert(space.name()) {
                self.tally.add_cases(space.screened() as u64, self.experiment)?;
                self.tally.add_evaluations(space.evaluations() as u64, self.experiment)?;
                self.plan.spaces.push(space);
            }
        }
        Ok(())
    }

    fn add_online(
        &mut self,
        point: Point,
        parameters: &Parameters,
        online: &Online,
    ) -> Result<(), Mistake> {
        let untuned = Point { parameters: parameters.defaults.clone(), ..point.clone() };
        let job = self.experiment.workload.job(&untuned).map_err(|reason| {
            self.mistake(
                "the default parameters are not valid, so nothing can run untuned",
                &reason,
            )
        })?;
        let mut candidates = Vec::new();
        self.each_valid(point, parameters, |this, point, _| {
            candidates.push(point.parameters.clone());
            let excess = || {
                this.mistake(
                    &format!("online tuning takes at most {MAX_CANDIDATES} candidates"),
                    "use `search` for a larger space",
                )
            };
            if candidates.len() > MAX_CANDIDATES { Err(excess()) } else { Ok(()) }
        })?;
        if candidates.is_empty() {
            return Ok(());
        }
        let candidates = Arc::new(candidates);
        for mode in Mode::ALL {
            // An application launches its kernel back to back, so the cache stays warm.
            let mut planned = PlannedCase::new(
                self.experiment,
                &self.design.measure,
                &untuned,
                job.as_ref(),
                Cache::Warm,
                mode == Mode::Untuned,
            );
            let run = OnlineRun { mode, settings: online.clone(), candidates: candidates.clone() };
            run.describe_in(&mut planned.case);
            planned.online = Some(run);
            self.add(planned)?;
        }
        Ok(())
    }
}
