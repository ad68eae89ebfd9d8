//! The re-analysis of "Bayesian Auto-Tuning for Performance Portability" from its raw data.

use std::fs;
use std::path::Path;

use analysis::stats::*;
use analysis::study::{Study, compare_strategies};
use records::{Case, Run, Stage};
use serde_json::Value as Json;

use crate::runs::*;

/// Default, BO mean and SD, RS mean and SD, t, df, Welch's p, U, its p, d and the half-width.
#[rustfmt::skip]
const SCENARIOS: [(&str, &str, u32, &str); 12] = [
    ("matmul", "cuda", 1024, "0.6811 0.2709 0.0212 0.2662 0.0207 0.5074 17.99 0.6180 55 0.7337 0.227 0.0197"),
    ("matmul", "cuda", 2048, "5.8169 1.7735 0.1452 1.7877 0.1354 -0.2269 17.91 0.8230 39 0.4274 -0.101 0.1320"),
    ("matmul", "cuda", 4096, "47.9802 16.4301 1.0382 15.7364 0.1788 2.0822 9.53 0.0653 61 0.4274 0.931 0.7473"),
    ("matmul", "sycl", 1024, "3.0643 2.2318 0.2975 2.1724 0.2658 0.4707 17.78 0.6435 57 0.6232 0.211 0.2653"),
    ("matmul", "sycl", 2048, "10.0147 4.5785 0.3709 4.6566 0.2279 -0.5676 14.95 0.5787 44.5 0.7054 -0.254 0.2935"),
    ("matmul", "sycl", 4096, "64.3369 21.3495 1.1789 21.3155 0.7473 0.0771 15.23 0.9395 43 0.6232 0.034 0.9395"),
    ("stencil", "cuda", 1024, "10.6255 5.8024 0.6111 6.3301 0.6202 -1.9168 18.00 0.0713 25 0.0640 -0.857 0.5784"),
    ("stencil", "cuda", 2048, "24.1532 16.3128 0.5189 16.4226 0.3413 -0.5590 15.56 0.5841 44 0.6776 -0.250 0.4173"),
    ("stencil", "cuda", 4096, "91.7861 65.7939 1.1283 65.6523 1.0000 0.2970 17.74 0.7699 48 0.9097 0.133 1.0027"),
    ("stencil", "sycl", 1024, "14.2395 10.1748 0.4828 10.3750 0.4821 -0.9277 18.00 0.3658 36 0.3075 -0.415 0.4533"),
    ("stencil", "sycl", 2048, "43.3377 28.6589 0.6175 28.4270 0.2207 1.1184 11.26 0.2867 59 0.5205 0.500 0.4551"),
    ("stencil", "sycl", 4096, "93.4976 72.7919 0.6320 72.0597 1.5667 1.3706 11.85 0.1959 58 0.5708 0.613 1.1656"),
];

/// BO's GFLOP/s on CUDA and SYCL, SYCL's efficiency by default, with RS and with BO, its speedup with
/// RS and with BO, and the fastest CUDA evaluation.
const PROBLEMS: [(&str, u32, &str); 6] = [
    ("matmul", 1024, "7969 978 8.84 12.47 12.14 1.411 1.373 0.2440"),
    ("matmul", 2048, "9743 3775 17.71 38.09 38.74 2.151 2.187 1.6193"),
    ("matmul", 4096, "8394 6454 25.54 77.08 76.96 3.018 3.014 15.4161"),
    ("stencil", 1024, "558 316 40.75 55.93 57.03 1.372 1.399 5.2274"),
    ("stencil", 2048, "789 449 37.64 57.38 56.92 1.525 1.512 15.6275"),
    ("stencil", 4096, "783 707 70.37 91.30 90.39 1.298 1.284 64.2843"),
];

