//! A reference file as it is written.

use std::collections::BTreeSet;

use records::{Selector, Value};
use serde::Deserialize;

use crate::unit::Unit;
use crate::{Reference, Series};

/// The fields from `hardware` to `at` are the defaults of every series.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WireReference {
    title: String,
    source: String,
    #[serde(default)]
    note: String,
    hardware: Option<String>,
    unit: Option<Unit>,
    #[serde(default)]
    cases: Selector,
    #[serde(default)]
    problem: Selector,
    axis: Option<String>,
    at: Option<Vec<Value>>,
    #[serde(default)]
    series: Vec<WireSeries>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WireSeries {
    label: String,
    hardware: Option<String>,
    unit: Option<Unit>,
    #[serde(default)]
    cases: Selector,
    #[serde(default)]
    problem: Selector,
    axis: Option<String>,
    at: Option<Vec<Value>>,
    values: Vec<f64>,
}

pub(crate) fn parse(name: &str, text: &str) -> Result<Reference, String> {
    let file: WireReference = toml::from_str(text).map_err(|error| error.to_string())?;
    let checked = |wire: &WireSeries| {
        series(wire, &file).map_err(|cause| format!("the series `{}` {cause}", wire.label))
    };
    let series = file.series.iter().map(checked).collect::<Result<_, _>>()?;
    Ok(Reference {
        name: name.to_owned(),
        title: file.title,
        source: file.source,
        note: file.note,
        series,
    })
}

fn series(wire: &WireSeries, file: &WireReference) -> Result<Series, String> {
    let unit = inherit("unit", &wire.unit, &file.unit)?;
    let at = inherit("at", &wire.at, &file.at)?;
    if at.len() != wire.values.len() || at.is_empty() {
        let (places, values) = (at.len(), wire.values.len());
        return Err(format!(
            "has {places} entries in `at` and {values} in `values`: give one value for each"
        ));
    }
    let mut seen = BTreeSet::new();
    if let Some(twice) = at.iter().find(|place| !seen.insert(place.to_string().to_lowercase())) {
        return Err(format!("has {twice} twice in `at`: give each once"));
    }
    let values: Vec<f64> = wire.values.iter().map(|value| value * unit.in_base_units).collect();
    if !values.iter().all(|value| value.is_finite()) {
        return Err("has a value that is not a finite number: leave that point out".to_owned());
    }
    Ok(Series {
        label: wire.label.clone(),
        hardware: inherit("hardware", &wire.hardware, &file.hardware)?.clone(),
        dimension: unit.dimension,
        cases: file.cases.and(&wire.cases),
        problem: file.problem.and(&wire.problem),
        axis: inherit("axis", &wire.axis, &file.axis)?.clone(),
        points: at.iter().cloned().zip(values).collect(),
    })
}

fn inherit<'a, T>(key: &str, own: &'a Option<T>, default: &'a Option<T>) -> Result<&'a T, String> {
    let missing = || format!("has no `{key}`: give it there, or once at the top of the file");
    own.as_ref().or(default.as_ref()).ok_or_else(missing)
}
