//! Box plots of raw samples. They describe; no interval rests on them.

use analysis::stats::Description;
use analysis::study::{CaseSummary, Study};

use super::factors::{Factor, Factors};
use super::scales::value_scale;
use super::{Experiment, labels};
use crate::model::{Axis, BoxPlot, Boxes, Figure, Rule, Scale, Unit};

const MOST_BOXES: usize = 12;
/// Fewer samples than this have no quartiles worth drawing.
const FEWEST_SAMPLES: usize = 5;

pub(super) const LEGEND: &str =
    "A box spans the quartiles, its line is the median, and its whiskers reach the extremes.";

/// Every value is divided by `unit`.
pub(super) fn box_plot(category: &str, values: &Description, unit: f64) -> BoxPlot {
    BoxPlot {
        category: category.to_owned(),
        series: String::new(),
        whiskers: (values.min / unit, values.max / unit),
        quartiles: (values.lower_quartile / unit, values.upper_quartile / unit),
        median: values.median / unit,
    }
}

fn samples_of<'a>(summary: &'a CaseSummary) -> Option<&'a Description> {
    summary.samples.as_ref().filter(|samples| samples.count >= FEWEST_SAMPLES)
}

/// Empty if there are too many cases to draw.
pub(super) fn of_cases(
    experiment: &Experiment,
    cases: &[&CaseSummary],
    factors: &Factors,
) -> Figure {
    let is_named = experiment.is_imported() || factors.0.is_empty();
    let targets = factors.filter(|factor| *factor == Factor::Target && factors.0.len() > 1);
    let others = factors.filter(|factor| !targets.0.contains(factor));
    let boxes = cases.iter().filter(|_| cases.len() <= MOST_BOXES).filter_map(|summary| {
        let (category, series) = match is_named {
            true => (summary.case.name.clone(), String::new()),
            false => (others.label(summary), targets.label(summary)),
        };
        Some(BoxPlot { series, ..box_plot(&category, samples_of(summary)?, 1.0) })
    });
    let boxes: Vec<_> = boxes.collect();
    let scale = match value_scale(boxes.iter().flat_map(|one| <[f64; 2]>::from(one.whiskers))) {
        Scale::Log => Scale::Log,
        _ => Scale::Linear,
    };
    let value = Axis::new(experiment.measure(), Unit::of(&cases[0].case.quantity), scale);
    let caption = format!("The samples of all rounds of {}. {LEGEND}", experiment.subject());
    let plot = Boxes { value, boxes, rules: Vec::new() };
    Figure::new(format!("{} samples", experiment.title), caption, plot)
}

/// The quoted cases whose samples scatter most. Empty for a study so small that all are drawn.
pub(super) fn of_noisiest(study: &Study) -> Figure {
    let quoted =
        study.cases.iter().filter(|one| one.is_quotable() && !one.case.quantity.is_signed());
    let mut cases: Vec<_> = quoted.filter_map(|one| Some((one, samples_of(one)?))).collect();
    let width = |samples: &Description| samples.upper_quartile / samples.lower_quartile;
    cases.sort_by(|a, b| width(b.1).total_cmp(&width(a.1)));
    let shown = if cases.len() > MOST_BOXES { 8 } else { 0 };
    let boxes = cases[..shown].iter().map(|(summary, samples)| {
        box_plot(&labels::in_run(study, summary.run, &summary.case.name), samples, samples.median)
    });
    let plot = Boxes {
        value: Axis::new("Sample over the median of its case", Unit::Ratio, Scale::Log),
        boxes: boxes.collect(),
        rules: vec![Rule::new("", 1.0)],
    };
    let caption = format!("The {shown} quoted cases whose samples scatter most. {LEGEND}");
    Figure::new("noisiest cases", caption, plot)
}
