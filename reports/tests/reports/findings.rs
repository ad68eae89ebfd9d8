//! Claims, speedups, ceilings, portability and searches in reports of made-up runs.

use records::{Case, DeviceKind, Run, Search, SearchMode, Stage, Trace, Work};
use reports::{Format, Templates};
use serde_json::json;

use crate::fixtures::{self, add, at, empty_run, experiment, render};
use crate::sections::{assert_has, block, each, run_of};

#[test]
fn verdicts_follow_the_measurements() {
    let mut run = run_of(fixtures::tiles);
    for (subject, baseline) in [("cuda", "sycl"), ("sycl", "cuda"), ("openmp", "cuda")] {
        let claim = json!({
            "statement": format!("{subject} wins"),
            "cases": {"variant": "tuned"},
            "subject": {"backend": subject},
            "baseline": {"backend": baseline},
            "published": 2.5,
        });
        run.manifest.claims.push(serde_json::from_value(claim).unwrap());
    }
    assert_has(
        &render(&run, Format::Markdown),
        &[
            "| cuda wins | reproduced | 2.50× | 1.25",
            "| sycl wins | **not reproduced** | 2.50× | 0.80",
            "| openmp wins | not testable in this run | 2.50× |",
            "Nothing was measured on openmp.",
        ],
    );
}

#[test]
fn a_rate_above_the_measured_bandwidth_is_flagged() {
    let mut run = run_of(fixtures::tiles);
    fixtures::sizes(&mut run);
    let copy = Case {
        work: Work { flop: None, bytes: Some(3e9) },
        ..experiment(&mut run, "copy", "copy", None)
    };
    add(&mut run, copy, 1e-3);
    // The tuned stencil moves 2.558 GB in 0.7 ms on CUDA, and in 0.875 ms on SYCL.
    let text = render(&run, Format::Markdown);
    assert_has(&text, &["ceiling is 3000 GB/s", "| 121.8% |", "| 97.4% |"]);
    // The fair mapping on CUDA, at 0.825 ms, is the only other one above it.
    assert_eq!(text.matches("above the ceiling").count(), 2);
    let roofline = block(&run, "figure", "roofline");
    assert_eq!(
        each(&roofline["panels"][0]["plot"]["series"], "label"),
        [
            "ceilings",
            "prk-stencil, published",
            "prk-stencil, tuned",
            "gemm, published",
            "gemm, tuned"
        ]
    );
}

#[test]
fn two_devices_give_a_portability_score() {
    let on = |kind, times: [(&str, f64); 2]| {
        let mut run = empty_run(kind);
        let pattern = at(&experiment(&mut run, "a", "gemm", None), "n=8", "");
        for (backend, time) in times {
            add(&mut run, Case { backend: backend.into(), ..pattern.clone() }, time);
        }
        run
    };
    let runs = [
        on(DeviceKind::Gpu, [("cuda", 1.0), ("sycl", 2.0)]),
        on(DeviceKind::Cpu, [("cpu", 5.0), ("sycl", 20.0)]),
    ];
    let text = reports::report(&runs, Format::Markdown, &Templates::default()).unwrap().text;
    assert_has(
        &text,
        &[
            "| sycl, best variant | 50.0% | 25.0% | 33.3% |",
            "| cuda, best variant | 100.0% | no result | 0.0% |",
        ],
    );
    assert!(!render(&runs[0], Format::Markdown).contains("Pennycook"));
}

/// Of four points, `bayes` always ends on one of the two fast ones and `random` never does.
fn searches(run: &mut Run) {
    search_study(run, "study", &[("bayes", [0, 1, 0, 1, 0, 1]), ("random", [2, 3, 2, 3, 2, 3])]);
}

/// Each strategy, with the point that each of its seeds ends on.
fn search_study(run: &mut Run, name: &str, strategies: &[(&str, [usize; 6])]) {
    let (pattern, first) = (experiment(run, name, "gemm", None), run.cases.len());
    for (index, time) in [1.0, 1.01, 2.0, 2.02].into_iter().enumerate() {
        let case = Case { is_default: index == 3, ..at(&pattern, "n=8", &format!("bm={index}")) };
        add(run, Case { stage: Stage::Screening, planned_rounds: 1, ..case }, time);
    }
    for (index, time) in [(0, 1.25), (3, 2.0)] {
        let case = Case { is_default: index == 3, ..at(&pattern, "n=8", &format!("bm={index}")) };
        add(run, Case { stage: Stage::Finalist, ..case }, time);
    }
    for &(strategy, ends) in strategies {
        let trace = |(seed, end)| Trace { seed, evaluations: vec![first + 3, first + end] };
        let traces = (0..).zip(ends).map(trace).collect();
        run.searches.push(Search {
            strategy: strategy.into(),
            budget: 2,
            mode: SearchMode::Replayed,
            space_size: 4,
            traces,
        });
    }
}

#[test]
fn a_search_study_scores_strategies_and_quotes_the_fresh_rounds() {
    let run = run_of(searches);
    assert_has(
        &render(&run, Format::Markdown),
        &[
            "| 2 | bayes | 99.5% |",
            "| 2 | random | 49.8% |",
            "| 1 faster |",
            "| 2.00 | 1.25 | 1.60",
            "replayed",
        ],
    );
    let figure = block(&run, "figure", "study-convergence");
    assert_eq!(each(&figure["panels"][0]["plot"]["series"], "style"), ["band", "band"]);
}

#[test]
fn strategies_are_compared_only_on_the_spaces_that_both_searched() {
    let mut run = run_of(searches);
    search_study(&mut run, "easy", &[("random", [0; 6])]);
    assert_has(&render(&run, Format::Markdown), &["bayes reaches 99.5%", "random search 49.8%"]);
}

#[test]
fn the_findings_count_the_verdicts_of_the_tables() {
    // Welch's p is 0.025: enough alone, but not in one family with the other two.
    let mut run = empty_run(DeviceKind::Gpu);
    for name in ["a", "b", "c"] {
        search_study(
            &mut run,
            name,
            &[("bayes", [0, 1, 0, 1, 0, 1]), ("random", [2, 3, 2, 3, 0, 1])],
        );
    }
    let text = render(&run, Format::Markdown);
    assert_eq!(text.matches("| 1 faster |").count(), 3);
    assert_has(&text, &["Space by space: 3 faster."]);
}

#[test]
fn a_claim_about_two_problems_names_both() {
    let mut run = run_of(fixtures::sizes);
    let claim = json!({
        "statement": "small is quick",
        "cases": {"variant": "tuned", "backend": "cuda"},
        "subject": {"k": 256, "m": 256, "n": 256},
        "baseline": {"k": 512, "m": 512, "n": 512},
    });
    run.manifest.claims.push(serde_json::from_value(claim).unwrap());
    let row = &block(&run, "table", "claim-scenarios")["rows"][0];
    assert_has(&row[3].to_string(), &["n=256"]);
    assert_has(&row[4].to_string(), &["n=512"]);
}
