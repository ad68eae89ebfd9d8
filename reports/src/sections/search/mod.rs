//! The search study of one experiment.

mod figures;
mod tables;

use std::collections::BTreeSet;

use analysis::study::{SearchResult, SearchScenario};
use records::SearchMode;

use super::Experiment;

use super::quoting::Rows;
use crate::model::{Section, counted};
use crate::wording::distinct;

/// The strategy that the others must beat.
pub const BASELINE: &str = "random";

/// The default strategy and the published one, which get the most room.
pub const FEATURED: [&str; 2] = ["bayes", "tpe-flat"];

/// The budget of the published study, which gets the full tables where it was run.
const PUBLISHED_BUDGET: u32 = 20;

pub fn main_budget<'s, 'a: 's>(
    scenarios: impl IntoIterator<Item = &'s SearchScenario<'a>>,
) -> Option<u32> {
    let budgets = scenarios
        .into_iter()
        .flat_map(|scenario| &scenario.results)
        .map(|result| result.search.budget);
    budgets.max_by_key(|budget| (*budget == PUBLISHED_BUDGET, *budget))
}

/// The spaces of one experiment, with every strategy and budget that any of them has.
struct Spaces<'s, 'a> {
    experiment: &'s str,
    /// Begins each caption.
    subject: String,
    rows: Rows,
    scenarios: &'s [&'s SearchScenario<'a>],
    strategies: Vec<&'a str>,
    budgets: BTreeSet<u32>,
}

impl<'s, 'a> Spaces<'s, 'a> {
    fn results(&self, strategy: &str, budget: u32) -> Vec<&'s SearchResult<'a>> {
        self.scenarios.iter().filter_map(|scenario| scenario.result(strategy, budget)).collect()
    }

    /// What the fractions are of.
    fn optimum(&self) -> &'static str {
        if self.scenarios.iter().all(|scenario| scenario.is_exhaustive) {
            "the optimum"
        } else {
            "the best point seen"
        }
    }
}

pub fn add(section: &mut Section, experiment: &Experiment, scenarios: &[SearchScenario]) {
    let scenarios: Vec<_> = scenarios.iter().filter(|one| experiment.holds(one.example)).collect();
    let Some(budget) = main_budget(scenarios.iter().copied()) else { return };
    let searches =
        || scenarios.iter().flat_map(|scenario| &scenario.results).map(|result| result.search);
    let rows = Rows::of(scenarios.iter().map(|scenario| scenario.example));
    let spaces = Spaces {
        experiment: &experiment.title,
        subject: format!("Searches of {}{}", experiment.subject(), rows.shared),
        rows,
        scenarios: &scenarios,
        strategies: distinct(searches().map(|search| search.strategy.as_str())),
        budgets: searches().map(|search| search.budget).collect(),
    };
    let method = if searches().all(|search| search.mode == SearchMode::Replayed) {
        "Each space was measured once in full, and the searches were replayed on those times."
    } else {
        "Each point was measured once, when a search first asked for it."
    };
    section.paragraph(format!(
        "{method} Strategies are scored on the times that they saw, over {}; the winner and the \
         default were measured again in fresh rounds.",
        counted(searches().map(|search| search.traces.len()).min().unwrap_or(0), "seed")
    ));
    section.push(tables::winners(&spaces));
    section.push(figures::overview(&spaces));
    section.push(tables::strategies(&spaces));
    if scenarios.len() > 1 {
        section.push(figures::by_space(&spaces, budget));
    }
    for strategy in spaces.strategies.iter().filter(|strategy| **strategy != BASELINE) {
        let table = tables::against_baseline(&spaces, strategy, budget);
        section.push(if FEATURED.contains(strategy) { table } else { table.detail() });
    }
}
