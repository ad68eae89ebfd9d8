//! A tuning space of one problem, variant and target, and the searches to run on it.

use std::collections::BTreeMap;
use std::sync::Arc;

use records::{Case, SearchMode, Settings, Stage, Value};

use super::PlannedCase;
use crate::file::Search;
use crate::replay::Column;

/// With no strategy named, a space up to this size is measured whole.
const SMALL_SPACE: usize = 256;
const EXHAUSTIVE: &str = "exhaustive";

/// Settings, stored by column: a space can have millions.
pub struct Points {
    columns: Vec<Column>,
    pub space: tuning::Space,
}

/// Stands in for a parameter that only some points set. Empty text is a value like any other.
fn absent() -> Value {
    "\0".into()
}

#[derive(Default)]
pub struct PointsBuilder {
    cells: BTreeMap<String, Vec<Value>>,
    count: usize,
}

impl PointsBuilder {
    pub fn push(&mut self, parameters: &Settings) {
        for (name, value) in parameters {
            if !self.cells.contains_key(name) {
                self.cells.insert(name.clone(), Vec::new());
            }
            let column = self.cells.get_mut(name).expect("it was just inserted");
            column.resize(self.count, absent());
            column.push(value.clone());
        }
        self.count += 1;
    }

    /// Points must be distinct, and there must be one.
    pub fn finish(self) -> Result<Points, tuning::Error> {
        let padded = |cells: Vec<Value>| {
            cells.into_iter().chain(std::iter::repeat(absent())).take(self.count)
        };
        let columns: Vec<Column> = self
            .cells
            .into_iter()
            .map(|(name, cells)| Column::exact(&name, padded(cells)))
            .collect();
        let rows = (0..self.count).map(|row| {
            columns.iter().map(|column| column.indices[row] as usize).collect::<Vec<_>>()
        });
        let space =
            tuning::Space::from_rows(columns.iter().map(Column::parameter).collect(), rows)?;
        Ok(Points { columns, space })
    }
}

impl Points {
    pub fn parameters(&self, point: usize) -> Settings {
        let cells = self.columns.iter().map(|column| {
            (column.name.clone(), column.values[column.indices[point] as usize].clone())
        });
        cells.filter(|(_, value)| *value != absent()).collect()
    }
}

pub struct PlannedSpace {
    /// Any point of the space, as a listed case.
    pub(super) example: PlannedCase,
    pub points: Arc<Points>,
    /// The variant's default parameters, if they are valid here. They need not lie in the space.
    pub(super) default: Option<Settings>,
    pub(super) search: Search,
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

    pub fn case(&self, point: usize, stage: Stage) -> PlannedCase {
        self.case_with(self.points.parameters(point), stage)
    }

    pub fn baseline(&self) -> Option<PlannedCase> {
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

    /// Each strategy at each of its budgets.
    pub fn searches(&self) -> Vec<(&'static str, u32)> {
        let Search { strategies, budgets, .. } = &self.search;
        let is_small = self.size() <= SMALL_SPACE && budgets.is_empty();
        let chosen = [if is_small { EXHAUSTIVE } else { tuning::DEFAULT_STRATEGY }];
        let mut searches = Vec::new();
        for &strategy in if strategies.is_empty() { &chosen[..] } else { strategies } {
            let own =
                [if strategy == EXHAUSTIVE { self.size() as u32 } else { tuning::DEFAULT_BUDGET }];
            for &budget in if budgets.is_empty() { &own[..] } else { budgets } {
                if !searches.contains(&(strategy, budget)) {
                    searches.push((strategy, budget));
                }
            }
        }
        searches
    }

    pub fn seeds(&self) -> u32 {
        self.search.seeds
    }

    pub fn finalists(&self) -> usize {
        self.search.finalists as usize
    }

    /// Whether the winners of searches with this budget are measured again.
    pub fn confirms(&self, budget: u32) -> bool {
        self.search.confirm.as_ref().is_none_or(|budgets| budgets.contains(&budget))
    }

    /// Of all searches and seeds together.
    pub(super) fn evaluations(&self) -> usize {
        let of_a_seed = |(_, budget): (_, u32)| self.size().min(budget as usize);
        self.searches().into_iter().map(of_a_seed).sum::<usize>() * self.seeds() as usize
    }

    pub fn mode(&self) -> SearchMode {
        let cheaper =
            if self.size() <= self.evaluations() { SearchMode::Replayed } else { SearchMode::Live };
        self.search.mode.unwrap_or(cheaper)
    }

    /// The most points that are screened.
    pub fn screened(&self) -> usize {
        if self.mode() == SearchMode::Replayed {
            self.size()
        } else {
            self.size().min(self.evaluations())
        }
    }
}
