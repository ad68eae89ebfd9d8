//! A run folder of each released format version opens, and gives the same numbers.

use serde_json::Value;

use crate::support::{Scratch, shipped};

/// `tiles` printed 12 / tile + tile milliseconds. The first session's one round of `spin` is stale.
#[test]
fn version_1_opens_reports_and_compares() {
    let (scratch, fixture) = (Scratch::bare(), shipped("tests/fixtures/format-1"));
    let expected = [
        ("spin/spin/cpu/fault=none microseconds=100/warm", "ok", "5", Some(100.1025e-6)),
        ("spin/spin/cpu/fault=nan microseconds=100/warm", "wrong_answer", "0", None),
        ("tiles/default/command/tile=2", "ok", "1", Some(8e-3)),
        ("tiles/default/command/tile=3", "ok", "1", Some(7e-3)),
        ("tiles/default/command/tile=12", "ok", "1", Some(13e-3)),
        ("tiles/default/command/tile=1/finalist", "ok", "5", Some(13e-3)),
        ("tiles/default/command/tile=3/finalist", "ok", "5", Some(7e-3)),
    ];
    let rows = scratch.rows(&fixture);
    assert_eq!(rows.len(), expected.len());
    for (row, (case, status, rounds, seconds)) in rows.iter().zip(expected) {
        assert_eq!([&row["case"], &row["status"], &row["rounds"]], [case, status, rounds]);
        let nanoseconds = |seconds: f64| format!("{:.1}", seconds * 1e9);
        assert_eq!(row["median_s"].parse().ok().map(nanoseconds), seconds.map(nanoseconds));
    }
    for format in ["html", "latex", "markdown", "json"] {
        scratch.run(&["report", &fixture, "--format", format, "--out", format]).exits(0);
    }

    let mut slower = scratch.open(&fixture);
    assert!(slower.is_complete());
    assert_eq!(slower.searches[0].traces[0].evaluations, [2, 3, 4]);
    let samples = slower.cases[0].rounds.iter_mut().flat_map(|(_, outcome)| &mut outcome.samples);
    samples.for_each(|sample| *sample *= 2.0);
    slower.save(&scratch.path("slower")).unwrap();
    let compared = scratch.run(&["compare", &fixture, "slower", "--format", "json"]).exits(1);
    let comparison: Value = serde_json::from_str(&compared.stdout).unwrap();
    let cases = comparison["cases"].as_array().unwrap();
    let regressed: Vec<_> = cases.iter().filter(|case| case["verdict"] == "regressed").collect();
    assert_eq!((regressed.len(), &regressed[0]["case"]), (1, &expected[0].0.into()));
    assert!((regressed[0]["ratio"].as_f64().unwrap() - 2.0).abs() < 1e-9);
}
