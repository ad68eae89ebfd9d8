//! Our curves and the published ones, sorted into panels.

use analysis::study::{ReferenceComparison, SeriesComparison, group};
use records::{Selector, Value};
use reference_data::{Dimension, Series as Published};

use super::curve::Curve;
use crate::model::{Axis, Lines, Number, Panel, Point, Scale, Series, Unit};

use crate::sections::Experiment;
use crate::sections::scales::{setting_scale, value_scale};
use crate::wording::{distinct, joined};

/// A panel with more published programs than this is split by back end.
const MOST_PROGRAMS: usize = 3;
/// A reference that nothing corresponds to is shown only if it is this small.
const MOST_UNMATCHED_SERIES: usize = 4;

/// Curves that share their axes.
pub(super) struct Overlay {
    pub title: String,
    pub axis: String,
    dimension: Dimension,
    /// Whether the problems differ, so that only the shapes can be laid over each other.
    pub is_relative: bool,
    pub curves: Vec<Curve>,
}

/// Equal for series that belong in one panel.
fn kin(series: &Published) -> String {
    let mut cases = series.cases.clone();
    let programs = ["backend", "toolchain", "default"].into_iter().chain(Selector::SEARCH_KEYS);
    programs.for_each(|key| drop(cases.0.remove(key)));
    format!("{} {:?} {cases}", series.axis, series.dimension)
}

/// What varies of our problem within the experiment, apart from the axis of the series.
fn problem(experiment: &Experiment, comparison: &SeriesComparison) -> String {
    let axis = &comparison.series.axis;
    experiment
        .factors
        .filter(|factor| factor.is_problem() && !factor.names(axis))
        .label(comparison.example)
}

fn programs<'a>(comparisons: &[&'a SeriesComparison]) -> Vec<&'a str> {
    distinct(comparisons.iter().map(|one| one.series.label.as_str()))
}

/// What all `labels` begin with, up to a comma: `GEMM, ` of `GEMM, CUDA` and `GEMM, SYCL`.
fn shared_start<'a>(labels: &[&'a str]) -> &'a str {
    let first = labels[0];
    let starts = first.rmatch_indices(", ").map(|(index, comma)| &first[..index + comma.len()]);
    let mut starts = (labels.len() == 1).then_some(first).into_iter().chain(starts);
    starts.find(|start| labels.iter().all(|label| label.starts_with(start))).unwrap_or_default()
}

impl Overlay {
    pub fn all(experiment: &Experiment, comparison: &ReferenceComparison) -> Vec<Self> {
        let all = &comparison.reference.series;
        if comparison.matched.is_empty() {
            let shown = all.iter().filter(|_| all.len() <= MOST_UNMATCHED_SERIES);
            let groups = group(shown, |series| [kin(series)]);
            return groups.iter().map(|series| Self::of_published(experiment, series)).collect();
        }
        let mut overlays = Vec::new();
        for alike in group(&comparison.matched, |one| [kin(&one.series), problem(experiment, one)])
        {
            let is_crowded = programs(&alike).len() > MOST_PROGRAMS;
            let backend = |one: &&SeriesComparison| {
                [if is_crowded { one.example.case.backend.clone() } else { String::new() }]
            };
            overlays.extend(group(alike, backend).iter().map(|part| Self::of(experiment, part)));
        }
        overlays
    }

    fn of_published(experiment: &Experiment, series: &[&Published]) -> Self {
        let curves = series.iter().enumerate();
        let curves =
            curves.map(|(colour, one)| Curve::published(experiment, one, &one.label, colour));
        let (axis, dimension) = (series[0].axis.clone(), series[0].dimension);
        Self { title: String::new(), axis, dimension, is_relative: false, curves: curves.collect() }
    }

