//! A folder of runs: as the baseline of `compare`, and for `history`.

use std::fs;

use records::Run;

use crate::timings::{Desk, run_of, timed};

/// Nights differ by about 0.3%.
fn night(number: usize, time: f64) -> Run {
    let time = time * (1.0 + 0.004 * (number as f64 * 2.1).sin());
    let mut run = run_of([timed("a", time), timed("b", 1.0)]);
    run.manifest.started = format!("2026-01-01T00:{number:02}:00Z");
    run.manifest.commit = Some(format!("commit{number}"));
    run
}

fn history_of(times: &[f64]) -> Desk {
    let desk = Desk::new();
    for (number, time) in times.iter().enumerate() {
        desk.save(&format!("history/{number}"), &night(number, *time));
    }
    desk
}

/// The status of the last night against the ones before it.
fn last_night(times: &[f64], options: &str) -> i32 {
    history_of(times).call(&format!("compare history history/{} {options}", times.len() - 1)).status
}

#[test]
fn a_lucky_night_raises_no_alarm_on_the_next() {
    for steady in [1, 3, 9] {
        let times = [vec![1.0; steady], vec![0.92, 1.0]].concat();
        assert_eq!(last_night(&times, "--format=text"), 0);
    }
    assert_eq!(history_of(&[0.92, 1.0]).call("compare history/0 history/1").status, 1);
    assert_eq!(last_night(&[vec![1.0; 8], vec![0.92, 0.92, 1.0]].concat(), "--format=text"), 0);
    assert_eq!(last_night(&[vec![1.0; 8], vec![0.92, 1.06]].concat(), "--format=text"), 1);
}

#[test]
fn a_gain_that_has_held_is_defended() {
    assert_eq!(last_night(&[vec![1.0; 7], vec![0.7; 3], vec![0.8]].concat(), "--format=text"), 1);
}

#[test]
fn a_slowdown_in_the_folder_counts_until_the_window_has_passed_it() {
    for (slow_nights, status) in [(2, 1), (6, 1), (12, 0)] {
        let times = [vec![1.0; 6], vec![1.1; slow_nights]].concat();
        assert_eq!(last_night(&times, "--format=text"), status, "{slow_nights}");
    }
    assert_eq!(last_night(&[vec![1.0; 6], vec![1.1; 6]].concat(), "--window 4"), 0);
}

#[test]
fn a_slow_drift_is_found() {
    let times: Vec<f64> = (0..20).map(|night| 1.003_f64.powi(night)).collect();
    let desk = history_of(&times);
    let reply = desk.call("compare history history/19");
    assert!(reply.status == 1 && reply.out.contains("a drift over"), "{}", reply.out);
    assert_eq!(desk.call("history history --format json").json()["changes"][0]["kind"], "drift");
}

#[test]
fn a_regressed_run_stays_out_of_the_baseline_until_it_is_accepted() {
    let desk = Desk::new();
    let gate = |number, time| {
        desk.save(&format!("runs/{number}"), &night(number, time));
        desk.call(&format!("compare history runs/{number} --record --window 3"))
    };
    let first = gate(0, 1.0);
    assert!(first.status == 0 && first.out.contains("no baseline yet"));
    assert!((1..3).all(|number| gate(number, 1.0).status == 0));
    assert!((3..9).all(|number| gate(number, 1.2).status == 1));
    assert_eq!(desk.call("history history --accept 2026-01-01T00-08-00Z").status, 0);
    assert_eq!([gate(9, 1.2).status, gate(10, 1.3).status], [0, 1]);
    assert_eq!(desk.call("compare history runs/10 --record --accept").status, 0);
    assert_eq!(gate(11, 1.3).status, 0);
    assert_eq!(fs::read_dir(desk.path("history")).unwrap().count(), 12);
    assert_eq!(desk.call("compare runs/0 runs/1 --record").status, 2);
}

#[test]
fn nights_on_another_device_are_passed_over() {
    let desk = history_of(&[1.0; 4]);
    let mut elsewhere = night(4, 0.5);
    elsewhere.setups[0].device.name = "B200".into();
    desk.save("history/4", &elsewhere);
    desk.save("new", &night(5, 1.0));
    assert_eq!(desk.call("compare history history/4").status, 3);
    assert_eq!(desk.call("compare history new --strict").status, 0);
}

#[test]
fn a_step_is_named_by_its_commits_and_drawn() {
    let desk = history_of(&[vec![1.0; 6], vec![1.1; 4]].concat());
    let changes = desk.call("history history --format json").json()["changes"].clone();
    assert_eq!(changes.as_array().unwrap().len(), 1);
    assert_eq!([&changes[0]["case"], &changes[0]["range"]], ["a", "commit5..commit6"]);
    assert!((changes[0]["ratio"].as_f64().unwrap() - 1.1).abs() < 0.005);
    assert_eq!(desk.call("history history --out site").out.trim(), "site/history.html");
    let page = fs::read_to_string(desk.path("site/history.html")).unwrap();
    assert!(page.contains("commit5..commit6") && page.matches("<svg").count() >= 2);
}
