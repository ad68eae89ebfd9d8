//! The bandwidth and compute rate that a device was measured to reach, and shares of them.

use records::{DeviceKind, Stage};

use super::frame::group;
use super::{CaseSummary, Pick, Speedup, Study, Task};
use crate::stats::{Estimate, Undefined};

/// A copy shows the memory's bandwidth if it moves this many times the last-level cache.
const CACHES_MOVED: f64 = 4.0;
/// Taken for a cache that is smaller or unknown, so that the timer's overhead stays small too.
const LEAST_CACHE_BYTES: u64 = 16 << 20;
/// The shortest side of a GEMM that fills a device. At half of it an H100 reaches 70% of its limit.
const LEAST_GPU_SIDE: i64 = 2048;
const LEAST_CPU_SIDE: i64 = 256;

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
    /// The fastest copy of the largest size, if that is far larger than the cache.
    pub bandwidth: Option<Ceiling<'a>>,
    /// The fastest `vendor` GEMM that fills the device, or without one the fastest such `tuned` one.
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
        copies.retain(|copy| copy.case.work.bytes == largest && outgrows_the_cache(copy));
        let mut products = cases_of("gemm");
        products.retain(|product| is_near_the_limit(product) && fills_the_device(product));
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

fn outgrows_the_cache(copy: &CaseSummary) -> bool {
    let cache_bytes = copy.setup.device.cache_bytes.max(LEAST_CACHE_BYTES);
    copy.case.work.bytes.is_some_and(|bytes| bytes >= CACHES_MOVED * cache_bytes as f64)
}

/// Only these GEMMs are known to be: a setting of the user's may be slow, and so is a GPU's kernel
/// on a CPU.
fn is_near_the_limit(product: &CaseSummary) -> bool {
    let case = product.case;
    let suits_device = case.backend == "cpu" || product.setup.device.kind == DeviceKind::Gpu;
    let is_well_set = case.is_default || case.stage == Stage::Finalist;
    case.variant == "vendor" || (case.variant == "tuned" && suits_device && is_well_set)
}

fn fills_the_device(product: &CaseSummary) -> bool {
    let on_cpu = product.setup.device.kind == DeviceKind::Cpu;
    let least = if on_cpu { LEAST_CPU_SIDE } else { LEAST_GPU_SIDE };
    let sides = ["m", "n", "k"].iter().filter_map(|side| product.case.problem.get(*side)?.as_int());
    sides.min().is_some_and(|shortest| shortest >= least)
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
