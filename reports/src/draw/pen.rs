//! The marks that plots and legends share, in the coordinates of the whole picture.

use std::convert::Infallible;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters_backend::BackendCoord;

use super::lettering::SMALL;
use super::palette::{INK, MUTED, PAPER, series_colour};
use super::scene::{PIXEL, Recorder};
use crate::model::Style;

pub(super) type Area<'a> = DrawingArea<Recorder<'a>, Shift>;
pub(super) type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<Infallible>>;

pub(super) const THIN: u32 = 10;
const THICK: u32 = 17;

/// Corners in hundredths of the marker's size. The first shape, with none, is a disc. There are
/// seven shapes and eight colours, so that pairs of them repeat late.
const MARKERS: [&[BackendCoord]; 7] = [
    &[],
    &[(-88, -88), (88, -88), (88, 88), (-88, 88)],
    &[(0, -130), (120, 80), (-120, 80)],
    &[(0, -130), (115, 0), (0, 130), (-115, 0)],
    &[(0, 130), (120, -80), (-120, -80)],
    &[(-130, 0), (80, -120), (80, 120)],
    &[(130, 0), (-80, -120), (-80, 120)],
];

pub(super) fn font(size: i32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

pub(super) struct Pen<'a>(pub Area<'a>);

impl Pen<'_> {
    /// Text centred on the height of `at`.
    pub fn text(&self, text: &str, at: BackendCoord, anchor: HPos, style: &TextStyle) -> Drawn {
        self.0.draw_text(text, &style.pos(Pos::new(anchor, VPos::Center)), at)
    }

    pub fn label(&self, text: &str, at: BackendCoord, anchor: HPos) -> Drawn {
        self.text(text, at, anchor, &font(SMALL))
    }

    pub fn path(&self, points: impl Into<Vec<BackendCoord>>, style: ShapeStyle) -> Drawn {
        self.0.draw(&PathElement::new(points, style))
    }

    pub fn block(&self, corners: [BackendCoord; 2], colour: impl Color) -> Drawn {
        self.0.draw(&Rectangle::new(corners, colour.filled()))
    }

    pub fn rule(&self, from: BackendCoord, to: BackendCoord) -> Drawn {
        self.0.draw(&DashedPathElement::new([from, to], 25, 35, MUTED.stroke_width(12)))
    }

    pub fn series_line(&self, points: Vec<BackendCoord>, style: Style, colour: usize) -> Drawn {
        let colour = series_colour(colour);
        match style {
            Style::Points => Ok(()),
            Style::Line | Style::Band => self.path(points, colour.stroke_width(THICK)),
            Style::Reference => {
                self.0.draw(&DashedPathElement::new(points, 55, 45, colour.stroke_width(12)))
            }
        }
    }

    pub fn band(&self, outline: Vec<BackendCoord>, colour: usize) -> Drawn {
        if outline.is_empty() {
            return Ok(());
        }
        self.0.draw(&Polygon::new(outline, series_colour(colour).mix(0.18)))
    }

    pub fn marker(&self, at: BackendCoord, style: Style, colour: usize) -> Drawn {
        let shape = MARKERS[colour % MARKERS.len()];
        match style {
            Style::Band => Ok(()),
            Style::Line | Style::Points => self.shape(shape, at, 32, series_colour(colour)),
            Style::Reference => {
                self.shape(shape, at, 37, series_colour(colour))?;
                self.shape(shape, at, 23, PAPER)
            }
        }
    }

    fn shape(
        &self,
        corners: &[BackendCoord],
        at: BackendCoord,
        size: i32,
        fill: RGBColor,
    ) -> Drawn {
        if corners.is_empty() {
            return self.0.draw(&Circle::new(at, size, fill.filled()));
        }
        let placed = |(x, y): &BackendCoord| (at.0 + x * size / 100, at.1 + y * size / 100);
        self.0.draw(&Polygon::new(corners.iter().map(placed).collect::<Vec<_>>(), fill))
    }

    /// An error bar along either axis. An end that lies beyond the axis gets no cap.
    pub fn whisker(&self, ends: [(BackendCoord, bool); 2], colour: RGBColor) -> Drawn {
        let [(from, _), (to, _)] = ends;
        if (from.0 - to.0).abs() + (from.1 - to.1).abs() < 2 * PIXEL {
            return Ok(());
        }
        let style = colour.stroke_width(THIN);
        self.path([from, to], style)?;
        let (dx, dy) = if from.0 == to.0 { (3 * PIXEL, 0) } else { (0, 3 * PIXEL) };
        let mut capped = ends.into_iter().filter(|(_, is_capped)| *is_capped);
        capped.try_for_each(|((x, y), _)| self.path([(x - dx, y - dy), (x + dx, y + dy)], style))
    }
}
