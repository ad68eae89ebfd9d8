//! Search experiments: screen points, run the strategies on those times, and pick the finalists.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use kernels::Lane;
use records::{Entry, Search, Stage, Trace};

use super::Runner;
use super::attempt::DeviceWorker;
use crate::plan::{PlannedCase, PlannedSpace};

/// The case in the run of each point that has been screened.
pub type Screened = BTreeMap<usize, usize>;

/// One seed of one strategy at one budget.
struct Searcher {
    strategy: &'static str,
    budget: u32,
    seed: u64,
    search: tuning::Search,
}

impl Runner<'_> {
    /// Runs and records every search of a space, and gives the cases to measure again.
    pub(super) fn search(
        &mut self,
        space: &PlannedSpace,
        mut screened: Screened,
    ) -> anyhow::Result<Vec<PlannedCase>> {
        let mut searchers = Vec::new();
        for (strategy, budget) in space.search.strategies_and_budgets(space.size()) {
            for seed in seeds(space, self.suite.seed) {
                let plan = tuning::Plan { strategy, budget: budget as usize, seed };
                let search = tuning::Search::new(&space.points.space, plan)?;
                searchers.push(Searcher { strategy, budget, seed, search });
            }
        }
        self.drive(space, &mut searchers, &mut screened)?;
        for seeds in searchers.chunks(space.search.seeds as usize) {
            self.record_search(space, seeds, &screened)?;
        }
        Ok(self.finalists(space, &searchers, &screened))
    }

    /// `seeds` share their strategy and budget.
    fn record_search(
        &self,
        space: &PlannedSpace,
        seeds: &[Searcher],
        screened: &Screened,
    ) -> Result<(), records::Error> {
        let trace = |Searcher { seed, search, .. }: &Searcher| Trace {
            seed: *seed,
            evaluations: search.trace().evaluations.iter().map(|it| screened[&it.point]).collect(),
        };
        let search = Search {
            strategy: seeds[0].strategy.to_owned(),
            budget: seeds[0].budget,
            mode: space.mode(),
            space_size: space.size() as u64,
            traces: seeds.iter().map(trace).collect(),
        };
        // A resumed run comes to the same traces again.
        let writer = &mut self.ledger().writer;
        if writer.run().searches.contains(&search) {
            Ok(())
        } else {
            writer.append(Entry::Search(search))
        }
    }

    /// The default, the fastest points, and the winners of the searches that are to be confirmed.
    fn finalists(
        &self,
        space: &PlannedSpace,
        searchers: &[Searcher],
        screened: &Screened,
    ) -> Vec<PlannedCase> {
        let mut ranked: Vec<(f64, usize)> =
            screened.iter().filter_map(|(point, case)| Some((self.cost(*case)?, *point))).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let fastest = ranked.iter().take(space.search.finalists as usize).map(|(_, point)| *point);
        let confirmed = searchers.iter().filter(|searcher| space.search.confirms(searcher.budget));
        let winners = confirmed.filter_map(|searcher| Some(searcher.search.trace().best()?.0));
        let points: BTreeSet<usize> = fastest.chain(winners).collect();
        let leaders = points.into_iter().map(|point| space.case(point, Stage::Finalist));
        space.baseline().into_iter().chain(leaders.filter(|it| !it.case.is_default)).collect()
    }

    /// Advances all searches together, so that the points that any is sure to need compile at once.
    fn drive(
        &mut self,
        space: &PlannedSpace,
        searchers: &mut [Searcher],
        screened: &mut Screened,
    ) -> anyhow::Result<()> {
        // One worker serves the whole space, and with it one reference answer.
        let mut workers: HashMap<Lane, DeviceWorker> = HashMap::new();
        loop {
            let mut wanted = BTreeSet::new();
            for Searcher { search, .. } in &mut *searchers {
                self.machine.interrupt.check()?;
                while let Some(case) = search.ask().and_then(|point| screened.get(&point)) {
                    search.tell(self.cost(*case));
                }
                wanted.extend(search.upcoming().filter(|point| !screened.contains_key(point)));
            }
            if wanted.is_empty() {
                return Ok(());
            }
            let cases: Vec<PlannedCase> =
                wanted.iter().map(|point| space.case(*point, Stage::Screening)).collect();
            screened.extend(wanted.into_iter().zip(self.measure(&cases, Some(&mut workers))?));
        }
    }

    /// Lower is better. `None` for a point with no timing.
    fn cost(&self, case: usize) -> Option<f64> {
        let ledger = self.ledger();
        let result = ledger.result(case);
        result.value().map(|value| {
            if result.case.quantity.higher_is_better() { value.recip() } else { value }
        })
    }
}

/// Strategies share their seeds within a space. Spaces do not, or their results would be correlated.
fn seeds(space: &PlannedSpace, suite_seed: u64) -> impl Iterator<Item = u64> {
    let hash = kernels::compile::hash_of(&(suite_seed, space.name()));
    let first = u64::from_str_radix(&hash[..8], 16).expect("a hash is hexadecimal");
    first..first + u64::from(space.search.seeds)
}
