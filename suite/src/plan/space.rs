//! A tuning space of one problem, variant and target, and the searches to run on it.

use std::sync::Arc;

use records::{Case, SearchMode, Settings, Stage};

use super::PlannedCase;
use crate::file::Search;
use crate::points::Points;

pub struct PlannedSpace {
    /// Any point of the space, as a listed case.
    pub(super) example: PlannedCase,
    pub(crate) points: Arc<Points>,
    /// The variant's default parameters, if they are valid here. They need not lie in the space.
    pub(super) default: Option<Settings>,
    pub(crate) search: Search,
}

impl PlannedSpace {
    /// The label of its cases, less their parameters.
    pub fn name(&self) -> String {
        Case { parameters: Settings::new(), ..self.example.case.clone() }.label()
    }

    pub fn example(&self) -> &PlannedCase {
        &self.example
    }

    pub fn size(&self) -> usize {
        self.points.space.size()
    }

    pub(crate) fn case(&self, point: usize, stage: Stage) -> PlannedCase {
        self.case_with(self.points.parameters(point), stage)
    }

    pub(crate) fn baseline(&self) -> Option<PlannedCase> {
        self.default.clone().map(|parameters| self.case_with(parameters, Stage::Finalist))
    }

    fn case_with(&self, parameters: Settings, stage: Stage) -> PlannedCase {
        let is_default = self.default.as_ref() == Some(&parameters);
        let mut planned = self.example.with(parameters, stage, is_default);
        if let (Stage::Finalist, Some(fewest)) = (stage, self.search.finalist_samples) {
            planned.sampling.min_samples = fewest as usize;
            planned.sampling.max_samples = planned.sampling.max_samples.max(fewest as usize);
        }
        planned
    }

    pub(super) fn evaluations(&self) -> usize {
        self.search.evaluations(self.size())
    }

    pub(crate) fn mode(&self) -> SearchMode {
        self.search.mode_for(self.size())
    }

    /// The most points that are screened.
    pub fn screened(&self) -> usize {
        self.search.screened(self.size())
    }
}
