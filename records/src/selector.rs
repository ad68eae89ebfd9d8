//! Picking cases by their labels, as claims and references do.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Case, Value};

/// Picks the cases that have all these values. A key is `experiment`, `workload`, `variant`,
/// `backend`, `toolchain`, `default`, `strategy`, `budget`, or names a problem axis or a parameter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Selector(pub BTreeMap<String, Choice>);

/// A value, or a list of which any will do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, a word, true or false, or a list of these")]
pub enum Choice {
    One(Value),
    Any(Vec<Value>),
}

impl Choice {
    pub fn values(&self) -> &[Value] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Any(values) => values,
        }
    }

    pub fn admits(&self, found: &Value) -> bool {
        self.values().iter().any(|wanted| wanted.means(found))
    }
}

impl Value {
    /// Equality as a person means it: 16 is 16.0, and `CUDA` is `cuda`.
    pub fn means(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a.eq_ignore_ascii_case(b),
            _ => self == other || self.as_number().is_some_and(|a| Some(a) == other.as_number()),
        }
    }
}

impl Selector {
    /// The keys that pick searches, not cases.
    pub const SEARCH_KEYS: [&str; 2] = ["strategy", "budget"];

    pub fn names(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn picks_searches(&self) -> bool {
        Self::SEARCH_KEYS.iter().any(|key| self.names(key))
    }

    /// Both selectors. Where both name a key, `other` holds.
    pub fn and(&self, other: &Self) -> Self {
        Self(self.0.clone().into_iter().chain(other.0.clone()).collect())
    }

    /// Whether `case` has the values of all keys but the [`Self::SEARCH_KEYS`].
    pub fn matches(&self, case: &Case) -> bool {
        self.0.iter().all(|(key, choice)| {
            Self::SEARCH_KEYS.contains(&key.as_str())
                || case.get(key).is_some_and(|found| choice.admits(&found))
                || key == "backend" && choice.admits(&Value::Text(case.target()))
        })
    }
}

impl Case {
    /// The value that a [`Selector`] sees under `key`.
    pub fn get(&self, key: &str) -> Option<Value> {
        let text = match key {
            "experiment" => &self.experiment,
            "workload" => &self.workload,
            "variant" => &self.variant,
            "backend" => &self.backend,
            "toolchain" => &self.toolchain,
            "default" => return Some(self.is_default.into()),
            _ => return self.problem.get(key).or_else(|| self.parameters.get(key)).cloned(),
        };
        Some(text.as_str().into())
    }
}

/// `backend=cuda tile=8|16`.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pair = |(key, choice): (&String, &Choice)| {
            let values: Vec<String> = choice.values().iter().map(Value::to_string).collect();
            format!("{key}={}", values.join("|"))
        };
        f.write_str(&self.0.iter().map(pair).collect::<Vec<_>>().join(" "))
    }
}
