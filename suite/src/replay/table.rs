//! A space as a table: a column per parameter, and a column of times.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Context;
use records::table::{Table, key};
use records::{Error, Value};

use super::landscape::{Outcome, Recording};
use crate::column::{Column, combinations};

const TIME_COLUMNS: [&str; 5] = ["time_ms", "time_s", "time_us", "time_ns", "time"];
/// Below this, a column with a value for most rows is just a parameter of a tiny space.
const MANY_VALUES: usize = 8;

pub fn read(text: &str, path: &Path) -> anyhow::Result<Recording> {
    let is_time = |key: &str| TIME_COLUMNS.contains(&key);
    let is_header = |keys: &[String]| {
        keys.iter().any(|key| is_time(key)) && keys.iter().filter(|key| !key.is_empty()).count() > 1
    };
    let table = Table::parse(text, path, is_header)?.with_context(|| {
        format!(
            "{} is no recorded space. Give a CSV file with a column per parameter and a column \
             `time_ms`, a Kernel Tuner cache, T4 results or a run folder",
            path.display()
        )
    })?;
    let (times, others): (Vec<_>, Vec<_>) =
        table.names().enumerate().partition(|(_, name)| is_time(&key(name)));
    let [(time, time_name)] = times[..] else {
        return Err(table.error_in_header("there are several columns of times. Keep one").into());
    };
    let columns = others.into_iter().map(|(at, name)| column(&table, at, name));
    let mut recording = Recording {
        columns: columns.collect::<Result<_, _>>()?,
        outcomes: outcomes(&table, time)?,
        unit: key(time_name).strip_prefix("time_").unwrap_or_default().to_owned(),
        notes: Vec::new(),
    };
    drop_bystanders(&mut recording);
    recording.columns.iter().try_for_each(|column| refuse_slips(&table, column))?;
    Ok(recording)
}

fn outcomes(table: &Table, column: usize) -> Result<Vec<Outcome>, Error> {
    let cells = table.numbers_among_text(column)?.into_iter().zip(table.texts(column)?);
    let outcomes = cells.enumerate().map(|(row, (number, text))| {
        let outcome = number.map_or_else(|| Outcome::of_words(text), Outcome::of_time);
        outcome.map_err(|cause| table.error_in_row(row, cause))
    });
    outcomes.collect()
}

fn column(table: &Table, at: usize, name: &str) -> Result<Column, Error> {
    let cells = table.numbers_among_text(at)?.into_iter().zip(table.texts(at)?);
    let value = |(number, text): (Option<f64>, &str)| match number {
        Some(number) => Value::Float(number),
        None => text.to_lowercase().parse().map_or_else(|_| text.into(), Value::Bool),
    };
    Ok(Column::new(name, cells.map(value)))
}

/// A rate or a status beside the time would give the answer away to a strategy. Such columns, and
/// row numbers, hold text or differ in most rows, and no two rows need them to be told apart.
fn drop_bystanders(Recording { columns, outcomes, notes, .. }: &mut Recording) {
    let rows = outcomes.len();
    let is_suspect = |column: &Column| {
        let count = column.values.len();
        let has_text = column.values.iter().any(|value| value.as_text().is_some());
        (count > 1 && has_text) || (count >= MANY_VALUES && 2 * count > rows)
    };
    let mut suspects: Vec<usize> =
        (0..columns.len()).filter(|at| is_suspect(&columns[*at])).collect();
    if suspects.is_empty() {
        return;
    }
    suspects.sort_by_key(|at| std::cmp::Reverse(columns[*at].values.len()));
    let (_, points) = combinations(&*columns, rows);
    let mut is_kept = vec![true; columns.len()];
    for at in suspects {
        is_kept[at] = false;
        let others = columns.iter().zip(&is_kept).filter(|(_, is_kept)| **is_kept);
        is_kept[at] = combinations(others.map(|(column, _)| column), rows).1 < points;
        if !is_kept[at] {
            notes.push(format!("the column `{}` is not taken as a parameter", columns[at].name));
        }
    }
    let mut is_kept = is_kept.into_iter();
    columns.retain(|_| is_kept.next() == Some(true));
}

/// A gap, or a second spelling of a value, would silently become a choice of its own.
fn refuse_slips(table: &Table, Column { name, values, indices }: &Column) -> Result<(), Error> {
    let mut spellings = HashMap::new();
    for (row, index) in indices.iter().enumerate() {
        let Some(text) = values[*index as usize].as_text() else { continue };
        let first = *spellings.entry(text.to_lowercase()).or_insert(text);
        if text.is_empty() && values.len() > 1 {
            return Err(table.error_in_row(row, format!("the parameter `{name}` has no value")));
        } else if text != first {
            let cause = format!(
                "`{text}` and `{first}` in the column `{name}` differ only in letter case. Spell \
                 them alike, or rename one"
            );
            return Err(table.error_in_row(row, cause));
        }
    }
    Ok(())
}
