//! `calibrate`.

use crate::support::Scratch;
use crate::timings::{run_of, timed};

#[test]
fn a_suite_is_run_several_times_and_gated_against_itself() {
    let scratch = Scratch::bare();
    let suite = "[measure]\nrounds = 3\ntime_cap = \"5ms\"\n\
                 [[experiment]]\nname = \"spin\"\nworkload = \"probe\"\nbackends = \"cpu\"\n";
    scratch.write("suite.toml", suite);
    let measured =
        scratch.call("calibrate suite.toml --backend cpu --runs 3 --out runs --format json");
    assert_eq!((measured.code(), &measured.json()["comparisons"]), (0, &6.into()));
    assert_eq!(measured.json()["cases"][0]["rounds"], 3);
    assert_eq!(scratch.call("calibrate runs --format json").stdout, measured.stdout);
}

#[test]
fn runs_that_differ_show_as_noise_and_as_false_alarms() {
    let scratch = Scratch::bare();
    for (number, time) in [1.0, 1.1].into_iter().enumerate() {
        scratch.save(&format!("runs/{number}"), &run_of([timed("a", time)]));
    }
    let json = scratch.call("calibrate runs --format json").json();
    assert_eq!(json["false_alarm_rate"], 0.5);
    let run_noise = json["run_noise"].as_f64().unwrap();
    assert!((run_noise - 1.1_f64.ln() / 2_f64.sqrt()).abs() < 1e-4);
    assert!(scratch.call("calibrate runs").stdout.contains("Unchanged code failed the gate"));
}

#[test]
fn the_rounds_needed_agree_with_the_textbook() {
    let mut noisy = timed("a", 1.0);
    for (round, outcome) in &mut noisy.rounds {
        outcome.samples =
            vec![(if *round % 2 == 0 { 0.1_f64 } else { -0.1 } * 0.9_f64.sqrt()).exp()];
    }
    let scratch = Scratch::bare();
    (0..2).for_each(|number| scratch.save(&format!("runs/{number}"), &run_of([noisy.clone()])));
    // A one-sided t-test at 1%, with a power of 90% for half a standard deviation, takes 106 a side.
    let json = scratch.call("calibrate runs --slowdown 5.127% --format json").json();
    assert!((json["round_noise"].as_f64().unwrap() - 0.1).abs() < 1e-9);
    assert!((105..=107).contains(&json["rounds_needed"].as_u64().unwrap()), "{json}");
}

#[test]
fn another_device_is_not_noise() {
    let on = |name: &str, compute_units| {
        let mut run = run_of([timed("a", 1.0)]);
        (run.setups[0].device.name, run.setups[0].device.compute_units) =
            (name.to_owned(), compute_units);
        run
    };
    // A slice of a card has its name, and fewer multiprocessors.
    for other in [on("A100", 132), on("H100", 16)] {
        let scratch = Scratch::bare();
        scratch.save("runs/0", &on("H100", 132));
        scratch.save("runs/1", &other);
        scratch.call("calibrate runs").exits(2).says("different devices");
    }
}
