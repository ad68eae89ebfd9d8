//! How often the gate is wrong, on simulated machines. `--nocapture` prints the rates, and
//! `GATE_TRIALS=2000` makes them precise.

use analysis::gate::{self, Decision, Options, Verdict};
use analysis::history::{Night, trends};
use analysis::stats::{Alternative, holm, mann_whitney_normal};
use records::Run;

use crate::machine::Machine;

fn trials() -> usize {
    std::env::var("GATE_TRIALS").map_or(100, |trials| trials.parse().unwrap())
}

/// The share of trials in which each of some things happens.
fn rates<const N: usize>(title: &str, mut trial: impl FnMut() -> [bool; N]) -> [f64; N] {
    let outcomes: Vec<[bool; N]> = (0..trials()).map(|_| trial()).collect();
    let rates = std::array::from_fn(|at| {
        outcomes.iter().filter(|it| it[at]).count() as f64 / trials() as f64
    });
    println!("{title}: {rates:.4?}");
    rates
}

fn fails(baseline: &[Night], new: &Night) -> bool {
    gate::compare(baseline, new, &Options::default()).unwrap().decision == Decision::Fail
}

fn catches_first_case(baseline: &[Night], new: &Night) -> bool {
    let comparison = gate::compare(baseline, new, &Options::default()).unwrap();
    comparison.cases.iter().any(|it| it.case == "case 0" && it.verdict == Verdict::Regressed)
}

/// The cases that Mann-Whitney's test on pooled samples calls slower at 5%: as it is usually run,
/// and then with Holm's correction and our threshold.
fn pooled_alarms(base: &Run, new: &Run) -> [Vec<usize>; 2] {
    let pooled = |run: &Run, case: usize| -> Vec<f64> {
        run.cases[case].outcomes().flat_map(|outcome| outcome.samples.clone()).collect()
    };
    let test = |case| {
        let (base, new) = (pooled(base, case), pooled(new, case));
        let ratio = records::median(&new).unwrap() / records::median(&base).unwrap();
        (mann_whitney_normal(&new, &base).unwrap().p_value(Alternative::TwoSided), ratio)
    };
    let (p_values, ratios): (Vec<f64>, Vec<f64>) = (0..base.cases.len()).map(test).unzip();
    [(p_values.clone(), 1.0), (holm(&p_values), 1.02)].map(|(p_values, least)| {
        (0..ratios.len()).filter(|&case| p_values[case] < 0.05 && ratios[case] > least).collect()
    })
}

#[test]
fn unchanged_code_passes_where_a_pooled_test_raises_alarms() {
    let mut machine = Machine::new(1, 0.02);
    let [ours, plain, corrected] =
        rates("false alarms at 2% noise (gate, pooled, corrected)", || {
            let (base, new) = (machine.run(1.0), machine.run(1.0));
            let [plain, corrected] = pooled_alarms(&base, &new).map(|alarms| !alarms.is_empty());
            [fails(&[Night::new("base", base)], &Night::new("new", new)), plain, corrected]
        });
    assert!(ours <= 0.02 && plain > 0.99 && corrected > 0.5);
}

#[test]
fn one_case_slowed_by_three_percent_is_caught() {
    let mut machine = Machine::new(2, 0.01);
    let [ours, ..] = rates("3% caught at 1% noise (gate, pooled, corrected)", || {
        let (base, new) = (machine.run(1.0), machine.run(1.03));
        let [plain, corrected] = pooled_alarms(&base, &new).map(|alarms| alarms.contains(&0));
        [catches_first_case(&[Night::new("base", base)], &Night::new("new", new)), plain, corrected]
    });
    assert!(ours >= 0.9);
}

#[test]
fn a_few_noisy_cases_among_quiet_ones_raise_no_alarms() {
    let mut machine = Machine::new(3, 0.0);
    machine.samples = 1;
    machine.round_noise = Box::new(|case| if case < 5 { 0.02 * (1 + case) as f64 } else { 0.01 });
    let [rate] = rates("false alarms with mixed noise", || {
        [fails(&[machine.night(1.0)], &machine.night(1.0))]
    });
    assert!(rate <= 0.02);
}

#[test]
fn small_noisy_suites_raise_few_alarms() {
    for (cases, rounds) in [(1, 5), (1, 10), (5, 3), (5, 5), (20, 3)] {
        let mut machine = Machine::new(4, 0.05);
        (machine.cases, machine.rounds, machine.samples) = (cases, rounds, 1);
        let title = format!("false alarms with {cases} cases, {rounds} rounds");
        let [rate] = rates(&title, || [fails(&[machine.night(1.0)], &machine.night(1.0))]);
        assert!(rate <= 0.03);
    }
}

#[test]
fn the_stated_smallest_slowdown_is_caught_nine_times_in_ten() {
    let mut machine = Machine::new(5, 0.02);
    (machine.cases, machine.samples) = (20, 1);
    let [rate] = rates("the stated slowdown caught", || {
        let base = [machine.night(1.0)];
        let stated = gate::compare(&base, &machine.night(1.0), &Options::default()).unwrap();
        [catches_first_case(&base, &machine.night(1.0 + stated.detectable_slowdown.unwrap()))]
    });
    assert!((0.82..0.98).contains(&rate));
}

/// Its nights differ by far more than its rounds let on.
fn moody_machine(seed: u64) -> Machine {
    let mut machine = Machine::new(seed, 0.005);
    (machine.cases, machine.rounds, machine.samples, machine.night_noise) = (20, 5, 1, 0.015);
    machine
}

#[test]
fn a_history_counts_the_spread_of_nights_as_noise() {
    let mut machine = moody_machine(6);
    let title = "false alarms with 1.5% between nights (1, 3, 5, 10, 20 nights), 10% caught";
    let [alone, _, _, ten, twenty, caught] = rates(title, || {
        let nights: Vec<Night> = (0..20).map(|_| machine.night(1.0)).collect();
        let new = machine.night(1.0);
        let [a, b, c, d, e] = [1, 3, 5, 10, 20].map(|count| fails(&nights[20 - count..], &new));
        [a, b, c, d, e, catches_first_case(&nights, &machine.night(1.1))]
    });
    assert!(alone > 0.5 && ten <= 0.03 && twenty <= 0.03 && caught >= 0.8);
}

#[test]
fn a_drift_is_caught_though_no_night_differs_from_the_last() {
    let mut machine = moody_machine(7);
    machine.night_noise = 0.005;
    let [by_gate, by_trends] = rates("0.3% a night caught after 20 nights (gate, history)", || {
        let nights: Vec<Night> =
            (0..=20).map(|night| machine.night(1.003_f64.powi(night))).collect();
        let changes = trends(&nights, &Options::default()).changes;
        [
            catches_first_case(&nights[..20], &nights[20]),
            changes.iter().any(|it| it.case == "case 0"),
        ]
    });
    assert!(by_gate >= 0.9 && by_trends >= 0.9);
}

#[test]
fn a_step_is_placed_on_its_night_and_nowhere_else() {
    let mut machine = moody_machine(8);
    let [placed, invented] = rates("a 10% step (placed, invented)", || {
        let factor = |night| if night < 12 { 1.0 } else { 1.1 };
        let nights: Vec<Night> = (0..20).map(|night| machine.night(factor(night))).collect();
        let changes = trends(&nights, &Options::default()).changes;
        let placed = changes.iter().any(|it| it.case == "case 0" && it.runs == [11, 12]);
        [placed, changes.iter().any(|it| it.case != "case 0")]
    });
    assert!(placed >= 0.9 && invented <= 0.1);
}
