//! Fitting text into a width, with no font at hand.

use unicode_width::UnicodeWidthChar;

use super::scene::PIXEL;
use crate::wording::broken_into_lines;

/// Axis titles and panel titles.
pub(super) const NORMAL: i32 = 13 * PIXEL;
/// Ticks, legends and values.
pub(super) const SMALL: i32 = 12 * PIXEL;
/// From one line of text to the next.
pub(super) const LINE: i32 = 17 * PIXEL;

/// A slight overestimate for Helvetica, Arial and Latin Modern Sans.
pub(super) fn width(text: &str, size: i32) -> i32 {
    let hundredths: i64 = text.chars().map(hundredths_of_em).sum();
    i32::try_from(hundredths * i64::from(size) / 100).unwrap_or(i32::MAX / 4)
}

fn hundredths_of_em(letter: char) -> i64 {
    match letter {
        'i' | 'j' | 'l' | '\'' | '|' => 25,
        ' ' | '\u{a0}' | '.' | ',' | ':' | ';' | '!' | 'I' => 31,
        'f' | 't' | 'r' | '(' | ')' | '[' | ']' | '-' => 37,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 90,
        'A'..='Z' | '=' | '+' | '<' | '>' | '×' | '−' | '&' | '#' | '_' => 75,
        _ => [0, 56, 105][letter.width().unwrap_or(1).min(2)],
    }
}

/// Cuts the middle out of a text that is too wide: names tend to differ at their ends.
pub(super) fn shortened(text: &str, size: i32, room: i32) -> String {
    if width(text, size) <= room {
        return text.to_owned();
    }
    let half = (room - width("…", size)) / 2;
    let start: String = fitting(text.chars(), size, half).collect();
    let end: Vec<char> = fitting(text.chars().rev(), size, half).collect();
    format!("{start}…{}", end.into_iter().rev().collect::<String>())
}

fn fitting(
    letters: impl Iterator<Item = char>,
    size: i32,
    room: i32,
) -> impl Iterator<Item = char> {
    let mut left = i64::from(room) * 100;
    letters.take_while(move |letter| {
        left -= hundredths_of_em(*letter) * i64::from(size);
        left >= 0
    })
}

/// Breaks at spaces into at most `most` lines, and shortens what still does not fit.
pub(super) fn wrapped(text: &str, size: i32, room: i32, most: usize) -> Vec<String> {
    let lines =
        broken_into_lines(text, |index, line| index + 1 == most || width(line, size) <= room);
    lines.iter().map(|line| shortened(line, size, room)).collect()
}
