//! Heat maps, in viridis: it reads the same in grey and to colour-blind eyes.

use std::ops::Range;

use plotters::style::colors::colormaps::ViridisRGB;
use plotters::style::text_anchor::HPos;
use plotters::style::{BLACK, FontTransform, RGBColor, WHITE};

use super::WIDTH;
use super::frame::{BOTTOM, Frame, TOP};
use super::lettering::{self, LINE, NORMAL, SMALL};
use super::pen::{Area, Drawn, Pen, font};
use super::scene::PIXEL;
use super::span::Span;
use crate::model::{HeatMap, Notation, Number};

const BAR_WIDTH: i32 = 12 * PIXEL;
const BAR_STEPS: i32 = 32;
const GAP: i32 = 6 * PIXEL;

pub(super) fn height(map: &HeatMap) -> i32 {
    TOP + BOTTOM + (map.rows.len() as i32 * 26).clamp(160, 320) * PIXEL
}

/// The colour bar also covers `others`.
pub(super) fn draw(map: &HeatMap, others: &[f64], area: &Area, pen: &Pen) -> Drawn {
    let values: Vec<f64> = map.measured().chain(others.iter().copied()).collect();
    let scale = Span::fit(&map.value, &values, &[]);
    let chart = Frame {
        x: Span::of_categories(&map.x_label, &map.columns),
        y: Span::of_categories(&map.y_label, &map.rows),
        gutters: (0, 3 * GAP + BAR_WIDTH + scale.widest_label() + LINE),
        has_grid: false,
    }
    .draw(area)?;

    for (y, row) in (0..).map(f64::from).zip(&map.values) {
        let cells = (0..).map(f64::from).zip(row).filter_map(|(x, value)| Some((x, (*value)?)));
        for (x, value) in cells {
            let (left, top) = chart.backend_coord(&(x - 0.5, y + 0.5));
            let (right, bottom) = chart.backend_coord(&(x + 0.5, y - 0.5));
            let share = scale.share(value);
            pen.block([(left + 4, top + 4), (right - 4, bottom - 4)], shade(share))?;

            let number = Number::new(value, map.value.unit.clone());
            let text = match &scale.notation {
                Some(notation) => notation.each_to_its_digits().digits(value),
                None => Notation::of(&number).with_symbol(value),
            };
            if lettering::width(&text, SMALL) + 2 * PIXEL < right - left && bottom - top > SMALL {
                let style = font(SMALL).color(if share > 0.55 { &BLACK } else { &WHITE });
                pen.text(
                    &text,
                    (left.midpoint(right), top.midpoint(bottom)),
                    HPos::Center,
                    &style,
                )?;
            }
        }
    }
    let (across, down) = chart.plotting_area().get_pixel_range();
    draw_colour_bar(scale, across.end + GAP, down, pen)
}

fn shade(share: f64) -> RGBColor {
    ViridisRGB::get_color(share)
}

fn draw_colour_bar(scale: Span, left: i32, down: Range<i32>, pen: &Pen) -> Drawn {
    let length = down.end - down.start;
    let y = |share: f64| down.end - (share * f64::from(length)) as i32;
    for step in 0..BAR_STEPS {
        let share = |offset: f64| (f64::from(step) + offset) / f64::from(BAR_STEPS);
        // Each step overlaps the next, or viewers would show seams between them.
        let corners = [(left, y(share(1.5).min(1.0))), (left + BAR_WIDTH, y(share(0.0)))];
        pen.block(corners, shade(share(0.5)))?;
    }
    let scale = scale.thinned(length, |_| SMALL);
    for (value, label) in &scale.ticks {
        pen.label(label, (left + BAR_WIDTH + GAP / 2, y(scale.share(*value))), HPos::Left)?;
    }
    let title = lettering::shortened(&scale.title, NORMAL, length + 2 * TOP);
    let upright = font(NORMAL).transform(FontTransform::Rotate270);
    pen.text(&title, (WIDTH - LINE / 2, y(0.5)), HPos::Center, &upright)
}
