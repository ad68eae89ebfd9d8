//! The case table of the CSV and JSON reports: a row per case, unrounded, in base units.

use analysis::study::{CaseSummary, Study};
use records::{Cache, Quantity, Stage, Status, Summary, describe};
use serde::Serialize;

use crate::{Error, escape};

#[derive(Default, Serialize)]
pub(crate) struct CaseRow<'a> {
    case: String,
    experiment: String,
    workload: String,
    variant: String,
    backend: String,
    device: String,
    status: &'a str,
    rounds: usize,
    samples: Option<u64>,
    median_s: Option<f64>,
    mean_s: Option<f64>,
    sd_s: Option<f64>,
    /// The figure that reports quote: the median over rounds, in `unit`.
    value: Option<f64>,
    ci_low: Option<f64>,
    ci_high: Option<f64>,
    unit: String,
    flop_per_s: Option<f64>,
    bytes_per_s: Option<f64>,
    toolchain: String,
    problem: String,
    parameters: String,
    stage: Stage,
    cache: Option<Cache>,
    /// Counts from 1, in the order given.
    run: usize,
    message: String,
}

impl CaseRow<'_> {
    pub(crate) fn of(summary: &CaseSummary) -> Self {
        Self::with_text(summary, str::to_owned)
    }

    fn with_text(summary: &CaseSummary, text: fn(&str) -> String) -> Self {
        let case = summary.case;
        let samples = raw_samples(summary);
        let in_seconds = |value: Option<f64>| value.filter(|_| case.quantity.is_seconds());
        let interval = summary.estimate.and_then(|estimate| estimate.interval.ok());
        let message = summary.result.first_without_timing().map(|outcome| &*outcome.message);
        Self {
            case: text(&case.name),
            experiment: text(&case.experiment),
            workload: text(&case.workload),
            variant: text(&case.variant),
            backend: text(&case.backend),
            device: text(summary.device()),
            status: summary.status.as_str(),
            rounds: summary.rounds.len(),
            samples: samples.count,
            median_s: in_seconds(samples.median),
            mean_s: in_seconds(samples.mean),
            sd_s: in_seconds(samples.sd),
            value: summary.estimate.map(|estimate| estimate.value),
            ci_low: interval.map(|interval| interval.low),
            ci_high: interval.map(|interval| interval.high),
            unit: text(match &case.quantity {
                Quantity::Time | Quantity::TimeDifference => "s",
                Quantity::CycleDifference => "cycles",
                Quantity::Rate { unit } => unit,
            }),
            flop_per_s: summary.flop_per_second().map(|rate| rate.value),
            bytes_per_s: summary.bytes_per_second().map(|rate| rate.value),
            toolchain: text(&case.toolchain),
            problem: text(&describe(&case.problem)),
            parameters: text(&describe(&case.parameters)),
            stage: case.stage,
            cache: case.cache,
            run: summary.run + 1,
            message: text(message.unwrap_or_default()),
        }
    }
}

/// What is known of the raw samples. Another program's statistics of samples that it did not keep
/// describe them only if there is one such set: medians of several cannot be pooled.
pub(crate) fn raw_samples(summary: &CaseSummary) -> Summary {
    let mut outcomes = summary.result.outcomes();
    if summary.status != Status::Ok {
        return Summary { count: Some(0), ..Summary::default() };
    }
    match summary.samples {
        Some(samples) => Summary {
            count: Some(samples.count as u64),
            mean: Some(samples.mean),
            median: Some(samples.median),
            sd: samples.sd.ok(),
            best: None,
        },
        None if summary.rounds.len() == 1 => {
            outcomes.find_map(|outcome| outcome.summary).unwrap_or_default()
        }
        None => {
            let mut counts = outcomes.map(|outcome| outcome.summary?.count);
            let count = counts.try_fold(0, |sum: u64, count| sum.checked_add(count?));
            Summary { count, ..Summary::default() }
        }
    }
}

pub(crate) fn csv(study: &Study) -> Result<String, Error> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for summary in &study.cases {
        writer.serialize(CaseRow::with_text(summary, escape::spreadsheet))?;
    }
    // The header is written with the first row, and a run with no cases needs one too.
    if study.cases.is_empty() {
        writer.serialize(CaseRow::default())?;
    }
    writer.flush().map_err(csv::Error::from)?;
    let text = String::from_utf8_lossy(writer.get_ref());
    let lines = if study.cases.is_empty() { 1 } else { usize::MAX };
    Ok(text.split_inclusive('\n').take(lines).collect())
}
