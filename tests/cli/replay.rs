//! `tune --replay`.

use std::fs;
use std::path::PathBuf;

use records::{Case, Entry, Manifest, Origin, Outcome, Round, Run, Setup, Stage, Status};
use serde_json::{Value, json};

use crate::support::{Finished, Scratch, shipped};

/// Tile, method and time of each point.
const POINTS: [(i64, &str, Option<f64>); 5] = [
    (8, "rows", Some(4.0)),
    (8, "tiles", Some(2.5)),
    (16, "rows", None),
    (16, "tiles", Some(1.25)),
    (32, "tiles", Some(5.0)),
];
const TABLE: &str =
    "tile,method,time_ms\n8,rows,4\n8,tiles,2.5\n16,rows,\n16,tiles,1.25\n32,tiles,5\n";

fn replay(spaces: &[PathBuf], options: &str) -> Finished {
    let scratch = Scratch::bare();
    Finished::of(
        scratch.command(&["tune", "--replay"]).args(spaces).args(options.split_whitespace()),
    )
}

fn replay_text(text: &str, options: &str) -> Finished {
    let scratch = Scratch::bare();
    scratch.write("space", text);
    replay(&[scratch.path("space")], options)
}

fn parsed(finished: Finished) -> Value {
    finished.exits(0).json()
}

fn number(value: &Value, field: &str) -> f64 {
    value[field].as_f64().unwrap()
}

const SHORT_SEARCHES: &str = "--budget 2 --seeds 30 --format json";

/// Checks that the output is that of [`TABLE`], and returns its notes.
fn assert_same_space(output: Finished) -> String {
    let [found, expected] = [output, replay_text(TABLE, SHORT_SEARCHES)].map(parsed);
    assert_eq!(found["spaces"].as_array().unwrap().len(), 1);
    for field in ["points", "failed_points", "optimum", "optimum_time", "fraction_by_seed"] {
        assert_eq!(found["spaces"][0][field], expected["spaces"][0][field], "{field}");
    }
    found["spaces"][0]["notes"].to_string()
}

fn open_cache() -> String {
    let entries = POINTS.map(|(tile, method, time)| {
        let result = time.map_or(r#""GFLOP/s": "RuntimeFailedConfig""#.to_owned(), |time| {
            format!(r#""time": {time}, "times": [1, 2], "GFLOP/s": NaN"#)
        });
        format!("\n\"{tile},{method}\": {{\"tile\": {tile}, \"method\": \"{method}\", {result}}},")
    });
    let head = r#"{"tune_params_keys": ["tile", "method"], "objective": "GFLOP/s", "cache": {
        "32,rows": {"tile": 32, "method": "rows", "GFLOP/s": "InvalidConfig"},"#;
    head.to_owned() + &entries.concat()
}

#[test]
fn random_search_meets_its_exact_expectation() {
    let result =
        parsed(replay_text(TABLE, "--strategy random --budget 2 --seeds 4000 --format json"));
    // Of the ten pairs, four hold the best point, three the second, two the third, one the fourth.
    let exact = (4.0 * 1.0 + 3.0 * 0.5 + 2.0 * 0.3125 + 0.25) / 10.0;
    let deviation =
        ((4.0 + 3.0 * 0.25 + 2.0 * 0.3125f64.powi(2) + 0.0625) / 10.0 - exact * exact).sqrt();
    let error = deviation / 4000f64.sqrt();
    let space = &result["spaces"][0];
    assert!((number(space, "random_expectation") - exact).abs() < 1e-12);
    assert!((number(&result, "mean_fraction_of_optimum") - exact).abs() < 3.0 * error);
    assert!((number(&result, "standard_error") / error - 1.0).abs() < 0.05);
    assert!((number(space, "share_within_5_percent") - 0.4).abs() < 0.03);
    let curve = &space["mean_fraction_by_evaluation"];
    assert!((curve[0].as_f64().unwrap() - 2.0625 / 5.0).abs() < 0.02, "{curve}");
    assert!((curve[1].as_f64().unwrap() - exact).abs() < 3.0 * error, "{curve}");
    assert_eq!(space["optimum"], json!({"tile": 16, "method": "tiles"}));
}

