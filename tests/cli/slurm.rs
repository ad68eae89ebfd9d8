//! `submit`, against a real Slurm.

use std::process::Command;

use crate::measuring::probe_suite;
use crate::sharding::{SUITE, names};
use crate::support::{Finished, Scratch, shipped};

/// Runs a shell script beside a fresh cluster, with the program as `$0`.
fn on_slurm(scratch: &Scratch, script: &str) {
    let mut command = Command::new(shipped(".ci/with-slurm"));
    command.args(["timeout", "240", "bash", "-euc", script, env!("CARGO_BIN_EXE_bench-suite")]);
    command.current_dir(scratch.path("")).env("BENCH_SUITE_CACHE", scratch.path("cache"));
    Finished::of(&mut command).exits(0);
}

#[test]
fn options_come_before_the_suite_and_reach_sbatch_as_arguments() {
    let scratch = Scratch::bare();
    scratch.write("suite.toml", format!("[slurm]\npartition = \"gpu\"\naccount = \"a; rm x\"\ngpus = \"h100:2\"\ntime_limit = \"2h\"\n{SUITE}"));
    let printed = scratch
        .run(&["submit", "suite.toml", "--dry-run", "--shards", "3", "--time", "90min"])
        .exits(0);
    printed
        .prints("\"--array=1-3\"")
        .prints("\"--time=90\"")
        .prints("\"--gres=gpu:h100:2\"")
        .prints("\"--devices=0,1\"")
        .prints("\"--account=a; rm x\"")
        .prints("afterany");
    scratch.run(&["submit", "suite.toml", "--time", "1:30:00"]).exits(2).says("90min");
    scratch.run(&["submit", "suite.toml"]).exits(2).says("cannot run sbatch");
}

#[test]
fn a_filter_that_matches_nothing_is_named_before_the_queue() {
    let scratch = Scratch::bare();
    scratch.write("suite.toml", SUITE);
    let submit = |filter| scratch.run(&["submit", "suite.toml", "--dry-run", "--filter", filter]);
    submit("gemn").exits(0).says("no case has `gemn`");
    assert!(!submit("CPU").exits(0).stderr.contains("no case"));
}

#[test]
#[ignore = "needs Slurm, and root for its namespaces"]
fn a_submitted_run_has_the_cases_of_a_single_run() {
    let scratch = Scratch::bare();
    scratch.write("my $(suite).toml", SUITE);
    scratch.run(&["run", "my $(suite).toml", "--backend", "cpu", "--out", "single"]).exits(0);
    on_slurm(
        &scratch,
        r#""$0" submit my*.toml --backend cpu --shards 3 --partition gpu --gpus 1 --time 5min --out '100%a run' --wait"#,
    );
    let merged = scratch.open("100%a run");
    assert_eq!(names(&merged), names(&scratch.open("single")));
    assert!(
        merged.is_complete() && merged.manifest.host.environment["SLURM_JOB_PARTITION"] == "gpu"
    );
    assert!(scratch.path("100%a run.shards/3.log").exists());
}

#[test]
#[ignore = "needs Slurm, and root for its namespaces"]
fn a_task_that_is_requeued_or_runs_out_of_time_resumes() {
    let scratch = Scratch::bare();
    scratch.write(
        "suite.toml",
        probe_suite("cpu", "{ microseconds = [100_000, 100_001, 100_002, 100_003, 100_004] }"),
    );
    let script = r#"
        "$0" submit suite.toml --shards 1 --out run --wait &
        has_rounds() { [ "$(grep -cs '^{"round"' run.shards/1/results.jsonl)" -ge "$1" ] 2>/dev/null; }
        until has_rounds 1; do sleep 0.1; done
        scontrol requeue 1_1
        until grep -q session run.shards/1/results.jsonl; do sleep 0.1; done
        before=$(grep -c '^{"round"' run.shards/1/results.jsonl)
        until has_rounds $((before + 1)); do sleep 0.1; done
        # The warning that Slurm sends before the time limit.
        scancel --batch --signal=USR1 1_1
        wait $!"#;
    on_slurm(&scratch, script);
    let shard = scratch.open("run.shards/1");
    assert_eq!(
        shard.sessions.iter().map(|session| session.complete).collect::<Vec<_>>(),
        [false, false, true]
    );
    assert!(scratch.open("run").cases.iter().all(|result| result.rounds.len() == 3));
}

/// Slurm looks at time limits every 30 seconds, and with its least limit warns at its first look.
#[test]
#[ignore = "needs Slurm, and root for its namespaces"]
fn a_task_that_outlasts_a_real_time_limit_is_requeued_and_merged_whole() {
    let scratch = Scratch::bare();
    let suite = "measure = { rounds = 20, max_samples = 1, time_cap = '0s' }\n\
                 command.nap.run = ['/bin/sleep', 1]\n[[experiment]]\nname = 'n'\nworkload = 'nap'";
    scratch.write("suite.toml", suite);
    on_slurm(&scratch, r#"SBATCH_TIMELIMIT=1 "$0" submit suite.toml --shards 1 --out run --wait"#);
    assert!(!scratch.open("run.shards/1").sessions[0].complete);
    let merged = scratch.open("run");
    assert!(merged.is_complete() && merged.cases[0].rounds.len() == 20);
}
