//! The summary of one case.

use records::{
    Case, CaseResult, Outcome, Quantity, Run, Settings, Setup, Stage, Status, describe, median,
};

use crate::stats::{Description, Estimate, typical};

/// The parameter that marks a case whose sample is a whole run of launches, tuned or not.
pub(super) const TUNING_MODE: &str = "tuning";

#[derive(Clone, Debug)]
pub struct CaseSummary<'a> {
    /// Index into [`super::Study::runs`].
    pub run: usize,
    pub case: &'a Case,
    pub result: &'a CaseResult,
    pub setup: &'a Setup,
    pub status: Status,
    /// One value per round. Empty unless the status is `ok`.
    pub rounds: Vec<f64>,
    /// The figure to quote: the median over rounds, in the unit of the case's quantity.
    pub estimate: Option<Estimate>,
    /// The raw samples of all rounds together. They describe; no interval rests on them.
    pub samples: Option<Description>,
}

impl<'a> CaseSummary<'a> {
    pub(super) fn new(index: usize, run: &'a Run, result: &'a CaseResult) -> Self {
        let (case, status, rounds) = (&result.case, result.status(), result.round_values());
        let usable = result.outcomes().filter(|_| status == Status::Ok);
        let samples: Vec<f64> = usable.flat_map(|outcome| &outcome.samples).copied().collect();
        Self {
            run: index,
            case,
            result,
            setup: run.setup_of(case),
            status,
            estimate: typical(&rounds, case.quantity.is_signed()).ok(),
            rounds,
            samples: Description::of(&samples).ok(),
        }
    }

    pub fn device(&self) -> &'a str {
        &self.setup.device.name
    }

    /// Whether it has a timing that no search has selected on.
    pub fn is_quotable(&self) -> bool {
        self.estimate.is_some() && self.case.stage != Stage::Screening
    }

    /// The quoted figure such that lower is better: a rate gives its reciprocal.
    pub fn cost(&self) -> Option<f64> {
        self.estimate.map(|estimate| self.as_cost(estimate.value))
    }

    /// [`Self::cost`] of each round.
    pub fn costs(&self) -> Vec<f64> {
        self.rounds.iter().map(|value| self.as_cost(*value)).collect()
    }

    fn as_cost(&self, value: f64) -> f64 {
        if self.case.quantity.higher_is_better() { value.recip() } else { value }
    }

    pub fn flop_per_second(&self) -> Option<Estimate> {
        self.per_second(self.case.work.flop)
    }

    pub fn bytes_per_second(&self) -> Option<Estimate> {
        self.per_second(self.case.work.bytes)
    }

    fn per_second(&self, work: Option<f64>) -> Option<Estimate> {
        let work = work.filter(|work| *work > 0.0 && self.case.quantity == Quantity::Time)?;
        Some(self.estimate?.map(|seconds| work / seconds)).filter(|rate| rate.value.is_finite())
    }

    /// The median over rounds of a number beside the timing.
    pub fn metric(&self, name: &str) -> Option<f64> {
        let values = self.result.outcomes().filter_map(|outcome| outcome.metrics.get(name));
        median(&values.copied().collect::<Vec<_>>())
    }

    /// A word beside the timing, from the first round that has it.
    pub fn fact(&self, name: &str) -> Option<&'a str> {
        self.result
            .outcomes()
            .find_map(|outcome: &'a Outcome| outcome.facts.get(name))
            .map(String::as_str)
    }

    pub(super) fn is_online(&self) -> bool {
        self.case.parameters.contains_key(TUNING_MODE)
    }

    /// A key that is equal for cases that were measured alike: run, device, cache state and unit.
    pub(super) fn conditions(&self) -> String {
        format!("{} {:?} {:?} {:?}", self.run, self.device(), self.case.cache, self.case.quantity)
    }

    /// A key that is equal for cases that differ in their parameters alone.
    pub(super) fn implementation(&self) -> String {
        let Case { experiment, variant, problem, .. } = self.case;
        format!("{} {:?}", self.conditions(), (experiment, variant, self.case.target(), problem))
    }
}

/// `a=1 b=star`, of the settings that `keep` takes.
pub(super) fn describe_some(settings: &Settings, keep: impl Fn(&str) -> bool) -> String {
    let kept = settings.iter().filter(|(name, _)| keep(name));
    describe(&kept.map(|(name, value)| (name.clone(), value.clone())).collect())
}
