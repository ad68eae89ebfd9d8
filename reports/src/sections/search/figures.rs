//! How searches converge.

use analysis::study::SearchResult;

use super::{BASELINE, FEATURED, Spaces};
use crate::model::{Axis, Figure, Lines, Panel, Point, Scale, Series, Style, Unit};
use crate::sections::cells::number;

/// A longer trace is thinned to about this many points.
const MOST_POINTS: usize = 60;

pub(super) fn overview(spaces: &Spaces) -> Figure {
    let largest = spaces.budgets.last().copied().unwrap_or(0);
    let mut panels = vec![Panel::new(
        "Convergence",
        convergence(spaces, |strategy| spaces.results(strategy, largest)),
    )];
    if spaces.budgets.len() > 1 {
        panels.push(Panel::new("Quality against budget", quality_against_budget(spaces)));
    }
    let caption = format!(
        "{}: the best point so far as a fraction of {}, averaged over spaces and seeds, with 95% intervals over seeds.",
        spaces.subject,
        spaces.optimum()
    );
    Figure::with_panels(format!("{}-convergence", spaces.experiment), caption, panels)
}

pub(super) fn by_space(spaces: &Spaces, budget: u32) -> Figure {
    // More than a few bands hide each other.
    let few =
        spaces.strategies.len() <= 3 || !FEATURED.iter().any(|one| spaces.strategies.contains(one));
    let is_shown = |strategy: &str| few || strategy == BASELINE || FEATURED.contains(&strategy);
    let panels = spaces.scenarios.iter().map(|scenario| {
        let results = |strategy: &str| {
            Vec::from_iter(scenario.result(strategy, budget).filter(|_| is_shown(strategy)))
        };
        Panel::new(spaces.rows.factors.label(scenario.example), convergence(spaces, results))
    });
    let caption = format!(
        "{}: convergence in each space at a budget of {budget}, with 95% bands over seeds.",
        spaces.subject
    );
    Figure::with_panels(format!("{}-convergence-by-space", spaces.experiment), caption, panels)
}

fn quality_axis(spaces: &Spaces) -> Axis {
    Axis::new(format!("Fraction of {}", spaces.optimum()), Unit::Fraction, Scale::Linear)
}

fn point(results: &[&SearchResult], evaluations: usize) -> Option<Point> {
    let quality = SearchResult::quality_after(results, evaluations).ok()?;
    Some(Point::of(evaluations as f64, &number(quality, Unit::Fraction)))
}

fn convergence<'s, 'a: 's>(
    spaces: &Spaces,
    results_of: impl Fn(&str) -> Vec<&'s SearchResult<'a>>,
) -> Lines {
    let mut lines =
        Lines::new(Axis::new("Evaluations", Unit::Count, Scale::Linear), quality_axis(spaces));
    for (colour, strategy) in spaces.strategies.iter().enumerate() {
        let results = results_of(strategy);
        if results.is_empty() {
            continue;
        }
        let length = results.iter().map(|result| result.length()).max().unwrap_or(0);
        let steps = (1..length).step_by(length.div_ceil(MOST_POINTS).max(1)).chain([length]);
        lines.series.push(
            Series::new(*strategy, Style::Band, steps.filter_map(|step| point(&results, step)))
                .coloured(colour),
        );
    }
    lines
}

fn quality_against_budget(spaces: &Spaces) -> Lines {
    let mut lines = Lines::new(Axis::new("Budget", Unit::Exact, Scale::Log), quality_axis(spaces));
    for (colour, strategy) in spaces.strategies.iter().enumerate() {
        let points = spaces
            .budgets
            .iter()
            .filter_map(|budget| point(&spaces.results(strategy, *budget), *budget as usize));
        lines.series.push(Series::new(*strategy, Style::Line, points).coloured(colour));
    }
    lines
}
