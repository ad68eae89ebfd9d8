//! Searches in a suite, online tuning, and `tune SUITE`. The probe's costs are known: its parameter.

use std::collections::BTreeSet;

use records::{Run, SearchMode, Stage, Status};
use serde_json::Value;

use crate::support::Scratch;

fn suite(experiment: &str) -> String {
    format!(
        "[measure]\nrounds = 4\ncache = \"warm\"\ntime_cap = \"2ms\"\n[[experiment]]\nname = \"p\"\nworkload = \"probe\"\n{experiment}\n"
    )
}

fn microseconds_at(run: &Run, stage: Stage) -> BTreeSet<i64> {
    let cases = run.cases.iter().filter(|result| result.case.stage == stage);
    cases.map(|result| result.case.parameters["microseconds"].as_number().unwrap() as i64).collect()
}

#[test]
fn a_small_space_is_measured_once_and_its_winners_again() {
    let scratch = Scratch::bare();
    let search = "search = { strategies = [\"random\", \"bayes\"], budgets = [2, 9], seeds = 3, finalists = 1, confirm = 9 }";
    scratch
        .measure(&suite(&format!("space.microseconds = [400, 50, 200, 100, 300]\n{search}")))
        .exits(0);
    let run = scratch.open("run");
    assert_eq!(microseconds_at(&run, Stage::Screening), [50, 100, 200, 300, 400].into());
    // The fastest, and the default, which lies outside the space.
    assert_eq!(microseconds_at(&run, Stage::Finalist), [50, 1000].into());
    for result in &run.cases {
        assert_eq!(result.rounds.len(), if result.case.stage == Stage::Screening { 1 } else { 4 });
    }
    assert_eq!(run.searches.len(), 4);
    for search in &run.searches {
        assert_eq!((search.mode, search.traces.len()), (SearchMode::Replayed, 3));
        let distinct =
            |trace: &records::Trace| trace.evaluations.iter().collect::<BTreeSet<_>>().len();
        assert!(search.traces.iter().all(|trace| distinct(trace) == search.budget.min(5) as usize));
    }

    scratch.run(&["run", "suite.toml", "--out", "run", "--resume"]).exits(0);
    let resumed = scratch.open("run");
    assert_eq!((resumed.cases, resumed.searches), (run.cases, run.searches));
    scratch.run(&["report", "run", "--format", "markdown"]).exits(0).prints("replay");
    scratch.run(&["tune", "--replay", "run", "--budget", "5"]).exits(0).prints("1.000");
}

#[test]
fn finalists_can_take_fewer_samples_than_screening() {
    let scratch = Scratch::bare();
    let experiment =
        "space.microseconds = [50, 100]\nmeasure.time_cap = \"0s\"\nsearch.finalist_samples = 3";
    scratch.measure(&suite(experiment)).exits(0);
    let run = scratch.open("run");
    let counts = run.cases.iter().flat_map(|result| {
        let is_screening = result.case.stage == Stage::Screening;
        result.rounds.iter().map(move |(_, outcome)| (is_screening, outcome.samples.len()))
    });
    assert_eq!(counts.collect::<BTreeSet<_>>(), [(true, 7), (false, 3)].into());
}

#[test]
fn a_large_space_is_searched_live_within_its_budget() {
    let scratch = Scratch::bare();
    let values: Vec<u32> = (20..420).collect();
    scratch
        .measure(&suite(&format!("space.microseconds = {values:?}\nsearch.budgets = 12")))
        .exits(0);
    let run = scratch.open("run");
    assert_eq!((run.searches[0].mode, run.searches[0].space_size), (SearchMode::Live, 400));
    assert_eq!(microseconds_at(&run, Stage::Screening).len(), 12);
}

#[test]
fn a_fast_wrong_point_never_wins_and_fails_the_run() {
    let scratch = Scratch::bare();
    scratch
        .measure(&suite(
            "space = [{ microseconds = 1, fault = \"nan\" }, { microseconds = [100, 200] }]",
        ))
        .exits(1);
    let run = scratch.open("run");
    assert_eq!(run.cases[0].status(), Status::WrongAnswer);
    assert_eq!(microseconds_at(&run, Stage::Finalist), [100, 200, 1000].into());
}

#[test]
fn tune_gives_the_best_configuration_with_its_gain() {
    let scratch = Scratch::bare();
    scratch.write(
        "suite.toml",
        suite("sweep.microseconds = [2000, 250, 500]").replace("\"p\"", "\"my */ kernel\""),
    );
    scratch.run(&["tune", "suite.toml", "--out", "run"]).exits(0).prints("microseconds=250");

    let json: Value = scratch.run(&["tune", "run", "--format", "json"]).exits(0).json();
    let best = &json["best"][0];
    assert_eq!(
        (
            best["parameters"]["microseconds"].as_f64(),
            best["default_parameters"]["microseconds"].as_f64()
        ),
        (Some(250.0), Some(1000.0))
    );
    let number = |value: &Value| value.as_f64().unwrap();
    assert!(
        (number(&best["gain"]) * number(&best["time_s"]) / number(&best["default_time_s"]) - 1.0)
            .abs()
            < 0.3
    );
    assert!(number(&best["gain_interval"][0]) <= number(&best["gain"]));

    let header = scratch.run(&["tune", "run", "--format", "header"]).exits(0);
    header
        .prints("#define TUNED_MY____KERNEL_MICROSECONDS (250.0)\n")
        .prints("#define TUNED_MY____KERNEL_FAULT \"none\"\n")
        .prints("#define TUNED_MY____KERNEL_FAULT_BARE none\n");
}

