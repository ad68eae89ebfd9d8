//! Kernel Tuner's cache files.

use std::collections::BTreeMap;

use anyhow::{Context, bail};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::json::{self, Object};
use super::landscape::{Outcome, Recording};

#[derive(Deserialize)]
struct Cache {
    tune_params_keys: Vec<String>,
    objective: Option<String>,
    cache: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
struct Entry {
    /// The raw samples are most of the file, and are not kept.
    #[serde(default, rename = "times")]
    _samples: IgnoredAny,
    /// The parameters, the time and other measurements.
    #[serde(flatten)]
    fields: Object,
}

pub fn read(text: &str) -> anyhow::Result<Recording> {
    serde_json::from_str::<Cache>(text).context("it is no Kernel Tuner cache")?.recording()
}

/// Kernel Tuner appends `"key": {...},` for each result and closes the file only at the end. A
/// job that was killed may also leave half an entry. `None` if the text is no such cache.
pub fn read_unfinished(text: &str) -> Option<anyhow::Result<Recording>> {
    let closed = |entries: &str| serde_json::from_str::<Cache>(&[entries, "}}"].concat()).ok();
    let cache = closed(text.trim_end().trim_end_matches(','))
        .or_else(|| closed(&text[..=text.rfind("},")?]))?;
    Some(cache.recording().map(|mut recording| {
        let note = "the cache is unfinished, so the true optimum may not be in it";
        recording.notes.push(note.to_owned());
        recording
    }))
}

impl Cache {
    fn recording(self) -> anyhow::Result<Recording> {
        let objective = self.objective.as_deref().unwrap_or("time");
        let configurations = || self.cache.values().map(|entry| &entry.fields);
        let columns = self.tune_params_keys.iter().map(|name| json::column(name, configurations()));
        let outcomes = self.cache.iter().map(|(key, entry)| {
            outcome(&entry.fields, objective).with_context(|| format!("in the entry `{key}`"))
        });
        Ok(Recording {
            columns: columns.collect::<anyhow::Result<_>>()?,
            outcomes: outcomes.collect::<anyhow::Result<_>>()?,
            unit: "ms".to_owned(),
            notes: json::note_on_objective(objective).into_iter().collect(),
        })
    }
}

/// The name of a failure stands in the place of the objective, or under `__error__`.
fn outcome(fields: &Object, objective: &str) -> anyhow::Result<Outcome> {
    let failure = ["__error__", objective]
        .into_iter()
        .find_map(|key| fields.get(key).filter(|value| value.is_string()));
    match failure.or(fields.get("time")) {
        Some(value) => json::outcome(value),
        None => bail!("there is no `time`"),
    }
}
