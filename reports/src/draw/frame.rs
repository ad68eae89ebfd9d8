//! The axes and the grid of a plot.

use plotters::prelude::*;

use super::WIDTH;
use super::lettering::{self, LINE, NORMAL, SMALL};
use super::palette::{GRID, MUTED};
use super::pen::{Area, Drawn, THIN, font};
use super::scene::{PIXEL, Recorder};
use super::span::Span;

pub(super) const TOP: i32 = 8 * PIXEL;
/// The room for the ticks and the title of the x axis.
pub(super) const BOTTOM: i32 = 41 * PIXEL;
const TICK: i32 = 3 * PIXEL;
const LONGEST_Y_LABEL: i32 = 120 * PIXEL;

pub(super) type Chart<'a, 'b> = ChartContext<'a, Recorder<'b>, Cartesian2d<Span, Span>>;

pub(super) struct Frame {
    pub x: Span,
    pub y: Span,
    /// The least room to keep free on the left and on the right of the plot.
    pub gutters: (i32, i32),
    pub has_grid: bool,
}

impl Frame {
    pub fn draw<'a, 'b>(self, area: &Area<'b>) -> Drawn<Chart<'a, 'b>> {
        let Self { mut x, mut y, gutters, has_grid } = self;
        let height = area.dim_in_pixel().1 as i32 - TOP - BOTTOM;
        shorten_labels(&mut y, LONGEST_Y_LABEL);
        shorten_labels(&mut x, WIDTH / 4);
        let y = y.thinned(height, |_| SMALL - 3 * PIXEL);
        let y_title_room = if y.title.is_empty() { 0 } else { LINE + 2 * PIXEL };
        let overhang = x.widest_label() / 2;
        let left = (y_title_room + y.widest_label() + 3 * TICK).max(gutters.0).max(overhang);
        let right = gutters.1.max(overhang.clamp(8 * PIXEL, 30 * PIXEL));
        let width = WIDTH - left - right;
        let x = x.thinned(width, |label| lettering::width(label, SMALL) + 2 * PIXEL);
        let x_title = lettering::shortened(&x.title, NORMAL, width + 2 * left.min(right));
        let y_title = lettering::shortened(&y.title, NORMAL, height + 2 * TOP);

        let mut chart = ChartBuilder::on(area)
            .margin_top(TOP)
            .margin_right(right)
            .x_label_area_size(BOTTOM)
            .y_label_area_size(left)
            .build_cartesian_2d(x, y)?;
        let grid = if has_grid { GRID.to_rgba() } else { TRANSPARENT };
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .bold_line_style(grid.stroke_width(THIN))
            .axis_style(MUTED.stroke_width(THIN))
            .set_all_tick_mark_size(TICK)
            .label_style(font(SMALL))
            .axis_desc_style(font(NORMAL))
            .x_desc(x_title)
            .y_desc(y_title)
            .draw()?;
        Ok(chart)
    }
}

fn shorten_labels(span: &mut Span, room: i32) {
    for (_, label) in &mut span.ticks {
        *label = lettering::shortened(label, SMALL, room);
    }
}
