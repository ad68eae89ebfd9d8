//! `--shard`, `--devices`, `merge` and `reproduce`.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use records::Run;

use crate::measuring::probe_suite;
use crate::support::{Finished, Scratch};

pub const SUITE: &str = r#"
[measure]
rounds = 2
cache = "warm"
max_samples = 2
time_cap = "0s"
[[experiment]]
name = "sweep"
workload = "gemm"
problem.n = [16, 24, 32, 40, 48]
sweep.tm = [1, 2]
[[experiment]]
name = "search"
workload = "gemm"
problem.n = [16, 56]
space.bk = [8, 16, 32]
"#;

pub fn names(run: &Run) -> BTreeSet<String> {
    run.cases.iter().map(|result| result.case.name.clone()).collect()
}

fn sharded() -> Scratch {
    let scratch = Scratch::bare();
    scratch.write("suite.toml", SUITE);
    for index in 1..=3 {
        scratch
            .run(&[
                "run",
                "suite.toml",
                "--shard",
                &format!("{index}/3"),
                "--out",
                &format!("shards/{index}"),
            ])
            .exits(0);
    }
    scratch
}

#[test]
fn merged_shards_have_the_cases_of_a_single_run() {
    let scratch = sharded();
    scratch.run(&["run", "suite.toml", "--out", "single"]).exits(0);
    scratch.run(&["merge", "shards", "--out", "merged"]).exits(0);
    let (single, merged) = (scratch.open("single"), scratch.open("merged"));
    assert_eq!(names(&merged), names(&single));
    assert!(merged.is_complete() && merged.manifest.shard.is_none());
    for search in &merged.searches {
        assert!(
            search.traces[0]
                .evaluations
                .iter()
                .all(|case| merged.cases[*case].case.experiment == "search")
        );
    }

    let mut shard_of_size = BTreeMap::new();
    for index in 1..=3 {
        let shard = scratch.open(&format!("shards/{index}"));
        assert!(!shard.cases.is_empty());
        for result in shard.cases {
            assert_eq!(
                *shard_of_size.entry(result.case.problem["n"].clone()).or_insert(index),
                index
            );
        }
    }
}

#[test]
fn shards_are_balanced_by_cost_and_not_by_count() {
    let scratch = Scratch::bare();
    scratch.write(
        "suite.toml",
        "[[experiment]]\nname = \"g\"\nworkload = \"gemm\"\nproblem.n = [8, 16, 32, 64, 4096]",
    );
    scratch
        .run(&["run", "suite.toml", "--shard", "1/2", "--dry-run"])
        .exits(0)
        .prints("n=4096")
        .prints("\n1 cases");
    scratch.run(&["run", "suite.toml", "--shard", "0/2"]).exits(2).says("count from 1");
}

#[test]
fn merge_names_missing_duplicate_and_foreign_shards() {
    let scratch = sharded();
    let merge = |more: &[&str]| {
        scratch.run(&[&["merge", "--out", "merged", "shards/1", "shards/3"], more].concat())
    };
    merge(&[]).exits(2).says("shard 2/3 is missing");
    merge(&["shards/2", "shards/3"]).exits(2).says("shards/3 is a duplicate");
    scratch
        .run(&["run", "suite.toml", "--shard", "2/3", "--filter", "sweep", "--out", "filtered"])
        .exits(0);
    merge(&["filtered"]).exits(2).says("filtered is foreign: it has another plan");
    scratch.write("suite.toml", SUITE.replace("48", "50"));
    scratch.run(&["run", "suite.toml", "--shard", "2/3", "--out", "edited"]).exits(0);
    merge(&["edited"]).exits(2).says("edited is foreign: it has another suite");
    assert!(!scratch.path("merged").exists());

    merge(&["--partial"]).exits(0);
    scratch.run(&["report", "merged", "--format", "markdown"]).exits(0).prints("Partial run");
}

