//! The title and the legend. They stand above the plot, where they cannot cover data.

use plotters::style::text_anchor::HPos;
use plotters::style::{FontStyle, IntoFont};

use super::WIDTH;
use super::lettering::{self, LINE, NORMAL, SMALL};
use super::palette::{Colours, INK, series_colour};
use super::pen::{Drawn, Pen};
use super::scene::PIXEL;
use crate::model::{Panel, Plot, Rule, Scale, Style};

const MARGIN: i32 = 4 * PIXEL;
const KEY_WIDTH: i32 = 24 * PIXEL;
const KEY_TO_LABEL: i32 = 5 * PIXEL;
const BETWEEN_ENTRIES: i32 = 12 * PIXEL;
const MOST_COLUMNS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Series(Style, usize),
    Block(usize),
    Rule,
}

struct Entry {
    key: Key,
    label: String,
    left: i32,
    line: i32,
}

pub(super) struct Header {
    title: Vec<String>,
    legend: Vec<Entry>,
}

impl Header {
    pub fn of(panel: &Panel, colours: &Colours) -> Self {
        let room = WIDTH - 2 * MARGIN;
        // Bold letters are up to a tenth wider.
        let title = lettering::wrapped(&panel.title, NORMAL * 11 / 10, room, 3);
        let keys = keys(&panel.plot, colours);
        let widths: Vec<i32> = keys
            .iter()
            .map(|(_, label)| KEY_WIDTH + KEY_TO_LABEL + lettering::width(label, SMALL).min(room))
            .collect();
        let lefts = column_lefts(&widths, room);
        let entry = |(index, (key, label)): (usize, (Key, &str))| Entry {
            key,
            label: lettering::shortened(label, SMALL, room - KEY_WIDTH - KEY_TO_LABEL),
            left: MARGIN + lefts[index % lefts.len()],
            line: (title.len() + index / lefts.len()) as i32,
        };
        let legend = keys.into_iter().enumerate().map(entry).collect();
        Self { title, legend }
    }

    pub fn height(&self) -> i32 {
        let lines = self.legend.last().map_or(self.title.len() as i32, |entry| entry.line + 1);
        MARGIN + lines * LINE
    }

    pub fn draw(&self, pen: &Pen) -> Drawn {
        let middle = |line: i32| MARGIN + line * LINE + LINE / 2;
        let bold = ("sans-serif", NORMAL, FontStyle::Bold).into_font().color(&INK);
        for (line, text) in (0..).zip(&self.title) {
            pen.text(text, (MARGIN, middle(line)), HPos::Left, &bold)?;
        }
        for Entry { key, label, left, line } in &self.legend {
            let (left, right, y) = (*left, left + KEY_WIDTH, middle(*line));
            match *key {
                Key::Series(style, colour) => {
                    pen.series_line(vec![(left, y), (right, y)], style, colour)?;
                    pen.marker((left + KEY_WIDTH / 2, y), style, colour)?;
                }
                Key::Block(colour) => {
                    let corners = [(left + 8 * PIXEL, y - 5 * PIXEL), (right, y + 5 * PIXEL)];
                    pen.block(corners, series_colour(colour))?;
                }
                Key::Rule => pen.rule((left, y), (right, y))?,
            }
            pen.label(label, (right + KEY_TO_LABEL, y), HPos::Left)?;
        }
        Ok(())
    }
}

/// Where each column of the legend starts, for the most columns that fit.
fn column_lefts(widths: &[i32], room: i32) -> Vec<i32> {
    let fitting = (2..=widths.len().min(MOST_COLUMNS)).rev().find_map(|count| {
        let (mut lefts, mut next) = (Vec::new(), 0);
        for column in 0..count {
            lefts.push(next);
            next += widths[column..].iter().step_by(count).max()? + BETWEEN_ENTRIES;
        }
        (next - BETWEEN_ENTRIES <= room).then_some(lefts)
    });
    fitting.unwrap_or_else(|| vec![0])
}

fn keys<'a>(plot: &'a Plot, colours: &Colours) -> Vec<(Key, &'a str)> {
    let block = |label: &'a str| (Key::Block(colours.index(label, None)), label);
    let series =
        |style, label: &'a str, wish| (Key::Series(style, colours.index(label, wish)), label);
    let (marks, rules): (Vec<_>, &[Rule]) = match plot {
        Plot::Lines(lines) => {
            let drawn = lines.series.iter().filter(|one| !one.points.is_empty());
            (drawn.map(|one| series(one.style, &one.label, one.colour)).collect(), &lines.rules)
        }
        Plot::Bars(bars) if bars.value.scale == Scale::Log => {
            let markers = bars.bars.iter().map(|bar| series(Style::Points, &bar.series, None));
            (markers.collect(), &bars.rules)
        }
        Plot::Bars(bars) => (bars.bars.iter().map(|bar| block(&bar.series)).collect(), &bars.rules),
        Plot::Boxes(boxes) => {
            (boxes.boxes.iter().map(|one| block(&one.series)).collect(), &boxes.rules)
        }
        Plot::HeatMap(_) => (Vec::new(), &[]),
    };
    let mut keys = Vec::new();
    for key in marks.into_iter().chain(rules.iter().map(|rule| (Key::Rule, &*rule.label))) {
        if !key.1.is_empty() && !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys
}
