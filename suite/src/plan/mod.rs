//! A suite and a selection of targets, expanded into cases.

mod combinations;
mod selection;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use kernels::timing::Sampling;
use kernels::{Job, Point, Target, Workload};
use records::{Cache, Case, Settings};

pub use selection::{Available, Selection};

use self::combinations::{Combinations, with_defaults};
use crate::file::{Design, Experiment, Suite};
use crate::mistake::Mistake;

pub const MAX_CASES: usize = 200_000;
/// Over the whole suite, before constraints rule any out.
pub const MAX_COMBINATIONS: u64 = 2_000_000;

#[derive(Clone)]
pub struct PlannedCase {
    /// Its `setup` and `source_hash` are the runner's to fill in.
    pub case: Case,
    pub point: Point,
    pub workload: Arc<dyn Workload>,
    pub memory_bytes: u64,
    pub sampling: Sampling,
    pub time_limit: Duration,
    pub compile_time_limit: Duration,
}

impl PlannedCase {
    pub fn job(&self) -> Box<dyn Job> {
        self.workload.job(&self.point).expect("the plan holds only points that have a job")
    }
}

pub struct Plan {
    pub cases: Vec<PlannedCase>,
    /// Combinations that a constraint or the workload's own rules ruled out.
    pub ruled_out: usize,
}

impl Plan {
    pub fn new(suite: &Suite, selection: &Selection) -> anyhow::Result<Self> {
        let mut plan = Self { cases: Vec::new(), ruled_out: 0 };
        let mut combinations_left = MAX_COMBINATIONS;
        for (experiment, targets) in suite.experiments.iter().zip(&selection.targets) {
            let mut expansion = Expansion {
                experiment,
                design: experiment.design(selection.has_gpu),
                selection,
                plan: &mut plan,
                combinations_left: &mut combinations_left,
                seen: HashSet::new(),
                first_rejection: None,
            };
            expansion.add_all(targets).map_err(|mistake| suite.explain(&mistake))?;
        }
        Ok(plan)
    }

    /// Keeps the cases whose name or workload contains `text`, in any letter case.
    pub fn filter(&mut self, text: &str) {
        let text = text.to_lowercase();
        self.cases.retain(|planned| {
            [&planned.case.name, &planned.case.workload]
                .iter()
                .any(|name| name.to_lowercase().contains(&text))
        });
    }
}

struct Expansion<'a> {
    experiment: &'a Experiment,
    design: &'a Design,
    selection: &'a Selection,
    plan: &'a mut Plan,
    combinations_left: &'a mut u64,
    seen: HashSet<String>,
    first_rejection: Option<String>,
}

impl Expansion<'_> {
    fn add_all(&mut self, targets: &[Target]) -> Result<(), Mistake> {
        let (design, description) = (self.design, self.experiment.workload.description());
        for grid in &design.problems {
            let problems = Combinations::new(&description.problem, grid);
            self.spend(problems.count())?;
            for problem in problems.iter(&Settings::new()) {
                for variant in &design.variants {
                    for &target in targets {
                        self.add_problem(&problem, variant, target)?;
                    }
                }
            }
        }
        match self.first_rejection.take() {
            Some(reason) if self.seen.is_empty() => Err(self
                .experiment
                .name
                .mistake("every case of this experiment is ruled out")
                .with_help(reason)),
            _ => Ok(()),
        }
    }

    fn add_problem(
        &mut self,
        written: &Settings,
        variant: &str,
        target: Target,
    ) -> Result<(), Mistake> {
        let Experiment { workload, name, .. } = self.experiment;
        let problems = workload.problems_on(written, self.selection.compute_units(target));
        problems.map_err(|message| name.mistake(message))?.into_iter().try_for_each(|problem| {
            self.add_sweeps(Point {
                workload: workload.description().name.clone(),
                variant: variant.to_owned(),
                target,
                problem,
                parameters: Settings::new(),
            })
        })
    }

    fn spend(&mut self, combinations: u64) -> Result<(), Mistake> {
        let excess = || {
            self.experiment.name.mistake(format!("with this experiment the suite has more than {MAX_COMBINATIONS} combinations of values")).with_help("list fewer values, or split the suite")
        };
        *self.combinations_left =
            self.combinations_left.checked_sub(combinations).ok_or_else(excess)?;
        Ok(())
    }

    /// `point` has its problem, and no parameters yet.
    fn add_sweeps(&mut self, mut point: Point) -> Result<(), Mistake> {
        let (design, workload) = (self.design, &self.experiment.workload);
        let Some(variant) = workload.description().variant(&point.variant, point.target.backend())
        else {
            return Ok(());
        };
        let axes = variant.parameters_on(point.target);
        let defaults = with_defaults(&axes, &workload.default_parameters(&point), Settings::new());
        for grid in &design.sweeps {
            let combinations = Combinations::new(&axes, grid);
            self.spend(combinations.count())?;
            for parameters in combinations.iter(&defaults) {
                point.parameters = parameters;
                match self.job_or_rejection(&point)? {
                    Ok(job) => design.measure.caches.iter().try_for_each(|cache| {
                        self.add(&point, job.as_ref(), *cache, point.parameters == defaults)
                    })?,
                    Err(reason) => {
                        self.plan.ruled_out += 1;
                        self.first_rejection.get_or_insert_with(|| {
                            format!(
                                "at {} {}: {reason}",
                                records::describe(&point.problem),
                                records::describe(&point.parameters)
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

    fn add(
        &mut self,
        point: &Point,
        job: &dyn Job,
        cache: Cache,
        is_default: bool,
    ) -> Result<(), Mistake> {
        let measure = &self.design.measure;
        let mut case = Case {
            experiment: self.experiment.name.value.clone(),
            workload: point.workload.clone(),
            variant: point.variant.clone(),
            backend: point.target.backend().name().to_owned(),
            toolchain: point.target.toolchain().to_owned(),
            problem: point.problem.clone(),
            parameters: point.parameters.clone(),
            is_default,
            cache: Some(cache),
            quantity: job.quantity(),
            work: job.work(),
            planned_rounds: measure.rounds,
            ..Case::default()
        };
        case.name = case.label();
        if !self.seen.insert(case.name.clone()) {
            return Ok(());
        }
        if self.plan.cases.len() == MAX_CASES {
            return Err(self
                .experiment
                .name
                .mistake(format!("with this experiment the suite has more than {MAX_CASES} cases"))
                .with_help("list fewer values, or search the space instead of sweeping it"));
        }
        self.plan.cases.push(PlannedCase {
            case,
            point: point.clone(),
            workload: self.experiment.workload.clone(),
            memory_bytes: job.memory_bytes(),
            sampling: Sampling { cache, ..measure.sampling },
            time_limit: measure.time_limit,
            compile_time_limit: measure.compile_time_limit,
        });
        Ok(())
    }
}
