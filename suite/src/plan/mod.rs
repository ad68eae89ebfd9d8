//! A suite and a selection of targets, expanded into cases and tuning spaces.

mod case;
mod combinations;
mod distinct;
mod draft;
mod expansion;
mod implementation;
mod limits;
mod problems;
mod selection;
mod space;
mod split;

use std::collections::HashMap;

use kernels::OCCUPANCY;
use records::{Stage, Value};

pub use case::PlannedCase;
pub use selection::{Available, Selection};
pub use space::PlannedSpace;

use self::draft::Draft;
use self::expansion::Expansion;
use self::limits::Tally;
use crate::file::Suite;
use crate::mistake::Mistake;

/// A plan of more cases and spaces than this is counted before it is made, so that one past a
/// limit is refused in little memory.
const MADE_UNCOUNTED: usize = 2000;

#[derive(Default)]
pub struct Plan {
    pub cases: Vec<PlannedCase>,
    pub spaces: Vec<PlannedSpace>,
    /// Combinations that a constraint or the workload's own rules ruled out.
    pub ruled_out: usize,
}

impl Plan {
    pub fn new(suite: &Suite, selection: &Selection) -> anyhow::Result<Self> {
        if let Some(plan) = expand(suite, selection, MADE_UNCOUNTED)?.finish() {
            return Ok(plan);
        }
        Ok(expand(suite, selection, usize::MAX)?.finish().expect("there is room for all"))
    }

    /// Finds every mistake that [`Plan::new`] would, and gives the plan's [`Plan::case_count`].
    pub fn check(suite: &Suite, selection: &Selection) -> anyhow::Result<usize> {
        Ok(expand(suite, selection, 0)?.tally.cases())
    }

    pub fn is_empty(&self) -> bool {
        self.cases.is_empty() && self.spaces.is_empty()
    }

    /// The listed cases, and the most points that searches screen. Finalists come on top.
    pub fn case_count(&self) -> usize {
        self.cases.len() + self.spaces.iter().map(PlannedSpace::screened).sum::<usize>()
    }

    /// Every case that a run might come to measure.
    pub fn possible_cases(&self) -> impl Iterator<Item = PlannedCase> {
        let points = self.spaces.iter().flat_map(|space| {
            space
                .baseline()
                .into_iter()
                .chain((0..space.size()).map(|point| space.case(point, Stage::Screening)))
        });
        self.cases.iter().cloned().chain(points)
    }

    /// Keeps the cases and spaces whose name or workload contains `text`, in any letter case.
    pub fn filter(&mut self, text: &str) {
        let text = text.to_lowercase();
        let matches = |name: &str, planned: &PlannedCase| {
            [name, &planned.case.workload].iter().any(|name| name.to_lowercase().contains(&text))
        };
        self.cases.retain(|planned| matches(&planned.case.name, planned));
        self.spaces.retain(|space| matches(&space.name(), space.example()));
        // The case that would stand in for a merged one may have gone.
        self.link_occupancies();
    }

    /// Tells each case of an occupancy sweep the next higher setting among otherwise equal cases.
    fn link_occupancies(&mut self) {
        let mut sweeps: HashMap<_, Vec<(i64, &mut Option<i64>)>> = HashMap::new();
        for PlannedCase { case, point, higher_occupancy, .. } in &mut self.cases {
            let Some(percent) = point.parameters.get(OCCUPANCY).and_then(Value::as_int) else {
                continue;
            };
            let mut rest = point.clone();
            rest.parameters.remove(OCCUPANCY);
            sweeps
                .entry((&case.experiment, rest, case.cache))
                .or_default()
                .push((percent, higher_occupancy));
        }
        for mut sweep in sweeps.into_values() {
            sweep.sort_unstable();
            let mut higher = None;
            for (percent, link) in sweep.into_iter().rev() {
                *link = higher.replace(percent);
            }
        }
    }
}

fn expand(suite: &Suite, selection: &Selection, room: usize) -> anyhow::Result<Draft> {
    let explain = |mistake: Mistake| suite.explain(&mistake);
    let experiments = || suite.experiments.iter().zip(&selection.targets);
    let mut foreseen = Tally::default();
    for (experiment, targets) in experiments() {
        foreseen
            .foresee(experiment, experiment.design(selection.has_gpu), targets)
            .map_err(explain)?;
    }
    // Constraints, searches and ranges of threads show their cases only as they are expanded.
    let mut draft = Draft::with_room(room);
    for (experiment, targets) in experiments() {
        Expansion::new(experiment, selection, &mut draft).add_all(targets).map_err(explain)?;
    }
    Ok(draft)
}

#[cfg(test)]
mod tests {
    use records::SuiteFile;

    use super::*;

    #[test]
    fn only_a_case_that_the_filter_leaves_stands_in_for_another() {
        let text = "[[experiment]]\nname = 'e'\nworkload = 'gemm'\nbackends = 'cuda'\nsweep.occupancy = [15, 50, 75, 100]";
        let suite =
            Suite::parse(SuiteFile { text: text.to_owned(), ..SuiteFile::default() }, "".as_ref())
                .unwrap();
        let mut plan = Plan::new(&suite, &Selection::everything(&suite, true)).unwrap();
        let links = |plan: &Plan| {
            plan.cases.iter().map(|planned| planned.higher_occupancy).collect::<Vec<_>>()
        };
        assert_eq!(links(&plan), [Some(50), Some(75), Some(100), None]);
        plan.filter("5 ");
        assert_eq!(links(&plan), [Some(75), None]);
    }
}
