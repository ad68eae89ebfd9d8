//! A space with a recorded time for each point, and what every reader gives to make one.

use anyhow::{Context, ensure};
use records::{Settings, Value, median};
use tuning::Space;

use crate::column::{Column, combinations};

/// Older versions of Kernel Tuner record a failure as this time, and newer ones as more.
const FAILURE_TIME: f64 = 1e20;

/// What became of one recorded configuration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Time(f64),
    Failed,
    /// It breaks a constraint, so it is not part of the space.
    Excluded,
}

impl Outcome {
    pub fn of_time(time: f64) -> Result<Self, String> {
        match time {
            ..=0.0 => Err(format!("{time} is no possible time. Leave a failure's time empty")),
            ..FAILURE_TIME => Ok(Self::Time(time)),
            _ => Ok(Self::Failed),
        }
    }

    /// Of words in the place of a time, such as `RuntimeFailedConfig`.
    pub fn of_words(words: &str) -> Result<Self, String> {
        if words.contains(char::is_numeric) {
            return Err(format!("the time `{words}` is not a number"));
        }
        Ok(if words == "InvalidConfig" { Self::Excluded } else { Self::Failed })
    }
}

/// Rows of parameter values and outcomes, as a file has them.
pub struct Recording {
    pub columns: Vec<Column>,
    pub outcomes: Vec<Outcome>,
    pub unit: String,
    pub notes: Vec<String>,
}

pub struct Landscape {
    pub name: String,
    pub space: Space,
    /// One per point; `None` where it failed.
    pub times: Vec<Option<f64>>,
    /// Of the times, as the source spells it. Empty if it names none.
    pub unit: String,
    /// The point with the lowest time, and that time.
    pub optimum: (usize, f64),
    /// What a reader of the scores should know about the source.
    pub notes: Vec<String>,
    /// For each parameter, the value behind each index.
    values: Vec<Vec<Value>>,
}

impl Landscape {
    pub fn settings(&self, point: usize) -> Settings {
        let values = self.values.iter().zip(self.space.indices(point));
        let names = self.space.parameters().iter().map(|parameter| parameter.name.clone());
        names.zip(values.map(|(values, index)| values[index].clone())).collect()
    }
}

impl Recording {
    pub fn into_landscape(mut self, name: String) -> anyhow::Result<Landscape> {
        let (numbers, _) = combinations(&self.columns, self.outcomes.len());
        let mut rows: Vec<usize> = (0..self.outcomes.len()).collect();
        rows.retain(|row| self.outcomes[*row] != Outcome::Excluded);
        ensure!(!rows.is_empty(), "it records no configuration");
        rows.sort_by_key(|row| numbers[*row]);
        let points = || rows.chunk_by(|a, b| numbers[*a] == numbers[*b]);

        let times: Vec<Option<f64>> = points().map(|rows| self.time_of(rows)).collect();
        let timed = times.iter().enumerate().filter_map(|(point, time)| Some((point, (*time)?)));
        let optimum = timed.min_by(|a, b| a.1.total_cmp(&b.1)).with_context(|| {
            format!("all {} of its configurations failed, so there is no optimum", times.len())
        })?;
        let repeated = points().filter(|rows| rows.len() > 1).count();
        if repeated > 0 {
            let note = format!(
                "configurations with several records count once, at their median time: {repeated}"
            );
            self.notes.push(note);
        }

        let indices = |rows: &[usize]| -> Vec<usize> {
            self.columns.iter().map(|column| column.indices[rows[0]] as usize).collect()
        };
        let parameters = self.columns.iter().map(Column::parameter).collect();
        let space = Space::from_rows(parameters, points().map(indices))?;
        let values = self.columns.into_iter().map(|column| column.values).collect();
        Ok(Landscape { name, space, times, unit: self.unit, optimum, notes: self.notes, values })
    }

    /// One failure spoils a configuration.
    fn time_of(&self, rows: &[usize]) -> Option<f64> {
        let time = |row: &usize| match self.outcomes[*row] {
            Outcome::Time(time) => Some(time),
            Outcome::Failed | Outcome::Excluded => None,
        };
        median(&rows.iter().map(time).collect::<Option<Vec<f64>>>()?)
    }
}
