//! Google Benchmark's JSON. All repetitions run in one process, so a file is one round.

use std::collections::{BTreeMap, HashMap, HashSet};

use records::{Case, Outcome, Settings, Setup, Status, Summary, median};
use serde::Deserialize;
use serde_json::Value;

use super::collector::{Collector, Names, case, setting};
use super::{Error, Source, json, per_second, positive};

/// How files from before `run_type` mark their aggregates.
const AGGREGATE_ENDINGS: [&str; 6] = ["mean", "median", "stddev", "cv", "BigO", "RMS"];
/// Numbers in a row that are no counters.
const BOOKKEEPING: [&str; 4] =
    ["per_family_instance_index", "repetition_index", "threads", "cpu_time"];

#[derive(Deserialize)]
struct Row {
    name: String,
    run_name: Option<String>,
    run_type: Option<String>,
    aggregate_name: Option<String>,
    family_index: Option<u64>,
    repetitions: Option<u64>,
    real_time: Option<f64>,
    time_unit: Option<String>,
    #[serde(default)]
    error_occurred: bool,
    #[serde(default)]
    skipped: bool,
    #[serde(default, alias = "skip_message")]
    error_message: String,
    #[serde(flatten)]
    counters: BTreeMap<String, Value>,
}

#[derive(Default)]
struct Benchmark<'a> {
    name: &'a str,
    samples: Vec<f64>,
    summary: Summary,
    counters: BTreeMap<&'a str, Vec<f64>>,
    without_timing: Option<Outcome>,
}

pub(super) fn read(source: &Source, collector: &mut Collector) -> Result<bool, Error> {
    let first = &source.json["benchmarks"][0];
    let has_our_rows = first.get("real_time").is_some() || first.get("cpu_time").is_some();
    if !source.json["benchmarks"].is_array()
        || !(has_our_rows || source.json["context"].is_object())
    {
        return Ok(false);
    }
    let rows = json::items::<Row>(source, "benchmarks")?;
    let mut setup = Setup::default();
    setup.device.compute_units = source.json["context"]["num_cpus"].as_u64().unwrap_or(0) as u32;
    let mut names = Names::default();
    for benchmark in gather(source, &rows)? {
        let name = names.unique(benchmark.name);
        collector.add(case_named(&name), &setup, benchmark.outcome());
    }
    Ok(true)
}

/// Repetitions may be interleaved, and two families may share a name.
fn gather<'a>(source: &Source, rows: &'a [(String, Row)]) -> Result<Vec<Benchmark<'a>>, Error> {
    let row_names: HashSet<&str> = rows.iter().map(|(_, row)| row.name.as_str()).collect();
    let mut benchmarks = Vec::new();
    let mut index = HashMap::new();
    for (place, row) in rows {
        let (name, aggregate) = row.role(&row_names);
        if aggregate.is_some_and(|it| !["mean", "median", "stddev"].contains(&it)) {
            continue;
        }
        let at = *index.entry((name, row.family_index)).or_insert_with(|| {
            benchmarks.push(Benchmark { name, ..Benchmark::default() });
            benchmarks.len() - 1
        });
        let invalid = |cause| source.invalid(format!("{place} (`{}`)", row.name), cause);
        benchmarks[at].add(row, aggregate).map_err(invalid)?;
    }
    Ok(benchmarks)
}

impl Row {
    /// The benchmark that the row belongs to, and which aggregate of it the row is.
    fn role(&self, row_names: &HashSet<&str>) -> (&str, Option<&str>) {
        let (stem, ending) = self.name.rsplit_once('_').unwrap_or((&self.name, ""));
        let has_row = |ending: &str| row_names.contains(format!("{stem}_{ending}").as_str());
        let is_aggregate = match self.run_type.as_deref() {
            Some(run_type) => run_type == "aggregate",
            // A benchmark may itself be named `BM_mean`; an aggregate never comes alone.
            None if AGGREGATE_ENDINGS.contains(&ending) => {
                has_row("mean") && has_row("stddev") || has_row("BigO") && has_row("RMS")
            }
            // An aggregate of the user's own, such as `_max`.
            None => row_names.contains(stem) && has_row("mean") && has_row("stddev"),
        };
        if is_aggregate {
            let aggregate = self.aggregate_name.as_deref().unwrap_or(ending);
            (self.run_name.as_deref().unwrap_or(stem), Some(aggregate))
        } else {
            (&self.name, None)
        }
    }

    /// `None` for a time of zero or `NaN`.
    fn seconds(&self) -> Result<Option<f64>, String> {
        let unit =
            self.time_unit.as_deref().ok_or("the time has no unit: `time_unit` is missing")?;
        let scale = per_second(unit)?;
        let time = self.real_time.filter(|time| *time != 0.0);
        time.map(|time| Ok(positive("time", time)? / scale)).transpose()
    }
}

impl<'a> Benchmark<'a> {
    fn add(&mut self, row: &'a Row, aggregate: Option<&str>) -> Result<(), String> {
        if row.error_occurred || row.skipped {
            let status = if row.error_occurred { Status::Failed } else { Status::Unsupported };
            self.without_timing = Some(Outcome::without_timing(status, &row.error_message));
            return Ok(());
        }
        match (aggregate, row.seconds()?) {
            (Some("mean"), mean) => {
                (self.summary.mean, self.summary.count) = (mean, row.repetitions)
            }
            (Some("median"), median) => self.summary.median = median,
            (Some(_), sd) => self.summary.sd = sd,
            (None, Some(seconds)) => self.add_sample(row, seconds),
            (None, None) => _ = self.without_timing.get_or_insert_with(no_time),
        }
        Ok(())
    }

    fn add_sample(&mut self, row: &'a Row, seconds: f64) {
        self.samples.push(seconds);
        for (name, value) in &row.counters {
            if let Some(value) = value.as_f64().filter(|_| !BOOKKEEPING.contains(&name.as_str())) {
                self.counters.entry(name).or_default().push(value);
            }
        }
    }

    fn outcome(self) -> Outcome {
        let metric = |(name, values): (&&str, &Vec<f64>)| Some((name.to_string(), median(values)?));
        let outcome = self.without_timing.unwrap_or_else(|| Outcome {
            metrics: self.counters.iter().filter_map(metric).collect(),
            // `--benchmark_report_aggregates_only` leaves nothing else.
            summary: self.samples.is_empty().then_some(self.summary),
            ..Outcome::measured(self.samples)
        });
        if outcome.status == Status::Ok && outcome.value().is_none() { no_time() } else { outcome }
    }
}

fn no_time() -> Outcome {
    Outcome::without_timing(Status::Failed, "the file gives its time as zero or as no number")
}

/// The arguments in `BM_copy/1024/threads:2` are its problem.
fn case_named(name: &str) -> Case {
    let (mut words, mut problem) = (Vec::new(), Settings::new());
    for part in name.split('/') {
        let (key, value) = part.split_once(':').unwrap_or(("", part));
        if value.parse::<f64>().is_err() || words.is_empty() {
            words.push(part);
        } else if key.is_empty() {
            problem.insert(format!("arg{}", problem.len()), setting(value));
        } else if !["repeats", "min_time", "min_warmup_time", "iterations"].contains(&key) {
            problem.insert(key.to_owned(), setting(value));
        }
    }
    case("google-benchmark", name, &words.join("/"), problem)
}
