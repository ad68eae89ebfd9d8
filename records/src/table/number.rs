//! Numbers with either decimal mark, and with or without thousands separators.

/// The decimal mark that a table uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
    /// Nothing shows the mark, but the separator suggests a comma.
    ProbablyComma,
}

/// What one cell can mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    NoNumber,
    Whole(f64),
    /// Only one decimal mark fits, as in `12,5` or `1,250.5`.
    Certain {
        value: f64,
        mark: Mark,
        grouped: bool,
    },
    /// As in `1,250`: `decimal` if `mark` is the decimal mark, and `whole` if it is not.
    Either {
        decimal: f64,
        whole: f64,
        mark: Mark,
    },
}

impl Reading {
    pub(super) fn of(cell: &str) -> Self {
        match (parse(cell, '.', ','), parse(cell, ',', '.')) {
            (None, None) => Self::NoNumber,
            (Some(value), None) => {
                Self::Certain { value, mark: Mark::Point, grouped: cell.contains(',') }
            }
            (None, Some(value)) => {
                Self::Certain { value, mark: Mark::Comma, grouped: cell.contains('.') }
            }
            (Some(decimal), Some(whole)) if cell.contains('.') => {
                Self::Either { decimal, whole, mark: Mark::Point }
            }
            (Some(whole), Some(decimal)) if cell.contains(',') => {
                Self::Either { decimal, whole, mark: Mark::Comma }
            }
            (Some(value), Some(_)) => Self::Whole(value),
        }
    }

    /// The decimal mark that this cell proves.
    pub(super) fn mark(self) -> Option<Mark> {
        match self {
            Self::Certain { mark, .. } => Some(mark),
            _ => None,
        }
    }
}

/// The values of a column, or the first row that stays ambiguous. `usual_mark` is asked only if
/// the column does not show its own mark.
pub(super) fn settle(
    readings: &[Reading],
    usual_mark: impl FnOnce() -> Option<Mark>,
) -> Result<Vec<Option<f64>>, usize> {
    let has_either = |wanted: Mark| {
        readings.iter().any(|it| matches!(it, Reading::Either { mark, .. } if *mark == wanted))
    };
    let is_grouped = readings.iter().any(|it| matches!(it, Reading::Certain { grouped: true, .. }));
    let column_mark = readings.iter().find_map(|reading| reading.mark()).or_else(|| {
        match (has_either(Mark::Point), has_either(Mark::Comma)) {
            (true, false) => (usual_mark() != Some(Mark::Comma)).then_some(Mark::Point),
            (false, true) => usual_mark().filter(|it| *it != Mark::Point).map(|_| Mark::Comma),
            _ => None,
        }
    });
    let value = |(row, reading): (usize, &Reading)| match *reading {
        Reading::NoNumber => Ok(None),
        Reading::Whole(value) | Reading::Certain { value, .. } => Ok(Some(value)),
        Reading::Either { decimal, mark, .. } if Some(mark) == column_mark => Ok(Some(decimal)),
        Reading::Either { whole, .. } if is_grouped => Ok(Some(whole)),
        Reading::Either { .. } => Err(row),
    };
    readings.iter().enumerate().map(value).collect()
}

fn parse(cell: &str, decimal: char, thousands: char) -> Option<f64> {
    let separates = |letter| letter == thousands || " \u{a0}\u{202f}'’".contains(letter);
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
    let value: f64 = if whole.contains(separates) {
        let mut groups = whole.trim_start_matches(['-', '+']).split(separates);
        let leads = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
        let follows = |group: &str| group.len() == 3 && group.bytes().all(|it| it.is_ascii_digit());
        (groups.next().is_some_and(leads) && groups.all(follows)).then_some(())?;
        format!("{}.{fraction}", whole.replace(separates, "")).parse().ok()?
    } else if decimal == ',' && cell.contains(',') {
        cell.replace(',', ".").parse().ok()?
    } else {
        cell.parse().ok()?
    };
    value.is_finite().then_some(value)
}
