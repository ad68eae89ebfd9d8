//! Lines and points, with error bars or bands.

use super::frame::{Chart, Frame};
use super::palette::{Colours, series_colour};
use super::pen::{Area, Drawn, Pen};
use super::scene::PIXEL;
use super::span::Span;
use crate::model::{Lines, Point, Series, Style};

pub(super) const HEIGHT: i32 = 265 * PIXEL;

/// Beyond this many points the markers of a line would run together.
const MOST_MARKERS: usize = 48;

pub(super) fn draw(plot: &Lines, area: &Area, pen: &Pen, colours: &Colours) -> Drawn {
    let points = || plot.series.iter().flat_map(|series| &series.points);
    let xs: Vec<f64> = points().map(|point| point.x).collect();
    let rules = plot.rules.iter().map(|rule| rule.value);
    let ys: Vec<f64> = points().map(|point| point.y).chain(rules.clone()).collect();
    let intervals: Vec<_> = points().filter_map(|point| point.interval).collect();
    let (x, y) = (Span::fit(&plot.x, &xs, &[]), Span::fit(&plot.y, &ys, &intervals));
    let (left, right) = (x.low, x.high);
    let chart = Frame { x, y, gutters: (0, 0), has_grid: true }.draw(area)?;

    for value in rules {
        pen.rule(chart.backend_coord(&(left, value)), chart.backend_coord(&(right, value)))?;
    }
    // Published figures go underneath the measured ones.
    let (published, measured): (Vec<_>, Vec<_>) =
        plot.series.iter().partition(|series| series.style == Style::Reference);
    for series in published.into_iter().chain(measured) {
        draw_series(series, &chart, pen, colours.index(&series.label, series.colour))?;
    }
    Ok(())
}

fn draw_series(series: &Series, chart: &Chart, pen: &Pen, colour: usize) -> Drawn {
    let points: Vec<&Point> =
        series.points.iter().filter(|point| point.x.is_finite() && point.y.is_finite()).collect();
    let at = |x: f64, y: f64| chart.backend_coord(&(x, y));
    let is_crowded = series.style != Style::Points && points.len() > MOST_MARKERS;
    let is_band = (series.style == Style::Band && points.len() > 1) || is_crowded;
    let intervals = points.iter().filter_map(|point| Some((point.x, point.interval?)));

    if !is_band {
        for (x, (low, high)) in intervals {
            let end = |y: f64| (at(x, y), chart.as_coord_spec().y_spec().contains(y));
            pen.whisker([end(low), end(high)], series_colour(colour))?;
        }
    } else if intervals.clone().next().is_some() {
        let upper = intervals.clone().map(|(x, (_, high))| at(x, high));
        pen.band(upper.chain(intervals.rev().map(|(x, (low, _))| at(x, low))).collect(), colour)?;
    }
    let places: Vec<_> = points.iter().map(|point| at(point.x, point.y)).collect();
    pen.series_line(places.clone(), series.style, colour)?;
    if is_band {
        return Ok(());
    }
    // A band of one point has no line to show it.
    let style = if series.style == Style::Band { Style::Points } else { series.style };
    places.into_iter().try_for_each(|place| pen.marker(place, style, colour))
}
