//! What a comparison found.

use std::collections::{BTreeMap, BTreeSet};

use records::{Case, Quantity, median};
use serde::Serialize;

use super::Options;
use super::matching::unit_of;
use crate::history::Night;
use crate::stats::geometric_mean;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Regressed,
    Failed,
    Missing,
    Inconclusive,
    /// It computes something else than before, such as another size.
    Changed,
    New,
    Unchanged,
    Improved,
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Regressed => "regressed",
            Self::Failed => "failed",
            Self::Missing => "missing",
            Self::Inconclusive => "inconclusive",
            Self::Changed => "changed",
            Self::New => "new",
            Self::Unchanged => "unchanged",
            Self::Improved => "improved",
        }
    }
}

/// What a case, or the worst of them, does to the gate. Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Fail,
    Undecided,
    Pass,
}

#[derive(Clone, Debug, Serialize)]
pub struct CaseComparison {
    pub case: String,
    pub experiment: String,
    pub verdict: Verdict,
    pub decision: Decision,
    /// New time over base time, also where the samples are rates: above 1 is slower.
    pub ratio: Option<f64>,
    /// The 95% interval of this ratio alone. Only a case that was tested has one.
    pub interval: Option<[f64; 2]>,
    /// One-sided, and corrected for the number of cases.
    pub p_value: Option<f64>,
    pub base: Option<f64>,
    pub new: Option<f64>,
    pub unit: String,
    #[serde(skip)]
    pub quantity: Quantity,
    pub base_rounds: usize,
    pub new_rounds: usize,
    /// The standard deviation between rounds, or between a history's runs, as a fraction.
    pub noise: Option<f64>,
    pub threshold: f64,
    /// The smallest slowdown that this data catches nine times in ten, as a fraction.
    pub detectable_slowdown: Option<f64>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) is_in_mean: bool,
}

impl CaseComparison {
    pub(super) fn of(case: &Case, verdict: Verdict, threshold: f64) -> Self {
        Self {
            case: case.name.clone(),
            experiment: case.experiment.clone(),
            verdict,
            decision: Decision::Pass,
            ratio: None,
            interval: None,
            p_value: None,
            base: None,
            new: None,
            unit: unit_of(&case.quantity).to_owned(),
            quantity: case.quantity.clone(),
            base_rounds: 0,
            new_rounds: 0,
            noise: None,
            threshold,
            detectable_slowdown: None,
            notes: Vec::new(),
            is_in_mean: false,
        }
    }

    pub(super) fn noting(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(super) fn deciding(self, decision: Decision) -> Self {
        Self { decision, ..self }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub decision: Decision,
    /// Whether the user took the new run as the baseline, whatever the decision.
    pub accepted: bool,
    /// The names of the runs in the window, oldest first. Empty on a history's first night.
    pub baseline: Vec<String>,
    pub new: String,
    /// The default; an experiment may have its own.
    pub threshold: f64,
    /// Of the ratios of the cases that both sides timed on one device.
    pub geometric_mean_ratio: Option<f64>,
    pub cases_in_mean: usize,
    /// Of the median case, and of the noisiest.
    pub detectable_slowdown: Option<f64>,
    pub worst_detectable_slowdown: Option<f64>,
    /// Devices, drivers and compilers that differ.
    pub setup_changes: BTreeSet<String>,
    /// Worst first.
    pub cases: Vec<CaseComparison>,
}

impl Comparison {
    pub(super) fn new(
        baseline: &[Night],
        new: &Night,
        mut cases: Vec<CaseComparison>,
        setup_changes: BTreeSet<String>,
        options: &Options,
    ) -> Self {
        cases.sort_by(|a, b| {
            let by_ratio = b.ratio.unwrap_or(1.0).total_cmp(&a.ratio.unwrap_or(1.0));
            (a.decision, a.verdict)
                .cmp(&(b.decision, b.verdict))
                .then(by_ratio)
                .then(a.case.cmp(&b.case))
        });
        let ratios: Vec<f64> =
            cases.iter().filter(|it| it.is_in_mean).filter_map(|it| it.ratio).collect();
        let detectable: Vec<f64> = cases.iter().filter_map(|it| it.detectable_slowdown).collect();
        // A gate that held nothing against anything has not passed.
        let is_idle = !baseline.is_empty() && cases.iter().all(|case| case.ratio.is_none());
        let at_best = if is_idle { Decision::Undecided } else { Decision::Pass };
        let window = &baseline[baseline.len().saturating_sub(options.window)..];
        Self {
            decision: cases.first().map_or(at_best, |worst| worst.decision.min(at_best)),
            accepted: false,
            baseline: window.iter().map(|night| night.name.clone()).collect(),
            new: new.name.clone(),
            threshold: options.threshold,
            geometric_mean_ratio: geometric_mean(&ratios).ok(),
            cases_in_mean: ratios.len(),
            detectable_slowdown: median(&detectable),
            worst_detectable_slowdown: detectable.into_iter().reduce(f64::max),
            setup_changes,
            cases,
        }
    }

    /// How many cases have each verdict, worst first.
    pub fn counts(&self) -> BTreeMap<Verdict, usize> {
        let mut counts = BTreeMap::new();
        self.cases.iter().for_each(|case| *counts.entry(case.verdict).or_default() += 1);
        counts
    }
}
