//! What a report says of runs whose answers are known.

use records::{Case, DeviceKind, Origin, Run, Status};
use reports::Format;
use serde_json::Value;

use crate::fixtures::{self, add, add_failure, at, empty_run, experiment, render};

pub fn run_of(part: fn(&mut Run)) -> Run {
    let mut run = empty_run(DeviceKind::Gpu);
    part(&mut run);
    run
}

/// The table or figure of this name in the JSON report.
pub fn block(run: &Run, kind: &str, name: &str) -> Value {
    fn find(within: &Value, kind: &str, name: &str) -> Option<Value> {
        match within {
            Value::Object(_) if within["kind"] == kind && within["name"] == name => {
                Some(within.clone())
            }
            Value::Object(fields) => fields.values().find_map(|one| find(one, kind, name)),
            Value::Array(items) => items.iter().find_map(|one| find(one, kind, name)),
            _ => None,
        }
    }
    find(&serde_json::from_str(&render(run, Format::Json)).unwrap(), kind, name).unwrap()
}

pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[field]).collect()
}

pub fn assert_has(text: &str, expected: &[&str]) {
    let text = text.replace('\u{a0}', " ");
    for part in expected {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[test]
fn the_tile_sweep_stands_beside_the_published_rates() {
    let run = run_of(fixtures::tiles);
    // At tile 8 the made-up times are 1.5 and 1.875 ms for 2,235,522,240 operations.
    let row = "| 8 | 1,490,348 | 1,192,279 | 425,630 | 1,003,110 |";
    assert_has(&render(&run, Format::Markdown), &[row, "A100", "MFLOP/s", "of one iteration"]);
    let figure = block(&run, "figure", "tiles published");
    let styles = each(&figure["panels"][0]["plot"]["series"], "style");
    assert_eq!(styles, ["line", "line", "reference", "reference"]);
}

#[test]
fn sycl_a_quarter_slower_is_a_ratio_of_four_fifths() {
    let text = render(&run_of(fixtures::tiles), Format::Markdown);
    assert_has(&text, &["| 0.800× |", "CUDA faster"]);
    assert!(!text.contains("SYCL faster |"));
}

#[test]
fn the_sides_of_a_square_are_one_axis_and_sizes_are_compared_by_rate() {
    let plot = &block(&run_of(fixtures::sizes), "figure", "sizes")["panels"][0]["plot"];
    assert_eq!(plot["x"]["label"], "k = m = n");
    assert_eq!(
        (&plot["x"]["scale"], &plot["y"]["unit"]),
        (&"log".into(), &"flop_per_second".into())
    );
    assert_eq!(each(&plot["series"], "label").len(), 4);
}

#[test]
fn a_tuning_space_quotes_finalists_and_maps_the_parameters_that_matter() {
    let run = run_of(fixtures::tuning_space);
    let fastest = (2.0 * 1024f64.powi(3) / 4e13 + 2e-5) * 1.2625;
    let row = &block(&run, "table", "space spaces")["rows"][0];
    assert_eq!((&row[2]["value"], &row[3]["value"]), (&27.0.into(), &24.0.into()));
    assert!((row[5]["value"].as_f64().unwrap() / fastest - 1.0).abs() < 1e-9);
    let map = &block(&run, "figure", "space published space")["panels"][0]["plot"];
    assert_eq!([&map["x_label"], &map["y_label"]], ["bm", "tm"]);
    assert_eq!((&map["values"][2][2], &map["values"][0][2]), (&1.0.into(), &Value::Null));
    assert!(!render(&run, Format::Markdown).contains("**Failures.**"));
}

#[test]
fn specialization_shows_its_kind_and_when_it_pays() {
    // 10 µs saved for each launch on CUDA, against 50 ms of compiling.
    let table = block(&run_of(fixtures::convolution), "table", "filters coefficients gain");
    assert_eq!(table["rows"][0][7], "emulated");
    assert!((table["rows"][1][9]["value"].as_f64().unwrap() - 5000.0).abs() <= 1.0);
}

#[test]
fn occupancy_has_both_curves_and_online_runs_stay_off_them() {
    let run = run_of(fixtures::occupancy);
    for name in ["limits", "limits achieved"] {
        let series = &block(&run, "figure", name)["panels"][0]["plot"]["series"];
        assert_eq!(each(series, "label"), ["kernel=recurrence", "kernel=traversal"]);
        assert_eq!(each(&series[0]["points"], "y").len(), 15);
    }
    assert_has(
        &render(&run, Format::Markdown),
        &["| online | 1.000 | 1.20 | 1.20× |", "| 16 | 100.0% |", "Left out: 10 settings"],
    );
}

#[test]
fn imported_benchmarks_never_share_a_curve() {
    let mut run = empty_run(DeviceKind::Unknown);
    let pattern = experiment(&mut run, "file", "", None);
    for (workload, n) in [("sort", 1), ("sort", 2), ("scan", 3), ("scan", 4)] {
        add(
            &mut run,
            Case { workload: workload.into(), ..at(&pattern, &format!("n={n}"), "") },
            1.0,
        );
    }
    let figure = block(&run, "figure", "file");
    assert_eq!(each(&figure["panels"][0]["plot"]["series"], "label"), ["sort", "scan"]);
}

#[test]
fn a_large_sweep_is_drawn_at_its_extremes() {
    let figure = block(&run_of(fixtures::synchronization), "figure", "primitives largest");
    assert_has(&figure.to_string(), &["test=cuda_atomicadd_array_v2, blocks=132, stride=32"]);
    assert_eq!(figure["panels"][0]["plot"]["x"]["label"], "threads");
}

#[test]
fn each_kind_of_run_is_labelled_and_a_plain_one_is_not() {
    let mut run = run_of(fixtures::sizes);
    assert!(!render(&run, Format::Markdown).contains("\n> "));
    run.setups[0].device.kind = DeviceKind::Cpu;
    run.manifest.origin = Origin::Recorded { name: "old".into() };
    run.manifest.missing_backends.insert("openmp".into(), "no compiler".into());
    run.cases[0].rounds.truncate(2);
    run.cases[1].rounds[0].1.conditions.throttling.push("power cap".into());
    run.cases[1].rounds[0].1.conditions.other_processes = 1;
    run.cases[2].rounds[4].1.status = Status::WrongAnswer;
    let expected = [
        "**Recorded run.**",
        "**CPU only.**",
        "**Partial run.**",
        "2 of 5 rounds",
        "**Failures.** 1 case",
        "(power cap) in 1 of 97 rounds",
        "Another process",
        "**No openmp:** no compiler",
        "| 75.0% |",
    ];
    assert_has(&render(&run, Format::Markdown), &expected);
    assert_has(&reports::summary(&run), &["throttled (power cap)", "Another"]);
    let imported = render(&fixtures::imported(), Format::Markdown);
    assert!(imported.contains("**Imported.**") && !imported.contains("fresh process"));
}

#[test]
fn the_summary_of_a_small_run_lists_every_case() {
    let text = reports::summary(&run_of(fixtures::tiles));
    assert_eq!(text.matches("tile=").count(), 24);
    assert_has(&text, &["MFLOP/s", "26 cases: 26 ok."]);
}

#[test]
fn the_summary_of_a_large_run_is_short_and_names_its_failures() {
    let mut run = fixtures::paper();
    let pattern = experiment(&mut run, "wide", "sync", None);
    for threads in 0..5000 {
        add(&mut run, at(&pattern, &format!("threads={threads}"), ""), 1e-6);
    }
    add_failure(&mut run, Case { variant: "bad".into(), ..pattern }, Status::Crashed, "signal 11");
    let text = reports::summary(&run);
    assert!(text.lines().count() < 80, "{text}");
    assert_has(
        &text,
        &["wide/bad/cuda:nvrtc", "signal 11", "wide: 5000 cases", "bk=32, bm=128, tm=4"],
    );
}

/// A run of one experiment, with a case for each variant and setting.
fn settings_of(cases: &[(&str, &str)]) -> Run {
    let mut run = empty_run(DeviceKind::Gpu);
    let pattern = experiment(&mut run, "e", "gemm", None);
    for &(variant, setting) in cases {
        add(&mut run, Case { variant: variant.into(), ..at(&pattern, "n=8", setting) }, 1.0);
    }
    run
}

#[test]
fn settings_that_differ_between_variants_make_no_curve() {
    let run = settings_of(&[("a", "bn=32"), ("a", "bn=64"), ("b", "bn=64"), ("b", "bn=1024")]);
    assert_eq!(block(&run, "figure", "e")["panels"][0]["plot"]["kind"], "bars");
}

#[test]
fn a_curve_names_its_problem_and_what_changes_with_its_axis() {
    let run = settings_of(&[("a", "bm=1 bn=2"), ("a", "bm=2 bn=4"), ("a", "bm=3 bn=8")]);
    let caption = block(&run, "figure", "e")["caption"].to_string();
    assert_has(&caption, &["against bn, with bm changing too", "(n=8)"]);
}

#[test]
fn best_against_best_says_where_the_settings_differ() {
    let mut run = empty_run(DeviceKind::Gpu);
    let pattern = experiment(&mut run, "e", "gemm", None);
    for (backend, tile, time) in
        [("cuda", 1, 1.0), ("cuda", 2, 3.0), ("sycl", 1, 3.0), ("sycl", 2, 1.0)]
    {
        let case = at(&pattern, "n=8", &format!("rows=4 tile={tile}"));
        add(&mut run, Case { backend: backend.into(), ..case }, time);
    }
    assert_has(&render(&run, Format::Markdown), &["| the same | tile=1/2 |"]);
}

#[test]
fn the_recorded_searches_name_the_strategy_that_stands_for_the_published_one() {
    let run = fixtures::recorded();
    let panel = &block(&run, "figure", "gemm-search published")["panels"][0];
    assert_eq!(panel["title"], "GEMM, CUDA");
    assert_eq!(panel["plot"]["series"][1]["label"], "Bayesian optimisation, ours, tpe-flat");
}