#[test]
fn the_text_says_that_it_is_a_replay_and_a_large_budget_finds_the_optimum() {
    for strategy in tuning::STRATEGIES {
        let output =
            replay_text(TABLE, &format!("--budget 9999999999 --strategy {}", strategy.name));
        let text = output.stdout;
        for part in
            ["nothing was measured", "5 (1 failed)", "1.25 ms at method=tiles tile=16", "1.000 (st"]
        {
            assert!(text.contains(part), "{text}");
        }
    }
}

#[test]
fn a_table_as_a_spreadsheet_saves_it_is_the_same_space() {
    let saved = "\u{feff}My sweep;;;\r\n\r\nTime (ms);method;tile;status\r\n5;tiles;32,0;ok\r\n\
                 1,25;tiles;16;ok\r\nfailed;rows;16;error\r\n2,5;tiles;8;ok\r\n4;rows;8;ok\r\n;;;\r\n";
    assert!(assert_same_space(replay_text(saved, SHORT_SEARCHES)).contains("`status`"));
    let repeated = format!("{TABLE}16,tiles,0.5\n16,tiles,9\n16,rows,0.1\n");
    assert!(assert_same_space(replay_text(&repeated, SHORT_SEARCHES)).contains("median"));
}

#[test]
fn row_numbers_and_rates_are_hidden_from_the_strategy() {
    let rows =
        (1..=20).map(|at| format!("{at},{},{},{at},{}\n", at % 4, at % 5, 7.0 / f64::from(at)));
    let table = format!(",a,b,time_ms,gflops\n{}", rows.collect::<String>());
    let result = parsed(replay_text(&table, SHORT_SEARCHES));
    assert_eq!(result["spaces"][0]["parameters"], json!(["a", "b"]));
}

#[test]
fn a_kernel_tuner_cache_is_read_closed_open_or_cut_short() {
    let open = open_cache();
    let closed = open.trim_end_matches(',').to_owned() + "}\n}";
    let notes = assert_same_space(replay_text(&closed, SHORT_SEARCHES));
    assert!(notes.contains("GFLOP/s") && !notes.contains("unfinished"), "{notes}");
    for text in
        [open.clone(), open + "\n\"64,rows\": {\"tile\": 64, \"method\": \"rows\", \"time\": 0.1"]
    {
        assert!(assert_same_space(replay_text(&text, SHORT_SEARCHES)).contains("unfinished"));
    }
}

#[test]
fn in_t4_results_a_wrong_answer_cannot_win() {
    let result = |tile, method, time: f64, invalidity| {
        json!({"configuration": {"tile": tile, "method": method}, "invalidity": invalidity,
               "measurements": [{"name": "power", "value": 9}, {"name": "time", "value": time}]})
    };
    let mut results = vec![result(32, "rows", 0.1, "constraints")];
    results.extend(POINTS.map(|(tile, method, time)| match time {
        Some(time) => result(tile, method, time, "correct"),
        None => result(tile, method, 0.1, "correctness"),
    }));
    assert_same_space(replay_text(&json!({"results": results}).to_string(), SHORT_SEARCHES));
}

