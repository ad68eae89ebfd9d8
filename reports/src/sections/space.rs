//! Tuning spaces: what was screened, where it is fast, and the finalists.

use std::collections::BTreeMap;

use analysis::stats::Description;
use analysis::study::{CaseSummary, Pick, group};
use records::{Stage, Value};

use super::factors::{Factor, Factors};
use super::{Experiment, cells, distributions, sweep};
use crate::model::{
    Axis, Boxes, Figure, Headline, HeatMap, Number, Panel, Scale, Section, Table, Unit,
};

const MOST_PANELS: usize = 12;
const MOST_BOXES: usize = 30;

/// One variant on one back end at one problem.
struct Space<'a> {
    label: String,
    example: &'a CaseSummary<'a>,
    screened: usize,
    /// The screened points that ran, each with its time over that of the fastest.
    slowdowns: Vec<(&'a CaseSummary<'a>, f64)>,
    finalists: Vec<&'a CaseSummary<'a>>,
}

impl<'a> Space<'a> {
    fn new(cases: Vec<&'a CaseSummary<'a>>, factors: &Factors) -> Self {
        let example = cases[0];
        let (finalists, screened): (Vec<_>, Vec<_>) =
            cases.into_iter().partition(|summary| summary.case.stage == Stage::Finalist);
        let costs = screened.iter().filter_map(|summary| Some((*summary, summary.cost()?)));
        let costs = costs.filter(|_| !example.case.quantity.is_signed());
        let fastest = costs.clone().map(|(_, cost)| cost).fold(f64::INFINITY, f64::min);
        Self {
            label: factors.label(example),
            example,
            screened: screened.len(),
            slowdowns: costs.map(|(summary, cost)| (summary, cost / fastest)).collect(),
            finalists,
        }
    }

    fn best(&self) -> Option<&'a CaseSummary<'a>> {
        Pick::best(self.finalists.iter().copied()).map(|pick| pick.summary)
    }

    /// The least slowdown at each combination of the values of `factors`.
    fn least_by(&self, factors: &Factors) -> BTreeMap<Vec<Option<Value>>, f64> {
        let mut least = BTreeMap::new();
        for (summary, slowdown) in &self.slowdowns {
            let known = least.entry(factors.key(summary)).or_insert(*slowdown);
            *known = known.min(*slowdown);
        }
        least
    }
}

pub(super) fn add(section: &mut Section, experiment: &Experiment) {
    let mut cases = experiment.cases.clone();
    cases.retain(|summary| summary.case.stage != Stage::Listed);
    let all = Factors::of(&cases);
    let factors = all.without_parameters().with_target();
    let groups = factors.split(cases, |summary| summary).into_iter();
    let mut spaces: Vec<_> = groups.map(|cases| Space::new(cases, &factors)).collect();
    // The back ends of one problem stand side by side.
    spaces.sort_by_key(|space| &space.example.case.problem);
    if spaces.is_empty() {
        return;
    }
    section.push(headlines(experiment, &spaces));
    section.push(overview(experiment, &spaces, &factors, &all.parameters()));
    let winners: Vec<_> = spaces.iter().filter_map(Space::best).collect();
    if !winners.is_empty() {
        let mut chart =
            sweep::chart(experiment, &winners, Factors::of(&winners).without_parameters());
        chart.name += " best";
        chart.remark = " Each value is that of the fastest finalist.";
        section.extend(chart.figures());
    }
    section.push(spread(experiment, &spaces));
    for alike in group(&spaces, |space| [space.example.case.variant.clone()]) {
        section.push(heat_maps(experiment, &alike));
    }
    let name = format!("{} finalists", experiment.title);
    let remark = " These finalists were measured again in fresh rounds, after screening.";
    section.push(
        sweep::table(experiment, &name, remark, &experiment.at_stage(Stage::Finalist)).detail(),
    );
}

/// Of the last problem alone, which is the largest.
fn headlines(experiment: &Experiment, spaces: &[Space]) -> Vec<Headline> {
    let headline = |space: &Space| {
        let best = space.best()?;
        let number = cells::flop_rate(best).or_else(|| cells::figure(best))?;
        let name = format!("{} {} best", experiment.title, space.label);
        Some(Headline::new(name, format!("Fastest finalist: {}", space.label), number))
    };
    let largest = spaces.last().map(|space| &space.example.case.problem);
    let spaces = spaces.iter().filter(|space| Some(&space.example.case.problem) == largest);
    spaces.filter_map(headline).collect()
}

