//! Every implementation of one computation: speedups over the default, and application efficiency.

use records::{Origin, Quantity};

use super::case::describe_some;
use super::frame::group;
use super::{CaseSummary, Pick, Speedup, Study};
use crate::stats::{Estimate, Stat};

/// Workloads that compute the same in every experiment. Any other is known by its experiment.
const SHARED_WORKLOADS: [&str; 5] = ["prk-stencil", "gemm", "jacobi", "convolution", "occupancy"];

/// One problem of one workload on one device, in one run.
#[derive(Clone, Debug)]
pub struct Task<'a> {
    pub cases: Vec<&'a CaseSummary<'a>>,
    /// The fastest of `cases`.
    pub best: Pick<'a>,
}

/// One variant on one back end, at its best setting.
#[derive(Clone, Copy, Debug)]
pub struct Efficiency<'a> {
    pub pick: Pick<'a>,
    /// The best time of the task over this one, at most 1. `None` for the best itself.
    pub fraction: Option<Stat<Estimate>>,
}

impl Study<'_> {
    /// Imported cases are left out: nothing says that two of them compute the same.
    pub fn tasks(&self) -> Vec<Task<'_>> {
        let comparable = self.quotable().filter(|summary| {
            let imported =
                matches!(self.runs[summary.run].manifest.origin, Origin::Imported { .. });
            summary.case.quantity == Quantity::Time && !summary.is_online() && !imported
        });
        let groups = group(comparable, |summary| {
            [summary.conditions(), subject(summary).to_owned(), problem(summary)]
        });
        let task = |cases: Vec<_>| Some(Task { best: Pick::best(cases.iter().copied())?, cases });
        groups.into_iter().filter_map(task).collect()
    }

    /// Each variant at its best against the default of the same back end. Those of a task are one
    /// family of tests.
    pub fn speedups(&self) -> Vec<Speedup<'_>> {
        self.tasks().iter().flat_map(Task::speedups).collect()
    }
}

fn subject<'a>(summary: &CaseSummary<'a>) -> &'a str {
    let case = summary.case;
    if SHARED_WORKLOADS.contains(&case.workload.as_str()) {
        &case.workload
    } else {
        &case.experiment
    }
}

fn problem(summary: &CaseSummary) -> String {
    // A sample of the PRK stencil is one iteration, however many its check runs.
    describe_some(&summary.case.problem, |key| {
        (summary.case.workload.as_str(), key) != ("prk-stencil", "iterations")
    })
}

impl<'a> Task<'a> {
    /// The built-in workload, or else the experiment.
    pub fn subject(&self) -> &'a str {
        subject(self.best.summary)
    }

    pub fn problem(&self) -> String {
        problem(self.best.summary)
    }

    /// Each variant on each back end, at its best setting.
    pub fn implementations(&self) -> Vec<Pick<'a>> {
        self.best_of_each(|summary| (summary.case.target(), &summary.case.variant))
    }

    pub(super) fn best_of_each<K: PartialEq>(
        &self,
        key: impl Fn(&'a CaseSummary<'a>) -> K,
    ) -> Vec<Pick<'a>> {
        let mut groups: Vec<(K, Vec<&CaseSummary>)> = Vec::new();
        for summary in &self.cases {
            let key = key(summary);
            match groups.iter_mut().find(|(known, _)| *known == key) {
                Some((_, cases)) => cases.push(summary),
                None => groups.push((key, vec![summary])),
            }
        }
        groups.into_iter().filter_map(|(_, cases)| Pick::best(cases)).collect()
    }

    pub fn efficiencies(&self) -> Vec<Efficiency<'a>> {
        let efficiency = |pick: Pick<'a>| {
            let is_best = std::ptr::eq(pick.summary, self.best.summary);
            let fraction =
                || Ok(Speedup::new(pick, self.best).estimate()?.map(|ratio| ratio.min(1.0)));
            Efficiency { pick, fraction: (!is_best).then(fraction) }
        };
        self.implementations().into_iter().map(efficiency).collect()
    }

    pub fn speedups(&self) -> Vec<Speedup<'a>> {
        let over_default = |pick: Pick<'a>| {
            let default = self.default_for(pick.summary)?;
            let (ours, theirs) = (pick.summary.case, default.case);
            let is_default = ours.variant == theirs.variant && ours.parameters == theirs.parameters;
            (!is_default).then(|| Speedup::new(pick, Pick::only(default)))
        };
        let mut speedups: Vec<_> =
            self.implementations().into_iter().filter_map(over_default).collect();
        Speedup::judge(&mut speedups);
        speedups
    }

    /// The default setting of the published variant on the same back end, or else of the case's
    /// own variant. Another variant's default, such as the vendor's library, is no baseline.
    fn default_for(&self, summary: &CaseSummary) -> Option<&'a CaseSummary<'a>> {
        let target = summary.case.target();
        let default_of = |variant: &str| {
            let mut defaults = self.cases.iter().filter(|other| other.case.is_default);
            defaults.find(|other| other.case.variant == variant && other.case.target() == target)
        };
        default_of("published").or_else(|| default_of(&summary.case.variant)).copied()
    }
}
