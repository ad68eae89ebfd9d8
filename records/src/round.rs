//! What one process measured for one case.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Seconds;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// Index into [`crate::Run::cases`].
    pub case: usize,
    /// Counts from 0. Cases with the same number were measured close together in time.
    pub round: u32,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// Why the status is not `ok`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// In the order taken, in the unit of the case's [`crate::Quantity`]. Empty unless `ok`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<f64>,
    /// Stands in for `samples` where an imported file kept none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<Summary>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub costs: Costs,
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Conditions,
    /// Numbers beside the timing, such as `registers`, `resident_blocks` and `relative_error`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, f64>,
    /// Words beside the timing, such as `specialization = native`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub facts: BTreeMap<String, String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Outcome {
    pub fn measured(samples: Vec<f64>) -> Self {
        Self { samples, ..Self::default() }
    }

    pub fn without_timing(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), ..Self::default() }
    }

    /// The one value that this round gives to intervals and tests: the median of its samples.
    pub fn value(&self) -> Option<f64> {
        if self.status != Status::Ok {
            return None;
        }
        median(&self.samples).or_else(|| {
            self.summary.and_then(|summary| summary.median.or(summary.mean).or(summary.best))
        })
    }
}

/// The middle value, or the mean of the two middle ones. `None` of no values.
pub fn median(values: &[f64]) -> Option<f64> {
    if values.is_empty() {
        return None;
    }
    let mut values = values.to_vec();
    let (count, half) = (values.len(), values.len() / 2);
    let (below, &mut upper, _) = values.select_nth_unstable_by(half, f64::total_cmp);
    if count % 2 == 1 {
        return Some(upper);
    }
    below.iter().copied().max_by(f64::total_cmp).map(|lower| lower.midpoint(upper))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Validated and timed: the only status with a usable timing.
    #[default]
    Ok,
    WrongAnswer,
    CompileFailed,
    LaunchFailed,
    Crashed,
    TimedOut,
    /// Refused before allocation.
    TooLarge,
    /// An imported file calls it failed.
    Failed,
    /// This device cannot run it, or an imported file calls it skipped. Not a failure.
    Unsupported,
    /// Comes to the same launch as another case, which was measured in its place. Not a failure.
    Merged,
    /// Planned, but the run ended first. Never stored.
    Pending,
}

impl Status {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Ok | Self::Unsupported | Self::Merged | Self::Pending)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::WrongAnswer => "wrong_answer",
            Self::CompileFailed => "compile_failed",
            Self::LaunchFailed => "launch_failed",
            Self::Crashed => "crashed",
            Self::TimedOut => "timed_out",
            Self::TooLarge => "too_large",
            Self::Failed => "failed",
            Self::Unsupported => "unsupported",
            Self::Merged => "merged",
            Self::Pending => "pending",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Another program's own statistics of samples that it did not keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mean: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub median: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sd: Option<f64>,
    /// The fastest sample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub best: Option<f64>,
}

/// Time spent on a case outside its samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Costs {
    /// Compiling the kernel, whenever that was. A batch's time is shared among its kernels.
    #[serde(rename = "compile_s")]
    pub compile: Seconds,
    /// Loading and first running the kernel, by the host's clock: any JIT lies here.
    #[serde(rename = "first_launch_s")]
    pub first_launch: Seconds,
    /// Copies between host and device.
    #[serde(rename = "transfer_s")]
    pub transfer: Seconds,
    /// Allocating, filling and computing the reference answer.
    #[serde(rename = "prepare_s")]
    pub prepare: Seconds,
    #[serde(rename = "validate_s")]
    pub validate: Seconds,
    /// Warm-up and sampling.
    #[serde(rename = "measure_s")]
    pub measure: Seconds,
}

/// The state of the device while the samples were taken.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conditions {
    /// Launches discarded before times settled.
    pub warm_up_samples: u32,
    /// Counted over the samples where the timer can, or else as the driver reports it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sm_clock_mhz: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_clock_mhz: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature_c: Option<u32>,
    /// Why the driver held the clocks down, such as `power cap`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub throttling: Vec<String>,
    /// Other programs that were using the device.
    #[serde(skip_serializing_if = "is_default")]
    pub other_processes: u32,
}
