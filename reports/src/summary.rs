//! What a terminal shows at the end of a run. It stays short, however large the run.

use analysis::study::{CaseSummary, Pick, Study, group};
use records::{Run, Stage, describe};

use crate::model::{Block, Cell, Document, Number, Table, counted};
use crate::render;
use crate::sections::{Experiment, cells, failures, notices};

/// A run with no more quotable cases than this shows each of them.
const FEW_CASES: usize = 40;
/// An experiment with more groups than this gets one line.
const MOST_GROUPS: usize = 18;

pub fn summary(run: &Run) -> String {
    let study = Study::new(std::slice::from_ref(run));
    let shows_all = study.cases.iter().filter(|summary| summary.is_quotable()).count() <= FEW_CASES;
    let mut lead = Vec::new();
    for experiment in Experiment::all(&study) {
        lead.extend(experiment.by_quantity().iter().map(|part| results(part, shows_all)));
    }
    lead.push(failures::table(&study, |summary| summary.result.fails_the_run()).into());
    lead.extend(notices::disturbance(&study.cases));
    lead.push(Block::Paragraph { text: failures::tally(&study) });
    render::text(&Document { lead, ..Document::default() })
}

fn results(experiment: &Experiment, shows_all: bool) -> Block {
    let quotable: Vec<_> =
        experiment.cases.iter().copied().filter(|one| one.is_quotable()).collect();
    let groups = group(quotable.iter().copied(), |summary| {
        let case = summary.case;
        [case.variant.clone(), case.target(), describe(&case.problem), cells::online_mode(summary)]
    });
    if shows_all || quotable.len() <= MOST_GROUPS && groups.len() == quotable.len() {
        return table(experiment, &quotable, "").into();
    }
    if groups.len() > MOST_GROUPS {
        return Block::Paragraph { text: range(experiment, &quotable) };
    }
    let best = groups.into_iter().filter_map(Pick::best).map(|pick| pick.summary);
    table(experiment, &best.collect::<Vec<_>>(), ", the fastest setting of each").into()
}

fn table(experiment: &Experiment, cases: &[&CaseSummary], remark: &str) -> Table {
    let all = &experiment.factors;
    let factors = all.without_parameters().with_target();
    let is_named = experiment.is_imported();
    let columns =
        [if is_named { "Case" } else { "" }.to_owned()].into_iter().chain(factors.titles());
    let rest = ["Setting", experiment.measure(), "Rate", "Bandwidth"].map(str::to_owned);
    let mut table = Table::new("", format!("{}{remark}", experiment.title), columns.chain(rest));
    for summary in cases {
        let is_default = summary.case.stage == Stage::Finalist && summary.case.is_default;
        let setting = all.parameters().label(summary) + if is_default { " (default)" } else { "" };
        let name = Cell::from(is_named.then_some(&summary.case.name));
        let rates = [cells::flop_rate(summary), cells::bandwidth(summary)];
        let rates = rates.map(|rate| Cell::from(rate.map(Number::without_interval)));
        let results = [setting.into(), cells::figure(summary).into()].into_iter().chain(rates);
        table.push([name].into_iter().chain(factors.cells(summary)).chain(results));
    }
    table
}

fn range(experiment: &Experiment, cases: &[&CaseSummary]) -> String {
    let mut figures: Vec<_> = cases.iter().filter_map(|summary| cells::figure(summary)).collect();
    figures.sort_by(|a, b| a.value.total_cmp(&b.value));
    let ends = figures.first().zip(figures.last());
    ends.map_or_else(String::new, |(least, most)| {
        format!("{}: {}, from {least} to {most}", experiment.title, counted(figures.len(), "case"))
    })
}
