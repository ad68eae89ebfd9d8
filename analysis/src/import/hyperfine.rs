//! hyperfine's JSON. Each time is a process of its own, and so a round.

use std::collections::BTreeMap;

use records::{Outcome, Quantity, Settings, Setup, Status, Summary, describe};
use serde::Deserialize;

use super::collector::{Collector, Names, case, setting};
use super::{Error, Source, json, per_second, positive};

#[derive(Deserialize)]
struct Benchmark {
    command: String,
    name: Option<String>,
    #[serde(default)]
    parameters: BTreeMap<String, serde_json::Value>,
    // The layout of hyperfine 1.
    #[serde(default)]
    times: Vec<f64>,
    #[serde(default)]
    exit_codes: Vec<Option<i64>>,
    mean: Option<f64>,
    median: Option<f64>,
    stddev: Option<f64>,
    // The layout of hyperfine 2.
    #[serde(default)]
    measurements: Vec<Measurement>,
}

#[derive(Deserialize)]
struct Measurement {
    time_wall_clock: Time,
    exit_code: Option<i64>,
}

#[derive(Deserialize)]
struct Time {
    value: f64,
    unit: String,
}

pub(super) fn read(source: &Source, collector: &mut Collector) -> Result<bool, Error> {
    let Some(results) = source.json["results"].as_array() else { return Ok(false) };
    let version = source.json.get("schema_version");
    if version.is_none() && results.first().is_some_and(|it| it.get("command").is_none()) {
        return Ok(false);
    }
    let unreadable = |cause: &dyn ToString| match version {
        Some(version) => format!("in hyperfine's schema_version {version}: {}", cause.to_string()),
        None => cause.to_string(),
    };
    let mut names = Names::default();
    for (index, result) in results.iter().enumerate() {
        let invalid = |cause| source.invalid(format!("results[{index}]"), cause);
        let benchmark = Benchmark::deserialize(result).map_err(|it| invalid(unreadable(&it)))?;
        let outcomes = benchmark.outcomes().map_err(|it| invalid(unreadable(&it)))?;
        let (name, problem) = benchmark.identity();
        let name = names.unique(&name);
        let mut case = case("hyperfine", &name, &name, problem);
        case.backend = "command".to_owned();
        // hyperfine subtracts the time of starting a shell, which can leave nothing.
        if outcomes.iter().any(|outcome| outcome.value() == Some(0.0)) {
            case.quantity = Quantity::TimeDifference;
        }
        collector.add_rounds(case, &Setup::default(), outcomes);
    }
    Ok(true)
}

impl Benchmark {
    /// A parameter that only the set-up uses does not show in the command.
    fn identity(&self) -> (String, Settings) {
        let text = |value: &serde_json::Value| json::text(value.get("value").unwrap_or(value));
        let problem: Settings =
            self.parameters.iter().map(|(name, it)| (name.clone(), setting(&text(it)))).collect();
        let name = self.name.as_ref().unwrap_or(&self.command);
        if problem.values().all(|value| name.contains(&value.to_string())) {
            (name.clone(), problem)
        } else {
            (format!("{name} ({})", describe(&problem)), problem)
        }
    }

    fn outcomes(&self) -> Result<Vec<Outcome>, String> {
        let codes = self.exit_codes.iter().copied().chain(std::iter::repeat(Some(0)));
        let old = self.times.iter().zip(codes).map(|(seconds, code)| process(*seconds, code));
        let new = self.measurements.iter().map(|Measurement { time_wall_clock, exit_code }| {
            let Time { value, unit } = time_wall_clock;
            process(value / per_second(unit)?, *exit_code)
        });
        let outcomes = old.chain(new).collect::<Result<Vec<_>, _>>()?;
        if !outcomes.is_empty() {
            return Ok(outcomes);
        }
        let mean = self.mean.ok_or_else(|| format!("`{}` has no times", self.command))?;
        let summary = Summary {
            mean: Some(positive("time", mean)?),
            median: self.median.map(|median| positive("time", median)).transpose()?,
            sd: self.stddev,
            ..Summary::default()
        };
        Ok(vec![Outcome { summary: Some(summary), ..Outcome::default() }])
    }
}

fn process(seconds: f64, exit_code: Option<i64>) -> Result<Outcome, String> {
    Ok(match exit_code {
        Some(0) if seconds == 0.0 => Outcome::measured(vec![0.0]),
        Some(0) => Outcome::measured(vec![positive("time", seconds)?]),
        Some(code) => Outcome::without_timing(Status::Failed, format!("exit code {code}")),
        None => Outcome::without_timing(Status::Failed, "ended by a signal"),
    })
}
