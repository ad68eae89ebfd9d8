//! Tables of typed cells. Renderers choose prefixes and digits per column.

use records::Value;
use serde::Serialize;

use super::{Number, Tone, Unit};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Table {
    /// Gives the file name, the label and the anchor, once made safe and unique.
    pub name: String,
    pub caption: String,
    /// Titles without units: a unit that all numbers of a column share is added to its title.
    /// A column whose cells are all [`Cell::Empty`] is not shown.
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// For look-up, not for reading: it is folded and left out of print at fewer rows.
    pub is_detail: bool,
}

impl Table {
    pub fn new(
        name: impl Into<String>,
        caption: impl Into<String>,
        columns: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            caption: caption.into(),
            columns: columns.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Adds a row. Missing cells at its end are empty.
    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        let row: Vec<Cell> = row.into_iter().collect();
        debug_assert!(row.len() <= self.columns.len(), "a row of `{}` is too long", self.name);
        self.rows.push(row);
    }

    pub fn detail(self) -> Self {
        Self { is_detail: true, ..self }
    }
}

/// `.into()` makes one from text, a [`Number`], a setting's [`Value`], a count, or an `Option` of
/// any of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    #[default]
    Empty,
    Text(String),
    Number(Number),
    /// A status or a verdict.
    Badge {
        text: String,
        tone: Tone,
    },
}

impl Cell {
    pub fn badge(text: impl Into<String>, tone: Tone) -> Self {
        Self::Badge { text: text.into(), tone }
    }

    pub fn number(&self) -> Option<&Number> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(text) }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<Number> for Cell {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Number::new(count as f64, Unit::Count).into()
    }
}

impl From<&Value> for Cell {
    fn from(value: &Value) -> Self {
        // Beyond 2^53 a float would change the digits of an integer.
        match value.as_number().filter(|number| number.abs() < 9e15) {
            Some(number) => Number::new(number, Unit::Exact).into(),
            None => value.to_string().into(),
        }
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(content: Option<T>) -> Self {
        content.map_or(Self::Empty, Into::into)
    }
}
