//! A machine against itself: what the gate can and cannot see on it.

use records::{Stage, median};
use serde::Serialize;

use super::contrast::{Contrast, Moments, centre, robust_spread};
use super::matching::{Matching, same_device};
use super::scale::Scale;
use super::{Decision, NoCommonCase, Options, compare};
use crate::history::Night;

const MOST_ROUNDS: u32 = 1000;

#[derive(Debug, Serialize)]
pub struct Calibration {
    pub runs: usize,
    /// Every run is gated against every other, both ways.
    pub comparisons: usize,
    pub false_alarms: usize,
    pub false_alarm_rate: f64,
    /// The slowdown that `rounds_needed` is for, as a fraction.
    pub slowdown: f64,
    /// Of the median case.
    pub round_noise: Option<f64>,
    pub run_noise: Option<f64>,
    /// For every case. `None` if some case is out of reach.
    pub rounds_needed: Option<u32>,
    /// Noisiest first.
    pub cases: Vec<CaseNoise>,
}

#[derive(Debug, Serialize)]
pub struct CaseNoise {
    pub case: String,
    pub rounds: usize,
    /// The standard deviation between the rounds of a run, as a fraction.
    pub round_noise: f64,
    /// What whole runs differ by beyond that. More rounds do not lessen it.
    pub run_noise: f64,
    /// With the present number of rounds.
    pub detectable_slowdown: f64,
    /// `None` if no number of rounds up to 1000 will do.
    pub rounds_needed: Option<u32>,
}

/// `runs` are two or more runs of the same code.
pub fn calibrate(
    runs: &[Night],
    slowdown: f64,
    options: &Options,
) -> Result<Calibration, NoCommonCase> {
    let (mut comparisons, mut false_alarms) = (0, 0);
    for base in runs {
        for new in runs.iter().filter(|new| !std::ptr::eq(*new, base)) {
            comparisons += 1;
            false_alarms += usize::from(
                compare(std::slice::from_ref(base), new, options)?.decision == Decision::Fail,
            );
        }
    }
    let mut cases = noise_of_cases(runs, slowdown, options);
    cases.sort_by(|a, b| b.detectable_slowdown.total_cmp(&a.detectable_slowdown));
    let typical = |of: fn(&CaseNoise) -> f64| median(&cases.iter().map(of).collect::<Vec<_>>());
    let needed: Option<Vec<u32>> = cases.iter().map(|case| case.rounds_needed).collect();
    Ok(Calibration {
        runs: runs.len(),
        comparisons,
        false_alarms,
        false_alarm_rate: false_alarms as f64 / comparisons as f64,
        slowdown,
        round_noise: typical(|case| case.round_noise),
        run_noise: typical(|case| case.run_noise),
        rounds_needed: needed.and_then(|needed| needed.into_iter().max()),
        cases,
    })
}

/// Whether every run has the devices of every other, as the gate tells devices apart.
pub fn are_of_one_machine(runs: &[Night]) -> bool {
    let has_devices_of = |one: &Night, other: &Night| {
        let is_in_one = |device| one.run.setups.iter().any(|own| same_device(&own.device, device));
        other.run.setups.iter().all(|setup| is_in_one(&setup.device))
    };
    runs.iter().all(|one| runs.iter().all(|other| has_devices_of(one, other)))
}

fn noise_of_cases(runs: &[Night], slowdown: f64, options: &Options) -> Vec<CaseNoise> {
    let Some(Night { run: first, .. }) = runs.first() else { return Vec::new() };
    let matchings: Vec<Matching> = runs.iter().map(|it| Matching::of(&it.run, first)).collect();
    let results_of = |index: usize| {
        let results =
            runs.iter().zip(&matchings).map(|(it, matching)| matching.timed(&it.run, index));
        let is_gated = first.cases[index].case.stage != Stage::Screening;
        results
            .collect::<Option<Vec<_>>>()
            .filter(|it| is_gated && it.iter().all(|it| it.rounds.len() > 1))
    };
    let cases: Vec<_> = (0..first.cases.len()).filter_map(results_of).collect();
    let noise = |results: &Vec<_>| {
        let scale = Scale::of(results);
        let noise = Noise::of(&scale.rounds(results));
        let threshold = scale.shift(options.threshold_of(first, results[0]));
        let detectable = |rounds: u32| noise.contrast(rounds).detectable(threshold, cases.len());
        let rounds: Vec<u32> = (2..=MOST_ROUNDS).collect();
        let enough = rounds.partition_point(|rounds| detectable(*rounds) > scale.shift(slowdown));
        CaseNoise {
            case: results[0].case.name.clone(),
            rounds: results[0].rounds.len(),
            round_noise: noise.of_rounds.sqrt(),
            run_noise: noise.of_runs.sqrt(),
            detectable_slowdown: scale.ratio(detectable(results[0].rounds.len() as u32)) - 1.0,
            rounds_needed: rounds.get(enough).copied(),
        }
    };
    cases.iter().map(noise).collect()
}

/// The two variances of a one-way analysis with random effects.
struct Noise {
    of_rounds: f64,
    of_runs: f64,
}

impl Noise {
    fn of(runs: &[Vec<f64>]) -> Self {
        let spread = robust_spread(&runs.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let runs: Vec<Moments> =
            runs.iter().map(|it| Moments::without_outliers(it, centre(it), spread)).collect();
        let over_runs =
            |of: fn(&Moments) -> f64| Moments::of(&runs.iter().map(of).collect::<Vec<_>>());
        let of_rounds = over_runs(Moments::variance).mean;
        let expected = of_rounds / over_runs(|run| run.count).mean;
        Self { of_rounds, of_runs: (over_runs(|run| run.mean).variance() - expected).max(0.0) }
    }

    /// What a comparison with this many rounds a side would have to go on.
    fn contrast(&self, rounds: u32) -> Contrast {
        let count = f64::from(rounds);
        let squares = self.of_rounds * (count - 1.0);
        let side = Moments { count, mean: 0.0, squares };
        Contrast::between(side, side)
    }
}
