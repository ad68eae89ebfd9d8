//! A table with its numbers written out. Every markup adds only its syntax to this.

use serde::Serialize;

use crate::model::{Cell, Notation, Number, Table, Tone, Unit};

#[derive(Serialize)]
pub(super) struct Grid {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Entry>>,
    /// Rows beyond the limit of the format.
    pub omitted_rows: usize,
}

#[derive(Serialize)]
pub(super) struct Column {
    pub title: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Text,
    Number,
    /// The intervals of the column before it.
    Interval,
}

#[derive(Default, Serialize)]
pub(super) struct Entry {
    pub text: String,
    /// What to sort by, where the numbers of a column differ in prefix or unit.
    pub order: Option<String>,
    pub tone: Option<Tone>,
}

impl Grid {
    pub fn of(table: &Table, most_rows: usize) -> Self {
        let shown = &table.rows[..table.rows.len().min(most_rows)];
        let mut grid = Self {
            columns: Vec::new(),
            rows: shown.iter().map(|_| Vec::new()).collect(),
            omitted_rows: table.rows.len() - shown.len(),
        };

        let all: Vec<&Number> = shown.iter().flatten().filter_map(Cell::number).collect();
        for (index, title) in table.columns.iter().enumerate() {
            let cells: Vec<&Cell> =
                shown.iter().map(|row| row.get(index).unwrap_or(&Cell::Empty)).collect();
            if cells.iter().any(|cell| **cell != Cell::Empty) {
                grid.add_cells(title, &cells, &all);
            }
        }
        grid
    }

    fn add_cells(&mut self, title: &str, cells: &[&Cell], all: &[&Number]) {
        let numbers: Vec<&Number> = cells.iter().filter_map(|cell| cell.number()).collect();
        let shared = notation(&numbers, all);
        let title = shared.as_ref().map_or(title.to_owned(), |notation| notation.title(title));
        // A column that holds sentences must be able to wrap them.
        let has_prose =
            cells.iter().any(|cell| matches!(cell, Cell::Text(text) if text.len() > 24));
        let kind = if numbers.is_empty() || has_prose { Kind::Text } else { Kind::Number };
        self.add_column(title, kind, cells.iter().map(|cell| entry(cell, shared.as_ref())));

        if numbers.iter().any(|number| number.interval.is_some()) {
            let interval = |number: &Number| match &shared {
                Some(notation) => notation.interval(number),
                None => Notation::of(number).interval(number),
            };
            let texts =
                cells.iter().map(|cell| cell.number().and_then(interval).unwrap_or_default());
            let entries = texts.map(|text| Entry { text, ..Entry::default() });
            self.add_column("95% CI".to_owned(), Kind::Interval, entries);
        }
    }

    fn add_column(&mut self, title: String, kind: Kind, entries: impl Iterator<Item = Entry>) {
        self.columns.push(Column { title, kind });
        self.rows.iter_mut().zip(entries).for_each(|(row, entry)| row.push(entry));
    }

    pub fn texts(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| row[column].text.as_str())
    }
}

/// Columns of one unit get one prefix where they can: 894 beside 1.20 would look the larger.
fn notation(column: &[&Number], table: &[&Number]) -> Option<Notation> {
    let own = Notation::shared(column)?;
    let alike: Vec<_> = table.iter().copied().filter(|one| one.unit == column[0].unit).collect();
    let common = Notation::shared(&alike).filter(|_| column[0].unit != Unit::Bytes);
    Some(common.map_or(own, |common| common.narrowed_to(column)))
}

fn entry(cell: &Cell, shared: Option<&Notation>) -> Entry {
    match cell {
        Cell::Empty => Entry::default(),
        Cell::Text(text) => Entry { text: text.clone(), ..Entry::default() },
        Cell::Badge { text, tone } => {
            Entry { text: text.clone(), tone: Some(*tone), ..Entry::default() }
        }
        Cell::Number(number) => Entry {
            text: match shared {
                Some(notation) if notation.is_suffix() => notation.with_symbol(number.value),
                Some(notation) => notation.digits(number.value),
                None => number.to_string(),
            },
            order: shared.is_none().then(|| number.value.to_string()),
            tone: None,
        },
    }
}
