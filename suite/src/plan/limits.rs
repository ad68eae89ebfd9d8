//! How large a plan may be.

use kernels::Target;

use super::combinations::Combinations;
use super::implementation::Implementation;
use crate::file::{Design, Experiment};
use crate::mistake::Mistake;

pub const MAX_CASES: u64 = 200_000;
/// Before constraints rule any out.
const MAX_COMBINATIONS: u64 = 2_000_000;
/// Of all searches and seeds. The run records each one.
const MAX_EVALUATIONS: u64 = 10_000_000;

/// What a suite has used of each limit.
#[derive(Default)]
pub struct Tally {
    cases: u64,
    combinations: u64,
    evaluations: u64,
}

fn total(counts: impl Iterator<Item = u64>) -> u64 {
    counts.fold(0, u64::saturating_add)
}

fn add(
    (used, limit): (&mut u64, u64),
    count: u64,
    experiment: &Experiment,
    (what, way_out): (&str, &str),
) -> Result<(), Mistake> {
    *used = used.saturating_add(count);
    if *used <= limit {
        return Ok(());
    }
    let message = format!("with this experiment the suite has more than {limit} {what}");
    Err(experiment.name.mistake(message).with_help(way_out))
}

impl Tally {
    pub fn cases(&self) -> usize {
        self.cases as usize
    }

    pub fn add_cases(&mut self, count: u64, experiment: &Experiment) -> Result<(), Mistake> {
        let words = ("cases", "list fewer values, or search the space on a budget");
        add((&mut self.cases, MAX_CASES), count, experiment, words)
    }

    pub fn add_combinations(&mut self, count: u64, experiment: &Experiment) -> Result<(), Mistake> {
        let words = ("combinations of values", "list fewer values, or split the suite");
        add((&mut self.combinations, MAX_COMBINATIONS), count, experiment, words)
    }

    pub fn add_evaluations(&mut self, count: u64, experiment: &Experiment) -> Result<(), Mistake> {
        let words = ("evaluations in its searches", "use fewer seeds or smaller budgets");
        add((&mut self.evaluations, MAX_EVALUATIONS), count, experiment, words)
    }

    /// Counts by multiplying, so that a suite past a limit is refused before any case is made.
    pub fn foresee(
        &mut self,
        experiment: &Experiment,
        design: &Design,
        targets: &[Target],
    ) -> Result<(), Mistake> {
        let workload = experiment.workload.as_ref();
        let count = |grid| Combinations::new(&workload.description().problem, grid).count();
        let problems = total(design.problems.iter().map(count));
        for Implementation { grids, written_combinations, .. } in
            Implementation::all(workload, design, targets)
        {
            self.add_combinations(problems.saturating_mul(written_combinations), experiment)?;
            if design.tuning.is_none() && design.constraints.is_empty() {
                let settings = total(grids.iter().map(Combinations::count));
                self.add_cases(
                    problems * settings * design.measure.caches.len() as u64,
                    experiment,
                )?;
            }
        }
        Ok(())
    }
}
