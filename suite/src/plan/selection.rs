//! Which targets each experiment gets: what it lists, what the user asks for, and what is there.

use std::collections::BTreeMap;

use anyhow::bail;
use kernels::{Backend, Lane, Target};

use crate::Choice;
use crate::file::{Experiment, Suite};

/// Stands in where a suite is checked or built away from its device.
const NOMINAL_COMPUTE_UNITS: u32 = 16;

/// A target that can be used.
#[derive(Clone, Copy)]
pub struct Available {
    pub(crate) target: Target,
    pub(crate) is_gpu: bool,
    /// Of its device, if that is at hand.
    pub(crate) compute_units: Option<u32>,
}

pub struct Selection {
    pub(crate) has_gpu: bool,
    /// For each experiment of the suite.
    pub(super) targets: Vec<Vec<Target>>,
    /// Back ends that the suite lists and the run goes without, each with the reason.
    pub missing: BTreeMap<String, String>,
    /// An experiment for a GPU is no mistake for having no case on the back ends that are left.
    pub(super) may_rule_out_all: bool,
    compute_units: BTreeMap<Target, u32>,
}

impl Selection {
    /// Everything that the suite lists, as on a machine that has every toolchain.
    pub fn everything(suite: &Suite, has_gpu: bool) -> Self {
        let preferred = |experiment: &Experiment| {
            let targets = experiment
                .design(has_gpu)
                .backends
                .iter()
                .filter_map(|choice| choice.targets().next());
            distinct(targets.filter(|target| has_gpu || target.lane() != Lane::CudaDriver))
        };
        Self {
            has_gpu,
            targets: suite.experiments.iter().map(preferred).collect(),
            missing: BTreeMap::new(),
            may_rule_out_all: !has_gpu,
            compute_units: BTreeMap::new(),
        }
    }

    /// `asked` is the `--backend` list, or empty. `probe` says whether a target can be used.
    pub fn new(
        suite: &Suite,
        asked: &[Choice],
        mut probe: impl FnMut(Target) -> Result<Available, String>,
    ) -> anyhow::Result<Self> {
        let mut resolved = BTreeMap::new();
        let mut resolve = |choice: Choice| {
            resolved.entry(choice).or_insert_with(|| best_target(choice, &mut probe)).clone()
        };
        for &choice in asked {
            if let Err(reason) = resolve(choice) {
                bail!("the back end `{choice}` is not available: {reason}");
            }
        }

        let mut missing = BTreeMap::new();
        let mut has_gpu = false;
        for choice in
            suite.experiments.iter().flat_map(|experiment| wanted(experiment, true, asked))
        {
            match resolve(choice) {
                Ok(available) => has_gpu |= available.is_gpu,
                Err(reason) => drop(missing.insert(choice.to_string(), reason)),
            }
        }

        let mut targets_of = |experiment: &Experiment| {
            let usable = |choice: Choice| {
                // Sizes and spaces meant for a GPU would take a CPU hours.
                let needs_gpu = choice == Choice::Any(Backend::Sycl)
                    && asked.is_empty()
                    && (has_gpu || experiment.scales_down);
                let target = resolve(choice).and_then(|available| match available {
                    Available { target, is_gpu: false, .. } if needs_gpu => Err(format!(
                        "{target} has only a CPU device. Pass `--backend sycl` to run on that"
                    )),
                    _ => Ok(available.target),
                });
                target.map_err(|reason| missing.insert(choice.to_string(), reason)).ok()
            };
            distinct(wanted(experiment, has_gpu, asked).into_iter().filter_map(usable))
        };
        let targets = suite.experiments.iter().map(&mut targets_of).collect();
        let known = |found: Available| Some((found.target, found.compute_units?));
        let compute_units = resolved.into_values().flatten().filter_map(known).collect();
        Ok(Self { has_gpu, targets, missing, may_rule_out_all: false, compute_units })
    }

    pub(super) fn compute_units(&self, target: Target) -> u32 {
        self.compute_units.get(&target).copied().unwrap_or(NOMINAL_COMPUTE_UNITS)
    }
}

fn wanted(experiment: &Experiment, has_gpu: bool, asked: &[Choice]) -> Vec<Choice> {
    let listed = &experiment.design(has_gpu).backends;
    if asked.is_empty() {
        return listed.clone();
    }
    listed
        .iter()
        .flat_map(|listed| asked.iter().filter_map(|asked| listed.within(*asked)))
        .collect()
}

/// The first target with a GPU, or else the first that works. The reason is the preferred one's.
fn best_target(
    choice: Choice,
    probe: &mut impl FnMut(Target) -> Result<Available, String>,
) -> Result<Available, String> {
    let mut best = Err(String::new());
    for target in choice.targets() {
        match probe(target) {
            Ok(available) if available.is_gpu => return Ok(available),
            Ok(available) => best = best.or(Ok(available)),
            Err(reason) => {
                best = best.map_err(|first| if first.is_empty() { reason } else { first })
            }
        }
    }
    best
}

fn distinct(targets: impl Iterator<Item = Target>) -> Vec<Target> {
    targets.fold(Vec::new(), |mut kept, target| {
        kept.extend((!kept.contains(&target)).then_some(target));
        kept
    })
}
