//! criterion's folder. A benchmark's samples come from one process, so they are one round; the
//! same benchmark in another subfolder is another round.

use std::path::{Path, PathBuf};

use records::{Case, Outcome, Settings, Setup};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::collector::{Collector, case, setting};
use super::{Error, Source, entries_of, json, name_of, positive};

const SAMPLE_FILE: &str = "sample.json";
const DEPTH_LIMIT: usize = 8;

#[derive(Deserialize)]
#[serde(untagged, expecting = "a list of iterations and a list of times")]
enum Batches {
    Named { iters: Vec<f64>, times: Vec<f64> },
    Pair(Vec<f64>, Vec<f64>),
}

#[derive(Deserialize)]
struct Id {
    group_id: String,
    function_id: Option<String>,
    value_str: Option<String>,
    full_id: Option<String>,
    #[serde(default)]
    throughput: serde_json::Value,
}

pub(super) fn read(folder: &Path, collector: &mut Collector) -> Result<(), Error> {
    for benchmark in benchmarks_in(folder)? {
        collector.add(case_in(&benchmark)?, &Setup::default(), outcome_in(&benchmark)?);
    }
    Ok(())
}

/// The folders that hold a benchmark's latest samples.
pub(super) fn benchmarks_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut found = Vec::new();
    if has_samples(folder) {
        found.push(folder.to_owned());
    } else {
        walk(folder, DEPTH_LIMIT, &mut found)?;
    }
    Ok(found)
}

fn walk(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<(), Error> {
    let children = entries_of(folder)?.into_iter().filter(|it| it.is_dir() && !it.is_symlink());
    let (saved, others): (Vec<_>, Vec<_>) = children.partition(|child| has_samples(child));
    // Beside `new` lie `base` and the named baselines: older runs, or copies of this one.
    match (saved.iter().find(|child| child.ends_with("new")), saved.as_slice()) {
        (Some(latest), _) | (None, [latest]) => found.push(latest.clone()),
        (None, []) => {}
        (None, _) => {
            let cause = "it has several baselines and no `new`. Name the folder of one".to_owned();
            let place = "among its subfolders".to_owned();
            return Err(Error::Invalid { path: folder.to_owned(), place, cause });
        }
    }
    others.iter().filter(|_| depth > 0).try_for_each(|child| walk(child, depth - 1, found))
}

fn has_samples(folder: &Path) -> bool {
    folder.join(SAMPLE_FILE).is_file()
}

fn parse<T: DeserializeOwned>(source: &Source) -> Result<T, Error> {
    serde_json::from_value(json::parse(source)?).map_err(|cause| source.invalid_line(1, cause))
}

fn case_in(folder: &Path) -> Result<Case, Error> {
    let path = folder.join("benchmark.json");
    if !path.is_file() {
        let name = name_of(folder.parent().unwrap_or(folder));
        return Ok(case("criterion", &name, &name, Settings::new()));
    }
    let id: Id = parse(&Source::open(&path)?)?;
    let joined = |head: &String, tail: &Option<String>| {
        tail.as_ref().map_or_else(|| head.clone(), |tail| format!("{head}/{tail}"))
    };
    let workload = joined(&id.group_id, &id.function_id);
    let name = id.full_id.unwrap_or_else(|| joined(&workload, &id.value_str));
    let input = id.value_str.map(|value| ("input".to_owned(), setting(&value)));
    let mut case = case("criterion", &name, &workload, Settings::from_iter(input));
    case.work.bytes = id.throughput["Bytes"].as_f64().or(id.throughput["BytesDecimal"].as_f64());
    Ok(case)
}

fn outcome_in(folder: &Path) -> Result<Outcome, Error> {
    let source = Source::open(&folder.join(SAMPLE_FILE))?;
    let (Batches::Named { iters, times } | Batches::Pair(iters, times)) = parse(&source)?;
    if iters.len() != times.len() || times.is_empty() {
        let cause = format!("there are {} times for {} batches", times.len(), iters.len());
        return Err(source.invalid("times", cause));
    }
    let batches = || iters.iter().zip(&times);
    let sample = |(index, (&count, &nanoseconds))| {
        positive("time", nanoseconds)
            .and_then(|time| Ok(time / positive("count", count)? / 1e9))
            .map_err(|cause| source.invalid(format!("times[{index}]"), cause))
    };
    let mut outcome =
        Outcome::measured(batches().enumerate().map(sample).collect::<Result<_, _>>()?);
    let slope = batches().map(|(count, time)| count * time).sum::<f64>()
        / iters.iter().map(|count| count * count).sum::<f64>();
    outcome.metrics.insert("slope_s".to_owned(), slope / 1e9);
    Ok(outcome)
}
