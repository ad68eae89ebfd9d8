//! Which case of one run is which case of another: by what they compute, not by their labels.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;

use records::{
    Cache, Case, CaseResult, Device, Quantity, Run, Settings, Setup, Stage, Status, describe,
};

use crate::import::UNKNOWN_BACKEND;

/// What a new case is to the baseline. The number is an index into the baseline's cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Same(usize),
    /// It takes the other's place, but its time says nothing about the other's.
    Changed(usize),
    None,
}

impl Link {
    pub(crate) fn base(self) -> Option<usize> {
        match self {
            Self::Same(base) | Self::Changed(base) => Some(base),
            Self::None => None,
        }
    }
}

pub(crate) struct Matching {
    /// One for each new case.
    pub(crate) links: Vec<Link>,
    pub(crate) unmatched_base: Vec<usize>,
}

impl Matching {
    /// Pairs the surest first. Labels and devices only break ties between equal computations.
    pub(crate) fn of(base: &Run, new: &Run) -> Self {
        let links = vec![Link::None; new.cases.len()];
        let matching = Self { links, unmatched_base: (0..base.cases.len()).collect() };
        let mut pairs = Pairing { base, new, matching };
        let same = Link::Same;
        pairs.by(same, |it, on| Some((exact(it), &it.name, &on.name)));
        pairs.by(same, |it, on| Some((exact(it), &it.experiment, &on.name)));
        pairs.by(same, |it, on| Some((exact(it), &on.name)));
        pairs.by(same, |it, _| Some(exact(it)));
        pairs.by(same, |it, _| Some((task(it), &it.parameters, &it.backend)));
        // A new tile for the same problem is a change to the code, and is judged as one. In a
        // sweep, no tile stands for another.
        pairs.by(same, |it, _| it.is_default.then_some((task(it), &it.backend)));
        if !pairs.matching.unmatched_base.is_empty() {
            let swept = [base, new].map(swept_tasks);
            pairs.by(same, |it, _| {
                let key = (task(it), &it.experiment, &it.backend);
                (it.stage == Stage::Listed && !swept.iter().any(|it| it.contains(&key)))
                    .then_some(key)
            });
        }
        if has_one_backend(base) && has_one_backend(new) {
            pairs.by(same, |it, _| Some((task(it), &it.parameters)));
        }
        let changed = Link::Changed;
        pairs.by(changed, |it, _| Some((family(it)?, &it.parameters, &it.experiment)));
        pairs.by(changed, |it, _| Some((family(it)?, &it.parameters)));
        pairs.by(changed, |it, _| it.is_default.then_some((family(it)?, &it.experiment)));
        pairs.by(changed, |it, _| family(it).map(|_| &it.name));
        pairs.matching
    }

    /// The new case with this index as `base` has it, if it was timed there.
    pub(crate) fn timed<'a>(&self, base: &'a Run, index: usize) -> Option<&'a CaseResult> {
        let Link::Same(same) = self.links[index] else { return None };
        Some(&base.cases[same]).filter(|result| result.status() == Status::Ok)
    }

    /// Like [`Self::timed`], and on this device.
    pub(crate) fn timed_on<'a>(
        &self,
        device: &Device,
        base: &'a Run,
        index: usize,
    ) -> Option<&'a CaseResult> {
        self.timed(base, index).filter(|it| same_device(&base.setup_of(&it.case).device, device))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.links.iter().all(|link| *link == Link::None)
    }
}

struct Pairing<'a> {
    base: &'a Run,
    new: &'a Run,
    matching: Matching,
}

impl<'a> Pairing<'a> {
    /// Pairs, in their order, the cases that are still free and have one key.
    fn by<K: Hash + Eq>(
        &mut self,
        link: fn(usize) -> Link,
        key: impl Fn(&'a Case, &'a Device) -> Option<K>,
    ) {
        let key_in = |run: &'a Run, index: usize| {
            let case = &run.cases[index].case;
            key(case, &run.setup_of(case).device)
        };
        let Matching { links, unmatched_base } = &mut self.matching;
        let mut free: HashMap<K, Vec<usize>> = HashMap::new();
        for &index in unmatched_base.iter().rev() {
            if let Some(key) = key_in(self.base, index) {
                free.entry(key).or_default().push(index);
            }
        }
        let mut taken = vec![false; self.base.cases.len()];
        for (index, slot) in links.iter_mut().enumerate().filter(|(_, it)| **it == Link::None) {
            if let Some(base) = key_in(self.new, index).and_then(|key| free.get_mut(&key)?.pop()) {
                (*slot, taken[base]) = (link(base), true);
            }
        }
        unmatched_base.retain(|index| !taken[*index]);
    }
}

