//! A plotters back end that keeps shapes, not pixels.

use std::convert::Infallible;

use plotters::style::RGBAColor;
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
    FontStyle, FontTransform,
};

use super::lettering;

/// plotters works in whole units, so a pixel is ten of them.
pub(super) const PIXEL: i32 = 10;

pub(crate) struct Scene {
    pub(super) width: i32,
    pub(super) height: i32,
    pub(super) shapes: Vec<Shape>,
}

pub(super) enum Shape {
    /// Lines that were drawn one after another in one style.
    Strokes {
        paths: Vec<Vec<BackendCoord>>,
        colour: RGBAColor,
        width: u32,
    },
    Polygon {
        corners: Vec<BackendCoord>,
        colour: RGBAColor,
    },
    Disc {
        centre: BackendCoord,
        radius: u32,
        colour: RGBAColor,
    },
    Text(Text),
}

pub(super) struct Text {
    pub text: String,
    /// A point on the baseline.
    pub at: BackendCoord,
    pub anchor: HPos,
    pub size: i32,
    pub colour: RGBAColor,
    pub is_bold: bool,
    /// Reads from the bottom up.
    pub is_upright: bool,
}

impl Scene {
    pub(super) fn new(width: i32, height: i32) -> Self {
        Self { width, height, shapes: Vec::new() }
    }

    /// The height as a multiple of the width.
    pub(crate) fn aspect(&self) -> f64 {
        f64::from(self.height) / f64::from(self.width)
    }
}

pub(super) struct Recorder<'a>(pub &'a mut Scene);

type Recorded = Result<(), DrawingErrorKind<Infallible>>;

fn colour_of(BackendColor { alpha, rgb: (red, green, blue) }: BackendColor) -> RGBAColor {
    RGBAColor(red, green, blue, alpha)
}

impl Recorder<'_> {
    fn keep(&mut self, shape: Shape) -> Recorded {
        self.0.shapes.push(shape);
        Ok(())
    }
}

impl DrawingBackend for Recorder<'_> {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        (self.0.width.unsigned_abs(), self.0.height.unsigned_abs())
    }

    fn ensure_prepared(&mut self) -> Recorded {
        Ok(())
    }

    fn present(&mut self) -> Recorded {
        Ok(())
    }

    fn draw_pixel(&mut self, centre: BackendCoord, colour: BackendColor) -> Recorded {
        self.keep(Shape::Disc { centre, radius: 1, colour: colour_of(colour) })
    }

    fn draw_line<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
    ) -> Recorded {
        self.draw_path([from, to], style)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Recorded {
        let path: Vec<_> = path.into_iter().collect();
        let (colour, width) = (colour_of(style.color()), style.stroke_width());
        match self.0.shapes.last_mut() {
            _ if colour.3 == 0.0 || path.len() < 2 => Ok(()),
            Some(Shape::Strokes { paths, colour: last_colour, width: last_width })
                if (*last_colour, *last_width) == (colour, width) =>
            {
                paths.push(path);
                Ok(())
            }
            _ => self.keep(Shape::Strokes { paths: vec![path], colour, width }),
        }
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        (left, top): BackendCoord,
        (right, bottom): BackendCoord,
        style: &S,
        fill: bool,
    ) -> Recorded {
        let corners = [(left, top), (right, top), (right, bottom), (left, bottom)];
        if fill {
            self.fill_polygon(corners, style)
        } else {
            self.draw_path(corners.into_iter().chain([(left, top)]), style)
        }
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        centre: BackendCoord,
        radius: u32,
        style: &S,
        _fill: bool,
    ) -> Recorded {
        self.keep(Shape::Disc { centre, radius, colour: colour_of(style.color()) })
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        style: &S,
    ) -> Recorded {
        let corners = corners.into_iter().collect();
        self.keep(Shape::Polygon { corners, colour: colour_of(style.color()) })
    }

    fn draw_text<S: BackendTextStyle>(
        &mut self,
        text: &str,
        style: &S,
        (x, y): BackendCoord,
    ) -> Recorded {
        if text.is_empty() {
            return Ok(());
        }
        let size = style.size() as i32;
        let to_baseline = match style.anchor().v_pos {
            VPos::Top => size * 85 / 100,
            VPos::Center => size * 35 / 100,
            VPos::Bottom => -size * 30 / 100,
        };
        let is_upright = matches!(style.transform(), FontTransform::Rotate270);
        self.keep(Shape::Text(Text {
            text: text.to_owned(),
            at: if is_upright { (x + to_baseline, y) } else { (x, y + to_baseline) },
            anchor: style.anchor().h_pos,
            size,
            colour: colour_of(style.color()),
            is_bold: matches!(style.style(), FontStyle::Bold),
            is_upright,
        }))
    }

    fn estimate_text_size<S: BackendTextStyle>(
        &self,
        text: &str,
        style: &S,
    ) -> Result<(u32, u32), DrawingErrorKind<Infallible>> {
        let size = style.size() as i32;
        Ok((lettering::width(text, size).unsigned_abs(), size.unsigned_abs()))
    }
}
