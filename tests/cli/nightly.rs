//! The scheduled workflow and its action, for several simulated nights.

use std::fs;
use std::os::unix::fs::symlink;

use assert_cmd::Command;

use crate::actions_runner::{Job, Runner, yaml};
use crate::support::shipped;

const PROGRAM: &str = env!("CARGO_BIN_EXE_bench-suite");
const BY_HAND: (&str, &str) = ("github.event_name", "workflow_dispatch");

/// A runner whose `cargo build` has been done, and whose `cargo bench` reports the time in the
/// checkout's file `nanoseconds`.
fn runner() -> Runner {
    let runner = Runner::new();
    let cargo = r#"#!/bin/bash
        [[ $1 == bench ]] || exit 0
        mkdir -p "$CRITERION_HOME/fib/new"
        echo "[[1], [$(cat nanoseconds).${CRITERION_HOME: -1}]]" > "$CRITERION_HOME/fib/new/sample.json""#;
    runner.scratch.write_program("bin/cargo", cargo);
    fs::create_dir_all(runner.scratch.path("tools/bench-suite/release")).unwrap();
    symlink(PROGRAM, runner.scratch.path("tools/bench-suite/release/bench-suite")).unwrap();
    runner
}

/// Checks in a suite whose one kernel spins for this long.
fn commit(runner: &Runner, microseconds: u32, fault: &str) {
    let suite = format!(
        "[measure]\nrounds = 5\ntime_cap = \"10ms\"\n[[experiment]]\nname = \"spin\"\n\
         workload = \"probe\"\nsweep = {{ microseconds = {microseconds}, fault = \"{fault}\" }}\n\
         [experiment.without_gpu]\n"
    );
    runner.scratch.write("checkout/suites/regression.toml", suite);
}

#[track_caller]
fn assert_job(job: Job, passed: bool, summary: &str) {
    assert!(job.passed == passed && job.summary.contains(summary), "{}\n{}", job.summary, job.log);
    for file in ["report.html", "comparison.html", "history.html", "junit.xml", "run/run.json"] {
        assert!(job.artifact.join(file).is_file(), "{file}");
    }
}

#[test]
#[ignore = "needs bash"]
fn a_regression_fails_every_night_until_it_is_accepted() {
    let mut runner = runner();
    commit(&runner, 100, "none");
    assert_job(runner.run("cpu", &[], &[]), true, "no baseline yet");
    assert_job(runner.run("cpu", &[], &[]), true, "Passed");
    commit(&runner, 400, "none");
    assert_job(runner.run("cpu", &[], &[]), false, "1 regressed");
    assert_job(runner.run("cpu", &[BY_HAND, ("inputs.accept", "gpu")], &[]), false, "1 regressed");
    assert_job(runner.run("cpu", &[BY_HAND, ("inputs.accept", "cpu")], &[]), true, "Accepted");
    assert_job(runner.run("cpu", &[], &[]), true, "Passed");
    commit(&runner, 400, "wrong_element");
    assert_job(runner.run("cpu", &[], &[]), false, "1 failed");
}

#[test]
#[ignore = "needs bash"]
fn a_branch_cannot_move_the_baseline_in_a_runners_folder() {
    let mut runner = runner();
    let on_cpu = [("backend", "cpu"), ("threshold", "50%")];
    commit(&runner, 100, "none");
    assert_job(runner.run("gpu", &[], &on_cpu), true, "no baseline yet");
    commit(&runner, 400, "none");
    let on_branch = [BY_HAND, ("github.ref_name", "slow"), ("inputs.accept", "gpu")];
    assert_job(runner.run("gpu", &on_branch, &on_cpu), true, "Accepted");
    assert_job(runner.run("gpu", &[], &on_cpu), false, "1 regressed");
}

#[test]
#[ignore = "needs bash"]
fn criterion_benchmarks_go_through_the_same_gate() {
    let mut runner = runner();
    for (nanoseconds, passed, summary) in [
        ("100", true, "no baseline yet"),
        ("101", true, "1 unchanged"),
        ("130", false, "1 regressed"),
    ] {
        runner.scratch.write("checkout/nanoseconds", nanoseconds);
        assert_job(runner.run("criterion", &[], &[]), passed, summary);
    }
    let elsewhere = [("device", "another $(touch made) processor")];
    assert_job(runner.run("criterion", &[], &elsewhere), true, "Cannot decide");
    assert!(!runner.scratch.path("workspace/made").exists());
    assert_job(
        runner.run("criterion", &[], &[("device", "third"), ("undecided", "fail")]),
        false,
        "Cannot decide",
    );
    let misnamed = runner.run("criterion", &[], &[("name", "a/b")]);
    assert!(!misnamed.passed && misnamed.log.contains("takes letters"));
}

#[test]
#[ignore = "needs actionlint and shellcheck"]
fn the_workflows_and_the_actions_scripts_are_clean() {
    Command::new("actionlint").current_dir(shipped("")).assert().success();
    // actionlint does not look into the steps of a composite action.
    let action = yaml(".github/actions/gate/action.yml");
    for script in
        action["runs"]["steps"].as_array().unwrap().iter().filter_map(|it| it["run"].as_str())
    {
        assert!(!script.contains("${{"), "an expression is pasted into a script");
        let options = ["--shell=bash", "--exclude=SC2153", "-"];
        Command::new("shellcheck").args(options).write_stdin(script).assert().success();
    }
}
