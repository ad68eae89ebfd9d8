//! The tables of a search study.

use analysis::stats::{Alternative, CONFIDENCE, Estimate, Stat, mean};
use analysis::study::{NEAR_OPTIMUM, SearchResult, compare_strategies};

use super::{BASELINE, Spaces};
use crate::model::{Cell, Number, Table, Unit};
use crate::sections::cells::{bare_figure, defined, number, ratio};
use crate::sections::verdicts::{self, tally, word};

fn plain(value: Stat<f64>, unit: Unit) -> Cell {
    defined(value.map(|value| Number::new(value, unit)))
}

pub(super) fn winners(spaces: &Spaces) -> Table {
    let mut table = Table::new(
        format!("{}-winners", spaces.experiment),
        format!(
            "{}: the best finalist of each space against the default, both from fresh rounds. The interval allows for the choice among finalists.",
            spaces.subject
        ),
        spaces.rows.columns(["Default", "Winner", "Speedup", "Verdict"]),
    );
    for scenario in spaces.scenarios {
        let verdict = match (scenario.gain, scenario.winner) {
            (Some(gain), _) => verdicts::cell(gain.difference, word),
            (None, Some(winner)) if winner.summary.case.is_default => "the default won".into(),
            (None, Some(_)) => "no default was timed".into(),
            (None, None) => "no finalist was timed".into(),
        };
        table.push(spaces.rows.factors.cells(scenario.example).chain([
            scenario.default.and_then(bare_figure).into(),
            scenario.winner.and_then(|winner| bare_figure(winner.summary)).into(),
            scenario.gain.and_then(|gain| ratio(&gain)).into(),
            verdict,
        ]));
    }
    table
}

pub(super) fn strategies(spaces: &Spaces) -> Table {
    let mut table = Table::new(
        format!("{}-strategies", spaces.experiment),
        format!(
            "{}: strategies over all spaces. Quality is the mean fraction of {}. Near is the share of \
             searches that came within {:.0}% of it, and Needed their median number of evaluations \
             if most did. The last column counts spaces, after Holm's correction.",
            spaces.subject,
            spaces.optimum(),
            100.0 * NEAR_OPTIMUM
        ),
        [
            "Budget",
            "Strategy",
            "Quality",
            "Near",
            "Needed",
            "Distinct points",
            &format!("Against {BASELINE}"),
        ],
    );
    for (budget, strategy) in spaces
        .budgets
        .iter()
        .flat_map(|budget| spaces.strategies.iter().map(move |strategy| (*budget, *strategy)))
    {
        let results = spaces.results(strategy, budget);
        let Ok(quality) = SearchResult::quality_after(&results, usize::MAX) else { continue };
        let near = results.iter().flat_map(|result| result.evaluations_to_near());
        let near: Vec<f64> = near.map(|count| f64::from(count.is_some())).collect();
        let distinct: Vec<f64> =
            results.iter().flat_map(|result| result.distinct_points()).collect();
        let rivals = spaces.scenarios.iter().copied().filter(|_| strategy != BASELINE);
        let comparisons = compare_strategies(rivals, strategy, BASELINE, budget);
        table.push([
            (budget as usize).into(),
            strategy.into(),
            number(quality, Unit::Fraction).into(),
            plain(mean(&near), Unit::Fraction),
            SearchResult::median_evaluations_to_near(&results)
                .map(|count| count.ceil() as usize)
                .into(),
            plain(mean(&distinct), Unit::Plain),
            tally(comparisons.iter().map(|comparison| comparison.difference)).into(),
        ]);
    }
    table
}

pub(super) fn against_baseline(spaces: &Spaces, strategy: &str, budget: u32) -> Table {
    let mut table = Table::new(
        format!("{}-{strategy}-against-{BASELINE}", spaces.experiment),
        format!(
            "{}: {strategy} against {BASELINE} search at {budget} evaluations. The difference of their mean \
             best screening times (negative favours {strategy}), Welch's test before and after Holm's \
             correction, the Mann-Whitney test, Cohen's d and Cliff's delta. Gain is the speedup \
             of its winners over the default, where all were measured again.",
            spaces.subject
        ),
        spaces.rows.columns([
            "Difference",
            "Welch p",
            "Holm p",
            "U p",
            "d",
            "Delta",
            "Gain",
            "Verdict",
        ]),
    );
    for comparison in
        compare_strategies(spaces.scenarios.iter().copied(), strategy, BASELINE, budget)
    {
        let (welch, ranks, scenario) =
            (comparison.welch, comparison.mann_whitney, comparison.scenario);
        let difference =
            welch.map(|test| Estimate::new(test.difference(), Ok(test.interval(CONFIDENCE))));
        let gain = scenario.gain_of(comparison.subject).and_then(Result::ok);
        table.push(spaces.rows.factors.cells(scenario.example).chain([
            defined(difference.map(|difference| number(difference, Unit::Seconds))),
            plain(welch.map(|test| test.p_value(Alternative::TwoSided)), Unit::Probability),
            plain(comparison.adjusted_p, Unit::Probability),
            plain(ranks.map(|test| test.p_value(Alternative::TwoSided)), Unit::Probability),
            plain(comparison.cohens_d, Unit::Correlation),
            plain(comparison.cliffs_delta, Unit::Correlation),
            gain.map(|gain| number(gain, Unit::Ratio)).into(),
            welch.map_or_else(
                |undefined| undefined.to_string().into(),
                |_| verdicts::cell(comparison.difference, word),
            ),
        ]));
    }
    table
}
