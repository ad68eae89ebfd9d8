//! Column widths and a font size with which a table fits the page.

use serde::Serialize;

use super::grid::{Grid, Kind};
use crate::draw::text_width_em;

/// The line of `report.tex`, less a little for errors in the estimate.
const LINE_POINTS: f64 = 475.0;
const USUAL_FONT_POINTS: f64 = 9.0;
/// Twice the `\tabcolsep` of `table.tex`.
const GAP_EM: f64 = 0.9;
/// Text is not squeezed into less than this.
const NARROWEST_TEXT_EM: f64 = 9.0;
/// A table of more lines than this is allowed to run over pages.
const MOST_LINES_IN_FLOAT: usize = 40;

#[derive(Serialize)]
pub(super) struct LatexLayout {
    /// The argument of `tabular`.
    column_types: String,
    font_points: String,
    is_long: bool,
}

/// What a column needs, in em.
struct Need {
    least: f64,
    unwrapped: f64,
}

impl LatexLayout {
    pub fn of(grid: &Grid) -> Self {
        let needs: Vec<Need> = (0..grid.columns.len()).map(|column| need(grid, column)).collect();
        let gaps = GAP_EM * needs.len().saturating_sub(1) as f64;
        let least: f64 = needs.iter().map(|need| need.least).sum();
        let wanted: f64 = needs.iter().map(|need| need.unwrapped - need.least).sum();
        let font = (LINE_POINTS / (least + gaps)).min(USUAL_FONT_POINTS);
        let spare = (LINE_POINTS / font - gaps - least).max(0.0);
        let granted = if wanted > spare { spare / wanted } else { 1.0 };
        let widths: Vec<f64> =
            needs.iter().map(|need| need.least + granted * (need.unwrapped - need.least)).collect();

        let is_long = lines(grid, &widths) > MOST_LINES_IN_FLOAT;
        // A long table needs fixed widths, or it would take two passes to line up.
        let is_natural = granted == 1.0 && !is_long;
        let types = grid.columns.iter().zip(&widths).map(|(column, width)| {
            match (column.kind == Kind::Number, is_natural) {
                (true, true) => "r".to_owned(),
                (false, true) => "l".to_owned(),
                (is_number, false) => {
                    let side = if is_number { "left" } else { "right" };
                    format!(r">{{\ragged{side}\arraybackslash}}p{{{:.1}pt}}", width * font)
                }
            }
        });
        // The smallest sizes of Latin Modern are cut wider than the estimate allows for.
        let font = if font < 7.0 { font * 0.85 } else { font };
        Self { column_types: types.collect(), font_points: format!("{font:.1}"), is_long }
    }
}

fn need(grid: &Grid, index: usize) -> Need {
    let column = &grid.columns[index];
    let widest =
        |texts: &mut dyn Iterator<Item = &str>| texts.map(text_width_em).fold(1.0, f64::max);
    let body = widest(&mut grid.texts(index));
    let title_word = widest(&mut column.title.split(' ')).min(NARROWEST_TEXT_EM);
    let least = if column.kind == Kind::Text { body.min(NARROWEST_TEXT_EM) } else { body };
    Need { least: least.max(title_word), unwrapped: body.max(text_width_em(&column.title)) }
}

fn lines(grid: &Grid, widths: &[f64]) -> usize {
    let lines_of = |text: &str, width: f64| (text_width_em(text) / width - 0.01).ceil() as usize;
    let rows = grid.rows.iter().map(|row| {
        row.iter()
            .zip(widths)
            .map(|(entry, width)| lines_of(&entry.text, *width))
            .fold(1, usize::max)
    });
    rows.sum()
}
