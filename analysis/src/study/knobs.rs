//! The gain from one parameter with all others held: occupancy, specialization, online tuning.

use std::collections::BTreeMap;

use records::{Outcome, Seconds};

use super::case::{TUNING_MODE, describe_some};
use super::frame::group;
use super::{CaseSummary, Pick, Speedup, Study};
use crate::stats::Difference;

const OCCUPANCY: &str = "occupancy";
const COEFFICIENTS: &str = "coefficients";

/// Coefficients that the compiler knows, against coefficients as an argument.
#[derive(Clone, Copy, Debug)]
pub struct Specialization<'a> {
    pub speedup: Speedup<'a>,
    /// What new coefficients cost once: compiling for them, and a longer first launch.
    pub extra_cost: Seconds,
}

impl Specialization<'_> {
    /// The launches that repay the extra cost. `None` unless it is shown to be faster.
    pub fn break_even_launches(&self) -> Option<f64> {
        let Speedup { subject, baseline, difference, .. } = self.speedup;
        let saved = baseline.summary.cost()? - subject.summary.cost()?;
        (difference == Difference::Larger).then(|| (self.extra_cost.0 / saved).ceil())
    }
}

/// The total time of many launches while tuning, or from the cached result, against untuned.
#[derive(Clone, Debug)]
pub struct OnlineTuning<'a> {
    pub speedup: Speedup<'a>,
    /// Each fact of the tuned case, such as a converged value, with its value in each round.
    pub facts: BTreeMap<&'a str, Vec<&'a str>>,
}

impl Study<'_> {
    /// The best lower occupancy against the highest one measured. They are one family of tests.
    pub fn occupancy_gains(&self) -> Vec<Speedup<'_>> {
        let gain = |mut sweep: Vec<_>| {
            sweep.retain(|summary: &&CaseSummary| !summary.is_online());
            sweep.sort_by_key(|summary| summary.case.parameters.get(OCCUPANCY));
            let highest = sweep.pop()?;
            Some(Speedup::new(Pick::best(sweep)?, Pick::only(highest)))
        };
        let mut gains: Vec<_> = self.sweeps_of(OCCUPANCY).into_iter().filter_map(gain).collect();
        Speedup::judge(&mut gains);
        gains
    }

    pub fn specializations(&self) -> Vec<Specialization<'_>> {
        let speedups = self.against_setting(COEFFICIENTS, "argument").into_iter();
        speedups
            .map(|speedup| Specialization { speedup, extra_cost: extra_cost(&speedup) })
            .collect()
    }

    pub fn online_tuning(&self) -> Vec<OnlineTuning<'_>> {
        let speedups = self.against_setting(TUNING_MODE, "untuned").into_iter();
        speedups
            .map(|speedup| OnlineTuning { speedup, facts: facts(speedup.subject.summary) })
            .collect()
    }

    /// The sets of cases that differ in `parameter` alone.
    fn sweeps_of(&self, parameter: &str) -> Vec<Vec<&CaseSummary<'_>>> {
        let cases =
            self.quotable().filter(|summary| summary.case.parameters.contains_key(parameter));
        group(cases, |summary| {
            [
                summary.implementation(),
                describe_some(&summary.case.parameters, |name| name != parameter),
            ]
        })
    }

    /// Every other value of `parameter` against `baseline`, as one family of tests.
    fn against_setting(&self, parameter: &str, baseline: &str) -> Vec<Speedup<'_>> {
        let mut speedups = Vec::new();
        for sweep in self.sweeps_of(parameter) {
            let (baselines, others): (Vec<_>, Vec<_>) = sweep.into_iter().partition(|summary| {
                summary.case.parameters[parameter].as_text() == Some(baseline)
            });
            if let Some(baseline) = baselines.first() {
                speedups.extend(
                    others
                        .into_iter()
                        .map(|other| Speedup::new(Pick::only(other), Pick::only(baseline))),
                );
            }
        }
        Speedup::judge(&mut speedups);
        speedups
    }
}

fn extra_cost(Speedup { subject, baseline, .. }: &Speedup) -> Seconds {
    // The longest, because a driver's cache hides the compilation from every round but one.
    let longest = |pick: &Pick, cost: fn(&Outcome) -> Seconds| {
        pick.summary.result.outcomes().map(|outcome| cost(outcome).0).fold(0.0, f64::max)
    };
    let first_launch = |pick| longest(pick, |outcome| outcome.costs.first_launch);
    let case = subject.summary.case;
    // One SYCL binary serves all values of a specialization constant.
    let compiled_once =
        case.backend == "sycl" && case.parameters[COEFFICIENTS].as_text() == Some("specialized");
    let compile =
        if compiled_once { 0.0 } else { longest(subject, |outcome| outcome.costs.compile) };
    Seconds(compile + (first_launch(subject) - first_launch(baseline)).max(0.0))
}

fn facts<'a>(summary: &CaseSummary<'a>) -> BTreeMap<&'a str, Vec<&'a str>> {
    let mut facts = BTreeMap::<_, Vec<_>>::new();
    for (name, value) in summary.result.outcomes().flat_map(|outcome| &outcome.facts) {
        facts.entry(name.as_str()).or_default().push(value.as_str());
    }
    facts
}
