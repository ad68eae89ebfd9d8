//! What a selector picks: cases with their rounds, or searches with their seeds.

use records::{Search, Selector, Value, median};

use super::search::best_costs;
use super::{CaseSummary, Study};

#[derive(Clone, Debug)]
pub struct Evidence<'a> {
    /// The case, or for a search one point of its space.
    pub summary: &'a CaseSummary<'a>,
    pub search: Option<&'a Search>,
    /// The cost in each round, or the best cost that each seed found.
    pub costs: Vec<f64>,
    /// As [`super::Pick::out_of`].
    pub out_of: usize,
}

impl Study<'_> {
    pub(super) fn evidence(&self, selector: &Selector) -> Vec<Evidence<'_>> {
        if !selector.picks_searches() {
            let cases = self.quotable().filter(|summary| selector.matches(summary.case));
            return cases
                .map(|summary| Evidence {
                    summary,
                    search: None,
                    costs: summary.costs(),
                    out_of: 1,
                })
                .collect();
        }
        let searches = self.searches().map(|(summary, search)| {
            let costs = best_costs(search, self.cases_of(summary.run));
            Evidence { summary, search: Some(search), costs, out_of: 1 }
        });
        searches.filter(|evidence| evidence.matches(selector)).collect()
    }
}

impl Evidence<'_> {
    /// The value that a selector sees under `key`.
    pub fn get(&self, key: &str) -> Option<Value> {
        match (self.search, key) {
            (Some(search), "strategy") => Some(search.strategy.as_str().into()),
            (Some(search), "budget") => Some(i64::from(search.budget).into()),
            _ => self.summary.case.get(key),
        }
    }

    /// [`Self::get`] as a grouping key.
    pub(super) fn text(&self, key: &str) -> String {
        self.get(key).map(|value| value.to_string()).unwrap_or_default()
    }

    pub(super) fn matches(&self, selector: &Selector) -> bool {
        let admitted = |key: &&str| {
            selector
                .0
                .get(*key)
                .is_none_or(|choice| self.get(key).is_some_and(|found| choice.admits(&found)))
        };
        selector.picks_searches() == self.search.is_some()
            && Selector::SEARCH_KEYS.iter().all(admitted)
            && selector.matches(self.summary.case)
    }

    /// The candidate with the lowest median cost.
    pub(super) fn best(candidates: Vec<Self>) -> Option<Self> {
        let out_of = candidates.len();
        let cost = |evidence: &Self| median(&evidence.costs).unwrap_or(f64::INFINITY);
        let best = candidates.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        Some(Self { out_of, ..best })
    }
}