fn overview(
    experiment: &Experiment,
    spaces: &[Space],
    factors: &Factors,
    parameters: &Factors,
) -> Table {
    let caption = format!(
        "The tuning spaces of {}. Points were screened in one round each. The figures here come \
         from fresh rounds of the finalists, since the timing that picked a point flatters it.",
        experiment.subject()
    );
    let results = ["Points", "Ran", "Default", "Fastest finalist", "Rate", "Its setting"];
    let columns = factors.titles().chain(results.map(str::to_owned));
    let mut table = Table::new(format!("{} spaces", experiment.title), caption, columns);
    for space in spaces {
        let default = space.finalists.iter().find(|summary| summary.case.is_default);

        let best = space.best();
        table.push(factors.cells(space.example).chain([
            space.screened.into(),
            space.slowdowns.len().into(),
            default.and_then(|summary| cells::bare_figure(summary)).into(),
            best.and_then(cells::figure).into(),
            best.and_then(cells::flop_rate).map(Number::without_interval).into(),
            best.map(|summary| parameters.label(summary)).into(),
        ]));
    }
    table
}

fn slowdown_axis() -> Axis {
    Axis::new("Time over the fastest", Unit::Ratio, Scale::Log)
}

fn spread(experiment: &Experiment, spaces: &[Space]) -> Figure {
    let boxes = spaces.iter().filter(|space| space.slowdowns.len() > 4).filter_map(|space| {
        let slowdowns: Vec<f64> = space.slowdowns.iter().map(|(_, slowdown)| *slowdown).collect();
        Some(distributions::box_plot(&space.label, &Description::of(&slowdowns).ok()?, 1.0))
    });
    let boxes = boxes.filter(|_| spaces.len() <= MOST_BOXES).collect();
    let caption = format!(
        "How the screened points of each space spread in {}. {}",
        experiment.subject(),
        distributions::LEGEND
    );
    let plot = Boxes { value: slowdown_axis(), boxes, rules: Vec::new() };
    Figure::new(format!("{} spread", experiment.title), caption, plot)
}

/// A panel for each space of one variant, over the two parameters that matter most.
fn heat_maps(experiment: &Experiment, spaces: &[&Space]) -> Figure {
    let points = spaces.iter().flat_map(|space| &space.slowdowns).map(|(summary, _)| *summary);
    let mut parameters = Factors::of(&points.collect::<Vec<_>>()).parameters();
    // What the worst value of a parameter costs, with all the others at their best.
    let weight = |factor: &Factor| -> f64 {
        let alone = Factors(vec![factor.clone()]);
        spaces
            .iter()
            .map(|space| space.least_by(&alone).into_values().fold(1.0, f64::max).ln())
            .sum()
    };
    let mut weighed: Vec<_> = parameters.0.drain(..).map(|one| (weight(&one), one)).collect();
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
    let others = if weighed.len() > 2 { ", with the other parameters at their best" } else { "" };
    let mut pair = Factors(weighed.into_iter().take(2).map(|(_, factor)| factor).collect());
    pair.0.sort();

    let variant = &spaces[0].example.case.variant;
    let shown = &spaces[spaces.len().saturating_sub(MOST_PANELS)..];
    let omitted = match spaces.len() - shown.len() {
        0 => String::new(),
        count => format!(" {count} more spaces are left out."),
    };
    let caption = format!(
        "The tuning space of the {variant} variant in {}. A cell is one screening time over that of \
         the fastest point{others}; a blank one has no point that ran.{omitted}",
        experiment.subject()
    );
    let panels =
        shown.iter().filter_map(|space| Some(Panel::new(&space.label, heat_map(space, &pair)?)));
    Figure::with_panels(format!("{} {variant} space", experiment.title), caption, panels)
}

fn heat_map(space: &Space, pair: &Factors) -> Option<HeatMap> {
    let values_of = |factor: &Factor| factor.values(space.slowdowns.iter().map(|point| point.0));
    let (x, y) = (pair.0.first()?, pair.0.get(1));
    let columns = values_of(x);
    let rows: Vec<Option<Value>> =
        y.map_or(vec![None], |y| values_of(y).into_iter().map(Some).collect());
    let least = space.least_by(pair);
    let cell = |column: &Value, row: &Option<Value>| {
        least.get(&[Some(column.clone()), row.clone()][..pair.0.len()]).copied()
    };
    Some(HeatMap {
        x_label: x.title(),
        y_label: y.map(Factor::title).unwrap_or_default(),
        values: rows.iter().map(|row| columns.iter().map(|one| cell(one, row)).collect()).collect(),
        columns: columns.iter().map(ToString::to_string).collect(),
        rows: rows
            .iter()
            .map(|row| row.as_ref().map(ToString::to_string).unwrap_or_default())
            .collect(),
        value: slowdown_axis(),
    })
}
