//! What is known about a run before anything is measured.

use std::collections::BTreeMap;
use std::time::SystemTime;

use serde::{Deserialize, Deserializer, Serialize, de};

/// Raised whenever an older program would misread a newer folder.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    pub program_version: String,
    /// RFC 3339 in UTC, so that text order is time order.
    pub started: String,
    pub title: String,
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suite: Option<SuiteFile>,
    #[serde(default)]
    pub seed: u64,
    #[serde(default)]
    pub host: Host,
    /// The commit of the repository that holds the suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Whether a tracked file of that repository differed from the commit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uncommitted_changes: bool,
    /// Whether the suite's smaller `without_gpu` sizes were used.
    #[serde(default)]
    pub without_gpu: bool,
    /// The `--backend` list, if one was given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backends: Vec<String>,
    /// The `--filter` text, if one was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    /// Back ends that the suite names and this machine lacks, each with the reason.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub missing_backends: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "existing_shard")]
    pub shard: Option<Shard>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tune: Option<TuneRequest>,
    #[serde(default)]
    pub experiments: Vec<Experiment>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<crate::Claim>,
}

impl Manifest {
    /// A manifest of a run that starts now.
    pub fn new(title: impl Into<String>, origin: Origin) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            program_version: env!("CARGO_PKG_VERSION").to_owned(),
            started: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            title: title.into(),
            origin,
            suite: None,
            seed: 0,
            host: Host::default(),
            commit: None,
            uncommitted_changes: false,
            without_gpu: false,
            backends: Vec::new(),
            filter: None,
            missing_backends: BTreeMap::new(),
            shard: None,
            tune: None,
            experiments: Vec::new(),
            claims: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Origin {
    Measured,
    /// Read from the result file of another program.
    Imported {
        program: String,
        file: String,
    },
    /// Measured earlier and shipped with the program under this name.
    Recorded {
        name: String,
    },
}

/// The suite as it was when the run began.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SuiteFile {
    pub file_name: String,
    pub text: String,
    /// The text files that it names (kernels, coefficients, references), by the path it gives.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attachments: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Host {
    pub name: String,
    pub system: String,
    pub processor: String,
    pub threads: u32,
    pub memory_bytes: u64,
    /// Only variables of a fixed list, none of which holds secrets.
    pub environment: BTreeMap<String, String>,
}

/// Part `index` (from 1) of `count`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
    /// A hash of the whole plan, which every shard of one run shares.
    pub plan: String,
}

impl Shard {
    pub const MAX_COUNT: u32 = 10_000;

    pub fn exists(index: u32, count: u32) -> bool {
        (1..=count).contains(&index) && count <= Self::MAX_COUNT
    }
}

fn existing_shard<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Shard>, D::Error> {
    match Option::deserialize(deserializer)? {
        Some(Shard { index, count, .. }) if !Shard::exists(index, count) => {
            Err(de::Error::custom(format!("there is no shard {index}/{count}")))
        }
        shard => Ok(shard),
    }
}

/// The options of `tune SUITE`, which makes every experiment a search.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TuneRequest {
    pub strategy: Option<String>,
    pub budget: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Experiment {
    pub name: String,
    pub workload: String,
    /// The suite's own words on what the experiment asks.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// A shipped reference, or a key of [`SuiteFile::attachments`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The smallest slowdown that counts as a regression, as a fraction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// The problem axes and parameters that take several values, in the suite's order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub axes: Vec<String>,
}
