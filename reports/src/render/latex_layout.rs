//! Column widths and a font size with which a table fits the page.

use serde::Serialize;

use super::grid::{Grid, Kind};
use crate::draw::text_width_em;
use crate::model::Tone;

/// The line of `report.tex`, less a little for errors in the estimate.
const LINE_POINTS: f64 = 475.0;
/// Shrunk into one column of two, a wider table could not be read.
const WIDEST_IN_COLUMN_POINTS: f64 = 300.0;
const USUAL_FONT_POINTS: f64 = 9.0;
/// The font shrinks to this before any text is wrapped.
const SMALL_FONT_POINTS: f64 = 8.0;
/// Twice the `\tabcolsep` of `table.tex`.
const GAP_EM: f64 = 0.9;
/// The estimate is for sans-serif letters, and a short word can be wider in roman ones.
const SLACK_EM: f64 = 0.3;
const BOLD_WIDTH: f64 = 1.15;
/// Text is not squeezed into less than this.
const NARROWEST_TEXT_EM: f64 = 9.0;
/// A table of more lines than this is allowed to run over pages.
const MOST_LINES_IN_FLOAT: usize = 40;

#[derive(Serialize)]
pub(super) struct LatexLayout {
    /// The argument of `tabular`.
    column_types: String,
    /// The argument of `longtable`, which needs two passes to line up without fixed widths.
    fixed_column_types: String,
    font_points: String,
    is_long: bool,
    /// Whether it takes both columns of a paper that has two.
    is_wide: bool,
}

/// What a column needs, in em.
struct Need {
    least: f64,
    /// For no cell to wrap.
    body: f64,
    /// For its title not to wrap either.
    whole: f64,
}

impl LatexLayout {
    pub fn of(grid: &Grid) -> Self {
        let needs: Vec<Need> = (0..grid.columns.len()).map(|column| need(grid, column)).collect();
        let gaps = GAP_EM * needs.len().saturating_sub(1) as f64;
        let font_for =
            |width: fn(&Need) -> f64| LINE_POINTS / (gaps + needs.iter().map(width).sum::<f64>());
        let font = font_for(|need| need.body).clamp(SMALL_FONT_POINTS, USUAL_FONT_POINTS);
        let font = font.min(font_for(|need| need.least));

        let room = LINE_POINTS / font - gaps;
        let mut widths: Vec<f64> = needs.iter().map(|need| need.least).collect();
        widen(&mut widths, room, |column| needs[column].body);
        widen(&mut widths, room, |column| needs[column].whole);

        let is_right = grid.columns.iter().map(|column| column.kind == Kind::Number);
        let fixed = is_right.clone().zip(&widths).map(|(is_right, width)| {
            let ragged = if is_right { "left" } else { "right" };
            format!(r">{{\ragged{ragged}\arraybackslash}}p{{{:.1}pt}}", width * font)
        });
        let fixed: String = fixed.collect();
        let natural = is_right.map(|is_right| if is_right { 'r' } else { 'l' });
        let wraps = widths.iter().zip(&needs).any(|(width, need)| *width < need.whole);
        // The smallest sizes of Latin Modern are cut wider than the estimate allows for.
        let font = font
            * match font {
                ..7.0 => 0.85,
                ..7.6 => 0.92,
                _ => 1.0,
            };
        Self {
            column_types: if wraps { fixed.clone() } else { natural.collect() },
            fixed_column_types: fixed,
            font_points: format!("{font:.1}"),
            is_long: lines(grid, &widths) > MOST_LINES_IN_FLOAT,
            is_wide: font * (gaps + widths.iter().sum::<f64>()) > WIDEST_IN_COLUMN_POINTS,
        }
    }
}

/// Shares out the free room evenly, but gives no column more than it wants.
fn widen(widths: &mut [f64], room: f64, wanted: impl Fn(usize) -> f64) {
    let mut free = (room - widths.iter().sum::<f64>()).max(0.0);
    let mut order: Vec<usize> = (0..widths.len()).collect();
    order.sort_by(|a, b| (wanted(*a) - widths[*a]).total_cmp(&(wanted(*b) - widths[*b])));
    for (served, column) in order.into_iter().enumerate() {
        let share = free / (widths.len() - served) as f64;
        let width = wanted(column).min(widths[column] + share);
        free -= width - widths[column];
        widths[column] = width;
    }
}

fn need(grid: &Grid, index: usize) -> Need {
    let column = &grid.columns[index];
    let widest =
        |texts: &mut dyn Iterator<Item = &str>| texts.map(text_width_em).fold(1.0, f64::max);
    let is_formula = [" = ", " / "].iter().any(|sign| column.title.contains(sign));
    let mut title_words = column.title.split(|letter| letter == ' ' && !is_formula);
    let title_word = (widest(&mut title_words) + SLACK_EM).min(NARROWEST_TEXT_EM);
    let is_bold = grid.rows.iter().any(|row| row[index].tone == Some(Tone::Bad));
    let text = widest(&mut grid.texts(index)) * if is_bold { BOLD_WIDTH } else { 1.0 };
    let body = (text + if column.kind == Kind::Interval { SLACK_EM } else { 0.0 }).max(title_word);
    let least = if column.kind == Kind::Text { body.min(NARROWEST_TEXT_EM) } else { body };
    Need { least, body, whole: body.max(text_width_em(&column.title) + SLACK_EM) }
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
