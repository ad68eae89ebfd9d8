//! A folder of runs: as the baseline of `compare`, and for `history`.

use std::fs;

use records::Run;

use crate::support::Scratch;
use crate::timings::{run_of, timed};

/// Nights differ by about 0.3%.
fn night(number: usize, time: f64) -> Run {
    let time = time * (1.0 + 0.004 * (number as f64 * 2.1).sin());
    let mut run = run_of([timed("a", time), timed("b", 1.0)]);
    run.manifest.started = format!("2026-01-01T00:{number:02}:00Z");
    run.manifest.commit = Some(format!("commit{number}"));
    run
}

fn history_of(times: &[f64]) -> Scratch {
    let scratch = Scratch::bare();
    for (number, time) in times.iter().enumerate() {
        scratch.save(&format!("history/{number}"), &night(number, *time));
    }
    scratch
}

/// The status of the last night against the ones before it.
fn last_night(times: &[f64], options: &str) -> i32 {
    history_of(times).call(&format!("compare history history/{} {options}", times.len() - 1)).code()
}

#[test]
fn a_lucky_night_raises_no_alarm_on_the_next() {
    for steady in [1, 3, 9] {
        let times = [vec![1.0; steady], vec![0.92, 1.0]].concat();
        assert_eq!(last_night(&times, ""), 0);
    }
    assert_eq!(history_of(&[0.92, 1.0]).call("compare history/0 history/1").code(), 1);
    assert_eq!(last_night(&[vec![1.0; 8], vec![0.92, 0.92, 1.0]].concat(), ""), 0);
    assert_eq!(last_night(&[vec![1.0; 8], vec![0.92, 1.06]].concat(), ""), 1);
}

#[test]
fn a_gain_that_has_held_is_defended() {
    assert_eq!(last_night(&[vec![1.0; 7], vec![0.7; 3], vec![0.8]].concat(), ""), 1);
}

#[test]
fn a_slowdown_in_the_folder_counts_until_the_window_has_passed_it() {
    for (slow_nights, status) in [(2, 1), (6, 1), (12, 0)] {
        let times = [vec![1.0; 6], vec![1.1; slow_nights]].concat();
        assert_eq!(last_night(&times, ""), status, "{slow_nights}");
    }
    assert_eq!(last_night(&[vec![1.0; 6], vec![1.1; 6]].concat(), "--window 4"), 0);
}

#[test]
fn a_slow_drift_is_found() {
    let times: Vec<f64> = (0..20).map(|night| 1.003_f64.powi(night)).collect();
    let scratch = history_of(&times);
    let reply = scratch.call("compare history history/19");
    assert!(reply.code() == 1 && reply.stdout.contains("a drift over"), "{}", reply.stdout);
    assert_eq!(scratch.call("history history --format json").json()["changes"][0]["kind"], "drift");
}

#[test]
fn a_regressed_run_stays_out_of_the_baseline_until_it_is_accepted() {
    let scratch = Scratch::bare();
    let gate = |number, time| {
        scratch.save(&format!("runs/{number}"), &night(number, time));
        scratch.call(&format!("compare history runs/{number} --record --window 3"))
    };
    let first = gate(0, 1.0);
    assert!(first.code() == 0 && first.stdout.contains("no baseline yet"));
    assert!((1..3).all(|number| gate(number, 1.0).code() == 0));
    assert!((3..9).all(|number| gate(number, 1.2).code() == 1));
    assert_eq!(scratch.call("history history --accept 2026-01-01T00-08-00Z").code(), 0);
    assert_eq!([gate(9, 1.2).code(), gate(10, 1.3).code()], [0, 1]);
    assert_eq!(scratch.call("compare history runs/10 --record --accept").code(), 0);
    assert_eq!(gate(11, 1.3).code(), 0);
    assert_eq!(fs::read_dir(scratch.path("history")).unwrap().count(), 12);
    assert_eq!(scratch.call("compare runs/0 runs/1 --record").code(), 2);
}

#[test]
fn nights_on_another_device_are_passed_over() {
    let scratch = history_of(&[1.0; 4]);
    let mut elsewhere = night(4, 0.5);
    elsewhere.setups[0].device.name = "B200".into();
    scratch.save("history/4", &elsewhere);
    scratch.save("new", &night(5, 1.0));
    assert_eq!(scratch.call("compare history history/4").code(), 3);
    assert_eq!(scratch.call("compare history new --strict").code(), 0);
    // What was accepted on one device is not held against the old runs of another.
    scratch.save("slower", &night(6, 1.5));
    scratch.call("compare history slower").exits(1);
    scratch.call("history history --accept 4").exits(0);
    scratch.call("compare history slower").exits(3);
}

#[test]
fn a_step_is_named_by_its_commits_and_drawn() {
    let scratch = history_of(&[vec![1.0; 6], vec![1.1; 4]].concat());
    let changes = scratch.call("history history --format json").json()["changes"].clone();
    assert_eq!(changes.as_array().unwrap().len(), 1);
    assert_eq!([&changes[0]["case"], &changes[0]["range"]], ["a", "commit5..commit6"]);
    assert!((changes[0]["ratio"].as_f64().unwrap() - 1.1).abs() < 0.005);
    assert_eq!(scratch.call("history history --out site").stdout.trim(), "site/history.html");
    let page = fs::read_to_string(scratch.path("site/history.html")).unwrap();
    assert!(page.contains("commit5..commit6") && page.matches("<svg").count() >= 2);
}
