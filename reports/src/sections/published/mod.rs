//! Our figures beside published ones.

mod curve;
mod overlay;

use analysis::study::{ReferenceComparison, SeriesComparison};
use records::Value;

use self::curve::open_factors;
use self::overlay::Overlay;
use super::Experiment;
use crate::model::{Block, Cell, Figure, Number, Section, Table, Tone, Unit};

const MOST_PANELS: usize = 24;
/// Up to this many panels each get a table of their own.
const MOST_TABLES: usize = 2;

pub(super) fn section(experiment: &Experiment) -> Section {
    let mut section = Section::new("Beside the published work");
    match experiment.study.reference(experiment.run, experiment.name) {
        None => {}
        Some(Ok(comparison)) => compare(&mut section, experiment, &comparison),
        Some(Err(error)) => {
            section.push(Block::notice(Tone::Warning, "No comparison", error.to_string()));
        }
    }
    section
}

fn compare(section: &mut Section, experiment: &Experiment, comparison: &ReferenceComparison) {
    let ReferenceComparison { reference, matched, .. } = comparison;
    let [title, source] =
        [&reference.title, &reference.source].map(|text| text.trim_end_matches('.'));
    let unmatched = if matched.is_empty() && !reference.series.is_empty() {
        " No case of this experiment corresponds to its figures."
    } else {
        ""
    };
    section.paragraph(format!("“{title}”. {source}. {}{unmatched}", reference.note));

    let overlays = Overlay::all(experiment, comparison);
    let name = format!("{} published", experiment.title);
    let subject = if matched.is_empty() {
        format!("The published figures of “{title}”, not measured here")
    } else {
        let is_picked = matched.iter().flat_map(|one| &one.points).any(|point| point.out_of > 1);
        let picked = if is_picked { " (the fastest setting at each point)" } else { "" };
        format!(
            "Results of {}{picked}, beside the published figures of “{title}”",
            experiment.subject()
        )
    };
    section.push(figure(&name, &subject, &overlays, matched));
    if overlays.len() <= MOST_TABLES {
        overlays.iter().for_each(|overlay| section.push(wide_table(&name, &subject, overlay)));
    } else {
        section.push(long_table(&name, &subject, &overlays));
    }
    section.push(agreement(experiment, matched));
}

fn figure(name: &str, subject: &str, overlays: &[Overlay], matched: &[SeriesComparison]) -> Figure {
    let mut caption = format!("{subject}.");
    if let Some(other) = matched.iter().find(|one| !one.same_device) {
        let is_unnamed = other.series.hardware.is_empty();
        caption += if is_unnamed { " The work names no device" } else { " The devices differ" };
        caption += ", so compare shapes and rankings, not levels.";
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
            Cell::from(point.map(|(_, number)| number.clone().without_interval()))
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

/// Along a size, the least time says only that the smallest problem is the quickest.
fn has_best(comparison: &SeriesComparison) -> bool {
    let SeriesComparison { series, example, points, .. } = comparison;
    let is_size = example.case.problem.get(&series.axis).and_then(Value::as_number).is_some();
    points.len() > 1 && (series.dimension.is_rate() || !is_size)
}

fn agreement(experiment: &Experiment, matched: &[SeriesComparison]) -> Table {
    let best = match matched.iter().any(has_best) {
        true => " The best points are those of the best medians, not winners of a test.",
        false => "",
    };
    let caption = format!(
        "Agreement with the published curves in {}. A rank correlation of 1 means the same order of \
         points. The shape gap is the largest factor between the curves once one is scaled onto \
         the other. Levels are compared only on the same device and problem.{best}",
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
        let (published_best, our_best) = one.best_at().filter(|_| has_best(one)).unzip();

        table.push([
            (&one.series.label).into(),
            (&one.series.hardware).into(),
            open_factors(experiment, one).label(one.example).into(),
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