    fn of(experiment: &Experiment, comparisons: &[&SeriesComparison]) -> Self {
        let programs = programs(comparisons);
        let shared = shared_start(&programs);
        let program = |one: &SeriesComparison| one.series.label[shared.len()..].to_owned();
        let mut ours: Vec<Curve> = Vec::new();
        let mut theirs: Vec<Curve> = Vec::new();
        // A published curve has the colour of its first counterpart.
        for (colour, one) in comparisons.iter().enumerate() {
            let curve = Curve::measured(experiment, one, &program(one), colour);
            let is_new = ours.iter().all(|known| known.label != curve.label);
            ours.extend(is_new.then_some(curve));
            let curve = Curve::published(experiment, &one.series, &program(one), colour);
            let is_new = theirs.iter().all(|known| known.label != curve.label);
            theirs.extend(is_new.then_some(curve));
        }
        let first = comparisons[0];
        let problem = problem(experiment, first);
        Self {
            title: match programs.len() {
                1 if !problem.is_empty() => problem,
                _ => joined([shared.trim_end_matches(", ").to_owned(), problem], ", "),
            },
            axis: first.series.axis.clone(),
            dimension: first.series.dimension,
            is_relative: comparisons.iter().any(|one| !one.same_problem),
            curves: ours.into_iter().chain(theirs).collect(),
        }
    }

    fn measure(&self) -> &'static str {
        match self.dimension {
            Dimension::Seconds => "Time",
            Dimension::Cycles => "Cost",
            Dimension::FlopPerSecond => "Rate",
            Dimension::BytesPerSecond => "Bandwidth",
        }
    }

    /// Numbers in rising order; words in the order of the publication.
    pub fn places(&self) -> Vec<&Value> {
        let points = self.curves.iter().rev().flat_map(|curve| &curve.points);
        let mut places = distinct(points.map(|(at, _)| at));
        if places.iter().all(|at| at.as_number().is_some()) {
            places.sort();
        }
        places
    }

    /// The points of `curve` as they are drawn: over its own best, where problems differ.
    fn drawn<'c>(&self, curve: &'c Curve) -> Vec<(&'c Value, Number)> {
        let values = curve.points.iter().map(|(_, number)| number.value);
        let best = values.reduce(if self.dimension.is_rate() { f64::max } else { f64::min });
        let drawn = |number: &Number| match best {
            Some(best) if self.is_relative && best > 0.0 => {
                Some(number.divided_by(best, Unit::Ratio))
            }
            _ => (!self.is_relative).then(|| number.clone()),
        };
        curve.points.iter().filter_map(|(at, number)| Some((at, drawn(number)?))).collect()
    }

    pub fn panel(&self) -> Option<Panel> {
        let places = self.places();
        let numeric: Option<Vec<f64>> = places.iter().map(|at| at.as_number()).collect();
        let x = |at: &Value| {
            let index = places.iter().position(|known| *known == at).unwrap_or_default();
            numeric.as_ref().map_or(index as f64, |numbers| numbers[index])
        };
        let names = || Scale::Categories(places.iter().map(ToString::to_string).collect());
        let curves: Vec<_> = self.curves.iter().map(|curve| (curve, self.drawn(curve))).collect();
        let mut numbers = curves.iter().flat_map(|(_, points)| points).map(|(_, number)| number);
        let (label, scale) = match self.is_relative {
            true => (format!("{} over the curve's best", self.measure()), Scale::Linear),
            false => (self.measure().to_owned(), value_scale(numbers.clone().map(|one| one.value))),
        };
        let mut plot = Lines::new(
            Axis::new(
                &self.axis,
                Unit::Exact,
                numeric.as_deref().map_or_else(names, setting_scale),
            ),
            Axis::new(label, numbers.next()?.unit.clone(), scale),
        );
        for (curve, points) in &curves {
            let mut points: Vec<_> = points.iter().map(|(at, y)| Point::of(x(at), y)).collect();
            points.sort_by(|a, b| a.x.total_cmp(&b.x));
            plot.series.push(Series::new(&curve.label, curve.style, points).coloured(curve.colour));
        }
        Some(Panel::new(&self.title, plot))
    }
}
