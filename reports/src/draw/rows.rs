//! Bars and box plots. Both lie horizontally, a row each, so that long names stay readable.

use plotters::style::Color;
use plotters::style::text_anchor::HPos;

use super::frame::{BOTTOM, Chart, Frame, TOP};
use super::lettering::{self, LINE, SMALL};
use super::palette::{Colours, INK, PAPER, series_colour};
use super::pen::{Area, Drawn, Pen, THIN};
use super::scene::PIXEL;
use super::span::Span;
use super::{Ratios, WIDTH};
use crate::model::{Axis, Bars, Boxes, Notation, Number, Rule, Scale, Style};

const ROW: i32 = 16 * PIXEL;
const HALF_BAR: i32 = 6 * PIXEL;
const GAP: i32 = 7 * PIXEL;
/// Longer category names go above their rows, not beside them.
const WIDEST_GUTTER: i32 = 150 * PIXEL;
/// What a name above its rows leaves free, on both sides together.
const NAME_MARGINS: i32 = 36 * PIXEL;

struct Row<'a> {
    category: &'a str,
    series: &'a str,
    value: f64,
    whiskers: Option<(f64, f64)>,
    quartiles: Option<(f64, f64)>,
}

impl Row<'_> {
    /// The whiskers of a box are no interval.
    fn number(&self, axis: &Axis) -> Number {
        Number::new(self.value, axis.unit.clone())
            .within(self.whiskers.filter(|_| self.quartiles.is_none()))
    }
}

pub(super) struct Rows<'a> {
    axis: &'a Axis,
    rules: &'a [Rule],
    /// The rows of each category.
    groups: Vec<Vec<Row<'a>>>,
    /// The width of the category names, if they stand beside the plot.
    gutter: Option<i32>,
    /// Of the values beside the rows, if one suits all.
    notation: Option<Notation>,
}

impl<'a> Rows<'a> {
    pub fn of_bars(plot: &'a Bars) -> Self {
        let rows = plot.bars.iter().map(|bar| Row {
            category: &bar.category,
            series: &bar.series,
            value: bar.value,
            whiskers: bar.interval,
            quartiles: None,
        });
        Self::new(&plot.value, &plot.rules, rows)
    }

    pub fn of_boxes(plot: &'a Boxes) -> Self {
        let rows = plot.boxes.iter().map(|one| Row {
            category: &one.category,
            series: &one.series,
            value: one.median,
            whiskers: Some(one.whiskers),
            quartiles: Some(one.quartiles),
        });
        Self::new(&plot.value, &plot.rules, rows)
    }

    fn new(axis: &'a Axis, rules: &'a [Rule], rows: impl Iterator<Item = Row<'a>>) -> Self {
        let mut groups: Vec<Vec<Row>> = Vec::new();
        for row in rows.filter(|row| row.value.is_finite()) {
            match groups.iter_mut().find(|group| group[0].category == row.category) {
                Some(group) => group.push(row),
                None => groups.push(vec![row]),
            }
        }
        let widest = groups.iter().map(|group| lettering::width(group[0].category, SMALL)).max();
        let gutter = widest.filter(|width| *width <= WIDEST_GUTTER);
        let numbers: Vec<_> = groups.iter().flatten().map(|row| row.number(axis)).collect();
        let notation = Notation::shared(&numbers.iter().collect::<Vec<_>>());
        Self { axis, rules, groups, gutter, notation }
    }

    /// The lines of a name that stands above its rows.
    fn name_above(&self, group: &[Row]) -> Vec<String> {
        match self.gutter {
            Some(_) => Vec::new(),
            None => lettering::wrapped(group[0].category, SMALL, WIDTH - NAME_MARGINS, 2),
        }
    }

    pub fn height(&self) -> i32 {
        let height_of = |group: &Vec<Row>| {
            self.name_above(group).len() as i32 * LINE + group.len() as i32 * ROW + GAP
        };
        TOP + BOTTOM + self.groups.iter().map(height_of).sum::<i32>().max(ROW)
    }

