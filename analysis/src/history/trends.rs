//! Each case of a history over time, with its steps and drifts.

use records::{CaseResult, Quantity, Stage};
use serde::Serialize;

use super::steps::{LEAST_NIGHTS_OF_DRIFT, Line, find_steps};
use super::{Night, Standing};
use crate::gate::Options;
use crate::gate::contrast::centre;
use crate::gate::matching::{Matching, setup_changes, unit_of};
use crate::gate::scale::Scale;

/// The chance that a history of unchanged code shows a step anywhere, and likewise a drift.
const SIGNIFICANCE: f64 = 0.025;

#[derive(Debug, Serialize)]
pub struct Trends {
    /// The runs' names, oldest first.
    pub runs: Vec<String>,
    /// Largest slowdown first.
    pub changes: Vec<Change>,
    /// The cases of the latest run.
    pub cases: Vec<Trend>,
}

#[derive(Debug, Serialize)]
pub struct Trend {
    pub case: String,
    pub device: String,
    pub unit: String,
    #[serde(skip)]
    pub quantity: Quantity,
    pub points: Vec<Point>,
}

#[derive(Debug, Serialize)]
pub struct Point {
    /// An index into [`Trends::runs`].
    pub run: usize,
    /// The median of the run's rounds.
    pub value: f64,
    pub standing: Standing,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub case: String,
    /// `step` or `drift`.
    pub kind: &'static str,
    /// New time over old time.
    pub ratio: f64,
    /// Indices into [`Trends::runs`]: the last run before the change, and the first after it.
    pub runs: [usize; 2],
    /// `from..to` for `git log`, or the runs' names where commits do not tell.
    pub range: String,
    pub setup_changes: Vec<String>,
}

/// `nights` are oldest first.
pub fn trends(nights: &[Night], options: &Options) -> Trends {
    let runs = nights.iter().map(|night| night.name.clone()).collect();
    let mut trends = Trends { runs, changes: Vec::new(), cases: Vec::new() };
    let Some(Night { run: latest, .. }) = nights.last() else { return trends };
    let matchings: Vec<Matching> = nights.iter().map(|it| Matching::of(&it.run, latest)).collect();
    let gated =
        || latest.cases.iter().enumerate().filter(|(_, it)| it.case.stage != Stage::Screening);
    let significance = SIGNIFICANCE / gated().count() as f64;
    for (index, result) in gated() {
        let device = &latest.setup_of(&result.case).device;
        let timed = |at: usize| Some((at, matchings[at].timed_on(device, &nights[at].run, index)?));
        let series: Vec<_> = (0..nights.len()).filter_map(timed).collect();
        if series.is_empty() {
            continue;
        }
        let threshold = options.threshold_of(latest, result);
        trends.changes.extend(changes(&result.case.name, nights, &series, threshold, significance));
        let point = |&(run, result): &(usize, &CaseResult)| {
            Some(Point { run, value: result.value()?, standing: nights[run].standing })
        };
        trends.cases.push(Trend {
            case: result.case.name.clone(),
            device: device.name.clone(),
            unit: unit_of(&result.case.quantity).to_owned(),
            quantity: result.case.quantity.clone(),
            points: series.iter().filter_map(point).collect(),
        });
    }
    trends.changes.sort_by(|a, b| b.ratio.total_cmp(&a.ratio));
    trends
}

/// `series` has the case's result on each night that timed it.
fn changes(
    case: &str,
    nights: &[Night],
    series: &[(usize, &CaseResult)],
    threshold: f64,
    significance: f64,
) -> Vec<Change> {
    let results: Vec<&CaseResult> = series.iter().map(|(_, result)| *result).collect();
    let scale = Scale::of(&results);
    let levels: Vec<f64> = scale.rounds(&results).iter().map(|rounds| centre(rounds)).collect();
    let threshold = scale.shift(threshold);
    let change = |kind, ends: [usize; 2], shift| {
        let [(from, before), (to, after)] = ends.map(|at| series[at]);
        Change {
            case: case.to_owned(),
            kind,
            ratio: scale.ratio(shift),
            runs: [from, to],
            range: nights[to].since(&nights[from]),
            setup_changes: setup_changes(
                (&nights[from].run, &before.case),
                (&nights[to].run, &after.case),
            ),
        }
    };
    let steps = find_steps(&levels, threshold, significance);
    let firsts = [0].into_iter().chain(steps.iter().map(|step| step.after));
    let lasts = steps.iter().map(|step| step.before).chain([levels.len() - 1]);
    let drifts = firsts.zip(lasts).filter_map(|(first, last)| {
        let nights = Some(&levels[first..=last]).filter(|it| it.len() >= LEAST_NIGHTS_OF_DRIFT)?;
        let rise = Line::through(nights).rise();
        let counts = rise.shift.abs() >= threshold
            && 2.0 * rise.p_value(rise.shift.signum()) <= significance;
        counts.then(|| change("drift", [first, last], rise.shift))
    });
    steps
        .iter()
        .map(|step| change("step", [step.before, step.after], step.shift))
        .chain(drifts)
        .collect()
}
