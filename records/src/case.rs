//! A case: one thing that is measured, over several rounds.

use serde::{Deserialize, Serialize};

use crate::{Settings, describe};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// The label that users see, unique within a run.
    pub name: String,
    pub experiment: String,
    pub workload: String,
    pub variant: String,
    /// `cuda`, `sycl`, `openmp`, `cpu`, `command`, or what an imported file says.
    pub backend: String,
    /// The compiler or route within the back end: `nvrtc`, `nvcc`, `driver`, `acpp`, ...
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub toolchain: String,
    /// What is computed: sizes, types, shapes.
    #[serde(default)]
    pub problem: Settings,
    /// How it is computed: tiles, mappings, occupancy.
    #[serde(default)]
    pub parameters: Settings,
    /// Whether `parameters` are the variant's defaults, the baseline of a search.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_default: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache: Option<Cache>,
    #[serde(default)]
    pub quantity: Quantity,
    #[serde(default)]
    pub work: Work,
    #[serde(default)]
    pub stage: Stage,
    /// Index into [`crate::Run::setups`].
    pub setup: usize,
    /// Hash of the device source, the flags that it was compiled with, and the user's input files.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub source_hash: String,
    /// Hash of the array files of a user's kernel. Unlike its source, they decide what is computed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub data_hash: String,
    /// How many rounds the plan asks for.
    pub planned_rounds: u32,
}

impl Case {
    /// `cuda`, or `sycl:acpp` where the back end has several toolchains.
    pub fn target(&self) -> String {
        if self.toolchain.is_empty() {
            self.backend.clone()
        } else {
            format!("{}:{}", self.backend, self.toolchain)
        }
    }

    /// The usual [`Case::name`] of a measured case.
    pub fn label(&self) -> String {
        let finalist = if self.stage == Stage::Finalist { "finalist" } else { "" };
        let warm = if self.cache == Some(Cache::Warm) { "warm" } else { "" };
        let parts = [
            &self.experiment,
            &self.variant,
            &self.target(),
            &describe(&self.problem),
            &describe(&self.parameters),
            warm,
            finalist,
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
    }
}

/// The state of the last-level cache at the start of a sample.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Cache {
    #[default]
    Cold,
    Warm,
}

/// What a sample is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    /// Seconds, above zero.
    #[default]
    Time,
    /// Seconds, as the difference of two timings: noise can make it zero or negative.
    TimeDifference,
    /// Clock cycles, as the difference of two counts: signed like [`Quantity::TimeDifference`].
    CycleDifference,
    /// Higher is better.
    Rate { unit: String },
}

impl Quantity {
    pub fn is_seconds(&self) -> bool {
        matches!(self, Self::Time | Self::TimeDifference)
    }

    pub fn is_signed(&self) -> bool {
        matches!(self, Self::TimeDifference | Self::CycleDifference)
    }

    pub fn higher_is_better(&self) -> bool {
        matches!(self, Self::Rate { .. })
    }
}

/// The work in one sample, by one formula for every variant and back end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flop: Option<f64>,
    /// The fewest bytes that must be read and written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<f64>,
}

/// Why a case is in the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The suite lists it. It takes every round.
    #[default]
    Listed,
    /// A point of a tuning space, measured in one round. It may fail to compile or launch.
    Screening,
    /// The default or a leader of a tuning space, measured again in fresh rounds: the screening
    /// time that picked it is biased low, so it is never quoted.
    Finalist,
}