/// Each evaluation is a case of its own, in milliseconds. Gives the default's time too.
fn load(kernel: &str, backend: &str, n: u32) -> ([Run; 1], f64) {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/published/bayesian-autotuning");
    let path = folder.join(format!("{kernel}/size_{n}/convergence_{backend}.json"));
    let data: Json = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    let mut run = on("");
    let point =
        Case { stage: Stage::Screening, ..case(&format!("{kernel}/published/{backend}/n={n}/")) };
    for strategy in ["bayesian", "random"] {
        let trace = |search: &Json| {
            let times = search["times"].as_array().unwrap().iter();
            times
                .map(|time| add_rounds(&mut run, point.clone(), time.as_f64().unwrap(), &[1.0]))
                .collect()
        };
        let traces =
            data[format!("{strategy}_runs")].as_array().unwrap().iter().map(trace).collect();
        add_search(&mut run, strategy, 1000, traces);
    }
    ([run], data["default_baseline"]["time_ms"].as_f64().unwrap())
}

fn assert_digits(found: &[f64], expected: &str) {
    let decimals =
        expected.split(' ').map(|text| text.split_once('.').map_or(0, |(_, digits)| digits.len()));
    let printed: Vec<String> =
        found.iter().zip(decimals).map(|(value, decimals)| format!("{value:.decimals$}")).collect();
    assert_eq!(printed.join(" "), expected);
}

#[test]
#[ignore = "needs the published data in ../shared"]
fn bayesian_against_random_search() {
    for (kernel, backend, n, expected) in SCENARIOS {
        let (runs, default) = load(kernel, backend, n);
        let study = Study::new(&runs);
        let scenarios = study.search_scenarios();
        let found = &compare_strategies(&scenarios, "bayesian", "random", 20)[0];
        let (bayesian, random) = (&found.subject.best, &found.baseline.best);
        let (t, u) = (found.welch.unwrap(), mann_whitney_normal(bayesian, random).unwrap());
        let spread = |best| [mean(best).unwrap(), standard_deviation(best).unwrap()];
        let tests = [
            t.t(),
            t.degrees_of_freedom(),
            t.p_value(Alternative::TwoSided),
            u.statistic,
            u.p_value(Alternative::TwoSided),
            found.cohens_d.unwrap(),
            t.interval(CONFIDENCE).half_width(),
        ];
        assert_digits(
            &[&[default][..], &spread(bayesian), &spread(random), &tests].concat(),
            expected,
        );
        assert!(matches!(found.difference, Difference::Undecided | Difference::Equivalent));
        for best in [bayesian, random] {
            let against_default = wilcoxon(&differences(best, &[default; 10]).unwrap()).unwrap();
            assert_eq!(against_default.p_value(Alternative::Less), 1.0 / 1024.0);
        }
    }
}

#[test]
#[ignore = "needs the published data in ../shared"]
fn rates_efficiencies_and_speedups() {
    for (kernel, n, expected) in PROBLEMS {
        let [(cuda, cuda_random, _), (sycl, sycl_random, default)] =
            ["cuda", "sycl"].map(|backend| {
                let (runs, default) = load(kernel, backend, n);
                let study = Study::new(&runs);
                let results = &study.search_scenarios()[0].results;
                (results[0].best.clone(), results[1].best.clone(), default)
            });
        let side = f64::from(n);
        let flop = if kernel == "matmul" {
            2.0 * side.powi(3)
        } else {
            6.0 * (side - 2.0).powi(2) * 512.0
        };
        let rate = |best: &[f64]| {
            mean(&best.iter().map(|ms| flop / ms / 1e6).collect::<Vec<_>>()).unwrap()
        };
        let ratio = |a: &[f64], b: &[f64]| bootstrap_ratio(a, b, 0).unwrap().value;
        let efficiencies =
            [&[default][..], &sycl_random, &sycl].map(|times| 100.0 * ratio(&cuda, times));
        let speedups = [&sycl_random, &sycl].map(|best| ratio(&[default], best));
        let fastest = Description::of(&[&cuda[..], &cuda_random].concat()).unwrap().min;
        assert_digits(
            &[&[rate(&cuda), rate(&sycl)][..], &efficiencies, &speedups, &[fastest]].concat(),
            expected,
        );
    }
}
