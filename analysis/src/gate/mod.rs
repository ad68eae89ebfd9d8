//! The regression gate: a run against a baseline of one run or many.

mod baseline;
pub mod calibration;
pub(crate) mod contrast;
pub(crate) mod matching;
mod moderation;
pub(crate) mod scale;
mod timing;
mod verdict;

use std::collections::BTreeSet;

use records::{CaseResult, Run, Stage, Status, describe};

use crate::history::{Night, Standing};
use matching::{Link, Matching, setup_changes};
use timing::Timed;
pub use verdict::{CaseComparison, Comparison, Decision, Verdict};

/// The chance that a gate on unchanged code fails, however many cases it has.
const FALSE_ALARM_RATE: f64 = 0.01;
/// "Would be caught" means with this chance.
const POWER: f64 = 0.9;
pub const DEFAULT_THRESHOLD: f64 = 0.02;
pub const DEFAULT_WINDOW: usize = 10;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The smallest slowdown that counts, as a fraction, for experiments that set none.
    pub threshold: f64,
    /// How many of the latest runs make up the baseline.
    pub window: usize,
    /// Whether a case that was tested and stays undecided keeps the gate from passing.
    pub strict: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { threshold: DEFAULT_THRESHOLD, window: DEFAULT_WINDOW, strict: false }
    }
}

impl Options {
    pub(crate) fn threshold_of(&self, run: &Run, result: &CaseResult) -> f64 {
        let mut experiments = run.manifest.experiments.iter();
        let experiment = experiments.find(|it| it.name == result.case.experiment);
        experiment.and_then(|it| it.threshold).unwrap_or(self.threshold)
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the two sides have no case in common: the baseline has {base}, and the new run has {new}. \
     Compare results of the same suite or program"
)]
pub struct NoCommonCase {
    base: String,
    new: String,
}

/// Compares `new` with the nights of `baseline`, oldest first. An empty baseline passes.
pub fn compare(
    baseline: &[Night],
    new: &Night,
    options: &Options,
) -> Result<Comparison, NoCommonCase> {
    let matchings: Vec<Matching> =
        baseline.iter().map(|night| Matching::of(&night.run, &new.run)).collect();
    if let Some(last) = baseline.last().filter(|_| matchings.iter().all(Matching::is_empty)) {
        return Err(NoCommonCase { base: example(&last.run), new: example(&new.run) });
    }
    let gate = Gate { baseline, matchings, new: &new.run, options };
    let (mut rows, mut timed, mut changes) = (Vec::new(), Vec::new(), BTreeSet::new());
    for index in 0..new.run.cases.len() {
        match gate.timed(index) {
            Some(case) => {
                changes.extend(case.setup_changes.iter().cloned());
                timed.push(case);
            }
            None => rows.extend(gate.untimed(index, &mut changes)),
        }
    }
    rows.extend(gate.missing());
    rows.extend(timing::judge(timed, options));
    Ok(Comparison::new(baseline, new, rows, changes, options))
}

fn example(run: &Run) -> String {
    run.cases.first().map_or("no case".to_owned(), |first| format!("`{}`", first.case.name))
}

struct Gate<'a> {
    baseline: &'a [Night],
    /// One for each night.
    matchings: Vec<Matching>,
    new: &'a Run,
    options: &'a Options,
}

