//! Settings of parameters as the points of a tuning space.

use std::collections::BTreeMap;

use records::{Settings, Value};

use crate::column::Column;

/// Settings, stored by column: a space can have millions.
pub struct Points {
    columns: Vec<Column>,
    pub space: tuning::Space,
}

/// Stands in for a parameter that only some points set. Empty text is a value like any other.
fn absent() -> Value {
    "\0".into()
}

#[derive(Default)]
pub struct PointsBuilder {
    cells: BTreeMap<String, Vec<Value>>,
    count: usize,
}

impl PointsBuilder {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn push(&mut self, parameters: &Settings) {
        for (name, value) in parameters {
            if !self.cells.contains_key(name) {
                self.cells.insert(name.clone(), Vec::new());
            }
            let column = self.cells.get_mut(name).expect("it was just inserted");
            column.resize(self.count, absent());
            column.push(value.clone());
        }
        self.count += 1;
    }

    /// Points must be distinct, and there must be one.
    pub fn finish(self) -> Result<Points, tuning::Error> {
        let padded = |cells: Vec<Value>| {
            cells.into_iter().chain(std::iter::repeat(absent())).take(self.count)
        };
        let columns: Vec<Column> = self
            .cells
            .into_iter()
            .map(|(name, cells)| Column::exact(&name, padded(cells)))
            .collect();
        let rows = (0..self.count).map(|row| {
            columns.iter().map(|column| column.indices[row] as usize).collect::<Vec<_>>()
        });
        let space =
            tuning::Space::from_rows(columns.iter().map(Column::parameter).collect(), rows)?;
        Ok(Points { columns, space })
    }
}

impl Points {
    pub fn parameters(&self, point: usize) -> Settings {
        let cells = self.columns.iter().map(|column| {
            (column.name.clone(), column.values[column.indices[point] as usize].clone())
        });
        cells.filter(|(_, value)| *value != absent()).collect()
    }
}
