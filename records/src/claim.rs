//! A statement about speed, as data that a report can test.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Selector;

/// A claim about the speedup of a subject: the baseline's time over the subject's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// The claim in words.
    pub statement: String,
    /// Who made it, and on what hardware.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub source: String,
    /// What the subject and the baseline have in common.
    #[serde(default)]
    pub cases: Selector,
    #[serde(default)]
    pub subject: Selector,
    pub baseline: Selector,
    /// Parameters at each of whose values the sides are compared. Others are each side's best.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub each: Vec<String>,
    #[serde(default)]
    pub expect: Expectation,
    /// The speedup that the source gives: 1.1 for a gain of 10%.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub published: Option<f64>,
    /// The relative difference that still counts as equal. The default is 0.05.
    #[serde(default = "default_tolerance")]
    pub tolerance: f64,
    #[serde(default)]
    pub over: Scope,
}

fn default_tolerance() -> f64 {
    0.05
}

/// What a claim says of the speedup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Expectation {
    /// It is above 1.
    #[default]
    Faster,
    /// It is 1, within the tolerance.
    Same,
    /// It is the published one, within the tolerance.
    About,
    /// It is the published one, less the tolerance, or more.
    AtLeast,
}

/// Where a claim must hold when it spans several problems, back ends or devices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    #[default]
    Every,
    Any,
    /// In the geometric mean.
    Average,
}

impl Claim {
    /// Says what is wrong with a claim whose fields all have the right type.
    pub fn check(&self) -> Result<(), String> {
        let needs_figure = matches!(self.expect, Expectation::About | Expectation::AtLeast);
        let mut choices =
            [&self.cases, &self.subject, &self.baseline].into_iter().flat_map(|side| &side.0);
        if self.statement.trim().is_empty() {
            Err("`statement` is empty: say the claim in words".to_owned())
        } else if self.cases.and(&self.subject) == self.cases.and(&self.baseline) {
            Err("`subject` and `baseline` pick the same cases: name what differs, such as `backend`".to_owned())
        } else if let Some((key, _)) = choices.find(|(_, choice)| choice.values().is_empty()) {
            Err(format!("`{key}` is an empty list, which picks no case: list a value or remove it"))
        } else if needs_figure && self.published.is_none() {
            Err("this `expect` needs `published`, the speedup to compare with".to_owned())
        } else if self.published.is_some_and(|speedup| !(speedup.is_finite() && speedup > 0.0)) {
            Err("`published` must be a speedup above 0, such as 1.1 for a gain of 10%".to_owned())
        } else if !(self.tolerance > 0.0 && self.tolerance < 1.0) {
            Err("`tolerance` must be a fraction between 0 and 1, such as 0.05 for 5%".to_owned())
        } else {
            Ok(())
        }
    }
}
