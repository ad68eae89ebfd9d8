//! Colours. The series take Okabe and Ito's palette, which colour-blind readers can tell apart,
//! and a marker shape each, which survives printing in grey.

use plotters::style::RGBColor;

use crate::model::{Figure, Plot};

pub(super) const INK: RGBColor = RGBColor(0x1f, 0x23, 0x28);
pub(super) const MUTED: RGBColor = RGBColor(0x59, 0x63, 0x6e);
pub(super) const GRID: RGBColor = RGBColor(0xe1, 0xe4, 0xe8);
/// Not pure white, which is for lettering on dark cells and stays white in the dark theme.
pub(super) const PAPER: RGBColor = RGBColor(0xfe, 0xfe, 0xfe);

const SERIES: [RGBColor; 8] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x44, 0x44, 0x44),
    RGBColor(0x88, 0x22, 0x55),
];

pub(super) fn series_colour(index: usize) -> RGBColor {
    SERIES[index % SERIES.len()]
}

pub(super) fn hex(red: u8, green: u8, blue: u8) -> String {
    format!("{red:02X}{green:02X}{blue:02X}")
}

/// CSS rules that recolour inline SVG for a dark page.
pub(crate) fn dark_theme_css() -> String {
    let swaps = [
        (INK, "#e6edf3"),
        (MUTED, "#9da7b3"),
        (GRID, "#2d333b"),
        (PAPER, "#14181d"),
        (SERIES[0], "#3394dc"),
        (SERIES[1], "#ee7422"),
        (SERIES[5], "#a5dcfb"),
        (SERIES[6], "#c4c4c4"),
        (SERIES[7], "#c2417f"),
    ];
    let rules = swaps.into_iter().flat_map(|(RGBColor(red, green, blue), dark)| {
        let light = hex(red, green, blue);
        ["fill", "stroke"]
            .map(|paint| format!("svg [{paint}=\"#{light}\"] {{ {paint}: {dark}; }}\n"))
    });
    rules.collect()
}

/// The colour index of each series label of a figure.
pub(super) struct Colours<'a>(Vec<(&'a str, usize)>);

impl<'a> Colours<'a> {
    pub(super) fn of(figure: &'a Figure) -> Self {
        let wishes: Vec<_> = figure.panels.iter().flat_map(|panel| wishes(&panel.plot)).collect();
        let mut free = (0..).filter(|index| wishes.iter().all(|(_, wish)| *wish != Some(*index)));
        let mut colours = Vec::new();
        for (label, wish) in &wishes {
            if wish.is_none() && colours.iter().all(|(known, _)| known != label) {
                colours.push((*label, free.next().unwrap_or_default()));
            }
        }
        Self(colours)
    }

    pub(super) fn index(&self, label: &str, wish: Option<usize>) -> usize {
        let assigned = || self.0.iter().find(|(known, _)| *known == label).map(|(_, index)| *index);
        wish.or_else(assigned).unwrap_or_default()
    }
}

fn wishes(plot: &Plot) -> Vec<(&str, Option<usize>)> {
    match plot {
        Plot::Lines(lines) => lines.series.iter().map(|one| (&*one.label, one.colour)).collect(),
        Plot::Bars(bars) => bars.bars.iter().map(|bar| (&*bar.series, None)).collect(),
        Plot::Boxes(boxes) => boxes.boxes.iter().map(|one| (&*one.series, None)).collect(),
        Plot::HeatMap(_) => Vec::new(),
    }
}
