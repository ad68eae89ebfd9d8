//! What one or several runs show. Cases are compared only within a run and a device, except in
//! [`Study::portability`], which compares efficiencies.

mod case;
mod ceiling;
mod claims;
mod efficiency;
mod evidence;
mod frame;
mod knobs;
mod models;
mod portability;
mod reference;
mod search;
mod speedup;
mod strategies;

pub use case::CaseSummary;
pub use ceiling::{Ceiling, Ceilings, Resource, Share};
pub use claims::{ClaimResult, Scenario, Verdict};
pub use efficiency::{Efficiency, Task};
pub use evidence::Evidence;
pub use frame::group;
pub use knobs::{OnlineTuning, Specialization};
pub use models::{GapSplit, ModelComparison};
pub use portability::{Application, Portability};
pub use reference::{ReferenceComparison, ReferencePoint, SeriesComparison};
pub use search::{NEAR_OPTIMUM, SearchResult, SearchScenario};
pub use speedup::{MARGIN, Pick, Speedup};
pub use strategies::{StrategyComparison, compare_strategies};

use rayon::prelude::*;
use records::Run;

/// The seed of every resampling, so that the same runs give the same report.
const SEED: u64 = 0;

pub struct Study<'a> {
    pub runs: &'a [Run],
    /// Every case of every run, in order.
    pub cases: Vec<CaseSummary<'a>>,
}

impl<'a> Study<'a> {
    pub fn new(runs: &'a [Run]) -> Self {
        let summarise = |(index, run): (usize, &'a Run)| {
            run.cases
                .par_iter()
                .map(|result| CaseSummary::new(index, run, result))
                .collect::<Vec<_>>()
        };
        Self { runs, cases: runs.iter().enumerate().flat_map(summarise).collect() }
    }

    /// The cases of one run, with the indices that they have there.
    pub fn cases_of(&self, run: usize) -> &[CaseSummary<'a>] {
        let first = self.cases.partition_point(|summary| summary.run < run);
        &self.cases[first..first + self.runs[run].cases.len()]
    }

    fn quotable(&self) -> impl Iterator<Item = &CaseSummary<'a>> {
        self.cases.iter().filter(|summary| summary.is_quotable())
    }
}
