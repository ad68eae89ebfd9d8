//! nvbench's JSON, and the raw samples that `--jsonbin` puts beside it. A file is one round.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use records::{Cache, Case, DeviceKind, Outcome, Setup, Status, Summary};
use serde::Deserialize;
use serde_json::Value;

use super::collector::{Collector, Names, case, setting, setup_on};
use super::{Error, FILE_LIMIT_MIB, Source, json, name_of, positive};

/// A state's time is the first of these that it has: the kind of measurement, its clock, and the
/// cache that it leaves.
const MEASUREMENTS: [(&str, &str, Option<Cache>); 3] = [
    ("cold", "gpu", Some(Cache::Cold)),
    ("cpu_only", "cpu", None),
    ("batch", "gpu", Some(Cache::Warm)),
];

#[derive(Deserialize)]
struct Benchmark {
    name: String,
    states: Option<Vec<State>>,
}

#[derive(Deserialize)]
struct State {
    name: String,
    device: Option<i64>,
    axis_values: Option<Vec<Named>>,
    summaries: Option<Vec<Tagged>>,
    #[serde(default)]
    is_skipped: bool,
    #[serde(default)]
    skip_reason: String,
}

#[derive(Deserialize)]
struct Tagged {
    tag: String,
    data: Option<Vec<Named>>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
    value: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Device {
    id: i64,
    name: String,
    sm_version: u32,
    number_of_sms: u32,
    global_memory_size: u64,
    l2_cache_size: u64,
}

pub(super) fn read(source: &Source, collector: &mut Collector) -> Result<bool, Error> {
    if source.json.get("devices").is_none() || source.json.get("benchmarks").is_none() {
        return Ok(false);
    }
    if source.json["meta"]["version"]["json"]["major"].as_u64() != Some(1) {
        let cause = "only version 1 of nvbench's JSON is read, which it has written since 2022";
        return Err(source.invalid("meta.version.json", cause));
    }
    let devices = json::items::<Device>(source, "devices")?;
    let mut names = Names::default();
    for (place, benchmark) in json::items::<Benchmark>(source, "benchmarks")? {
        for state in benchmark.states.iter().flatten() {
            let name =
                names.unique(format!("{}/{}", benchmark.name, state.name).trim_end_matches('/'));
            let axes = state.axis_values.iter().flatten();
            let problem =
                axes.map(|axis| (axis.name.clone(), setting(&json::text(&axis.value)))).collect();
            let mut case = case("nvbench", &name, &benchmark.name, problem);
            case.backend = "cuda".to_owned();
            let invalid = |cause| source.invalid(format!("{place} (`{name}`)"), cause);
            let mut outcome = state.outcome(&mut case).map_err(invalid)?;
            attach_samples(source, state, &mut outcome, collector)?;
            let device = devices.iter().find(|(_, device)| Some(device.id) == state.device);
            collector.add(case, &device.map(|(_, it)| it.setup()).unwrap_or_default(), outcome);
        }
    }
    Ok(true)
}

impl Device {
    fn setup(&self) -> Setup {
        let mut setup = setup_on(&self.name);
        setup.device.kind = DeviceKind::Gpu;
        setup.device.architecture = format!("sm_{}", self.sm_version / 10);
        setup.device.compute_units = self.number_of_sms;
        setup.device.memory_bytes = self.global_memory_size;
        setup.device.cache_bytes = self.l2_cache_size;
        setup
    }
}

impl State {
    fn field(&self, tag: &str, name: &str) -> Option<String> {
        let tagged = self.summaries.iter().flatten().find(|it| it.tag == tag)?;
        tagged.data.iter().flatten().find(|it| it.name == name).map(|it| json::text(&it.value))
    }

    /// The noise of a handful of samples is written as `inf`.
    fn number(&self, tag: &str) -> Option<f64> {
        self.field(tag, "value")?.parse().ok().filter(|value: &f64| value.is_finite())
    }

