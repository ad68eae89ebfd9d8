//! Testing the claims of a suite.

mod pairing;
mod verdict;

use records::{Claim, Selector};

use super::speedup::require_resolved;
use super::{Evidence, Study};
use crate::stats::{Ratio, Stat, geometric_mean, logarithms, welch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Reproduced,
    /// The run shows otherwise.
    NotReproduced,
    /// The run lacks the cases, or cannot tell.
    NotTestable,
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reproduced => "reproduced",
            Self::NotReproduced => "not reproduced",
            Self::NotTestable => "not testable in this run",
        }
    }
}

#[derive(Clone, Debug)]
pub struct ClaimResult<'a> {
    pub claim: &'a Claim,
    pub verdict: Verdict,
    /// Why, in a sentence.
    pub reason: String,
    /// The geometric mean over the scenarios. `None` without any.
    pub speedup: Option<Stat<Ratio>>,
    pub scenarios: Vec<Scenario<'a>>,
}

/// A claim on one device, back end and problem.
#[derive(Clone, Debug)]
pub struct Scenario<'a> {
    pub subject: Evidence<'a>,
    pub baseline: Evidence<'a>,
    pub speedup: Stat<Ratio>,
    /// After Holm's correction over the claim's scenarios.
    pub verdict: Verdict,
}

impl Study<'_> {
    /// Each distinct claim of any run, tested on all runs.
    pub fn claims(&self) -> Vec<ClaimResult<'_>> {
        let mut claims: Vec<&Claim> = Vec::new();
        for claim in self.runs.iter().flat_map(|run| &run.manifest.claims) {
            if !claims.contains(&claim) {
                claims.push(claim);
            }
        }
        claims.into_iter().map(|claim| self.test_claim(claim)).collect()
    }

    pub fn test_claim<'s>(&'s self, claim: &'s Claim) -> ClaimResult<'s> {
        let pairs = claim.check().and_then(|()| pairing::pairs(self, claim));
        let pairs = match pairs {
            Ok(pairs) => pairs,
            Err(reason) => {
                return ClaimResult {
                    claim,
                    verdict: Verdict::NotTestable,
                    reason,
                    speedup: None,
                    scenarios: Vec::new(),
                };
            }
        };
        let speedups: Vec<_> =
            pairs.iter().map(|(subject, baseline)| speedup(subject, baseline)).collect();
        let verdicts = verdict::of_each(claim, &speedups);
        let scenarios: Vec<_> = (pairs.into_iter().zip(speedups).zip(verdicts))
            .map(|(((subject, baseline), speedup), verdict)| Scenario {
                subject,
                baseline,
                speedup,
                verdict,
            })
            .collect();
        let average = average(&scenarios);
        let (verdict, mut reason) = verdict::overall(claim, &scenarios, average);
        match self.failures([&claim.subject, &claim.baseline].map(|side| claim.cases.and(side))) {
            0 => {}
            count => reason += &format!(" Cases that failed and are left out: {count}."),
        }
        ClaimResult { claim, verdict, reason, speedup: Some(average), scenarios }
    }

    fn failures(&self, sides: [Selector; 2]) -> usize {
        let failed = self.cases.iter().filter(|summary| summary.result.fails_the_run());
        failed.filter(|summary| sides.iter().any(|side| side.matches(summary.case))).count()
    }
}

fn speedup(subject: &Evidence, baseline: &Evidence) -> Stat<Ratio> {
    let mut ratio = Ratio::of(&baseline.costs, &subject.costs)?;
    if subject.search.or(baseline.search).is_some() {
        // Seeds end on a few distinct points, so their median would hide most of what differs.
        ratio = Ratio::new(
            geometric_mean(&baseline.costs)? / geometric_mean(&subject.costs)?,
            ratio.test,
        );
    } else {
        require_resolved([subject.summary, baseline.summary])?;
    }
    Ok(ratio.picked_from(subject.out_of.max(baseline.out_of)))
}

/// Scenarios share rounds and baselines, so they are not independent: each round or seed
/// gives one value, its geometric mean over the scenarios.
fn average<'a>(scenarios: &[Scenario<'a>]) -> Stat<Ratio> {
    let values = scenarios.iter().map(|scenario| Ok(scenario.speedup?.estimate.value));
    let value = geometric_mean(&values.collect::<Stat<Vec<_>>>()?)?;
    let pooled = |side: for<'s> fn(&'s Scenario<'a>) -> &'s Evidence<'a>| {
        let count = scenarios.iter().map(|scenario| side(scenario).costs.len()).min().unwrap_or(0);
        let of_round = |round: usize| {
            geometric_mean(
                &scenarios.iter().map(|scenario| side(scenario).costs[round]).collect::<Vec<_>>(),
            )
        };
        logarithms(&(0..count).map(of_round).collect::<Stat<Vec<_>>>()?)
    };
    let test =
        welch(&pooled(|scenario| &scenario.baseline)?, &pooled(|scenario| &scenario.subject)?);
    let out_of =
        scenarios.iter().map(|scenario| scenario.subject.out_of.max(scenario.baseline.out_of));
    Ok(Ratio::new(value, test).picked_from(out_of.max().unwrap_or(1)))
}