#[test]
fn online_tuning_pays_for_its_search_once_and_never_uses_a_stale_result() {
    let scratch = Scratch::bare();
    let online = |values: &str| {
        suite(&format!(
            "space.microseconds = {values}\nonline = {{ launches = 40, window = 4, budget = 3 }}"
        ))
    };
    let summary = |run: &Run| -> Vec<(String, Option<String>, Option<f64>)> {
        let last = |result: &records::CaseResult| {
            let outcome = result.outcomes().last().unwrap();
            (
                result.case.parameters["tuning"].to_string(),
                outcome.facts.get("converged").cloned(),
                outcome.metrics.get("tuning_launches").copied(),
            )
        };
        run.cases.iter().map(last).collect()
    };
    let expected = |best: u32| {
        let converged = Some(format!("fault=none microseconds={best}"));
        [
            ("untuned".to_owned(), None, None),
            ("online".to_owned(), converged.clone(), Some(12.0)),
            ("cached".to_owned(), converged, Some(0.0)),
        ]
    };

    scratch.measure(&online("[900, 100, 500]")).exits(0);
    let run = scratch.open("run");
    assert_eq!(summary(&run), expected(100));
    // A spin is never short, so each total is at least that of its launches.
    for (result, least) in run.cases.iter().zip([40e-3, 8.8e-3, 4e-3]) {
        assert!(result.round_values().iter().all(|total| *total >= least));
    }

    scratch.write("other.toml", online("[900, 100, 20]"));
    scratch.run(&["run", "other.toml", "--out", "other", "--filter", "cached"]).exits(0);
    assert_eq!(summary(&scratch.open("other")), expected(20)[2..]);
}

#[test]
fn a_cache_that_cannot_be_written_fails_no_case_of_online_tuning() {
    let scratch = Scratch::bare();
    scratch.write("cache", "a file in the place of the folder");
    let online = suite("space.microseconds = [10, 20]\nonline.launches = 20");
    scratch.measure(&online).exits(2).says("BENCH_SUITE_CACHE");
    assert!(!scratch.open("run").cases.iter().any(records::CaseResult::fails_the_run));

    std::fs::remove_file(scratch.path("cache")).unwrap();
    scratch.run(&["run", "suite.toml", "--out", "run", "--resume"]).exits(0).prints("3 ok");
}

#[test]
fn online_tuning_does_not_hide_an_axis_of_the_workload() {
    let command = "[command.own]\nrun = ['a', '{launches}', '{x}']\nproblem.launches = 1\nparameters.x = [1, 2]";
    let experiment = suite(&format!("online = {{}}\n{command}")).replace("probe", "own");
    Scratch::bare().measure(&experiment).exits(2).says("another name");
}

#[test]
fn a_case_with_nothing_to_tune_shares_its_rounds_with_the_finalists() {
    let scratch = Scratch::bare();
    let experiment = "problem.n = [8, 16]\nspace.bk = [8, 16]\nconstraints = 'n == 8 or bk == 8'";
    scratch.measure(&suite(experiment).replace("probe", "gemm")).exits(0);
    assert_eq!(
        scratch.open("run").cases.iter().filter(|it| it.case.stage == Stage::Listed).count(),
        1
    );
    let log = std::fs::read_to_string(scratch.path("run/results.jsonl")).unwrap();
    let entries = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert!(entries.filter_map(|entry| entry["round"]["round"].as_u64()).is_sorted());
}

#[test]
fn empty_text_is_a_point_of_a_space_like_any_other() {
    let scratch = Scratch::bare();
    let command = "[command.own]\nrun = ['/bin/echo', '1{digit} s']\nparameters.digit = 'x'\ntime = { pattern = '(\\d+)', unit = 's' }";
    let experiment = format!("space.digit = ['', '5']\n{command}");
    scratch.measure(&suite(&experiment).replace("probe", "own")).exits(0);
    let values: Vec<_> = scratch.open("run").cases.iter().map(|result| result.value()).collect();
    assert_eq!(values[..2], [Some(1.0), Some(15.0)]);
}

#[test]
fn the_recorded_study_is_replayed_and_reported_with_no_gpu() {
    let scratch = Scratch::bare();
    let arguments = [
        "tune",
        "--replay",
        "h100",
        "--strategy",
        "exhaustive",
        "--budget",
        "200",
        "--seeds",
        "2",
        "--format",
        "json",
    ];
    let json: Value = scratch.run(&arguments).exits(0).json();
    let points: Vec<u64> = json["spaces"]
        .as_array()
        .unwrap()
        .iter()
        .map(|space| space["points"].as_u64().unwrap())
        .collect();
    // The paper's two CUDA spaces, at three sizes on two back ends.
    for size in [93, 200] {
        assert_eq!(points.iter().filter(|points| **points == size).count(), 6);
    }
    assert_eq!(
        (json["mode"].as_str(), json["mean_fraction_of_optimum"].as_f64()),
        (Some("replay"), Some(1.0))
    );
    scratch
        .run(&["report", "h100", "--format", "markdown"])
        .exits(0)
        .prints("Recorded")
        .prints("H100");
}
