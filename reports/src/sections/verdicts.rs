//! What a test says of a difference, in words and in cells.

use analysis::stats::Difference;
use analysis::study::Speedup;

use super::cells::{bare_figure, ratio};
use crate::model::{Cell, Tone};

/// Of the subject.
pub fn word(difference: Difference) -> &'static str {
    match difference {
        Difference::Larger => "faster",
        Difference::Smaller => "slower",
        Difference::Equivalent => "the same",
        Difference::Undecided => "undecided",
    }
}

pub type Wording = fn(Difference) -> &'static str;

pub fn cell(difference: Difference, wording: Wording) -> Cell {
    let text = wording(difference);
    match difference {
        Difference::Larger => Cell::badge(text, Tone::Good),
        Difference::Smaller => Cell::badge(text, Tone::Warning),
        Difference::Equivalent => Cell::badge(text, Tone::Neutral),
        Difference::Undecided => text.into(),
    }
}

/// The figures of the subject and of the baseline, their ratio, and the verdict.
pub fn cells(speedup: &Speedup, wording: Wording) -> [Cell; 4] {
    [
        bare_figure(speedup.subject.summary).into(),
        bare_figure(speedup.baseline.summary).into(),
        ratio(speedup).into(),
        cell(speedup.difference, wording),
    ]
}

/// `3 faster, 1 undecided`.
pub fn tally(differences: impl IntoIterator<Item = Difference>) -> String {
    let differences: Vec<_> = differences.into_iter().collect();
    let kinds =
        [Difference::Larger, Difference::Equivalent, Difference::Smaller, Difference::Undecided];
    let counts =
        kinds.map(|kind| (differences.iter().filter(|found| **found == kind).count(), word(kind)));
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    counts.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
}
