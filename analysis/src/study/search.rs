//! What the searches on one tuning space found.
//!
//! Strategies are scored on the screening times that they saw. Only finalists are quoted as times.

use std::collections::{BTreeSet, HashMap};

use records::{Search, Settings, Stage, Trace, median};

use super::frame::group;
use super::{CaseSummary, Pick, SEED, Speedup, Study};
use crate::stats::{Estimate, Stat, bootstrap_ratio, mean};

/// A time within this fraction of the optimum counts as near it.
pub const NEAR_OPTIMUM: f64 = 0.05;

/// One space: an experiment, variant, back end and problem.
#[derive(Clone, Debug)]
pub struct SearchScenario<'a> {
    /// One point of the space, which names it.
    pub example: &'a CaseSummary<'a>,
    /// Whether every point was screened. If not, the optimum is only the best point seen.
    pub is_exhaustive: bool,
    pub default: Option<&'a CaseSummary<'a>>,
    /// The best finalist.
    pub winner: Option<Pick<'a>>,
    /// The winner against the default. Those of a study are one family of tests.
    pub gain: Option<Speedup<'a>>,
    pub results: Vec<SearchResult<'a>>,
}

/// Every seed of one strategy at one budget.
#[derive(Clone, Debug)]
pub struct SearchResult<'a> {
    pub search: &'a Search,
    /// The best screening cost of each seed: infinite where every evaluation failed.
    pub best: Vec<f64>,
    /// The finalist cost of each seed's winner, if all of them were measured again.
    pub remeasured: Option<Vec<f64>>,
    /// For each seed, the optimum over the best cost so far, after each evaluation.
    progress: Vec<Vec<f64>>,
}

impl Study<'_> {
    /// Each search that evaluated anything, with its first case.
    pub(super) fn searches(&self) -> impl Iterator<Item = (&CaseSummary<'_>, &Search)> {
        self.runs.iter().enumerate().flat_map(move |(index, run)| {
            run.searches.iter().filter_map(move |search| {
                let first = search.traces.iter().find_map(|trace| trace.evaluations.first())?;
                Some((&self.cases_of(index)[*first], search))
            })
        })
    }

    pub fn search_scenarios(&self) -> Vec<SearchScenario<'_>> {
        let searches = group(self.searches(), |(summary, _)| [summary.implementation()]);
        let tuned = self
            .cases
            .iter()
            .filter(|summary| !searches.is_empty() && summary.case.stage != Stage::Listed);
        let spaces = group(tuned, |summary| [summary.implementation()]);
        let spaces: HashMap<_, _> =
            spaces.iter().map(|space| (space[0].implementation(), space)).collect();
        let mut scenarios: Vec<_> = searches
            .iter()
            .filter_map(|searches| {
                Some(self.scenario(searches, spaces.get(&searches[0].0.implementation())?))
            })
            .collect();
        Speedup::judge(scenarios.iter_mut().filter_map(|scenario| scenario.gain.as_mut()));
        scenarios
    }

    fn scenario<'s>(
        &'s self,
        searches: &[(&'s CaseSummary, &'s Search)],
        space: &[&'s CaseSummary],
    ) -> SearchScenario<'s> {
        let (example, first) = searches[0];
        let (screened, finalists): (Vec<&CaseSummary>, Vec<&CaseSummary>) =
            space.iter().partition(|summary| summary.case.stage == Stage::Screening);
        let optimum =
            screened.iter().filter_map(|summary| summary.cost()).fold(f64::INFINITY, f64::min);
        let fresh = finalists
            .iter()
            .filter_map(|summary| Some((&summary.case.parameters, summary.cost()?)))
            .collect();
        let default = finalists
            .iter()
            .copied()
            .find(|summary| summary.case.is_default && summary.is_quotable());
        let winner = Pick::best(finalists.iter().copied());
        let challenger = winner.filter(|winner| !winner.summary.case.is_default);
        let cases = self.cases_of(example.run);
        let finished = screened.iter().filter(|summary| summary.result.is_finished()).count();
        SearchScenario {
            example,
            is_exhaustive: finished as u64 >= first.space_size,
            default,
            winner,
            gain: challenger
                .zip(default)
                .map(|(winner, default)| Speedup::new(winner, Pick::only(default))),
            results: searches
                .iter()
                .map(|(_, search)| SearchResult::new(search, cases, optimum, &fresh))
                .collect(),
        }
    }
}

impl<'a> SearchScenario<'a> {
    pub fn result(&self, strategy: &str, budget: u32) -> Option<&SearchResult<'a>> {
        self.results
            .iter()
            .find(|result| result.search.strategy == strategy && result.search.budget == budget)
    }

    /// The default's mean time over that of the seeds' winners, both from fresh rounds.
    pub fn gain_of(&self, result: &SearchResult) -> Option<Stat<Estimate>> {
        Some(bootstrap_ratio(&self.default?.costs(), result.remeasured.as_ref()?, SEED))
    }
}

