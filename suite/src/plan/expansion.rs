//! One experiment, expanded into cases or tuning spaces.

use std::sync::Arc;

use kernels::{Job, Point, Target};
use records::{Cache, Settings, describe};

use super::distinct::DistinctSettings;
use super::draft::Draft;
use super::implementation::Implementation;
use super::limits::MAX_CASES;
use super::problems::Problems;
use super::{PlannedCase, PlannedSpace, Selection};
use crate::file::{Design, Experiment, Formula, Online, Search, Tuning};
use crate::mistake::Mistake;
use crate::online::{LAUNCHES, MAX_CANDIDATES, Mode, OnlineRun};
use crate::points::PointsBuilder;

pub struct Expansion<'a> {
    experiment: &'a Experiment,
    design: &'a Design,
    selection: &'a Selection,
    draft: &'a mut Draft,
    first_rejection: Option<String>,
}

impl<'a> Expansion<'a> {
    pub fn new(experiment: &'a Experiment, selection: &'a Selection, draft: &'a mut Draft) -> Self {
        let design = experiment.design(selection.has_gpu);
        Self { experiment, design, selection, draft, first_rejection: None }
    }

    pub fn add_all(mut self, targets: &[Target]) -> Result<(), Mistake> {
        let (workload, added_before) = (self.experiment.workload.as_ref(), self.draft.added());
        let mut implementations: Vec<_> =
            Implementation::all(workload, self.design, targets).collect();
        let units = |each: &Implementation| self.selection.compute_units(each.point.target);
        let mut problems =
            Problems::new(self.experiment, self.design, implementations.iter().map(units));
        while problems.advance(&mut self.draft.tally)? {
            for implementation in &mut implementations {
                for problem in
                    problems.on(self.selection.compute_units(implementation.point.target))
                {
                    // Lent, as a copy would cost more than all the rest.
                    std::mem::swap(&mut implementation.point.problem, problem);
                    self.add_problem(implementation)?;
                    std::mem::swap(&mut implementation.point.problem, problem);
                }
            }
        }
        let needs_a_case = self.experiment.scales_down || !self.selection.may_rule_out_all;
        match &self.first_rejection {
            Some(reason) if self.draft.added() == added_before && needs_a_case => {
                Err(self.mistake("every case of this experiment is ruled out", reason))
            }
            _ => Ok(()),
        }
    }

    fn mistake(&self, message: &str, help: &str) -> Mistake {
        self.experiment.name.mistake(message).with_help(help)
    }

    fn add_problem(&mut self, implementation: &mut Implementation) -> Result<(), Mistake> {
        let defaults = implementation.default_parameters(self.experiment.workload.as_ref());
        match &self.design.tuning {
            None => self.each_valid(implementation, &defaults, |this, point, job| {
                this.caches(point).iter().try_for_each(|cache| {
                    let Self { experiment, design, .. } = *this;
                    let is_default = || point.parameters == defaults;
                    this.draft.add_case(experiment, || {
                        PlannedCase::new(
                            experiment,
                            &design.measure,
                            point,
                            job,
                            *cache,
                            is_default(),
                        )
                    })
                })
            }),
            Some(Tuning::Search(search)) => self.add_space(implementation, &defaults, search),
            Some(Tuning::Online(online)) => self.add_online(implementation, &defaults, online),
        }
    }