#[test]
fn a_run_has_a_space_per_back_end_without_its_finalists() {
    let mut run = Run::new(Manifest::new("study", Origin::Measured));
    run.apply(Entry::Setup(Setup::default())).unwrap();
    let screened = ["cuda", "sycl"]
        .into_iter()
        .flat_map(|backend| POINTS.map(|point| (backend, Stage::Screening, point)));
    let finalists = [8, 16].map(|tile| ("cuda", Stage::Finalist, (tile, "tiles", Some(0.1))));
    for (case, (backend, stage, (tile, method, time))) in screened.chain(finalists).enumerate() {
        let parameters = [("tile".into(), tile.into()), ("method".into(), method.into())].into();
        let (name, backend) = (case.to_string(), backend.into());
        run.apply(Entry::Case(Case { name, backend, stage, parameters, ..Case::default() }))
            .unwrap();
        let failed = Outcome::without_timing(Status::CompileFailed, "no");
        let outcome = time.map_or(failed, |time| Outcome::measured(vec![time, 99.0, 0.01]));
        run.apply(Entry::Round(Round { case, round: 0, outcome })).unwrap();
    }
    let scratch = Scratch::bare();
    let folder = [scratch.path("run")];
    run.save(&folder[0]).unwrap();
    assert_eq!(parsed(replay(&folder, SHORT_SEARCHES))["spaces"].as_array().unwrap().len(), 2);
    assert_same_space(replay(&folder, &format!("{SHORT_SEARCHES} --filter cuda")));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (text, options, cause) in [
        ("", "", "no recorded space"),
        ("tile,time_ms\n", "", "no configuration"),
        ("tile,time_ms\n1,\n2,\n", "", "all 2 of its configurations failed"),
        ("tile,time_ms\n1,3\n2,-1\n", "", "line 3: -1 is no possible time"),
        ("tile,time_ms\n1,3\n2,1.5x\n", "", "line 3: the time `1.5x`"),
        ("tile,time_ms\n1,3\n,2\n", "", "line 3: the parameter `tile`"),
        ("method,time_ms\nrows,3\nRows,2\n", "", "only in letter case"),
        ("tile,time_ms,time_s\n1,3,3\n", "", "several columns of times"),
        ("{\"ConfigurationSpace\": {}}", "", "neither the `cache`"),
        ("{\"results\": [{\"configuration\": {}},", "", "cut short"),
        (TABLE, "--strategy best", "tpe-flat"),
        (TABLE, "--budget 0", "--budget"),
        (TABLE, "--seeds 0", "--seeds"),
        (TABLE, "--filter /nothing/", "no space's name"),
    ] {
        replay_text(text, options).exits(2).says(cause);
    }
}

fn landscapes() -> PathBuf {
    shipped("../shared/landscapes").into()
}

fn on_the_seven_spaces(options: &str) -> Value {
    let files = fs::read_dir(landscapes()).unwrap().map(|entry| entry.unwrap().path());
    let spaces: Vec<PathBuf> = files
        .filter(|it| it.extension().is_some_and(|it| it == "csv") && !it.ends_with("baselines.csv"))
        .collect();
    assert_eq!(spaces.len(), 7);
    parsed(replay(&spaces, &format!("{options} --seeds 50 --format json")))
}

#[test]
#[ignore = "needs the measured landscapes in ../shared"]
fn bayes_matches_the_best_peers_with_a_fraction_of_their_evaluations() {
    for (budget, target) in [(25, 0.854), (33, 0.891), (50, 0.951)] {
        let result = on_the_seven_spaces(&format!("--budget {budget}"));
        let fraction = number(&result, "mean_fraction_of_optimum");
        assert!(fraction >= target, "{fraction} at {budget}");
        for space in result["spaces"].as_array().unwrap() {
            let lead =
                number(space, "mean_fraction_of_optimum") - number(space, "random_expectation");
            assert!(lead > 0.0, "{} at {budget}", space["name"]);
        }
    }
}

#[test]
#[ignore = "needs the measured landscapes in ../shared"]
fn tpe_is_level_with_optuna() {
    // Optuna 5.1's default sampler; these means have a standard error of about 0.01.
    for (budget, optuna) in [(20, 0.728), (50, 0.788), (100, 0.828), (200, 0.909)] {
        let result = on_the_seven_spaces(&format!("--strategy tpe --budget {budget}"));
        let fraction = number(&result, "mean_fraction_of_optimum");
        assert!(fraction > optuna - 0.02, "{fraction} at {budget}");
    }
}

#[test]
#[ignore = "needs the measured landscapes in ../shared"]
fn real_files_of_each_format_hold_the_same_points() {
    let files = [
        "pnpoly_rtx3090.csv",
        "formats/kernel_tuner_cache_pnpoly_rtx3090.json",
        "formats/t4_results_pnpoly_rtx3090.json",
    ];
    let result = parsed(replay(&files.map(|file| landscapes().join(file)), SHORT_SEARCHES));
    let spaces = result["spaces"].as_array().unwrap();
    // The T4 file holds other measurements of the same space.
    for (space, failed) in spaces.iter().zip([318, 318, 330]) {
        assert_eq!((&space["points"], &space["failed_points"]), (&json!(4092), &json!(failed)));
    }
    for field in ["optimum_time", "mean_fraction_of_optimum"] {
        assert!((number(&spaces[0], field) - number(&spaces[1], field)).abs() < 1e-4, "{field}");
    }
}