impl<'a> Gate<'a> {
    /// The case, if it has timings on both sides and on one device.
    fn timed(&self, index: usize) -> Option<Timed<'a>> {
        let new = &self.new.cases[index];
        if new.status() != Status::Ok || new.case.stage == Stage::Screening {
            return None;
        }
        let device = &self.new.setup_of(&new.case).device;
        let (mut earlier, mut accepted) = (Vec::new(), Vec::new());
        for (night, matching) in self.baseline.iter().zip(&self.matchings) {
            // An acceptance also holds for the devices and cases that its run did not have.
            if night.standing == Standing::Accepted {
                accepted.push(earlier.len());
            }
            earlier.extend(matching.timed_on(device, &night.run, index).map(|base| (night, base)));
        }
        let &(night, base) = earlier.last().filter(|_| accepted.last() != Some(&earlier.len()))?;
        let setup_changes = setup_changes((&night.run, &base.case), (self.new, &new.case));
        let mut row = self.row(new, Verdict::Inconclusive);
        row.notes.extend(setup_changes.iter().cloned());
        if base.case.parameters != new.case.parameters {
            row.notes.push(format!("the parameters were {}", describe(&base.case.parameters)));
        }
        Some(Timed { row, earlier, accepted, new, setup_changes })
    }

    /// The verdict on a case whose timings cannot be set side by side. None if there is nothing
    /// to say.
    fn untimed(&self, index: usize, changes: &mut BTreeSet<String>) -> Option<CaseComparison> {
        let new = &self.new.cases[index];
        let link = self.matchings.last().map_or(Link::None, |matching| matching.links[index]);
        let last = self.baseline.last().map(|night| &night.run);
        let base = link.base().zip(last).map(|(base, run)| (run, &run.cases[base]));
        let was_fine = base.is_some_and(|(_, base)| base.status() == Status::Ok);
        let is_screening = new.case.stage == Stage::Screening;
        let row = |verdict| self.row(new, verdict);
        let status = new.status();
        let broke = was_fine && !(is_screening && status == Status::TimedOut);
        if new.fails_the_run() || status.is_failure() && broke {
            let row = row(Verdict::Failed).noting(why_no_timing(new));
            return Some(match (was_fine, base) {
                (true, _) => row.deciding(Decision::Fail),
                (false, Some(_)) => row.noting("it had no timing before either"),
                (false, None) => row.noting("not in the baseline"),
            });
        }
        match (status, base.filter(|_| was_fine), link) {
            _ if is_screening => None,
            (Status::Ok, None, _) if was_picked(new) && last.is_some() => None,
            (Status::Ok, None, _) => Some(row(Verdict::New)),
            (_, None, _) => None,
            (Status::Ok, Some((_, base)), Link::Changed(_)) => {
                Some(row(Verdict::Changed).noting(matching::difference(&base.case, &new.case)))
            }
            (Status::Ok, Some((run, base)), _) => {
                let change =
                    matching::device_change(run.setup_of(&base.case), self.new.setup_of(&new.case));
                changes.insert(change.clone());
                Some(timing::across_devices(row(Verdict::Inconclusive), base, new).noting(change))
            }
            (Status::Merged, ..) => Some(row(Verdict::Changed).noting(why_no_timing(new))),
            _ => Some(row(Verdict::Missing).noting(why_no_timing(new)).deciding(Decision::Fail)),
        }
    }

    /// Cases that the last night timed, and the new run lacks.
    fn missing(&self) -> Vec<CaseComparison> {
        let Some((night, matching)) = self.baseline.last().zip(self.matchings.last()) else {
            return Vec::new();
        };
        let searched: BTreeSet<_> = self.new.cases.iter().map(|it| &it.case.experiment).collect();
        let is_missed = |base: &&CaseResult| match base.case.stage {
            _ if base.status() != Status::Ok => false,
            Stage::Screening => false,
            _ => !was_picked(base) || !searched.contains(&base.case.experiment),
        };
        let row = |base: &CaseResult| {
            let threshold = self.options.threshold_of(&night.run, base);
            let mut row = CaseComparison::of(&base.case, Verdict::Missing, threshold);
            (row.base, row.base_rounds) = (base.value(), base.rounds.len());
            let lacking = self.new.manifest.missing_backends.get(&base.case.backend);
            row.noting(lacking.map_or("not in the new run", String::as_str))
                .deciding(Decision::Fail)
        };
        let unmatched = matching.unmatched_base.iter().map(|&index| &night.run.cases[index]);
        unmatched.filter(is_missed).map(row).collect()
    }

    fn row(&self, new: &CaseResult, verdict: Verdict) -> CaseComparison {
        let mut row =
            CaseComparison::of(&new.case, verdict, self.options.threshold_of(self.new, new));
        (row.new, row.new_rounds) = (new.value(), new.rounds.len());
        row
    }
}

/// A leader of a search. Another night's search may well pick others.
fn was_picked(result: &CaseResult) -> bool {
    result.case.stage == Stage::Finalist && !result.case.is_default
}

fn why_no_timing(result: &CaseResult) -> String {
    let status = result.status().as_str().replace('_', " ");
    match result.first_without_timing().and_then(|outcome| outcome.message.lines().next()) {
        Some(message) if result.status() == Status::Failed => message.to_owned(),
        Some(message) => format!("{status}: {message}"),
        None if result.status() == Status::Pending => "the run ended before it".to_owned(),
        None => status,
    }
}