    /// Each gives a case of its own, except for another program, whose caches we cannot set.
    fn caches(&self, point: &Point) -> &'a [Cache] {
        let caches = &self.design.measure.caches;
        if point.target == Target::Command { &caches[..1] } else { caches }
    }

    /// Visits each distinct setting of the parameters that the constraints and the workload allow.
    fn each_valid(
        &mut self,
        Implementation { point, grids, .. }: &mut Implementation,
        defaults: &Settings,
        mut visit: impl FnMut(&mut Self, &Point, &dyn Job) -> Result<(), Mistake>,
    ) -> Result<(), Mistake> {
        let mut visited = (grids.len() > 1).then(DistinctSettings::default);
        for grid in &*grids {
            self.draft.tally.add_combinations(grid.count(), self.experiment)?;
            point.parameters.clone_from(defaults);
            let mut constraints: Vec<&Formula> = self.design.constraints.iter().collect();
            for index in 0..grid.count() {
                grid.step_to(index, &mut point.parameters);
                if index == 0 {
                    constraints.retain(|constraint| constraint.applies_to(point));
                }
                if visited.as_mut().is_none_or(|visited| visited.insert(&point.parameters))
                    && let Some(job) = self.job_if_valid(point, &constraints)?
                {
                    visit(self, point, job.as_ref())?;
                }
            }
        }
        Ok(())
    }

    fn job_if_valid(
        &mut self,
        point: &Point,
        constraints: &[&Formula],
    ) -> Result<Option<Box<dyn Job>>, Mistake> {
        for constraint in constraints {
            if !constraint.holds_at(point)? {
                self.reject(point, format_args!("`{}` is false", constraint.text()));
                return Ok(None);
            }
        }
        Ok(self.experiment.workload.job(point).map_err(|rule| self.reject(point, rule)).ok())
    }

    fn reject(&mut self, point: &Point, reason: impl std::fmt::Display) {
        self.draft.rule_out();
        self.first_rejection.get_or_insert_with(|| {
            format!("at {} {}: {reason}", describe(&point.problem), describe(&point.parameters))
        });
    }

    fn add_space(
        &mut self,
        implementation: &mut Implementation,
        defaults: &Settings,
        search: &Search,
    ) -> Result<(), Mistake> {
        let Self { experiment, design, .. } = *self;
        let (mut points, mut examples) = (PointsBuilder::default(), Vec::new());
        self.each_valid(implementation, defaults, |this, point, job| {
            if examples.is_empty() {
                let is_default = point.parameters == *defaults;
                examples.extend(this.caches(point).iter().map(|cache| {
                    PlannedCase::new(experiment, &design.measure, point, job, *cache, is_default)
                }));
            }
            points.push(&point.parameters);
            // A space that is to be measured whole is refused as soon as it is too large.
            let size = points.count();
            if size as u64 == MAX_CASES + 1 && search.screened(size) == size {
                this.draft.tally.add_cases(size as u64, experiment)?;
            }
            Ok(())
        })?;
        // A variant with nothing to tune, such as a library, is simply measured.
        if points.count() <= 1 {
            return examples
                .into_iter()
                .try_for_each(|only| self.draft.add_case(experiment, || only));
        }
        let points = points.finish().map_err(|error| experiment.name.mistake(error.to_string()))?;
        let default = Point { parameters: defaults.clone(), ..implementation.point.clone() };
        let default = experiment.workload.job(&default).is_ok().then_some(default.parameters);
        let points = Arc::new(points);
        examples.into_iter().try_for_each(|example| {
            let (points, default, search) = (points.clone(), default.clone(), search.clone());
            self.draft.add_space(experiment, PlannedSpace { example, points, default, search })
        })
    }

    fn add_online(
        &mut self,
        implementation: &mut Implementation,
        defaults: &Settings,
        online: &Online,
    ) -> Result<(), Mistake> {
        let Self { experiment, design, .. } = *self;
        let untuned = Point { parameters: defaults.clone(), ..implementation.point.clone() };
        if untuned.problem.contains_key(LAUNCHES) {
            let message = format!("online tuning adds `{LAUNCHES}` to the problem, which has it");
            return Err(self.mistake(&message, "give the workload's axis another name"));
        }
        let job = experiment.workload.job(&untuned).map_err(|rule| {
            self.mistake("the default parameters are not valid, so nothing can run untuned", &rule)
        })?;
        if let Some(buffer) = job.consumed_buffer() {
            let message = format!(
                "online tuning launches back to back, but `{buffer}` must be filled again before each launch"
            );
            return Err(self.mistake(&message, "use `search` for this kernel"));
        }
        let mut candidates = Vec::new();
        self.each_valid(implementation, defaults, |this, point, _| {
            if candidates.len() == MAX_CANDIDATES {
                let message = format!("online tuning takes at most {MAX_CANDIDATES} candidates");
                return Err(this.mistake(&message, "use `search` for a larger space"));
            }
            candidates.push(point.parameters.clone());
            Ok(())
        })?;
        if candidates.is_empty() {
            return Ok(());
        }
        let candidates = Arc::new(candidates);
        Mode::ALL.into_iter().try_for_each(|mode| {
            let run = OnlineRun { mode, settings: online.clone(), candidates: candidates.clone() };
            self.draft.add_case(experiment, || {
                PlannedCase::online(experiment, &design.measure, &untuned, job.as_ref(), run)
            })
        })
    }
}
