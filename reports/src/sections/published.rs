//! Our figures beside published ones.

use analysis::study::{ReferenceComparison, SeriesComparison, group};
use records::{Selector, Value};
use reference_data::{Dimension, Series as Published};

use super::chart::{setting_scale, value_scale};
use super::{Experiment, Factors, cells};
use crate::model::{
    Axis, Block, Cell, Figure, Lines, Number, Panel, Point, Scale, Section, Series, Style, Table,
    Tone, Unit,
};

/// A panel with more published programs than this is split by back end.
const MOST_PROGRAMS: usize = 3;
const MOST_PANELS: usize = 24;
/// Up to this many panels each get a table of their own.
const MOST_TABLES: usize = 2;
/// A reference that nothing corresponds to is shown only if it is this small.
const MOST_UNMATCHED_SERIES: usize = 4;

struct Curve {
    label: String,
    style: Style,
    colour: usize,
    points: Vec<(Value, Number)>,
}

/// Curves that share their axes.
struct Overlay {
    title: String,
    axis: String,
    dimension: Dimension,
    /// Whether the problems differ, so that only the shapes can be laid over each other.
    is_relative: bool,
    curves: Vec<Curve>,
}

pub(super) fn add(section: &mut Section, experiment: &Experiment) {
    let comparison = match experiment.study.reference(experiment.run, experiment.name) {
        None => return,
        Some(Ok(comparison)) => comparison,
        Some(Err(error)) => {
            return section.push(Block::notice(Tone::Warning, "No comparison", error.to_string()));
        }
    };
    let ReferenceComparison { reference, matched, .. } = &comparison;
    let unmatched = if matched.is_empty() && !reference.series.is_empty() {
        " No case of this experiment corresponds to its figures."
    } else {
        ""
    };
    let source = [&reference.title, &reference.source].map(|text| text.trim_end_matches('.'));
    section.paragraph(format!(
        "Published: {} ({}). {}{unmatched}",
        source[0], source[1], reference.note
    ));

    let overlays = overlays(experiment, &comparison);
    let name = format!("{} published", experiment.title);
    let subject = match matched.is_empty() {
        true => format!("The published figures of “{}”, not measured here", source[0]),
        false => {
            format!("{}, beside the published figures of “{}”", experiment.subject(), source[0])
        }
    };
    section.push(figure(&name, &subject, &overlays, matched));
    if overlays.len() <= MOST_TABLES {
        overlays.iter().for_each(|overlay| section.push(wide_table(&name, &subject, overlay)));
    } else {
        section.push(long_table(&name, &subject, &overlays));
    }
    section.push(agreement(experiment, matched));
}

fn overlays(experiment: &Experiment, comparison: &ReferenceComparison) -> Vec<Overlay> {
    let all = &comparison.reference.series;
    if comparison.matched.is_empty() {
        let shown = all.iter().filter(|_| all.len() <= MOST_UNMATCHED_SERIES);
        let groups = group(shown, |series| [kin(series)]);
        return groups.iter().map(|series| Overlay::of_published(experiment, series)).collect();
    }
    let mut overlays = Vec::new();
    for alike in group(&comparison.matched, |one| [kin(&one.series), problem(experiment, one)]) {
        let is_crowded = programs(&alike).len() > MOST_PROGRAMS;
        let backend = |one: &&SeriesComparison| {
            [if is_crowded { one.example.case.backend.clone() } else { String::new() }]
        };
        overlays.extend(group(alike, backend).iter().map(|part| Overlay::of(experiment, part)));
    }
    overlays
}

/// Equal for series that belong in one panel.
fn kin(series: &Published) -> String {
    let mut cases = series.cases.clone();
    let programs = ["backend", "toolchain", "default"].into_iter().chain(Selector::SEARCH_KEYS);
    programs.for_each(|key| drop(cases.0.remove(key)));
    format!("{} {:?} {cases}", series.axis, series.dimension)
}

