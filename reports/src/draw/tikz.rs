//! A scene as a TikZ picture: vector graphics in the paper's own fonts, for plain pdflatex.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use plotters::style::RGBAColor;
use plotters_backend::BackendCoord;
use plotters_backend::text_anchor::HPos;

use super::lettering;
use super::palette::hex;
use super::scene::{Scene, Shape, Text};
use crate::escape;

/// Sets the smallest lettering in 8 points.
const POINTS_PER_UNIT: f64 = 8.0 / 120.0;

impl Scene {
    pub(crate) fn tikz(&self) -> String {
        fmt::from_fn(|f| self.write_tikz(f)).to_string()
    }

    fn write_tikz(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            r"\begin{{tikzpicture}}[x={POINTS_PER_UNIT:.5}pt, y=-{POINTS_PER_UNIT:.5}pt, line join=round, inner sep=0pt, baseline=0pt]"
        )?;
        for colour in
            self.shapes.iter().map(|shape| name(colour_of(shape))).collect::<BTreeSet<_>>()
        {
            writeln!(f, r"\definecolor{{{colour}}}{{HTML}}{{{}}}", &colour[1..])?;
        }
        writeln!(f, r"\useasboundingbox (0,0) rectangle ({},{});", self.width, self.height)?;
        self.shapes.iter().try_for_each(|shape| write_shape(f, shape))?;
        f.write_str(r"\end{tikzpicture}")
    }
}

fn colour_of(shape: &Shape) -> RGBAColor {
    match shape {
        Shape::Strokes { colour, .. }
        | Shape::Polygon { colour, .. }
        | Shape::Disc { colour, .. }
        | Shape::Text(Text { colour, .. }) => *colour,
    }
}

fn name(RGBAColor(red, green, blue, _): RGBAColor) -> String {
    format!("c{}", hex(red, green, blue))
}

fn write_shape(f: &mut fmt::Formatter, shape: &Shape) -> fmt::Result {
    let colour = colour_of(shape);
    let opacity = if colour.3 < 1.0 { format!(", opacity={}", colour.3) } else { String::new() };
    let paint = name(colour) + &opacity;
    match shape {
        Shape::Strokes { paths, width, .. } => {
            write!(f, r"\draw[{paint}, line width={:.2}pt]", f64::from(*width) * POINTS_PER_UNIT)?;
            paths.iter().try_for_each(|points| write!(f, "\n  {}", path(points)))?;
            writeln!(f, ";")
        }
        Shape::Polygon { corners, .. } => writeln!(f, r"\fill[{paint}] {}--cycle;", path(corners)),
        Shape::Disc { centre: (x, y), radius, .. } => {
            let radius = f64::from(*radius) * POINTS_PER_UNIT;
            writeln!(f, r"\fill[{paint}] ({x},{y}) circle[radius={radius:.2}pt];")
        }
        Shape::Text(text) => write_text(f, text, &paint),
    }
}

fn write_text(f: &mut fmt::Formatter, text: &Text, paint: &str) -> fmt::Result {
    let anchor = match text.anchor {
        HPos::Left => "base west",
        HPos::Center => "base",
        HPos::Right => "base east",
    };
    let rotation = if text.is_upright { ", rotate=90" } else { "" };
    let weight = if text.is_bold { r"\bfseries" } else { "" };
    let size = (f64::from(text.size) * POINTS_PER_UNIT).round();
    let (x, y) = text.at;
    let mut words = escape::latex(&text.text);
    // A character spelt out as its code is wider than the room that was made for it.
    if words.contains("{[}U+") {
        let room = f64::from(lettering::width(&text.text, text.size)) * POINTS_PER_UNIT;
        words = format!(r"\resizebox{{{:.1}pt}}{{\height}}{{{words}}}", room.max(1.0));
    }
    writeln!(
        f,
        r"\node[{paint}, anchor={anchor}{rotation}] at ({x},{y}) {{\sffamily{weight}\fontsize{{{size}}}{{{size}}}\selectfont {words}}};"
    )
}

fn path(points: &[BackendCoord]) -> impl Display {
    fmt::from_fn(move |f| {
        points.iter().enumerate().try_for_each(|(index, (x, y))| {
            // TeX reads lines of limited length.
            let joint = match index {
                0 => "",
                _ if index % 8 == 0 => "\n  --",
                _ => "--",
            };
            write!(f, "{joint}({x},{y})")
        })
    })
}