/// Naming the one CPU device twice gives the same threads and workers as two GPUs do.
#[test]
#[ignore = "needs DPC++"]
fn several_devices_share_the_cases_of_one_run() {
    let scratch = Scratch::with_toolchains();
    scratch.write("suite.toml", "[measure]\nrounds = 1\nmax_samples = 1\n[[experiment]]\nname = \"c\"\nworkload = \"copy\"\nbackends = [\"sycl:icpx\", \"cpu\"]\nproblem.bytes = [4, 8, 12, 16]");
    scratch.run(&["run", "suite.toml", "--devices", "0,0", "--out", "run"]).exits(0).prints("8 ok");
    assert!(scratch.open("run").is_complete());
}

#[test]
fn a_run_is_reproduced_from_its_folder_alone() {
    let scratch = Scratch::bare();
    scratch.write("suite.toml", SUITE);
    Finished::of(
        scratch
            .command(&["run", "suite.toml", "--filter", "n=16", "--out", "first"])
            .env("RAYON_NUM_THREADS", "1"),
    )
    .exits(0);
    std::fs::remove_file(scratch.path("suite.toml")).unwrap();
    // Which verdict two such short runs get is up to the noise.
    let repeated = scratch
        .run(&["reproduce", "first", "--out", "second"])
        .prints("RAYON_NUM_THREADS: 1 -> none");
    assert!(matches!(repeated.status, Some(0 | 1 | 3)), "{repeated:?}");
    assert_eq!(names(&scratch.open("second")), names(&scratch.open("first")));
}

#[test]
fn a_reproduced_run_has_the_files_and_the_search_of_the_first() {
    let scratch = Scratch::bare();
    let experiment = "name = 'c'\nworkload = 'convolution'\nbackends = 'cpu'\nproblem = { rows = 9, columns = 9, filter = 'mine.txt' }\n\
                      [[experiment]]\nname = 'g'\nworkload = 'gemm'\nproblem.n = 8";
    let measure = SUITE.split("[[").next().unwrap();
    scratch.write("study/suite.toml", format!("{measure}[[experiment]]\n{experiment}"));
    scratch.write("study/mine.txt", "1 2 3\n4 5 6\n7 8 9\n");
    let search = ["--strategy", "random", "--budget", "3", "--seed", "9"];
    scratch.run(&[&["tune", "study/suite.toml", "--out", "first"], &search[..]].concat()).exits(0);
    std::fs::remove_dir_all(scratch.path("study")).unwrap();

    let repeated = scratch.run(&["reproduce", "first", "--out", "second"]);
    assert!(matches!(repeated.status, Some(0 | 1 | 3)), "{repeated:?}");
    let (first, second) = (scratch.open("first"), scratch.open("second"));
    assert!(first.cases.iter().any(|result| result.case.workload == "convolution"));
    assert_eq!((names(&second), second.searches), (names(&first), first.searches));
}

#[test]
#[ignore = "needs git"]
fn a_run_names_no_commit_but_that_of_its_suite() {
    let scratch = Scratch::with_toolchains();
    let commit_in = |folder: &str| {
        let script = "git init -q && git add suite.toml; git -c user.name=test -c user.email=test commit -q --allow-empty -m \"$PWD\" && git rev-parse HEAD";
        let mut shell = Command::new("sh");
        let head = Finished::of(shell.args(["-c", script]).current_dir(scratch.path(folder)));
        head.exits(0).stdout.trim().to_owned()
    };
    scratch.write("study/suite.toml", probe_suite("cpu", "{ microseconds = 1 }"));
    let [of_suite, _] = ["study", ""].map(commit_in);
    let mut in_a_hook = scratch.command(&["run", "study/suite.toml", "--out", "first"]);
    Finished::of(in_a_hook.env("GIT_DIR", scratch.path(".git"))).exits(0);
    let manifest = scratch.open("first").manifest;
    assert_eq!((manifest.commit.as_ref(), manifest.uncommitted_changes), (Some(&of_suite), false));

    scratch.run(&["reproduce", "first", "--out", "second"]);
    assert_eq!(scratch.open("second").manifest.commit, None);

    for name in ["untracked", "suite"] {
        scratch.write(&format!("study/{name}.toml"), probe_suite("cpu", "{ microseconds = 2 }"));
        scratch.call(&format!("run study/{name}.toml --out {name}")).exits(0);
        let report = scratch.call(&format!("report {name} --format markdown"));
        report.exits(0).prints(&format!("{of_suite}, with uncommitted changes"));
    }
}
