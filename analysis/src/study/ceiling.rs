//! The bandwidth and compute rate that a device was measured to reach, and shares of them.

use super::frame::group;
use super::{CaseSummary, Pick, Speedup, Study, Task};
use crate::stats::{Estimate, Undefined};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Bandwidth,
    Compute,
}

impl Resource {
    /// In bytes or floating-point operations per second.
    pub fn rate(self, summary: &CaseSummary) -> Option<Estimate> {
        match self {
            Self::Bandwidth => summary.bytes_per_second(),
            Self::Compute => summary.flop_per_second(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Ceiling<'a> {
    pub resource: Resource,
    /// The case that reached it.
    pub pick: Pick<'a>,
    pub rate: Estimate,
}

/// The ceilings of one device in one run, and how near each implementation comes.
#[derive(Clone, Debug)]
pub struct Ceilings<'a> {
    /// One case, which names the run and the device.
    pub example: &'a CaseSummary<'a>,
    /// The fastest copy of the largest size: a smaller one may be served by the cache.
    pub bandwidth: Option<Ceiling<'a>>,
    /// The fastest `vendor` GEMM, or without one the fastest GEMM. Tensor cores are left out.
    pub compute: Option<Ceiling<'a>>,
    pub shares: Vec<Share<'a>>,
}

/// An implementation at its best setting, against the ceiling that it comes nearest to.
#[derive(Clone, Copy, Debug)]
pub struct Share<'a> {
    pub pick: Pick<'a>,
    pub resource: Resource,
    pub rate: Estimate,
    pub fraction: Estimate,
}

impl Share<'_> {
    /// Data in the cache, tensor cores, work that was counted but not done, or a ceiling that is too low.
    pub fn is_above_ceiling(&self) -> bool {
        self.fraction.value > 1.0
    }
}

impl Study<'_> {
    pub fn ceilings(&self) -> Vec<Ceilings<'_>> {
        let device = |task: &Task| {
            [task.best.summary.run.to_string(), task.best.summary.device().to_owned()]
        };
        let devices = group(self.tasks(), device);
        let all = devices.iter().map(|tasks| Ceilings::of(tasks));
        all.filter(|ceilings| ceilings.bandwidth.or(ceilings.compute).is_some()).collect()
    }
}

impl<'a> Ceilings<'a> {
    fn of(tasks: &[Task<'a>]) -> Self {
        let cases_of = |workload: &str| -> Vec<_> {
            let cases = tasks.iter().flat_map(|task| task.cases.iter().copied());
            cases.filter(|summary| summary.case.workload == workload).collect()
        };
        let mut copies = cases_of("copy");
        let largest = copies.iter().filter_map(|copy| copy.case.work.bytes).reduce(f64::max);
        copies.retain(|copy| copy.case.work.bytes == largest);
        let mut products = cases_of("gemm");
        products.retain(|product| product.case.variant != "tensor");
        if products.iter().any(|product| product.case.variant == "vendor") {
            products.retain(|product| product.case.variant == "vendor");
        }
        let bandwidth = highest(Resource::Bandwidth, &copies);
        let compute = highest(Resource::Compute, &products);
        let nearest = |pick: Pick<'a>| {
            let shares = [bandwidth, compute]
                .into_iter()
                .flatten()
                .filter_map(|ceiling| ceiling.share(pick));
            shares.max_by(|a, b| a.fraction.value.total_cmp(&b.fraction.value))
        };
        let picks = tasks.iter().flat_map(Task::implementations);
        let shares = picks.filter(|pick| pick.summary.case.workload != "copy").filter_map(nearest);
        Self { example: tasks[0].best.summary, bandwidth, compute, shares: shares.collect() }
    }
}

fn highest<'a>(resource: Resource, cases: &[&'a CaseSummary<'a>]) -> Option<Ceiling<'a>> {
    let rates = cases.iter().filter_map(|summary| Some((resource.rate(summary)?, *summary)));
    let (rate, summary) = rates.max_by(|a, b| a.0.value.total_cmp(&b.0.value))?;
    Some(Ceiling { resource, pick: Pick { summary, out_of: cases.len() }, rate })
}

impl<'a> Ceiling<'a> {
    /// `None` of a case that does not count this resource.
    fn share(self, pick: Pick<'a>) -> Option<Share<'a>> {
        let rate = self.resource.rate(pick.summary)?;
        let value = rate.value / self.rate.value;
        let fraction = if std::ptr::eq(pick.summary, self.pick.summary) {
            Estimate::new(1.0, Err(Undefined::NoVariation))
        } else {
            let speedup = Speedup::new(pick, self.pick).estimate().ok()?;
            speedup.map(|ratio| ratio / speedup.value * value)
        };
        Some(Share { pick, resource: self.resource, rate, fraction })
    }
}
