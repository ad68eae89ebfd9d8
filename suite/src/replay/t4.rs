//! The T4 results format of the auto-tuning community.

use std::collections::BTreeSet;

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::Value as Json;

use super::json::{self, Object};
use super::landscape::{Outcome, Recording};

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    metadata: Metadata,
    results: Vec<Entry>,
}

#[derive(Default, Deserialize)]
struct Metadata {
    timeunit: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    configuration: Object,
    invalidity: Option<String>,
    correctness: Option<f64>,
    #[serde(default)]
    measurements: Vec<Measurement>,
    #[serde(default)]
    objectives: Vec<String>,
    #[serde(default)]
    times: Times,
}

#[derive(Deserialize)]
struct Measurement {
    name: String,
    value: Json,
    unit: Option<String>,
}

#[derive(Default, Deserialize)]
struct Times {
    #[serde(default)]
    runtimes: Json,
}

pub fn read(text: &str) -> anyhow::Result<Recording> {
    let File { metadata, results } =
        serde_json::from_str(text).context("these are no T4 results")?;
    let configurations = || results.iter().map(|entry| &entry.configuration);
    let names: BTreeSet<&String> = configurations().flat_map(Object::keys).collect();
    let columns = names.into_iter().map(|name| json::column(name, configurations()));
    let outcomes = results
        .iter()
        .enumerate()
        .map(|(at, entry)| entry.outcome().with_context(|| format!("in result {}", at + 1)));
    let outcomes: Vec<Outcome> = outcomes.collect::<anyhow::Result<_>>()?;

    let timed = results.iter().zip(&outcomes).filter(|(_, it)| matches!(it, Outcome::Time(_)));
    let units: BTreeSet<&str> = timed.filter_map(|(entry, _)| entry.unit()).collect();
    ensure!(units.len() <= 1, "its times are in different units: {units:?}. Convert them to one");
    let objectives: BTreeSet<&String> = results.iter().flat_map(|it| &it.objectives).collect();
    Ok(Recording {
        columns: columns.collect::<anyhow::Result<_>>()?,
        unit: units.first().copied().or(metadata.timeunit.as_deref()).unwrap_or("").to_owned(),
        notes: objectives.into_iter().filter_map(|name| json::note_on_objective(name)).collect(),
        outcomes,
    })
}

impl Entry {
    fn time(&self) -> Option<&Measurement> {
        self.measurements.iter().find(|measurement| measurement.name.eq_ignore_ascii_case("time"))
    }

    fn unit(&self) -> Option<&str> {
        self.time()?.unit.as_deref().filter(|unit| !unit.is_empty())
    }

    fn outcome(&self) -> anyhow::Result<Outcome> {
        match self.invalidity.as_deref() {
            Some("constraints") => Ok(Outcome::Excluded),
            Some("correct") | None if self.correctness != Some(0.0) => match self.time() {
                Some(time) => json::outcome(&time.value),
                None => json::outcome(&self.mean_runtime()?.into()),
            },
            _ => Ok(Outcome::Failed),
        }
    }

    fn mean_runtime(&self) -> anyhow::Result<f64> {
        let runtimes = Vec::<f64>::deserialize(&self.times.runtimes).unwrap_or_default();
        ensure!(!runtimes.is_empty(), "there is neither a measurement `time` nor `runtimes`");
        Ok(runtimes.iter().sum::<f64>() / runtimes.len() as f64)
    }
}
