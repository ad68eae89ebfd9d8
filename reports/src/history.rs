//! A history's changes and trends, as a document.

use analysis::history::{Change, Standing, Trend, Trends};

use crate::model::{
    Axis, Block, Cell, Document, Figure, Lines, Number, Panel, Point, Scale, Section, Series,
    Style, Table, Tone, Unit, counted,
};

/// Cases with a change come first, so that these are the ones that matter.
const PANEL_LIMIT: usize = 200;

/// The changes and the figures.
pub fn document(trends: &Trends) -> Document {
    let mut figures = Section::new("Trends");
    figures.push(figure(trends));
    figures.push(run_table(trends));
    let mut document = summary(trends);
    document.sections.push(figures);
    document
}

/// The changes alone, for formats without figures.
pub fn summary(trends: &Trends) -> Document {
    let mut document = Document::new("Performance history");
    let (runs, cases) = (counted(trends.runs.len(), "run"), counted(trends.cases.len(), "case"));
    document.subtitle = format!("{runs}, {cases}");
    let slower = trends.changes.iter().filter(|change| change.ratio > 1.0).count();
    document.lead.push(match trends.changes.len() {
        0 => Block::notice(
            Tone::Good,
            "No change found",
            "No step or drift stands out of the noise.",
        ),
        count => Block::notice(
            if slower > 0 { Tone::Warning } else { Tone::Good },
            format!("{} found", counted(count, "change")),
            format!("{slower} slower, {} faster.", count - slower),
        ),
    });
    let mut changes = Section::new("Changes");
    changes.push(change_table(trends));
    document.sections.push(changes);
    document
}

fn change_table(trends: &Trends) -> Table {
    let columns = ["Case", "Kind", "Change in time", "Where", "Runs", "Also changed"];
    let mut table = Table::new("changes", "Steps and drifts, largest slowdown first", columns);
    for Change { case, kind, ratio, runs: [before, after], range, setup_changes } in &trends.changes
    {
        table.push([
            case.into(),
            Cell::badge(*kind, if *ratio > 1.0 { Tone::Bad } else { Tone::Good }),
            Number::new(ratio - 1.0, Unit::Change).into(),
            range.into(),
            format!("{} to {}", before + 1, after + 1).into(),
            setup_changes.join("; ").into(),
        ]);
    }
    table
}

fn run_table(trends: &Trends) -> Table {
    let mut table = Table::new("runs", "The runs, by their numbers", ["Run", "Name"]);
    for (index, name) in trends.runs.iter().enumerate() {
        table.push([(index + 1).into(), name.into()]);
    }
    table.detail()
}

fn figure(trends: &Trends) -> Figure {
    let mut cases: Vec<&Trend> = trends.cases.iter().collect();
    cases.sort_by_cached_key(|trend| {
        trends.changes.iter().position(|change| change.case == trend.case).unwrap_or(usize::MAX)
    });
    let mut caption = "The median of each run's rounds.".to_owned();
    if cases.len() > PANEL_LIMIT {
        caption += &format!(" Only {PANEL_LIMIT} of {} cases are drawn.", cases.len());
    }
    let panels = cases.into_iter().take(PANEL_LIMIT).map(|trend| panel(trend, &trends.changes));
    Figure::with_panels("trends", caption, panels)
}

fn panel(trend: &Trend, changes: &[Change]) -> Panel {
    let label = if trend.quantity.higher_is_better() { "Rate" } else { "Time" };
    let value = Axis::new(label, Unit::of(&trend.quantity), Scale::Linear);
    let mut lines = Lines::new(Axis::new("Run", Unit::Count, Scale::Linear), value);
    let mut add = |label: &str, style, shows: &dyn Fn(usize, Standing) -> bool| {
        let points = trend.points.iter().filter(|it| shows(it.run, it.standing));
        let series =
            Series::new(label, style, points.map(|it| Point::new(it.run as f64 + 1.0, it.value)));
        lines.series.extend((!series.points.is_empty()).then_some(series));
    };
    let starts_step = |run| {
        changes.iter().any(|it| it.case == trend.case && it.kind == "step" && it.runs[1] == run)
    };
    add("", Style::Line, &|_, _| true);
    add("Failed the gate", Style::Points, &|_, standing| standing == Standing::Rejected);
    add("Accepted", Style::Points, &|_, standing| standing == Standing::Accepted);
    add("Step", Style::Points, &|run, _| starts_step(run));
    Panel::new(&trend.case, lines)
}
