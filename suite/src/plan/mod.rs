//! A suite and a selection of targets, expanded into cases and tuning spaces.

mod case;
mod combinations;
mod expansion;
mod selection;
mod space;
mod split;

use std::collections::HashSet;

use records::Stage;

pub use case::PlannedCase;
pub use selection::{Available, Selection};
pub use space::{PlannedSpace, PointsBuilder};

use self::expansion::Expansion;
use crate::file::Suite;

const MAX_CASES: usize = 200_000;
/// Over the whole suite, before constraints rule any out.
const MAX_COMBINATIONS: u64 = 2_000_000;

#[derive(Default)]
pub struct Plan {
    pub cases: Vec<PlannedCase>,
    pub spaces: Vec<PlannedSpace>,
    /// Combinations that a constraint or the workload's own rules ruled out.
    pub ruled_out: usize,
    combinations: u64,
    most_cases: usize,
}

impl Plan {
    pub fn new(suite: &Suite, selection: &Selection) -> anyhow::Result<Self> {
        let mut plan = Self::default();
        for (experiment, targets) in suite.experiments.iter().zip(&selection.targets) {
            let design = experiment.design(selection.has_gpu);
            let mut expansion = Expansion {
                experiment,
                design,
                selection,
                plan: &mut plan,
                seen: HashSet::new(),
                first_rejection: None,
            };
            expansion.add_all(targets).map_err(|mistake| suite.explain(&mistake))?;
        }
        Ok(plan)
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
        self.cases
            .iter_mut()
            .filter(|_| text.contains('='))
            .for_each(|planned| planned.higher_occupancy = None);
    }
}
