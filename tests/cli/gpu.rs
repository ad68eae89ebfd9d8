//! What only a card can show.

use records::Status;

use crate::measuring::{assert_faults_get_no_timing, probe_suite};
use crate::support::{Scratch, shipped};

#[test]
#[ignore = "needs an NVIDIA GPU and DPC++"]
fn every_variant_is_right_at_awkward_sizes() {
    let scratch = Scratch::with_toolchains();
    scratch
        .run(&[
            "run",
            &shipped("suites/verify.toml"),
            "--backend",
            "cuda,sycl:driver",
            "--out",
            "run",
        ])
        .exits(0);
    assert!(
        scratch.open("run").cases.iter().filter(|result| result.status() == Status::Ok).count()
            > 200
    );
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_kernel_that_goes_wrong_gets_no_timing_and_costs_only_itself() {
    assert_faults_get_no_timing(&Scratch::with_toolchains(), "cuda");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_small_problem_takes_as_long_after_a_large_one_as_before_it() {
    let scratch = Scratch::with_toolchains();
    let suite = "measure.rounds = 16\n[[experiment]]\nname = 'c'\nworkload = 'copy'\n\
                 backends = 'cuda'\nproblem.bytes = [33_177_600, 1_073_741_824]";
    scratch.measure(suite).exits(0);
    let rounds = scratch.open("run").cases[0].round_values();
    let typical = records::median(&rounds).unwrap();
    assert!(rounds.iter().all(|round| (round / typical - 1.0).abs() < 0.03), "{rounds:?}");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_slow_sample_of_a_short_kernel_says_nothing_of_the_next() {
    let scratch = Scratch::with_toolchains();
    let suite = "measure.min_samples = 1000\n[[experiment]]\nname = 'c'\nworkload = 'copy'\n\
                 backends = 'cuda'\nproblem.bytes = 33_177_600";
    scratch.measure(suite).exits(0);
    for outcome in scratch.open("run").cases[0].outcomes() {
        let median = records::median(&outcome.samples).unwrap();
        let crosses = |pair: &&[f64]| (pair[0] > median) != (pair[1] > median);
        // Independent samples cross their median 500 times, give or take 16.
        let crossings = outcome.samples.windows(2).filter(crosses).count();
        assert!(crossings > 420, "{crossings}");
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_counted_clock_of_a_card_with_little_to_do_is_its_highest() {
    let scratch = Scratch::with_toolchains();
    scratch.measure(&probe_suite("cuda", "{ microseconds = [5, 5000] }")).exits(0);
    let run = scratch.open("run");
    let highest = f64::from(run.setups[0].device.max_clock_mhz);
    for outcome in run.cases.iter().flat_map(|result| result.outcomes()) {
        let counted = f64::from(outcome.conditions.sm_clock_mhz.unwrap());
        assert!((counted / highest - 1.0).abs() < 0.02, "{counted} of {highest} MHz");
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_kernel_that_spins_for_a_known_time_is_measured_within_2_percent() {
    let scratch = Scratch::with_toolchains();
    scratch.measure(&probe_suite("cuda", "{ microseconds = [250, 5000] }")).exits(0);
    for (result, known) in scratch.open("run").cases.iter().zip([250e-6, 5000e-6]) {
        assert!((result.value().unwrap() / known - 1.0).abs() < 0.02);
    }
}
