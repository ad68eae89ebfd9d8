//! Pennycook's performance portability: the harmonic mean of application efficiency over devices.

use std::collections::{BTreeSet, HashSet};

use super::frame::group;
use super::{CaseSummary, Pick, SEED, Study, Task};
use crate::stats::{Estimate, Stat, propagate};

/// One workload on the two or more devices that ran it.
#[derive(Clone, Debug)]
pub struct Portability<'a> {
    /// For each device, the largest problem that all ran, or without one its own largest.
    pub platforms: Vec<Task<'a>>,
    pub applications: Vec<Application>,
}

/// One back end with the best of its variants, or one variant on the best of its back ends.
#[derive(Clone, Debug)]
pub struct Application {
    pub name: String,
    /// For each platform; `None` where it has no result.
    pub efficiencies: Vec<Option<f64>>,
    /// `None` stands for Pennycook's zero: a platform has no result.
    pub score: Option<Stat<Estimate>>,
}

impl Application {
    /// The score over its best platform, its best two, and so on: zero once one is missing.
    pub fn cascade(&self) -> Vec<f64> {
        let mut sorted: Vec<f64> =
            self.efficiencies.iter().map(|found| found.unwrap_or(0.0)).collect();
        sorted.sort_by(|a, b| b.total_cmp(a));
        (1..=sorted.len()).map(|count| harmonic_mean(&sorted[..count])).collect()
    }
}

impl Portability<'_> {
    /// Pennycook's definition asks for this. Without it the score mixes problem sizes.
    pub fn has_one_problem(&self) -> bool {
        self.platforms.windows(2).all(|pair| pair[0].problem() == pair[1].problem())
    }
}

impl Study<'_> {
    pub fn portability(&self) -> Vec<Portability<'_>> {
        let tasks =
            self.tasks().into_iter().filter(|task| task.best.summary.case.workload != "copy");
        let workloads = group(tasks, |task| [task.subject().to_owned()]);
        let platforms =
            workloads.into_iter().map(platforms).filter(|platforms| platforms.len() > 1);
        platforms
            .map(|platforms| Portability { applications: applications(&platforms), platforms })
            .collect()
    }
}

/// Where several runs have a device, the last one given stands for it.
fn platforms(tasks: Vec<Task<'_>>) -> Vec<Task<'_>> {
    let devices = group(tasks, |task| [task.best.summary.device().to_owned()]);
    let problems = |tasks: &Vec<Task>| tasks.iter().map(Task::problem).collect::<HashSet<_>>();
    let common = devices.iter().map(problems).reduce(|a, b| &a & &b).unwrap_or_default();
    let rank = |task: &Task| {
        let (work, problem) = (task.best.summary.case.work, task.problem());
        (common.contains(&problem), work.flop.or(work.bytes).unwrap_or(0.0) as u128, problem)
    };
    devices.into_iter().filter_map(|tasks| tasks.into_iter().max_by_key(rank)).collect()
}

fn applications(platforms: &[Task]) -> Vec<Application> {
    let namings: [fn(&CaseSummary) -> String; 2] = [
        |summary| format!("{}, best variant", summary.case.backend),
        |summary| format!("{}, best back end", summary.case.variant),
    ];
    let mut applications = Vec::new();
    for name_of in namings {
        let picks: Vec<Vec<Pick>> =
            platforms.iter().map(|task| task.best_of_each(name_of)).collect();
        let names: BTreeSet<_> = picks.iter().flatten().map(|pick| name_of(pick.summary)).collect();
        for name in names {
            let own =
                picks.iter().map(|picks| picks.iter().find(|pick| name_of(pick.summary) == name));
            let own: Vec<_> = own.map(|pick| pick.map(|pick| pick.summary)).collect();
            applications.push(application(name, &own, platforms));
        }
    }
    applications
}

fn application(name: String, own: &[Option<&CaseSummary>], platforms: &[Task]) -> Application {
    let pairs = || own.iter().zip(platforms).map(|(own, task)| Some(((*own)?, task.best.summary)));
    let efficiencies = pairs().map(|pair| Some(pair?.1.cost()? / pair?.0.cost()?)).collect();
    // Where it is the best itself, its efficiency is exactly 1 and adds no uncertainty.
    let (leading, trailing): (Vec<_>, Vec<_>) =
        pairs().flatten().partition(|(own, best)| std::ptr::eq(*own, *best));
    let sets: Vec<&[f64]> =
        trailing.iter().flat_map(|(own, best)| [&own.rounds[..], &best.rounds[..]]).collect();
    let score = |times: &[f64]| {
        let trailing = times.chunks(2).map(|pair| (pair[1] / pair[0]).min(1.0));
        harmonic_mean(&trailing.chain(leading.iter().map(|_| 1.0)).collect::<Vec<_>>())
    };
    let score = own.iter().all(Option::is_some).then(|| propagate(&sets, score, SEED));
    Application { name, efficiencies, score }
}

fn harmonic_mean(values: &[f64]) -> f64 {
    values.len() as f64 / values.iter().map(|value| value.recip()).sum::<f64>()
}
