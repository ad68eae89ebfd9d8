//! From speedups to verdicts. Both "reproduced" and "not reproduced" need evidence: an interval
//! that allows either gives neither.

use records::{Claim, Expectation, Scope};

use super::{Scenario, Verdict};
use crate::stats::Alternative::{self, Greater, Less};
use crate::stats::{Ratio, Stat, holm_defined, is_significant};

/// The speedups that a claim allows.
#[derive(Clone, Copy)]
struct Range {
    low: f64,
    high: f64,
}

impl Range {
    fn of(claim: &Claim) -> Self {
        let (slack, published) = (1.0 + claim.tolerance, claim.published.unwrap_or(1.0));
        match claim.expect {
            Expectation::Faster => Self::above(1.0),
            Expectation::Same => Self { low: 1.0 / slack, high: slack },
            Expectation::About => Self { low: published / slack, high: published * slack },
            Expectation::AtLeast => Self::above(published / slack),
        }
    }

    fn above(low: f64) -> Self {
        Self { low, high: f64::INFINITY }
    }

    /// Whether each speedup is shown to lie inside, and whether outside, with Holm's correction.
    fn test(self, speedups: &[Stat<Ratio>]) -> Vec<(bool, bool)> {
        let inside = |ratio: Ratio| {
            let above_low = beyond(ratio, self.low, Greater)?;
            Ok(above_low.max(beyond(ratio, self.high, Less)?))
        };
        let outside = |ratio: Ratio| {
            let below_low = beyond(ratio, self.low, Less)?;
            Ok(below_low.min(beyond(ratio, self.high, Greater)?))
        };
        let shown = |p_value: &dyn Fn(Ratio) -> Stat<f64>| {
            let adjusted = holm_defined(speedups.iter().map(|speedup| speedup.and_then(p_value)));
            adjusted.into_iter().map(is_significant)
        };
        shown(&inside).zip(shown(&outside)).collect()
    }
}

/// Below 0.05 exactly when the whole 95% interval lies on that side of `bound`.
fn beyond(ratio: Ratio, bound: f64, side: Alternative) -> Stat<f64> {
    let test = ratio.test?;
    let is_on_side = (ratio.estimate.value < bound) == (side == Less);
    Ok(match (is_on_side, bound.is_finite()) {
        (false, _) => 1.0,
        (true, false) => 0.0,
        (true, true) => (2.0 * test.p_value_against(bound.ln(), side)).min(1.0),
    })
}

pub(super) fn of_each(claim: &Claim, speedups: &[Stat<Ratio>]) -> Vec<Verdict> {
    let mut shown = Range::of(claim).test(speedups);
    if claim.expect == Expectation::Faster {
        let slack = 1.0 + claim.tolerance;
        let negligible = Range::above(slack).test(speedups);
        let below_published = Range::above(claim.published.unwrap_or(1.0) / slack).test(speedups);
        for (index, (faster, refuted)) in shown.iter_mut().enumerate() {
            *refuted |= negligible[index].1 || !*faster && below_published[index].1;
        }
    }
    let verdict = |shown| match shown {
        (_, true) => Verdict::NotReproduced,
        (true, false) => Verdict::Reproduced,
        (false, false) => Verdict::NotTestable,
    };
    shown.into_iter().map(verdict).collect()
}

pub(super) fn overall(
    claim: &Claim,
    scenarios: &[Scenario],
    average: Stat<Ratio>,
) -> (Verdict, String) {
    let total = scenarios.len();
    if total == 1 || claim.over == Scope::Average {
        let verdict = of_each(claim, &[average])[0];
        let place =
            if total == 1 { String::new() } else { format!(", on average over {total} scenarios") };
        return (verdict, format!("{}{place}.", finding(claim, verdict, average)));
    }
    let count = |verdict| scenarios.iter().filter(|scenario| scenario.verdict == verdict).count();
    let (holds, fails) = (count(Verdict::Reproduced), count(Verdict::NotReproduced));
    let (needs_to_hold, needs_to_fail, scope) =
        if claim.over == Scope::Any { (1, total, "one") } else { (total, 1, "all") };
    let verdict = match (holds >= needs_to_hold, fails >= needs_to_fail) {
        (true, _) => Verdict::Reproduced,
        (_, true) => Verdict::NotReproduced,
        _ => Verdict::NotTestable,
    };
    let rest = [(fails, "fails"), (total - holds - fails, "is undecided")]
        .into_iter()
        .filter(|(count, _)| *count > 0);
    let rest: String = rest.map(|(count, state)| format!(", {state} in {count}")).collect();
    let needs = if holds == total { String::new() } else { format!("; it must hold in {scope}") };
    (verdict, format!("It holds in {holds} of {total} scenarios{rest}{needs}."))
}

fn finding(claim: &Claim, verdict: Verdict, speedup: Stat<Ratio>) -> String {
    let Range { low, high } = Range::of(claim);
    let range = if high.is_finite() {
        format!("between {low:.2}× and {high:.2}×")
    } else {
        format!("above {low:.2}×")
    };
    match (speedup.and_then(|ratio| ratio.estimate.interval), verdict) {
        (Err(undefined), _) => format!("There is no interval: {undefined}"),
        (_, Verdict::Reproduced) => format!("The speedup is {range}"),
        (Ok(interval), Verdict::NotReproduced)
            if claim.expect == Expectation::Faster && interval.high > 1.0 =>
        {
            format!("Any gain is at most {:.1}%", 100.0 * (interval.high - 1.0))
        }
        (_, Verdict::NotReproduced) => format!("The speedup is not {range}"),
        (_, Verdict::NotTestable) => {
            format!("The interval is too wide to tell whether the speedup is {range}")
        }
    }
}
