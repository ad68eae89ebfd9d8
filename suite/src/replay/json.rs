//! What the two JSON formats share: Python writes both.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Context, bail};
use records::Value;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use super::landscape::{Outcome, Recording};
use super::{kernel_tuner, t4};
use crate::column::Column;

pub type Object = BTreeMap<String, Json>;

#[derive(Deserialize)]
struct Sections {
    cache: Option<IgnoredAny>,
    results: Option<IgnoredAny>,
}

pub fn read(text: &str) -> anyhow::Result<Recording> {
    let text = non_finite_as_null(text)?;
    match serde_json::from_str(&text) {
        Ok(Sections { cache: Some(_), .. }) => kernel_tuner::read(&text),
        Ok(Sections { results: Some(_), .. }) => t4::read(&text),
        Ok(_) => bail!(
            "it has neither the `cache` of a Kernel Tuner cache nor the `results` of T4 results"
        ),
        Err(error) if error.is_eof() => kernel_tuner::read_unfinished(&text)
            .unwrap_or_else(|| Err(error).context("the file is cut short")),
        Err(error) => Err(error).context("it is not valid JSON"),
    }
}

/// Python writes `NaN` and `Infinity`, which JSON lacks.
fn non_finite_as_null(text: &str) -> anyhow::Result<Cow<'_, str>> {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return Ok(text.into());
    }
    let strings_and_non_finite = Regex::new(r#"("(?:[^"\\]|\\.)*")|NaN|-?Infinity"#)?;
    let replace = |found: &Captures| found.get(1).map_or("null", |it| it.as_str()).to_owned();
    Ok(strings_and_non_finite.replace_all(text, replace))
}

pub fn outcome(time: &Json) -> anyhow::Result<Outcome> {
    match (time, time.as_f64()) {
        (_, Some(time)) => Outcome::of_time(time),
        (Json::String(words), _) => Outcome::of_words(words),
        (Json::Null, _) => Ok(Outcome::Failed),
        _ => Err("the time is not a number".to_owned()),
    }
    .map_err(anyhow::Error::msg)
}

pub fn column<'a>(
    name: &str,
    configurations: impl Iterator<Item = &'a Object>,
) -> anyhow::Result<Column> {
    let cells = configurations.map(|configuration| {
        let cell = configuration.get(name)?;
        // A list, such as a tile's shape, is one choice.
        Some(Value::deserialize(cell).unwrap_or_else(|_| Value::Text(cell.to_string())))
    });
    let cells: Option<Vec<Value>> = cells.collect();
    let cells =
        cells.with_context(|| format!("some configurations lack the parameter `{name}`"))?;
    Ok(Column::new(name, cells))
}

/// Neither format says whether another objective is to be raised or lowered.
pub fn note_on_objective(objective: &str) -> Option<String> {
    (!objective.eq_ignore_ascii_case("time"))
        .then(|| format!("it was tuned for `{objective}`, and this replay minimises the time"))
}
