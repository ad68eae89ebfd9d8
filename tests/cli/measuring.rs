//! `run` on the CPU, which needs no toolchain.

use records::{Cache, Status};

use crate::support::{Finished, Scratch, shipped};

pub fn probe_suite(backend: &str, sweep: &str) -> String {
    format!(
        "[measure]\nrounds = 3\ncache = \"warm\"\ntime_cap = \"20ms\"\ntime_limit = \"5s\"\n[[experiment]]\nname = \"p\"\nworkload = \"probe\"\nbackends = \"{backend}\"\nsweep = {sweep}\n"
    )
}

/// Only the sound kernel is timed, in every round, and each fault is named.
pub fn assert_faults_get_no_timing(scratch: &Scratch, backend: &str) {
    let sweep = r#"{ fault = ["wrong_element", "nan", "unwritten", "crash", "hang", "none"] }"#;
    scratch
        .measure(&probe_suite(backend, sweep))
        .exits(1)
        .says("1 of 256 elements are wrong; the first is to[137]");
    let rows = scratch.rows("run");
    let statuses: Vec<&str> = rows.iter().map(|row| row["status"].as_str()).collect();
    assert_eq!(
        statuses,
        ["wrong_answer", "wrong_answer", "wrong_answer", "crashed", "timed_out", "ok"]
    );
    assert!(rows[..5].iter().all(|row| row["median_s"].is_empty() && row["samples"] == "0"));
    assert_eq!(rows[5]["rounds"], "3");
}

#[test]
fn a_kernel_that_goes_wrong_gets_no_timing_and_costs_only_itself() {
    assert_faults_get_no_timing(&Scratch::bare(), "cpu");
}

#[test]
fn a_rest_follows_every_sample_and_is_in_none() {
    let scratch = Scratch::bare();
    let suite = probe_suite("cpu", "{ microseconds = 1000 }");
    scratch.measure(&format!("{suite}measure.rest = 9")).exits(0);
    for outcome in scratch.open("run").cases[0].outcomes() {
        let sampled: f64 = outcome.samples.iter().sum();
        assert!(outcome.samples.len() >= 7 && outcome.costs.measure.0 >= 10.0 * sampled);
    }
}

#[test]
fn a_kernel_that_spins_for_a_known_time_is_measured_within_2_percent() {
    let scratch = Scratch::bare();
    scratch.measure(&probe_suite("cpu", "{ microseconds = [300, 1000] }")).exits(0);
    for (result, known) in scratch.open("run").cases.iter().zip([300e-6, 1000e-6]) {
        // The fastest sample, as other tests may take the processor during the rest.
        let fastest =
            result.outcomes().flat_map(|outcome| outcome.samples.clone()).fold(f64::MAX, f64::min);
        assert!((known..1.02 * known).contains(&fastest), "{fastest} for {known}");
    }
}

#[test]
fn every_cpu_variant_is_right_at_awkward_sizes() {
    let scratch = Scratch::bare();
    scratch
        .run(&["run", &shipped("suites/verify.toml"), "--backend", "cpu", "--out", "run"])
        .exits(0);
    let run = scratch.open("run");
    assert!(run.cases.len() > 100 && run.cases.iter().all(|result| result.status() == Status::Ok));
}

#[test]
fn with_no_gpu_the_paper_suite_says_so_and_measures_the_cpu() {
    let scratch = Scratch::bare();
    let finished =
        scratch.run(&["run", &shipped("suites/paper.toml"), "--filter", "prk-tuned"]).exits(0);
    finished
        .says("Skipping cuda: ")
        .says("Skipping sycl: ")
        .says("environment.yml")
        .says("no GPU")
        .prints("prk-tuned");

    let run = records::Run::open(&records::latest_run(&scratch.path("runs")).unwrap()).unwrap();
    assert!(
        run.is_complete()
            && run.manifest.without_gpu
            && run.manifest.missing_backends.contains_key("cuda")
    );
    let [result] = &run.cases[..] else { panic!("{:?}", run.cases) };
    assert_eq!((result.case.backend.as_str(), &result.case.problem["n"]), ("cpu", &2000.into()));
    // PRK's formula: (2 · 17 + 1) · (2000 − 8)².
    assert_eq!(result.case.work.flop, Some(138_882_240.0));
    for format in ["html", "latex", "markdown", "csv", "json"] {
        assert!(!scratch.run(&["report", "--format", format]).exits(0).stdout.is_empty());
    }
}

