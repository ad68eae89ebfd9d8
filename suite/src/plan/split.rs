//! Dividing a plan among shards or devices.

use std::collections::BTreeMap;

use kernels::Lane;
use kernels::compile::hash_of;
use records::Settings;

use super::{Plan, PlannedCase};

/// Rough rates of a GPU. Only the ratios between estimates matter.
const FLOP_PER_SECOND: f64 = 1e13;
const BYTES_PER_SECOND: f64 = 1e12;
const HOST_SLOWDOWN: f64 = 30.0;
const OVERHEAD_SECONDS: f64 = 0.01;

/// From the suite alone, so that every machine comes to the same split.
fn estimated_round_seconds(planned: &PlannedCase) -> f64 {
    let work = planned.case.work;
    let on_gpu = f64::max(
        work.flop.unwrap_or(0.0) / FLOP_PER_SECOND,
        work.bytes.unwrap_or(0.0) / BYTES_PER_SECOND,
    );
    let slowdown = if planned.point.target.lane() == Lane::Host { HOST_SLOWDOWN } else { 1.0 };
    OVERHEAD_SECONDS + on_gpu * slowdown * (planned.sampling.min_samples + 1) as f64
}

/// Cases of one workload and problem are compared with each other, so they stay on one device.
/// An axis that only lengthens a check or a run makes no other problem.
fn group_of(planned: &PlannedCase) -> (String, Settings) {
    let mut problem = planned.point.problem.clone();
    problem.remove("iterations");
    (planned.point.workload.clone(), problem)
}

impl Plan {
    /// `count` plans of about equal cost. Some may be empty.
    pub fn split(self, count: usize) -> Vec<Self> {
        let listed =
            self.cases.iter().map(|planned| (planned, planned.case.planned_rounds as usize));
        let searched = self.spaces.iter().map(|space| (space.example(), space.screened()));
        let mut costs = BTreeMap::new();
        for (planned, rounds) in listed.chain(searched) {
            *costs.entry(group_of(planned)).or_insert(0.0) +=
                rounds as f64 * estimated_round_seconds(planned);
        }
        // The dearest group goes first, each to the part that has least so far.
        let mut dearest_first: Vec<(_, f64)> = costs.into_iter().collect();
        dearest_first.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut loads = vec![0.0_f64; count];
        let mut part_of = BTreeMap::new();
        for (group, cost) in dearest_first {
            let lightest = (0..count).min_by(|a, b| loads[*a].total_cmp(&loads[*b])).unwrap_or(0);
            loads[lightest] += cost;
            part_of.insert(group, lightest);
        }
        self.deal(count, |planned| part_of[&group_of(planned)])
    }

    pub(crate) fn deal(self, count: usize, part_of: impl Fn(&PlannedCase) -> usize) -> Vec<Self> {
        let mut parts: Vec<Self> =
            (0..count).map(|_| Self { ruled_out: self.ruled_out, ..Self::default() }).collect();
        self.cases.into_iter().for_each(|planned| parts[part_of(&planned)].cases.push(planned));
        self.spaces
            .into_iter()
            .for_each(|space| parts[part_of(space.example())].spaces.push(space));
        parts
    }

    /// Equal for plans of the same cases, so that shards can be told to belong together.
    pub fn fingerprint(&self) -> String {
        let cases: Vec<_> = self
            .cases
            .iter()
            .map(|planned| (&planned.case.name, planned.case.planned_rounds))
            .collect();
        hash_of(&(
            cases,
            self.spaces.iter().map(|space| (space.name(), space.size())).collect::<Vec<_>>(),
        ))
    }
}
