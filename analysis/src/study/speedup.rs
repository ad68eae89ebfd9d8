//! One case against another.

use records::Quantity;

use super::CaseSummary;
use crate::stats::{Difference, Estimate, Ratio, Stat, Undefined, compare_family};

/// Timings that are shown to lie within this fraction of each other are reported as the same.
pub const MARGIN: f64 = 0.02;

/// A case, and among how many it was chosen on the very rounds that it is quoted with.
#[derive(Clone, Copy, Debug)]
pub struct Pick<'a> {
    pub summary: &'a CaseSummary<'a>,
    /// Above 1 the figure is a best of several, which a report must say.
    pub out_of: usize,
}

impl<'a> Pick<'a> {
    pub fn only(summary: &'a CaseSummary<'a>) -> Self {
        Self { summary, out_of: 1 }
    }

    /// The fastest quotable case.
    pub fn best(cases: impl IntoIterator<Item = &'a CaseSummary<'a>>) -> Option<Self> {
        let quotable = cases.into_iter().filter(|summary| summary.is_quotable());
        let costs: Vec<_> =
            quotable.filter_map(|summary| Some((summary.cost()?, summary))).collect();
        let (_, summary) = costs.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Self { summary, out_of: costs.len() })
    }
}

/// The baseline's time over the subject's: above 1, the subject is faster.
#[derive(Clone, Copy, Debug)]
pub struct Speedup<'a> {
    pub subject: Pick<'a>,
    pub baseline: Pick<'a>,
    /// Its interval allows for each side being a best of several.
    pub ratio: Stat<Ratio>,
    /// `Larger` if the subject is shown to be faster, after Holm's correction within its family.
    pub difference: Difference,
}

impl<'a> Speedup<'a> {
    /// Undecided until [`Speedup::judge`] has seen its family.
    pub(super) fn new(subject: Pick<'a>, baseline: Pick<'a>) -> Self {
        let ratio =
            Ratio::of(&baseline.summary.costs(), &subject.summary.costs()).and_then(|ratio| {
                require_resolved([subject.summary, baseline.summary])?;
                Ok(ratio.picked_from(subject.out_of.max(baseline.out_of)))
            });
        Self { subject, baseline, ratio, difference: Difference::Undecided }
    }

    pub fn estimate(&self) -> Stat<Estimate> {
        self.ratio.map(|ratio| ratio.estimate)
    }

    /// Sets the difference of each member of a family.
    pub(super) fn judge<'s>(family: impl IntoIterator<Item = &'s mut Self>)
    where
        'a: 's,
    {
        let defined = family.into_iter().filter_map(|speedup| Some((speedup.ratio.ok()?, speedup)));
        let (ratios, speedups): (Vec<_>, Vec<_>) = defined.unzip();
        for (speedup, difference) in speedups.into_iter().zip(compare_family(&ratios, MARGIN)) {
            speedup.difference = difference;
        }
    }
}

/// A difference of two timings can be steady and still be only what the two loops differ by.
pub(super) fn require_resolved(sides: [&CaseSummary; 2]) -> Stat<()> {
    const PROCESSOR_CYCLE_SECONDS: f64 = 0.3e-9;
    let is_resolved = |summary: &CaseSummary| {
        let floor = match summary.case.quantity {
            Quantity::CycleDifference => 1.0,
            Quantity::TimeDifference => PROCESSOR_CYCLE_SECONDS,
            Quantity::Time | Quantity::Rate { .. } => return true,
        };
        summary.cost().is_some_and(|cost| cost >= floor)
    };
    if sides.into_iter().all(is_resolved) { Ok(()) } else { Err(Undefined::Unresolved) }
}