fn winner_of<'a>(trace: &Trace, cases: &'a [CaseSummary<'a>]) -> Option<(f64, &'a Settings)> {
    let evaluated = trace.evaluations.iter().map(|index| &cases[*index]);
    let timed = evaluated.filter_map(|summary| Some((summary.cost()?, &summary.case.parameters)));
    timed.min_by(|a, b| a.0.total_cmp(&b.0))
}

pub(super) fn best_costs(search: &Search, cases: &[CaseSummary]) -> Vec<f64> {
    let best = |trace| winner_of(trace, cases).map_or(f64::INFINITY, |(cost, _)| cost);
    search.traces.iter().map(best).collect()
}

impl<'a> SearchResult<'a> {
    fn new(
        search: &'a Search,
        cases: &[CaseSummary],
        optimum: f64,
        fresh: &HashMap<&Settings, f64>,
    ) -> Self {
        let progress = |trace: &Trace| {
            let fractions = trace
                .evaluations
                .iter()
                .map(|index| cases[*index].cost().map_or(0.0, |cost| fraction_of(optimum, cost)));
            let so_far = fractions.scan(0.0, |best: &mut f64, fraction| {
                *best = best.max(fraction);
                Some(*best)
            });
            so_far.collect()
        };
        let remeasured = |trace| fresh.get(winner_of(trace, cases)?.1).copied();
        Self {
            search,
            best: best_costs(search, cases),
            remeasured: search.traces.iter().map(remeasured).collect(),
            progress: search.traces.iter().map(progress).collect(),
        }
    }

    /// The evaluations of the longest trace: fewer than the budget in a small space.
    pub fn length(&self) -> usize {
        self.progress.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// Each seed's fraction of the optimum after this many evaluations; 0 while all have failed.
    pub fn fractions_after(&self, evaluations: usize) -> Vec<f64> {
        let fraction =
            |trace: &Vec<f64>| trace[..evaluations.min(trace.len())].last().copied().unwrap_or(0.0);
        self.progress.iter().map(fraction).collect()
    }

    /// The mean fraction of the optimum at the end.
    pub fn quality(&self) -> Stat<Estimate> {
        Self::quality_after(&[self], usize::MAX)
    }

    /// The mean fraction of the optimum over several spaces. Spaces differ by design and not by
    /// chance, so a value is the mean over the spaces of their first search, their second, and so on.
    pub fn quality_after(results: &[&Self], evaluations: usize) -> Stat<Estimate> {
        let spaces: Vec<_> =
            results.iter().map(|result| result.fractions_after(evaluations)).collect();
        let seeds = spaces.iter().map(Vec::len).min().unwrap_or(0);
        let of_seed =
            |seed: usize| mean(&spaces.iter().map(|space| space[seed]).collect::<Vec<_>>());
        let by_seed = (0..seeds).map(of_seed).collect::<Stat<Vec<_>>>()?;
        Ok(Estimate::mean_of(&by_seed)?.map(|fraction| fraction.clamp(0.0, 1.0)))
    }

    /// For each seed, the evaluations that it took to come near the optimum, if it did.
    pub fn evaluations_to_near(&self) -> Vec<Option<usize>> {
        let is_near = |fraction: &f64| fraction * (1.0 + NEAR_OPTIMUM) >= 1.0;
        self.progress.iter().map(|trace| Some(trace.iter().position(is_near)? + 1)).collect()
    }

    /// The median of [`Self::evaluations_to_near`] over several spaces, if more than half got there.
    pub fn median_evaluations_to_near(results: &[&Self]) -> Option<f64> {
        let counts = results.iter().flat_map(|result| result.evaluations_to_near());
        let counts: Vec<f64> =
            counts.map(|count| count.map_or(f64::INFINITY, |count| count as f64)).collect();
        median(&counts).filter(|count| count.is_finite())
    }

    /// The mean number of different points that a seed evaluated.
    pub fn distinct_points(&self) -> Stat<f64> {
        let distinct =
            |trace: &Trace| trace.evaluations.iter().collect::<BTreeSet<_>>().len() as f64;
        mean(&self.search.traces.iter().map(distinct).collect::<Vec<_>>())
    }
}

/// A difference can be zero or less, and nothing but such an optimum itself is then near it.
fn fraction_of(optimum: f64, cost: f64) -> f64 {
    if optimum > 0.0 { optimum / cost } else { f64::from(cost == optimum) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_fraction_of_the_optimum_stays_between_0_and_1() {
        let pairs = [(1.0, 4.0), (0.0, 0.0), (-2.0, -2.0), (-2.0, -1.0), (-2.0, 3.0)];
        let fractions = pairs.map(|(optimum, cost)| super::fraction_of(optimum, cost));
        assert_eq!(fractions, [0.25, 1.0, 1.0, 0.0, 0.0]);
    }
}
