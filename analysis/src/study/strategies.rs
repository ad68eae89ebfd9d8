//! One strategy against another, on the best time of each seed.

use super::{MARGIN, SearchResult, SearchScenario};
use crate::stats::{
    Alternative, Difference, RankTest, Ratio, Stat, TTest, cliffs_delta, cohens_d, holm_defined,
    is_significant, mann_whitney, welch,
};

/// Differences and effects are the subject's times minus the baseline's: negative is better.
#[derive(Clone, Debug)]
pub struct StrategyComparison<'s, 'a> {
    pub scenario: &'s SearchScenario<'a>,
    pub subject: &'s SearchResult<'a>,
    pub baseline: &'s SearchResult<'a>,
    pub welch: Stat<TTest>,
    pub mann_whitney: Stat<RankTest>,
    pub cohens_d: Stat<f64>,
    pub cliffs_delta: Stat<f64>,
    /// Welch's two-sided p-value after Holm's correction over the scenarios.
    pub adjusted_p: Stat<f64>,
    /// Of the subject's speedup: `Larger` if it is shown to find faster points.
    pub difference: Difference,
}

/// In every scenario that has both strategies at this budget, as one family of tests.
pub fn compare_strategies<'s, 'a>(
    scenarios: impl IntoIterator<Item = &'s SearchScenario<'a>>,
    subject: &str,
    baseline: &str,
    budget: u32,
) -> Vec<StrategyComparison<'s, 'a>> {
    let both = |scenario: &'s SearchScenario<'a>| {
        Some((scenario, scenario.result(subject, budget)?, scenario.result(baseline, budget)?))
    };
    let pairs: Vec<_> = scenarios.into_iter().filter_map(both).collect();
    let tests: Vec<_> =
        pairs.iter().map(|(_, subject, baseline)| welch(&subject.best, &baseline.best)).collect();
    let differs =
        holm_defined(tests.iter().map(|test| test.map(|test| test.p_value(Alternative::TwoSided))));
    let equivalent = holm_defined(pairs.iter().map(|(_, subject, baseline)| {
        Ratio::of(&baseline.best, &subject.best)?.equivalence_p_value(MARGIN)
    }));
    let comparison = |(index, (scenario, subject, baseline)): (
        usize,
        (_, &'s SearchResult<'a>, &'s SearchResult<'a>),
    )| {
        let difference = match tests[index] {
            _ if is_significant(equivalent[index]) => Difference::Equivalent,
            Ok(test) if is_significant(differs[index]) && test.difference() < 0.0 => {
                Difference::Larger
            }
            Ok(_) if is_significant(differs[index]) => Difference::Smaller,
            _ => Difference::Undecided,
        };
        StrategyComparison {
            scenario,
            subject,
            baseline,
            welch: tests[index],
            mann_whitney: mann_whitney(&subject.best, &baseline.best),
            cohens_d: cohens_d(&subject.best, &baseline.best),
            cliffs_delta: cliffs_delta(&subject.best, &baseline.best),
            adjusted_p: differs[index],
            difference,
        }
    };
    pairs.into_iter().enumerate().map(comparison).collect()
}
