//! The `sync` workload.

use std::collections::BTreeSet;

use records::{Quantity, Status};

use crate::support::{Scratch, shipped};

fn suite(backend: &str, problem: &str) -> String {
    format!(
        "measure = {{ rounds = 1, cache = 'warm', min_samples = 3, time_cap = '0s' }}
         [[experiment]]
         name = 'sync'
         workload = 'sync'
         backends = ['{backend}']
         problem = {{ {problem} }}"
    )
}

fn cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

#[test]
fn a_point_that_does_not_exist_is_explained() {
    let mistakes = [
        ("cuda", "test = 'cuda_syncthreads', stride = 2", "cuda_syncthreads has no stride"),
        ("cuda", "test = 'cuda_atomicexch_v2', type = 'double'", "it has int, ull, float"),
        ("cuda", "test = 'cuda_shfl_sync', threads = 48", "a power of two"),
        ("cuda", "threads = 2048", "1024 is the most"),
        ("cuda", "test = 'omp_barrier'", "only on the openmp back end"),
        ("sycl", "test = 'cuda_match_any_sync'", "SYCL has no counterpart"),
        ("openmp", "test = 'omp_barrier', blocks = 2", "omp_barrier has no blocks"),
        ("cuda", "blocks = [1, 'sm/2']", "`blocks` cannot be sm/2"),
    ];
    for (backend, problem, message) in mistakes {
        let scratch = Scratch::bare();
        scratch.write("suite.toml", suite(backend, problem));
        scratch.run(&["check", "suite.toml"]).exits(2).says(message);
    }
}

#[test]
#[ignore = "needs g++"]
fn the_whole_matrix_has_every_thread_count_of_this_machine() {
    let arguments = ["run", &shipped("suites/sync.toml"), "--backend", "openmp", "--dry-run"];
    let listed = Scratch::with_toolchains().run(&arguments).exits(0).stdout;
    // Three barriers; 8 tests of 4 types; 5 tests of 4 types and 6 strides.
    let series = 3 + 8 * 4 + 5 * 4 * 6;
    assert_eq!(listed.matches("test=omp_").count(), series * (cores() + 4));
}

#[test]
#[ignore = "needs g++"]
fn every_openmp_test_gives_right_answers() {
    let scratch = Scratch::with_toolchains();
    let verify = shipped("suites/verify.toml");
    scratch.run(&["run", &verify, "--backend", "openmp", "--out", "run"]).exits(0);
    let run = scratch.open("run");
    let tests: BTreeSet<_> = run.cases.iter().map(|result| &result.case.problem["test"]).collect();
    assert_eq!(tests.len(), 16);
    assert!(run.cases.iter().all(|result| result.case.quantity == Quantity::TimeDifference));
    assert!(scratch.rows("run").iter().all(|row| row["status"] == "ok"));
}

#[test]
#[ignore = "needs g++"]
fn threads_are_bound_whatever_the_environment_says() {
    let scratch = Scratch::with_toolchains();
    let tests = "test = ['omp_barrier', 'omp_barrier_close', 'omp_barrier_spread']";
    let problem = format!("{tests}, threads = ['cores', 'cores+4', 'cores+5']");
    scratch.write("suite.toml", suite("openmp", &problem));
    let mut command = scratch.command(&["run", "suite.toml", "--out", "run"]);
    command.envs([("OMP_PROC_BIND", "false"), ("OMP_THREAD_LIMIT", "1"), ("OMP_PLACES", "{0}")]);
    assert!(command.output().unwrap().status.success());

    let run = scratch.open("run");
    assert_eq!(run.cases.len(), 9);
    for result in &run.cases {
        let (problem, outcome) = (&result.case.problem, &result.rounds[0].1);
        let threads = problem["threads"].as_int().unwrap() as usize;
        if threads > cores() + 4 {
            assert_eq!(outcome.status, Status::Unsupported);
            continue;
        }
        let binding = &outcome.facts["binding"];
        match problem["test"].to_string().strip_prefix("omp_barrier_") {
            None => assert_eq!(binding, "none"),
            Some(clause) => {
                let seats = binding.strip_prefix(&format!("{clause}, on processors ")).unwrap();
                assert_eq!(seats.split(' ').count(), threads);
                assert!(seats.split(' ').collect::<BTreeSet<_>>().len() >= cores(), "{binding}");
            }
        }
    }
}
