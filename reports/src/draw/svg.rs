//! A scene as SVG.

use std::fmt::{self, Display, Write};

use plotters::style::RGBAColor;
use plotters_backend::BackendCoord;
use plotters_backend::text_anchor::HPos;

use super::palette::{PAPER, hex};
use super::scene::{PIXEL, Scene, Shape, Text};
use crate::escape;

/// Labels are laid out for Helvetica, whose digits are 0.556 em wide. A wider stand-in, such as the
/// DejaVu of a bare Linux, is scaled to that.
const FONT: &str = r#"font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" style="font-size-adjust: ch-width 0.556""#;

impl Scene {
    /// Stands alone as a file, or inline in HTML. `description` is for screen readers.
    pub(crate) fn svg(&self, description: &str) -> String {
        fmt::from_fn(|f| self.write_svg(f, description)).to_string()
    }

    fn write_svg(&self, f: &mut fmt::Formatter, description: &str) -> fmt::Result {
        let Self { width, height, shapes } = self;
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{}" height="{}" role="img" aria-label="{}" {FONT} stroke-linejoin="round">"#,
            width / PIXEL,
            height / PIXEL,
            escape::html(description),
        )?;
        let paper = paint("fill", RGBAColor::from(PAPER));
        writeln!(f, r#"<rect width="{width}" height="{height}" {paper}/>"#)?;
        shapes.iter().try_for_each(|shape| write_shape(f, shape))?;
        f.write_str("</svg>\n")
    }
}

fn write_shape(f: &mut fmt::Formatter, shape: &Shape) -> fmt::Result {
    match shape {
        Shape::Strokes { paths, colour, width } => {
            f.write_str(r#"<path d=""#)?;
            paths.iter().try_for_each(|points| path(points).fmt(f))?;
            writeln!(f, r#"" fill="none" {} stroke-width="{width}"/>"#, paint("stroke", *colour))
        }
        Shape::Polygon { corners, colour } => {
            writeln!(f, r#"<path d="{}Z" {}/>"#, path(corners), paint("fill", *colour))
        }
        Shape::Disc { centre: (x, y), radius, colour } => {
            writeln!(f, r#"<circle cx="{x}" cy="{y}" r="{radius}" {}/>"#, paint("fill", *colour))
        }
        Shape::Text(text) => write_text(f, text),
    }
}

fn write_text(f: &mut fmt::Formatter, text: &Text) -> fmt::Result {
    let (x, y) = text.at;
    write!(f, r#"<text x="{x}" y="{y}" font-size="{}" {}"#, text.size, paint("fill", text.colour))?;
    f.write_str(match text.anchor {
        HPos::Left => "",
        HPos::Center => r#" text-anchor="middle""#,
        HPos::Right => r#" text-anchor="end""#,
    })?;
    if text.is_bold {
        f.write_str(r#" font-weight="bold""#)?;
    }
    if text.is_upright {
        write!(f, r#" transform="rotate(-90 {x} {y})""#)?;
    }
    writeln!(f, ">{}</text>", escape::html(&text.text))
}

fn path(points: &[BackendCoord]) -> impl Display {
    fmt::from_fn(move |f| {
        points.iter().enumerate().try_for_each(|(index, (x, y))| {
            f.write_char(if index == 0 { 'M' } else { 'L' })?;
            write!(f, "{x} {y}")
        })
    })
}

fn paint(attribute: &str, RGBAColor(red, green, blue, opacity): RGBAColor) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, r##"{attribute}="#{}""##, hex(red, green, blue))?;
        if opacity < 1.0 { write!(f, r#" {attribute}-opacity="{opacity}""#) } else { Ok(()) }
    })
}
