//! The suite as it is written. The comments here are the JSON schema's descriptions.

use records::Claim;
use schemars::JsonSchema;
use serde::Deserialize;

use super::own::{WireCommand, WireKernel};
use super::search::{WireOnline, WireSearch};
use super::slurm::WireSlurm;
use super::spanned::{At, Many, Named, Scalar};

/// Axes with their values. Every combination is a case.
pub type WireGrid = Named<Many<Scalar>>;

/// A suite of bench-suite: experiments, and how to measure them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "bench-suite suite")]
pub struct WireSuite {
    /// The heading of reports. The default is the file's name.
    pub title: Option<String>,
    /// Seeds the inputs and the order of cases. The default is 1.
    pub seed: Option<u64>,
    /// Settings for every experiment.
    pub measure: Option<WireMeasure>,
    pub without_gpu: Option<WireSuiteWithoutGpu>,
    /// Workloads from your own source files, by name.
    pub kernel: Option<Named<WireKernel>>,
    /// Workloads that run other programs, by name.
    pub command: Option<Named<WireCommand>>,
    pub slurm: Option<WireSlurm>,
    #[serde(default)]
    #[schemars(!default)]
    pub experiment: Vec<WireExperiment>,
    /// Statements that reports test against the results.
    #[serde(default)]
    #[schemars(!default)]
    pub claim: Vec<At<Claim>>,
}

/// What changes for every experiment when the run has no GPU.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WireSuiteWithoutGpu {
    pub measure: WireMeasure,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WireMeasure {
    /// Fresh processes that measure each case. Intervals and tests need several. The default is 5.
    pub rounds: Option<At<u32>>,
    /// `cold` flushes the last-level cache before each sample, and `warm` does not. The default is `cold`.
    pub cache: Option<Many<String>>,
    /// The fewest samples in a round. The default is 7.
    pub min_samples: Option<At<u32>>,
    /// The most samples in a round. The default is 1000.
    pub max_samples: Option<At<u32>>,
    /// Sampling stops when the median's standard error is this share of it. The default is "0.2%".
    pub precision: Option<At<Scalar>>,
    /// After each sample, idle this many times as long, up to 100. The default is 0.
    pub rest: Option<At<u32>>,
    /// How long warm-up, and then sampling, may go on if times stay noisy. The default is "250ms".
    pub time_cap: Option<At<Scalar>>,
    /// When a case counts as hung. The default is "2min".
    pub time_limit: Option<At<Scalar>>,
    /// When a compiler counts as hung. The default is "5min".
    pub compile_time_limit: Option<At<Scalar>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WireExperiment {
    /// Unique within the suite.
    pub name: At<String>,
    /// What the experiment asks, for reports.
    pub description: Option<String>,
    /// One of `bench-suite list`, or a `kernel` or `command` of this suite.
    pub workload: At<String>,
    /// The default is the workload's first.
    pub variants: Option<Many<String>>,
    /// Such as `cuda`, `sycl`, `cpu` or `cuda:nvcc`. The default is all that the variants have.
    pub backends: Option<Many<String>>,
    /// Sizes and types: a table of values or lists, or a list of such tables.
    pub problem: Option<Many<WireGrid>>,
    /// Parameters, in the same form. Each applies to the variants that have it.
    pub sweep: Option<Many<WireGrid>>,
    /// Parameters to search, where `sweep` would measure each in every round. The default, with
    /// `search` or `online`, is the variant's own space.
    pub space: Option<Many<WireGrid>>,
    pub search: Option<WireSearch>,
    /// Tunes while the kernel is in use, and compares that with not tuning.
    pub online: Option<At<WireOnline>>,
    /// Expressions that a case must satisfy.
    pub constraints: Option<Many<String>>,
    pub measure: Option<WireMeasure>,
    /// Published figures to show beside ours: a shipped name, or a file.
    pub reference: Option<At<String>>,
    /// The smallest slowdown that `compare` calls a regression, such as "3%".
    pub threshold: Option<At<Scalar>>,
    pub without_gpu: Option<WireWithoutGpu>,
}

/// What changes when the run has no GPU. With it, the experiment then runs on the CPU.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WireWithoutGpu {
    pub variants: Option<Many<String>>,
    pub backends: Option<Many<String>>,
    /// Replaces the axes that it names.
    pub problem: Option<Many<WireGrid>>,
    /// Replaces the axes that it names, of `sweep` or of `space`.
    pub sweep: Option<Many<WireGrid>>,
    /// The same.
    pub space: Option<Many<WireGrid>>,
    pub constraints: Option<Many<String>>,
    pub measure: Option<WireMeasure>,
}