#[test]
fn a_back_end_that_is_asked_for_and_missing_is_an_error() {
    let scratch = Scratch::bare();
    scratch
        .run(&["run", &shipped("suites/quick.toml"), "--backend", "cpu,cuda"])
        .exits(2)
        .says("`cuda` is not available");
    assert!(!scratch.path("runs").exists());
    scratch.run(&["doctor"]).exits(0).prints("missing").prints("ready");
}

#[test]
fn a_run_keeps_what_is_needed_to_repeat_it_and_no_secret() {
    let scratch = Scratch::bare();
    let suite = "seed = 7\n".to_owned()
        + &probe_suite("cpu", "{ microseconds = 50 }").replace("\"warm\"", "[\"cold\", \"warm\"]");
    scratch.write("suite.toml", &suite);
    let environment = [("RAYON_NUM_THREADS", "2"), ("CUDA_API_TOKEN", "hunter2")];
    Finished::of(scratch.command(&["run", "suite.toml", "--out", "run"]).envs(environment))
        .exits(0);

    let run = scratch.open("run");
    assert_eq!((run.manifest.seed, &run.manifest.suite.as_ref().unwrap().text), (7, &suite));
    assert_eq!(run.manifest.host.environment["RAYON_NUM_THREADS"], "2");
    assert!(!std::fs::read_to_string(scratch.path("run/run.json")).unwrap().contains("hunter2"));
    assert_eq!(run.setups[0].compiler.as_ref().unwrap().name, "rustc");
    assert_eq!(
        run.cases.iter().map(|result| result.case.cache).collect::<Vec<_>>(),
        [Some(Cache::Cold), Some(Cache::Warm)]
    );
    assert!(
        run.cases
            .iter()
            .flat_map(|result| result.outcomes())
            .all(|outcome| outcome.samples.len() >= 7)
    );
}

#[test]
fn rounds_come_in_a_shuffled_order_that_the_seed_repeats() {
    let order = |seed: u32| {
        let scratch = Scratch::bare();
        scratch
            .measure(&format!(
                "seed = {seed}\n{}",
                probe_suite("cpu", "{ microseconds = [1, 2, 3, 4, 5, 6, 7, 8] }")
            ))
            .exits(0);
        let log = std::fs::read_to_string(scratch.path("run/results.jsonl")).unwrap();
        let entries = log.lines().map(|line| serde_json::from_str(line).unwrap());
        entries
            .filter_map(|entry| {
                if let records::Entry::Round(round) = entry { Some(round.case) } else { None }
            })
            .collect::<Vec<_>>()
    };
    let first = order(1);
    assert_ne!(first[..8], first[8..16]);
    assert_eq!(first, order(1));
    assert_ne!(first, order(2));
}

#[test]
fn a_problem_too_large_for_memory_is_refused_with_the_bytes() {
    let scratch = Scratch::bare();
    let suite = "[[experiment]]\nname = \"c\"\nworkload = \"copy\"\nproblem.bytes = [4_000_000_000_000, 64]\nmeasure = { rounds = 1, cache = \"warm\", time_cap = \"1ms\" }";
    scratch.measure(suite).exits(1).says("needs 8000000000000 bytes").says("are free");
    assert_eq!(
        scratch.rows("run").iter().map(|row| row["status"].clone()).collect::<Vec<_>>(),
        ["too_large", "ok"]
    );
}
