//! Measurement settings: the defaults, under the suite's, under an experiment's.

use std::ops::RangeInclusive;
use std::time::Duration;

use kernels::timing::Sampling;
use records::Cache;

use super::spanned::{At, Scalar};
use super::wire::WireMeasure;
use crate::mistake::Mistake;

const MAX_ROUNDS: u32 = 10_000;
pub const MAX_SAMPLES: u32 = 1_000_000;
const MAX_REST: u32 = 100;
const MAX_DURATION: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    pub rounds: u32,
    /// Each gives a case of its own.
    pub caches: Vec<Cache>,
    pub sampling: Sampling,
    pub time_limit: Duration,
    pub compile_time_limit: Duration,
}

impl Default for Measure {
    fn default() -> Self {
        Self {
            rounds: 5,
            caches: vec![Cache::Cold],
            sampling: Sampling::default(),
            time_limit: Duration::from_secs(120),
            compile_time_limit: Duration::from_secs(300),
        }
    }
}

impl Measure {
    pub(super) fn overridden_by(mut self, wire: Option<&WireMeasure>) -> Result<Self, Mistake> {
        let Some(wire) = wire else { return Ok(self) };
        if let Some(rounds) = &wire.rounds {
            self.rounds = count(rounds, 1..=MAX_ROUNDS)?;
        }
        if let Some(caches) = &wire.cache {
            self.caches = caches.distinct(cache)?;
        }
        // A bound that is written moves an inherited one out of its way.
        let sampling = &mut self.sampling;
        if let Some(fewest) = &wire.min_samples {
            sampling.min_samples = count(fewest, 1..=MAX_SAMPLES)? as usize;
            sampling.max_samples = sampling.max_samples.max(sampling.min_samples);
        }
        if let Some(most) = &wire.max_samples {
            sampling.max_samples = count(
                most,
                wire.min_samples.as_ref().map_or(1, |fewest| fewest.value)..=MAX_SAMPLES,
            )? as usize;
            sampling.min_samples = sampling.min_samples.min(sampling.max_samples);
        }
        if let Some(precision) = &wire.precision {
            sampling.precision = fraction(precision)?;
        }
        if let Some(rest) = &wire.rest {
            sampling.rest = count(rest, 0..=MAX_REST)?;
        }
        let durations = [
            (&wire.time_cap, &mut sampling.time_cap),
            (&wire.time_limit, &mut self.time_limit),
            (&wire.compile_time_limit, &mut self.compile_time_limit),
        ];
        for (written, setting) in durations {
            if let Some(written) = written {
                *setting = duration(written)?;
            }
        }
        Ok(self)
    }
}

pub fn count(written: &At<u32>, range: RangeInclusive<u32>) -> Result<u32, Mistake> {
    let outside =
        || written.mistake(format!("this must be from {} to {}", range.start(), range.end()));
    range.contains(&written.value).then_some(written.value).ok_or_else(outside)
}

fn cache(written: &At<String>) -> Result<Cache, Mistake> {
    written.choose("cache state", [("cold", Cache::Cold), ("warm", Cache::Warm)])
}

/// `"2%"` or `0.02`. A bare 2 could be either, so it is refused.
pub fn fraction(written: &At<Scalar>) -> Result<f64, Mistake> {
    let percent =
        || Some(written.0.as_text()?.trim().strip_suffix('%')?.trim().parse::<f64>().ok()? / 100.0);
    let value = written.0.as_number().filter(|number| *number < 1.0).or_else(percent);
    let unclear = || {
        written
            .mistake(format!("`{}` is not a share", written.0))
            .with_help("write a percentage such as \"2%\", or a fraction below 1 such as 0.02")
    };
    value.filter(|value| value.is_finite() && *value >= 0.0).ok_or_else(unclear)
}

/// Such as `1h 30min`, in any letter case: `M` is a minute, where humantime would read a month.
pub fn parse_duration(text: &str) -> Option<Duration> {
    humantime::parse_duration(&text.trim().to_lowercase()).ok()
}

pub fn duration(written: &At<Scalar>) -> Result<Duration, Mistake> {
    let parsed = written.0.as_text().and_then(parse_duration);
    let unclear = || {
        written
            .mistake(format!("`{}` is not a time of up to 30 days", written.0))
            .with_help("give it a unit, as in \"250ms\", \"30s\" or \"2min\"")
    };
    parsed.filter(|duration| *duration <= MAX_DURATION).ok_or_else(unclear)
}
