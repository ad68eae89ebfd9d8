//! What `tune` found: the best configuration of each space, as text, JSON or a C header.

mod header;

use analysis::stats::Difference;
use analysis::study::{CaseSummary, SearchScenario, Study};
use records::{Run, Settings, describe};
use serde::Serialize;

pub use header::header;

use crate::model::{Block, Cell, Document, Table};
use crate::render;
use crate::sections::{cells, failures};
use crate::wording::{distinct, listed};

/// A space's fastest finalist, in rounds that had no part in picking the finalists.
struct Best<'a> {
    scenario: &'a SearchScenario<'a>,
    winner: &'a CaseSummary<'a>,
}

fn each_best<T>(run: &Run, present: impl FnOnce(&Study<'_>, Vec<Best<'_>>) -> T) -> T {
    let study = Study::new(std::slice::from_ref(run));
    let scenarios = study.search_scenarios();
    let bests = scenarios
        .iter()
        .filter_map(|scenario| Some(Best { scenario, winner: scenario.winner?.summary }));
    present(&study, bests.collect())
}

impl Best<'_> {
    fn verdict(&self) -> &'static str {
        let estimate = self.scenario.gain.and_then(|gain| gain.estimate().ok());
        let lacks_interval = estimate.is_some_and(|gain| gain.interval.is_err());
        match self.scenario.gain.map(|gain| gain.difference) {
            _ if self.winner.case.is_default => "is the default",
            Some(Difference::Larger) => "faster than the default",
            Some(Difference::Equivalent) => "the same as the default",
            Some(_) if lacks_interval => "cannot be tested: too few rounds, or they do not vary",
            Some(_) => "not shown to be faster",
            None => "the default did not run",
        }
    }
}

pub fn text(run: &Run) -> String {
    each_best(run, |study, bests| {
        let devices = distinct(bests.iter().map(|best| best.winner.device().to_owned()));
        let figure = cells::figure_heading(bests.iter().map(|best| best.winner));
        let columns =
            ["Experiment", "Variant", "Back end", "Problem", "Best", figure, "Gain", "Verdict"];
        let mut table =
            Table::new("best", format!("The best configurations on {}", listed(&devices)), columns);
        for best in &bests {
            let case = best.winner.case;
            let words = [
                case.experiment.clone(),
                case.variant.clone(),
                case.target(),
                describe(&case.problem),
                describe(&case.parameters),
            ];
            let numbers =
                [cells::figure(best.winner), best.scenario.gain.as_ref().and_then(cells::ratio)];
            table.push(
                words
                    .map(Cell::from)
                    .into_iter()
                    .chain(numbers.map(Cell::from))
                    .chain([best.verdict().into()]),
            );
        }
        let failed = failures::table(study, |summary| summary.result.fails_the_run());
        let lead =
            vec![table.into(), failed.into(), Block::Paragraph { text: failures::tally(study) }];
        render::text(&Document { lead, ..Document::default() })
    })
}

#[derive(Serialize)]
struct Configuration<'a> {
    experiment: &'a str,
    workload: &'a str,
    variant: &'a str,
    backend: &'a str,
    toolchain: &'a str,
    device: &'a str,
    problem: &'a Settings,
    parameters: &'a Settings,
    time_s: Option<f64>,
    default_parameters: Option<&'a Settings>,
    default_time_s: Option<f64>,
    gain: Option<f64>,
    gain_interval: Option<[f64; 2]>,
    verdict: &'static str,
    is_exhaustive: bool,
}

pub fn json(run: &Run) -> String {
    each_best(run, |_, bests| {
        let configurations: Vec<Configuration<'_>> = bests.iter().map(configuration).collect();
        format!("{:#}\n", serde_json::json!({ "best": configurations }))
    })
}

fn configuration<'a>(best: &Best<'a>) -> Configuration<'a> {
    let Best { scenario, winner } = best;
    let seconds =
        |summary: &CaseSummary<'_>| summary.cost().filter(|_| summary.case.quantity.is_seconds());
    let gain = scenario.gain.and_then(|gain| gain.estimate().ok());
    Configuration {
        experiment: &winner.case.experiment,
        workload: &winner.case.workload,
        variant: &winner.case.variant,
        backend: &winner.case.backend,
        toolchain: &winner.case.toolchain,
        device: winner.device(),
        problem: &winner.case.problem,
        parameters: &winner.case.parameters,
        time_s: seconds(winner),
        default_parameters: scenario.default.map(|default| &default.case.parameters),
        default_time_s: scenario.default.and_then(seconds),
        gain: gain.map(|gain| gain.value).or(winner.case.is_default.then_some(1.0)),
        gain_interval: gain
            .and_then(|gain| gain.interval.ok())
            .map(|interval| [interval.low, interval.high]),
        verdict: best.verdict(),
        is_exhaustive: scenario.is_exhaustive,
    }
}