/// What is computed, and what is measured of it.
#[derive(PartialEq, Eq, Hash)]
struct Task<'a> {
    workload: &'a str,
    variant: &'a str,
    problem: &'a Settings,
    cache: Option<Cache>,
    unit: &'a str,
    is_screening: bool,
}

fn task(case: &Case) -> Task<'_> {
    let Case { workload, variant, problem, cache, .. } = case;
    let (unit, is_screening) = (unit_of(&case.quantity), case.stage == Stage::Screening);
    Task { workload, variant, problem, cache: *cache, unit, is_screening }
}

fn exact(case: &Case) -> (Task<'_>, &Settings, &str, &str) {
    (task(case), &case.parameters, &case.backend, &case.toolchain)
}

/// One kernel at any size. None for a point of a tuning space, which stands for no other.
fn family(case: &Case) -> Option<(&str, &str, &str)> {
    (case.stage != Stage::Screening).then_some((&case.workload, &case.variant, &case.backend))
}

/// The tasks that an experiment computes in several ways on one back end.
fn swept_tasks(run: &Run) -> HashSet<(Task<'_>, &String, &String)> {
    let mut seen = HashSet::new();
    let cases = run.cases.iter().map(|result| &result.case);
    let key = |it| (task(it), &it.experiment, &it.backend);
    cases.filter(|it| !seen.insert(key(*it))).map(key).collect()
}

fn has_one_backend(run: &Run) -> bool {
    run.cases.iter().map(|result| &result.case.backend).collect::<BTreeSet<_>>().len() == 1
}

pub(crate) fn unit_of(quantity: &Quantity) -> &str {
    match quantity {
        Quantity::Time | Quantity::TimeDifference => "s",
        Quantity::CycleDifference => "cycles",
        Quantity::Rate { unit } => unit,
    }
}

/// Two cards of one model are one device. What a file does not say cannot differ.
pub(super) fn same_device(a: &Device, b: &Device) -> bool {
    let names_agree = a.name.is_empty() || b.name.is_empty() || a.name == b.name;
    let (a, b) = (a.compute_units, b.compute_units);
    names_agree && (a == 0 || b == 0 || a == b)
}

pub(super) fn device_change(base: &Setup, new: &Setup) -> String {
    let (base, new) = (&base.device, &new.device);
    if base.name == new.name {
        format!("device: {} compute units, now {}", base.compute_units, new.compute_units)
    } else {
        format!("device: {}, now {}", base.name, new.name)
    }
}

/// What else than the code may explain a difference.
pub(crate) fn setup_changes(base: (&Run, &Case), new: (&Run, &Case)) -> Vec<String> {
    let facts = |(run, case): (&Run, &Case)| {
        let Setup { device, compiler, .. } = run.setup_of(case);
        let compiler = compiler.as_ref();
        [
            (
                "back end",
                if case.backend == UNKNOWN_BACKEND { String::new() } else { case.target() },
            ),
            ("driver", device.driver.clone()),
            ("card", device.uuid.clone()),
            ("array files", case.data_hash.clone()),
            (
                "compiler",
                compiler.map(|it| format!("{} {}", it.name, it.version)).unwrap_or_default(),
            ),
            (
                "compiler flags",
                compiler.map(|it| format!("[{}]", it.flags.join(" "))).unwrap_or_default(),
            ),
        ]
    };
    let changed = |((what, before), (_, now)): ((&str, String), (&str, String))| {
        let differs = before != now && !before.is_empty() && !now.is_empty();
        differs.then(|| format!("{what}: {before}, now {now}"))
    };
    facts(base).into_iter().zip(facts(new)).filter_map(changed).collect()
}

/// Why two cases that stand in each other's place are not the same.
pub(super) fn difference(base: &Case, new: &Case) -> String {
    let mut problem = base.problem.clone();
    problem.retain(|name, value| new.problem.get(name) != Some(value));
    if unit_of(&base.quantity) != unit_of(&new.quantity) {
        format!("it was measured in {}", unit_of(&base.quantity))
    } else if !problem.is_empty() {
        format!("it was {}", describe(&problem))
    } else if base.cache != new.cache {
        "it was measured with the cache in another state".to_owned()
    } else {
        format!("it takes the place of {}", base.name)
    }
}
