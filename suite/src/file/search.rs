//! How an experiment's parameters are searched: offline, or while the kernel is in use.

use records::SearchMode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::{MAX_SAMPLES, count};
use super::spanned::{At, Many};
use crate::mistake::Mistake;

const MAX_BUDGET: u32 = 1_000_000;
const MAX_SEEDS: u32 = 1000;
const MAX_FINALISTS: u32 = 1000;
const MAX_LAUNCHES: u32 = 100_000_000;
/// With no strategy named, a space up to this size is measured whole.
const SMALL_SPACE: usize = 256;
const EXHAUSTIVE: &str = "exhaustive";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WireSearch {
    /// Names from `bench-suite list`. The default is `bayes`.
    strategies: Option<Many<String>>,
    /// Evaluations for each search. The default is 50, or the whole space for `exhaustive`.
    budgets: Option<Many<u32>>,
    /// Searches for each strategy and budget. The default is 1.
    seeds: Option<At<u32>>,
    /// `replay` measures the whole space once, and `live` each point when it is first asked for.
    /// The default is `replay` if the searches together take as many evaluations as there are points.
    mode: Option<At<String>>,
    /// How many of the fastest points are measured again in every round. The default is 3.
    finalists: Option<At<u32>>,
    /// The fewest samples in each round of a finalist. The default is `min_samples`.
    finalist_samples: Option<At<u32>>,
    /// The budgets whose winners are measured again too. The default is all of them.
    confirm: Option<Many<u32>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WireOnline {
    /// Launches of the kernel in one run of the application. The default is 1000.
    launches: Option<At<u32>>,
    /// Launches for which a candidate is kept; its cost is the fastest. The default is 5.
    window: Option<At<u32>>,
    /// The default is `bayes`.
    strategy: Option<At<String>>,
    /// Candidates to try. The default is as many as fit in a tenth of the launches.
    budget: Option<At<u32>>,
}

#[derive(Clone, Debug)]
pub enum Tuning {
    Search(Search),
    Online(Online),
}

#[derive(Clone, Debug)]
pub struct Search {
    /// Empty leaves the choice to the size of the space.
    pub strategies: Vec<&'static str>,
    /// Empty leaves the choice to the strategy.
    pub budgets: Vec<u32>,
    pub seeds: u32,
    pub mode: Option<SearchMode>,
    pub finalists: u32,
    pub finalist_samples: Option<u32>,
    pub confirm: Option<Vec<u32>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Online {
    pub launches: u32,
    pub window: u32,
    pub strategy: String,
    pub budget: u32,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            strategies: Vec::new(),
            budgets: Vec::new(),
            seeds: 1,
            mode: None,
            finalists: 3,
            finalist_samples: None,
            confirm: None,
        }
    }
}

/// What follows from the `size` of a space.
impl Search {
    /// Each strategy at each of its budgets.
    pub fn strategies_and_budgets(&self, size: usize) -> Vec<(&'static str, u32)> {
        let Self { strategies, budgets, .. } = self;
        let is_small = size <= SMALL_SPACE && budgets.is_empty();
        let chosen = [if is_small { EXHAUSTIVE } else { tuning::DEFAULT_STRATEGY }];
        let mut pairs = Vec::new();
        for &strategy in if strategies.is_empty() { &chosen[..] } else { strategies } {
            let own = [if strategy == EXHAUSTIVE { size as u32 } else { tuning::DEFAULT_BUDGET }];
            let budgets = if budgets.is_empty() { &own[..] } else { budgets };
            pairs.extend(budgets.iter().map(|budget| (strategy, *budget)));
        }
        pairs
    }

    /// Of all searches and seeds together.
    pub fn evaluations(&self, size: usize) -> usize {
        let of_a_seed = |(_, budget): (_, u32)| size.min(budget as usize);
        self.strategies_and_budgets(size).into_iter().map(of_a_seed).sum::<usize>()
            * self.seeds as usize
    }

    pub fn mode_for(&self, size: usize) -> SearchMode {
        let cheaper =
            if size <= self.evaluations(size) { SearchMode::Replayed } else { SearchMode::Live };
        self.mode.unwrap_or(cheaper)
    }

    /// The most points that are screened.
    pub fn screened(&self, size: usize) -> usize {
        match self.mode_for(size) {
            SearchMode::Replayed => size,
            SearchMode::Live => size.min(self.evaluations(size)),
        }
    }

    /// Whether the winners of searches with this budget are measured again.
    pub fn confirms(&self, budget: u32) -> bool {
        self.confirm.as_ref().is_none_or(|budgets| budgets.contains(&budget))
    }
}

impl Tuning {
    /// A `space` with neither table is searched by the defaults.
    pub(super) fn check(
        search: Option<&WireSearch>,
        online: Option<&At<WireOnline>>,
        has_space: bool,
    ) -> Result<Option<Self>, Mistake> {
        Ok(match (search, online) {
            (Some(_), Some(online)) => {
                return Err(online
                    .mistake("an experiment has `search` or `online`, not both")
                    .with_help("make two experiments"));
            }
            (Some(search), None) => Some(Self::Search(search.check()?)),
            (None, Some(online)) => Some(Self::Online(online.check()?)),
            (None, None) => has_space.then(|| Self::Search(Search::default())),
        })
    }
}

impl WireSearch {
    fn check(&self) -> Result<Search, Mistake> {
        let counts = |written: &Many<u32>| written.distinct(|budget| count(budget, 1..=MAX_BUDGET));
        let mut search = Search { strategies: vec![tuning::DEFAULT_STRATEGY], ..Search::default() };
        if let Some(written) = &self.strategies {
            search.strategies = written.distinct(strategy)?;
        }
        search.budgets = self.budgets.as_ref().map(counts).transpose()?.unwrap_or_default();
        search.seeds = count_or(&self.seeds, MAX_SEEDS, search.seeds)?;
        search.finalists = count_or(&self.finalists, MAX_FINALISTS, search.finalists)?;
        let samples = self.finalist_samples.as_ref().map(|written| count(written, 1..=MAX_SAMPLES));
        search.finalist_samples = samples.transpose()?;
        search.mode = self.mode.as_ref().map(mode).transpose()?;
        search.confirm = self.confirm.as_ref().map(counts).transpose()?;
        match self
            .confirm
            .iter()
            .flat_map(|written| &written.0)
            .find(|budget| !search.budgets.contains(budget))
        {
            Some(stray) => Err(stray.mistake("this is not one of `budgets`")),
            None => Ok(search),
        }
    }
}

impl WireOnline {
    fn check(&self) -> Result<Online, Mistake> {
        let launches = count_or(&self.launches, MAX_LAUNCHES, 1000)?;
        let window = count_or(&self.window, launches, launches.min(5))?;
        let budget = count_or(&self.budget, launches / window, (launches / 10 / window).max(1))?;
        let strategy =
            self.strategy.as_ref().map_or(Ok(tuning::DEFAULT_STRATEGY), strategy)?.to_owned();
        Ok(Online { launches, window, strategy, budget })
    }
}

fn count_or(written: &Option<At<u32>>, most: u32, default: u32) -> Result<u32, Mistake> {
    written.as_ref().map_or(Ok(default), |written| count(written, 1..=most))
}

fn strategy(written: &At<String>) -> Result<&'static str, Mistake> {
    written.choose("strategy", tuning::STRATEGIES.iter().map(|it| (it.name, it.name)))
}

fn mode(written: &At<String>) -> Result<SearchMode, Mistake> {
    written.choose("mode", [("replay", SearchMode::Replayed), ("live", SearchMode::Live)])
}
