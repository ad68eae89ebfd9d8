//! Lines and points, with error bars or bands.

use std::collections::BTreeMap;

use super::frame::{Chart, Frame};
use super::palette::{Colours, series_colour};
use super::pen::{Area, Drawn, Pen};
use super::scene::PIXEL;
use super::span::Span;
use crate::model::{Lines, Point, Series, Style};

pub(super) const HEIGHT: i32 = 265 * PIXEL;

/// Beyond this many points the markers of a line would run together.
const MOST_MARKERS: usize = 48;

/// The heights of the markers at each place along the x axis.
type Taken = BTreeMap<i32, Vec<i32>>;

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
    let mut taken = Taken::new();
    for series in published.into_iter().chain(measured) {
        draw_series(series, &chart, pen, colours.index(&series.label, series.colour), &mut taken)?;
    }
    Ok(())
}

fn draw_series(
    series: &Series,
    chart: &Chart,
    pen: &Pen,
    colour: usize,
    taken: &mut Taken,
) -> Drawn {
    let points: Vec<&Point> =
        series.points.iter().filter(|point| point.x.is_finite() && point.y.is_finite()).collect();
    let at = |x: f64, y: f64| chart.backend_coord(&(x, y));
    let line = points.iter().map(|point| at(point.x, point.y)).collect();
    let is_crowded = series.style != Style::Points && points.len() > MOST_MARKERS;
    if (series.style == Style::Band && points.len() > 1) || is_crowded {
        let intervals = points.iter().filter_map(|point| Some((point.x, point.interval?)));
        let upper = intervals.clone().map(|(x, (_, high))| at(x, high));
        pen.band(upper.chain(intervals.rev().map(|(x, (low, _))| at(x, low))).collect(), colour)?;
        return pen.series_line(line, series.style, colour);
    }
    pen.series_line(line, series.style, colour)?;
    // A band of one point has no line to show it.
    let style = if series.style == Style::Band { Style::Points } else { series.style };
    for point in points {
        let (x, y) = at(point.x, point.y);
        let x =
            if style == Style::Points { x } else { x + sidestep(taken.entry(x).or_default(), y) };
        if let Some((low, high)) = point.interval {
            let end = |y: f64| ((x, at(point.x, y).1), chart.as_coord_spec().y_spec().contains(y));
            pen.whisker([end(low), end(high)], series_colour(colour))?;
        }
        pen.marker((x, y), style, colour)?;
    }
    Ok(())
}

/// Where curves coincide, as CUDA's and SYCL's often do, their markers stand side by side.
fn sidestep(heights: &mut Vec<i32>, y: i32) -> i32 {
    let covered = heights.iter().filter(|other| (**other - y).abs() < 2 * PIXEL).count();
    heights.push(y);
    [0, 4, -4, 8, -8][covered % 5] * PIXEL
}