/// What varies of our problem within the experiment, apart from the axis of the series.
fn problem_factors(experiment: &Experiment, comparison: &SeriesComparison) -> Factors {
    experiment
        .factors
        .filter(|factor| factor.is_problem() && !factor.names(&comparison.series.axis))
}

fn problem(experiment: &Experiment, comparison: &SeriesComparison) -> String {
    problem_factors(experiment, comparison).label(comparison.example)
}

fn programs<'a>(comparisons: &[&'a SeriesComparison]) -> Vec<&'a str> {
    cells::distinct(comparisons.iter().map(|one| one.series.label.as_str()))
}

fn unit(dimension: Dimension) -> Unit {
    match dimension {
        Dimension::Seconds => Unit::Seconds,
        Dimension::Cycles => Unit::Cycles,
        Dimension::FlopPerSecond => Unit::FlopPerSecond,
        Dimension::BytesPerSecond => Unit::BytesPerSecond,
    }
}

fn hardware(series: &Published) -> &str {
    if series.hardware.is_empty() { "unnamed hardware" } else { &series.hardware }
}

impl Overlay {
    fn of_published(experiment: &Experiment, series: &[&Published]) -> Self {
        let curves = series.iter().enumerate();
        let curves = curves.map(|(colour, one)| Curve::published(experiment, one, true, colour));
        let (axis, dimension) = (series[0].axis.clone(), series[0].dimension);
        Self { title: String::new(), axis, dimension, is_relative: false, curves: curves.collect() }
    }