    /// Nothing for a box of values over their own median, which is 1 in every row.
    fn value_text(&self, row: &Row) -> String {
        match &self.notation {
            _ if row.quartiles.is_some()
                && self.rules.iter().any(|rule| rule.value == row.value) =>
            {
                String::new()
            }
            Some(notation) => notation.with_symbol(row.value),
            None => row.number(self.axis).to_string(),
        }
    }

    fn frame(&self, others: &Ratios) -> Frame {
        let rows = || self.groups.iter().flatten();
        let is_bar = rows().all(|row| row.quartiles.is_none()) && self.axis.scale != Scale::Log;
        let values = rows().map(|row| row.value).chain(self.rules.iter().map(|rule| rule.value));
        let boxes = rows().filter(|row| row.quartiles.is_some()).filter_map(|row| row.whiskers);
        let values = values.chain(boxes.flat_map(<[f64; 2]>::from)).chain(is_bar.then_some(0.0));
        let values = values.chain(others.values.iter().copied());
        let whiskers = rows().filter_map(|row| row.whiskers);
        let whiskers: Vec<_> = whiskers.chain(others.intervals.iter().copied()).collect();
        let widest_value = rows().map(|row| lettering::width(&self.value_text(row), SMALL)).max();
        Frame {
            x: Span::fit(self.axis, &values.collect::<Vec<_>>(), &whiskers),
            y: Span::of_categories("", &[]),
            gutters: (
                self.gutter.unwrap_or(0) + GAP + 2 * PIXEL,
                widest_value.unwrap_or(0).min(WIDEST_GUTTER) + GAP,
            ),
            has_grid: true,
        }
    }

    /// The axis also covers `others`.
    pub fn draw(&self, others: &Ratios, area: &Area, pen: &Pen, colours: &Colours) -> Drawn {
        let chart = self.frame(others).draw(area)?;
        let (across, down) = chart.plotting_area().get_pixel_range();
        for rule in self.rules {
            let x = chart.backend_coord(&(rule.value, 0.0)).0;
            pen.rule((x, down.start), (x, down.end))?;
        }
        let mut top = down.start + GAP / 2;
        for group in &self.groups {
            top += self.draw_name(group, (across.start, top), pen)?;
            for row in group {
                let y = top + ROW / 2;
                self.draw_row(row, y, &chart, pen, colours.index(row.series, None))?;
                pen.label(&self.value_text(row), (WIDTH - 2 * PIXEL, y), HPos::Right)?;
                top += ROW;
            }
            top += GAP;
        }
        Ok(())
    }

    /// Returns the height that the name takes above its rows.
    fn draw_name(&self, group: &[Row], (left, top): (i32, i32), pen: &Pen) -> Drawn<i32> {
        if self.gutter.is_some() {
            let middle = top + group.len() as i32 * ROW / 2;
            pen.label(group[0].category, (left - GAP, middle), HPos::Right)?;
        }
        let (left, mut y) = (left + 4 * PIXEL, top);
        for line in self.name_above(group) {
            pen.block(
                [(left, y + PIXEL), (left + lettering::width(&line, SMALL), y + LINE)],
                PAPER,
            )?;
            pen.label(&line, (left, y + LINE / 2), HPos::Left)?;
            y += LINE;
        }
        Ok(y - top)
    }

    fn draw_row(&self, row: &Row, y: i32, chart: &Chart, pen: &Pen, colour: usize) -> Drawn {
        let x = |value: f64| chart.backend_coord(&(value, 0.0)).0;
        let span = |from: f64, to: f64| [(x(from), y - HALF_BAR), (x(to), y + HALF_BAR)];
        let whisker = |colour| {
            let end = |value: f64| ((x(value), y), chart.as_coord_spec().x_spec().contains(value));
            row.whiskers.map_or(Ok(()), |(low, high)| pen.whisker([end(low), end(high)], colour))
        };
        let fill = series_colour(colour);
        if let Some((lower, upper)) = row.quartiles {
            whisker(fill)?;
            pen.block(span(lower, upper), fill)?;
            pen.path(span(row.value, row.value), INK.stroke_width(THIN * 3 / 2))
        } else if self.axis.scale == Scale::Log {
            whisker(fill)?;
            pen.marker((x(row.value), y), Style::Points, colour)
        } else {
            pen.block(span(0.0, row.value), fill)?;
            whisker(INK)
        }
    }
}
