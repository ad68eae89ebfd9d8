//! The cases that a suite lists: their figure and their table.

use analysis::study::CaseSummary;
use records::{Stage, Status};

use super::chart::{Chart, Mark};
use super::factors::{Factor, Factors};
use super::{Experiment, cells, distributions};
use crate::model::{Cell, Number, Section, Table, Unit, counted};

type Reading = fn(&CaseSummary) -> Option<Number>;

pub(super) fn add(section: &mut Section, experiment: &Experiment) {
    let (online, launches): (Vec<_>, Vec<_>) = experiment
        .at_stage(Stage::Listed)
        .into_iter()
        .partition(|summary| !cells::online_mode(summary).is_empty());
    if !launches.is_empty() {
        let factors = Factors::of(&launches);
        let chart = chart(experiment, &launches, factors.clone());
        section.extend(chart.figures());
        section.extend(achieved_occupancy(&chart).figures());
        if chart.axis().is_none() {
            section.push(distributions::of_cases(experiment, &launches, &factors));
        }
        let is_iterated = launches[0].case.workload == "prk-stencil";
        let remark = if is_iterated { " A time is that of one iteration." } else { "" };
        section.push(table(experiment, &experiment.title, remark, &launches));
    }
    if !online.is_empty() {
        let name = format!("{} online", experiment.title);
        section.push(table(experiment, &name, " A time is the total of many launches.", &online));
    }
}

/// Rates where the work differs from case to case, or where the rate is what is asked for.
pub(super) fn chart<'a>(
    experiment: &Experiment,
    cases: &[&'a CaseSummary<'a>],
    factors: Factors,
) -> Chart<'a> {
    let work = cases[0].case.work;
    let wants_rate = matches!(&*cases[0].case.workload, "prk-stencil" | "copy")
        || cases.iter().any(|summary| summary.case.work != work);
    let timed = || cases.iter().filter(|summary| summary.estimate.is_some());
    let rates: [(&str, Reading); 2] = [("Rate", cells::flop_rate), ("Bandwidth", cells::bandwidth)];
    let rate =
        rates.into_iter().find(|(_, read)| wants_rate && timed().all(|one| read(one).is_some()));
    let (measure, read) = rate.unwrap_or((experiment.measure(), cells::figure));
    Chart {
        name: experiment.title.clone(),
        measure,
        subject: experiment.subject_and_problem_of(cases),
        remark: "",
        factors,
        marks: timed().filter_map(|summary| Some((*summary, read(summary)?))).collect(),
        rules: Vec::new(),
    }
}

/// Every CUDA launch has these metrics; they are shown where a case asks for an occupancy.
fn residency(summary: &CaseSummary, metric: &str) -> Option<f64> {
    summary.metric(metric).filter(|_| summary.case.parameters.contains_key("occupancy"))
}

fn achieved(summary: &CaseSummary) -> Option<Number> {
    Some(Number::fraction(residency(summary, "achieved_occupancy")? / 100.0))
}

/// Empty unless the axis of `timing` is the occupancy that was asked for.
fn achieved_occupancy<'a>(timing: &Chart<'a>) -> Chart<'a> {
    let is_swept = timing.axis() == Some(Factor::Parameter("occupancy".to_owned()));
    let mark = |(summary, _): &Mark<'a>| Some((*summary, achieved(summary)?));
    Chart {
        name: format!("{} achieved", timing.name),
        measure: "Achieved occupancy",
        subject: timing.subject.clone(),
        remark: " What is achieved follows from the number of blocks that the driver keeps resident.",
        factors: timing.factors.clone(),
        marks: timing.marks.iter().filter(|_| is_swept).filter_map(mark).collect(),
        rules: Vec::new(),
    }
}

/// A row for each case, with a column for each factor.
pub(super) fn table(
    experiment: &Experiment,
    name: &str,
    remark: &str,
    cases: &[&CaseSummary],
) -> Table {
    let factors = if experiment.is_imported() { Factors::default() } else { Factors::of(cases) };
    let is_named =
        factors.split(cases, |summary| summary).len() < cases.len() || factors.0.is_empty();
    let results = [
        experiment.measure(),
        "Rate",
        "Bandwidth",
        "Resident blocks",
        "Achieved occupancy",
        "Note",
    ];
    let columns = ["Case".to_owned()].into_iter().chain(factors.titles());
    let (merged, cases): (Vec<&CaseSummary>, Vec<_>) =
        cases.iter().partition(|summary| summary.status == Status::Merged);
    let merged = match merged.len() {
        0 => String::new(),
        count => {
            format!(" Left out: {} with the same launch as another.", counted(count, "setting"))
        }
    };
    let subject = experiment.subject_and_problem_of(&cases);
    let caption = format!("Results of {subject}, as medians over rounds.{remark}{merged}");
    let mut table = Table::new(name, caption, columns.chain(results.map(str::to_owned)));

    for summary in cases {
        let rate = |read: Reading| Cell::from(read(summary).map(Number::without_interval));
        let results = [
            cells::figure(summary).into(),
            rate(cells::flop_rate),
            rate(cells::bandwidth),
            residency(summary, "resident_blocks")
                .map(|blocks| Number::new(blocks, Unit::Count))
                .into(),
            achieved(summary).into(),
            note(summary),
        ];
        let name = Cell::from(is_named.then_some(&summary.case.name));
        table.push([name].into_iter().chain(factors.cells(summary)).chain(results));
    }
    table
}

fn note(summary: &CaseSummary) -> Cell {
    match summary.status {
        Status::Ok if !summary.result.is_finished() => {
            format!("{} of {} rounds", summary.rounds.len(), summary.case.planned_rounds).into()
        }
        Status::Ok if summary.case.is_default && summary.case.stage == Stage::Finalist => {
            "default".into()
        }
        Status::Ok => Cell::Empty,
        status => cells::status(status),
    }
}