    fn of(experiment: &Experiment, comparisons: &[&SeriesComparison]) -> Self {
        let programs = programs(comparisons);
        let has_several = programs.len() > 1;
        let mut ours: Vec<Curve> = Vec::new();
        let mut theirs: Vec<Curve> = Vec::new();
        for (index, one) in comparisons.iter().enumerate() {
            let curve = Curve::measured(experiment, one, has_several, ours.len());
            let position = ours.iter().position(|known| known.label == curve.label);
            // A published curve takes the colour of its counterpart, if it is the only one.
            let colour = position.map_or(curve.colour, |_| comparisons.len() + index);
            ours.extend(position.is_none().then_some(curve));
            let curve = Curve::published(experiment, &one.series, has_several, colour);
            let is_new = theirs.iter().all(|known| known.label != curve.label);
            theirs.extend(is_new.then_some(curve));
        }
        let first = comparisons[0];
        let problem = problem(experiment, first);
        Self {
            title: match (has_several, problem.is_empty()) {
                (false, true) => programs[0].to_owned(),
                _ => problem,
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
    fn places(&self) -> Vec<&Value> {
        let points = self.curves.iter().rev().flat_map(|curve| &curve.points);
        let mut places = cells::distinct(points.map(|(at, _)| at));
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

    fn panel(&self) -> Option<Panel> {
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

impl Curve {
    fn published(experiment: &Experiment, series: &Published, named: bool, colour: usize) -> Self {
        let workload = &experiment.cases[0].case.workload;
        let number =
            |value| cells::in_custom_of(workload, Number::new(value, unit(series.dimension)));
        let program =
            if named { format!("{}, published", series.label) } else { "Published".into() };
        Self {
            label: format!("{program}, {}", hardware(series)),
            style: Style::Reference,
            colour,
            points: series.points.iter().map(|(at, value)| (at.clone(), number(*value))).collect(),
        }
    }

    fn measured(
        experiment: &Experiment,
        one: &SeriesComparison,
        named: bool,
        colour: usize,
    ) -> Self {
        let case = one.example.case;
        let number = |estimate| {
            cells::in_custom_of(&case.workload, cells::number(estimate, unit(one.series.dimension)))
        };
        let program = if named { format!("{}, ours", one.series.label) } else { "Ours".into() };
        Self {
            label: format!("{program}, {}", implementation(experiment, one)),
            style: Style::Line,
            colour,
            points: one.points.iter().map(|point| (point.at.clone(), number(point.ours))).collect(),
        }
    }
}

fn implementation(experiment: &Experiment, comparison: &SeriesComparison) -> String {
    let open = experiment
        .factors
        .without_parameters()
        .filter(|factor| !factor.is_problem() && !factor.is_in(&comparison.series.cases));
    open.with_target().label(comparison.example)
}

fn figure(name: &str, subject: &str, overlays: &[Overlay], matched: &[SeriesComparison]) -> Figure {
    let mut caption = format!("{subject}.");
    if matched.iter().any(|one| !one.same_device) {
        caption += " The devices differ, so compare shapes and rankings, not levels.";
    }
    if overlays.iter().any(|overlay| overlay.is_relative) {
        caption += " Where the problems differ, each curve is divided by its own best value.";
    }
    if overlays.len() > MOST_PANELS {
        caption += &format!(" {} more panels are left out.", overlays.len() - MOST_PANELS);
    }
    Figure::with_panels(name, caption, overlays.iter().take(MOST_PANELS).filter_map(Overlay::panel))
}

fn wide_table(name: &str, subject: &str, overlay: &Overlay) -> Table {
    let title =
        if overlay.title.is_empty() { String::new() } else { format!(" ({})", overlay.title) };
    let problems = if overlay.is_relative { " The problems differ." } else { "" };
    let labels = overlay.curves.iter().map(|curve| &curve.label);
    let caption = format!("{subject}{title}.{problems}");
    let mut table = Table::new(name, caption, [&overlay.axis].into_iter().chain(labels));
    for place in overlay.places() {
        let figures = overlay.curves.iter().map(|curve| {
            let point = curve.points.iter().find(|(at, _)| at == place);
            Cell::from(point.map(|(_, number)| number.clone().within(None)))
        });
        table.push([place.into()].into_iter().chain(figures));
    }
    table
}

fn long_table(name: &str, subject: &str, overlays: &[Overlay]) -> Table {
    let columns = ["Problem", "Curve", "Axis", "At", "Figure"];
    let mut table = Table::new(name, format!("{subject}."), columns).detail();
    for overlay in overlays {
        for curve in &overlay.curves {
            for (at, number) in &curve.points {
                let names = [&overlay.title, &curve.label, &overlay.axis].map(Cell::from);
                table.push(names.into_iter().chain([at.into(), number.clone().into()]));
            }
        }
    }
    table
}

fn agreement(experiment: &Experiment, matched: &[SeriesComparison]) -> Table {
    let caption = format!(
        "Agreement with the published curves: {}. A rank correlation of 1 means the same order of \
         points. The shape gap is the largest factor between the curves once one is scaled onto \
         the other. Levels are compared only on the same device and problem.",
        experiment.subject()
    );
    let columns = [
        "Series",
        "Published on",
        "Ours",
        "Points",
        "Best published",
        "Best here",
        "Rank correlation",
        "Shape gap",
        "Ours / published",
    ];
    let mut table = Table::new(format!("{} agreement", experiment.title), caption, columns);
    table.is_detail = matched.len() > MOST_PANELS;
    for one in matched {
        let (published_best, our_best) = one.best_at().filter(|_| one.points.len() > 1).unzip();
        let open =
            problem_factors(experiment, one).filter(|factor| !factor.is_in(&one.series.cases));
        let mut ours = vec![implementation(experiment, one), open.label(one.example)];
        ours.retain(|part| !part.is_empty());
        table.push([
            (&one.series.label).into(),
            hardware(&one.series).into(),
            ours.join(", ").into(),
            one.points.len().into(),
            published_best.into(),
            our_best.into(),
            one.rank_correlation().ok().map(|rho| Number::new(rho, Unit::Correlation)).into(),
            one.shape_deviation().ok().map(|gap| Number::new(gap, Unit::Ratio)).into(),
            one.absolute_ratio().map(|ratio| Number::new(ratio, Unit::Ratio)).into(),
        ]);
    }
    table
}
