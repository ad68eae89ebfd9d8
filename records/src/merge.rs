//! Joining the shards of a run.

use std::collections::{BTreeMap, HashMap};

use crate::{CaseResult, Manifest, Run, Session};

/// A run, and what to call it in messages.
pub type Part = (String, Run);

/// Why some runs do not make one, with a line for each fault.
#[derive(Debug, thiserror::Error)]
#[error("these runs do not make one run:\n  {}", .0.join("\n  "))]
pub struct MergeError(pub Vec<String>);

/// The shards that `parts` lack, as `2/4`.
pub fn missing_shards(parts: &[Part]) -> Vec<String> {
    let present = || parts.iter().filter_map(|(_, run)| run.manifest.shard.as_ref());
    let count = present().next().map_or(0, |shard| shard.count);
    (1..=count)
        .filter(|index| present().all(|shard| shard.index != *index))
        .map(|index| format!("{index}/{count}"))
        .collect()
}

/// Joins shards, or runs of one suite that share no case. With a shard missing or unfinished, the
/// result is a partial run.
pub fn merge(mut parts: Vec<Part>) -> Result<Run, MergeError> {
    let faults = faults(&parts);
    let Some((_, first)) = parts.first().filter(|_| faults.is_empty()) else {
        return Err(MergeError(faults));
    };
    let started =
        parts.iter().map(|(_, run)| &run.manifest.started).min().cloned().unwrap_or_default();
    let mut merged = Run::new(Manifest { shard: None, started, ..first.manifest.clone() });
    let complete =
        missing_shards(&parts).is_empty() && parts.iter().all(|(_, run)| run.is_complete());
    parts.sort_by_key(|(_, run)| run.manifest.shard.as_ref().map(|shard| shard.index));
    for (_, part) in parts {
        merged.absorb(part);
    }
    merged.sessions.push(Session { complete, ..Session::default() });
    Ok(merged)
}

fn faults(parts: &[Part]) -> Vec<String> {
    let Some((first_name, first)) = parts.first() else {
        return vec!["there are no runs".to_owned()];
    };
    let mut faults = Vec::new();
    let (mut shard_owners, mut case_owners) = (BTreeMap::new(), HashMap::new());
    let mut first_data = HashMap::new();
    for (name, run) in parts {
        let other_data = run.cases.iter().find_map(|CaseResult { case, .. }| {
            let (hash, owner) = first_data.entry(&case.workload).or_insert((&case.data_hash, name));
            (**hash != case.data_hash).then_some((&case.workload, *owner))
        });
        if let Some(difference) = difference(&first.manifest, &run.manifest) {
            faults
                .push(format!("{name} is foreign: it has another {difference} than {first_name}"));
        } else if let Some((workload, earlier)) = other_data {
            faults.push(format!(
                "{name} is foreign: `{workload}` has other array files than in {earlier}"
            ));
        } else if let Some(shard) = &run.manifest.shard
            && let Some(earlier) = shard_owners.insert(shard.index, name)
        {
            faults.push(format!(
                "{name} is a duplicate: {earlier} is shard {}/{} too",
                shard.index, shard.count
            ));
        } else if let Some((case, earlier)) = run.cases.iter().find_map(|result| {
            Some((&result.case.name, case_owners.insert(&result.case.name, name)?))
        }) {
            faults.push(format!("{name} is a duplicate: {earlier} has `{case}` too. To report on both, pass both to `report`"));
        }
    }
    faults
}

fn difference(a: &Manifest, b: &Manifest) -> Option<&'static str> {
    let split = |manifest: &Manifest| {
        manifest.shard.as_ref().map(|shard| (shard.count, shard.plan.clone()))
    };
    let differences = [
        (a.origin != b.origin, "origin"),
        (a.suite != b.suite, "suite"),
        (a.seed != b.seed, "seed"),
        (a.tune != b.tune, "search (`tune` or its options)"),
        (a.program_version != b.program_version, "version of bench-suite"),
        (a.without_gpu != b.without_gpu, "set of sizes (with or without a GPU)"),
        (split(a).map(|(count, _)| count) != split(b).map(|(count, _)| count), "number of shards"),
        (split(a) != split(b), "plan (back ends, filter or device)"),
    ];
    differences.into_iter().find(|(differs, _)| *differs).map(|(_, what)| what)
}

impl Run {
    fn absorb(&mut self, part: Self) {
        let manifest = &mut self.manifest;
        if manifest.filter != part.manifest.filter {
            manifest.filter = None;
        }
        if manifest.commit != part.manifest.commit {
            manifest.commit = None;
        }
        manifest.uncommitted_changes |= part.manifest.uncommitted_changes;
        if manifest.backends != part.manifest.backends {
            manifest.backends.clear();
        }
        let mut setup_index = |setup| {
            self.setups.iter().position(|known| *known == setup).unwrap_or_else(|| {
                self.setups.push(setup);
                self.setups.len() - 1
            })
        };
        let setups: Vec<usize> = part.setups.into_iter().map(&mut setup_index).collect();
        let first_case = self.cases.len();
        for mut result in part.cases {
            result.case.setup = setups[result.case.setup];
            self.cases.push(result);
        }
        for mut search in part.searches {
            search
                .traces
                .iter_mut()
                .flat_map(|trace| &mut trace.evaluations)
                .for_each(|case| *case += first_case);
            self.searches.push(search);
        }
        self.sessions.extend(part.sessions);
    }
}