    /// Also fills in what the measurement says of the case.
    fn outcome(&self, case: &mut Case) -> Result<Outcome, String> {
        if self.is_skipped {
            // nvbench files an exception under "skipped".
            let threw = self.skip_reason.starts_with("Unexpected error");
            let status = if threw { Status::Failed } else { Status::Unsupported };
            return Ok(Outcome::without_timing(status, &self.skip_reason));
        }
        let measured = MEASUREMENTS.iter().find_map(|(kind, clock, cache)| {
            Some((kind, clock, *cache, self.number(&format!("nv/{kind}/time/{clock}/mean"))?))
        });
        let Some((kind, clock, cache, mean)) = measured else {
            return Ok(Outcome::without_timing(Status::Failed, "nvbench recorded no time"));
        };
        let time = |statistic: &str| self.number(&format!("nv/{kind}/time/{clock}/{statistic}"));
        let summary = Summary {
            count: self.number(&format!("nv/{kind}/sample_size")).map(|count| count as u64),
            mean: Some(positive("time", mean)?),
            median: time("median").map(|median| positive("time", median)).transpose()?,
            sd: time("stdev/absolute").or_else(|| Some(time("stdev/relative")? * mean)),
            best: time("min"),
        };
        case.cache = cache;
        let bandwidth = self.number(&format!("nv/{kind}/bw/global/bytes_per_second"));
        case.work.bytes = bandwidth.map(|bandwidth| (bandwidth * mean).round());
        let batch = self.number("nv/batch/time/gpu/mean").map(|it| ("batch_mean_s".to_owned(), it));
        Ok(Outcome {
            summary: Some(summary),
            metrics: BTreeMap::from_iter(batch),
            ..Outcome::default()
        })
    }
}

/// Puts the raw samples in place of the summary, if they are there and are this run's.
fn attach_samples(
    source: &Source,
    state: &State,
    outcome: &mut Outcome,
    collector: &mut Collector,
) -> Result<(), Error> {
    let tags = ["nv/json/bin:nv/cold/sample_times", "nv/json/bin:nv/cpu_only/sample_times"];
    let named =
        tags.iter().find_map(|tag| state.field(tag, "filename").zip(state.field(tag, "size")));
    let (Some((file, size)), Some(mean)) = (named, outcome.summary.and_then(|it| it.mean)) else {
        return Ok(());
    };
    let [own, original] = sample_files(&source.path, &file);
    let Some(path) = [&own, &original].into_iter().find(|path| path.is_file()) else {
        return Ok(());
    };
    let bytes = records::text::read_bytes(path, FILE_LIMIT_MIB)?;
    let expected_bytes = size.parse::<usize>().unwrap_or(0).saturating_mul(size_of::<f32>());
    if bytes.len() < expected_bytes && *path == own {
        let cause = format!("the file is truncated: it should hold {size} samples. Copy it again");
        return Err(Error::Invalid { path: own, place: format!("byte {}", bytes.len()), cause });
    }
    let samples: Vec<f64> =
        bytes.as_chunks().0.iter().map(|chunk| f32::from_le_bytes(*chunk).into()).collect();
    for (index, sample) in samples.iter().enumerate() {
        if let Err(cause) = positive("time", *sample) {
            let place = format!("sample {}", index + 1);
            return Err(Error::Invalid { path: path.clone(), place, cause });
        }
    }
    // A JSON file that was renamed still names the folder that the next run overwrites.
    let found_mean = samples.iter().sum::<f64>() / samples.len() as f64;
    if bytes.len() == expected_bytes && (found_mean / mean - 1.0).abs() < 1e-5 {
        (outcome.samples, outcome.summary) = (samples, None);
    } else {
        let (path, json) = (path.display(), source.path.display());
        collector.warn(format!("{path} is from another run than {json}, whose summary is used"));
    }
    Ok(())
}

/// Beside the JSON: in the folder named after it, or in one with the name that it gives. The rest
/// of the path in the file belongs to the machine that wrote it.
fn sample_files(json: &Path, written: &str) -> [PathBuf; 2] {
    let mut parts = written.rsplit(['/', '\\']).filter(|part| *part != "..");
    let (file, folder) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    [&format!("{}-bin", name_of(json)), folder].map(|folder| json.with_file_name(folder).join(file))
}
