//! Other programs as workloads.

use records::{Quantity, Status};

use crate::support::{Scratch, shipped};

/// A suite whose one experiment runs the command with these keys, and then has those of `rest`.
fn suite(keys: &str, rest: &str) -> String {
    format!(
        "[measure]\nrounds = 1\nmin_samples = 2\nmax_samples = 2\n\
         [command.own]\n{keys}\n[[experiment]]\nname = 'e'\nworkload = 'own'\n{rest}"
    )
}

#[test]
fn a_printed_time_is_read_in_its_unit_at_every_point() {
    let scratch = Scratch::bare();
    let keys = r#"run = ["/bin/sh", "-c", 'echo "took $1.$TILE ms" >&2', "sh", "{2 * n}"]
        environment = { TILE = "{tile}" }
        problem = { n = 1 }
        parameters = { tile = 5 }
        time = { pattern = '^took (\S+) ms$', unit = "MS" }
        flop = "100 * n""#;
    scratch.measure(&suite(keys, "problem = { n = [3, 4] }\nsweep = { tile = [25] }")).exits(0);
    let run = scratch.open("run");
    assert_eq!(run.cases.len(), 2);
    for (result, (seconds, flop)) in run.cases.iter().zip([(6.25e-3, 300.0), (8.25e-3, 400.0)]) {
        assert!((result.value().unwrap() - seconds).abs() < 1e-12);
        assert_eq!((result.case.backend.as_str(), result.case.work.flop), ("command", Some(flop)));
    }
}

#[test]
fn resuming_measures_an_edited_script_again() {
    let scratch = Scratch::bare();
    let keys = r#"run = ["/bin/sh", "script.sh"]
        time = { pattern = 'took (\S+)', unit = "s" }"#;
    scratch.write("script.sh", "echo took 1");
    scratch.measure(&suite(keys, "")).exits(0);
    let resume = || {
        scratch.run(&["run", "suite.toml", "--out", "run", "--resume"]).exits(0);
        scratch.open("run").cases.remove(0)
    };
    let first = scratch.open("run").cases.remove(0);
    assert_eq!(resume().rounds, first.rounds);
    scratch.write("script.sh", "echo took 2");
    assert_eq!(resume().value(), Some(2.0));
}

#[test]
fn a_search_finds_the_highest_rate_and_claims_no_device() {
    let scratch = Scratch::bare();
    let keys = r#"run = ["/bin/echo", "rate {100 - (x - 3)**2}"]
        parameters = { x = [1, 2, 3, 4, 5] }
        rate = { pattern = 'rate (.+)', unit = "GB/s" }"#;
    let search = "search = { strategies = ['exhaustive'], budgets = [5], seeds = 1 }";
    scratch.measure(&suite(keys, search)).exits(0);
    let report = scratch.run(&["report", "run", "--format", "markdown"]).prints("| 100 | x=3 |");
    assert!(!report.stdout.contains("CPU only") && !report.stdout.contains("Time (GB/s)"));
    scratch.run(&["tune", "run"]).exits(0).prints("Rate (GB/s)").prints("cannot be tested");
}

#[test]
fn a_rate_keeps_its_unit() {
    let scratch = Scratch::bare();
    let keys = r#"run = ["/bin/echo", "Rate (MFlops/s): 1250.5 Avg time (s): 0.1"]
        rate = { pattern = 'Rate \(MFlops/s\): (\S+)', unit = "MFLOP/s" }"#;
    scratch.measure(&suite(keys, "")).exits(0);
    let result = &scratch.open("run").cases[0];
    assert_eq!(result.case.quantity, Quantity::Rate { unit: "MFLOP/s".to_owned() });
    assert_eq!(result.value(), Some(1250.5));
    scratch.run(&["tune", "run"]).exits(2).says("holds no search");
}

#[test]
fn with_no_pattern_the_wall_clock_is_read() {
    let scratch = Scratch::bare();
    scratch.measure(&suite("run = ['/bin/sleep', 0.05]", "")).exits(0);
    assert!(scratch.open("run").cases[0].value().unwrap() >= 0.05);
}

#[test]
fn a_process_left_behind_is_never_in_a_wall_time() {
    let scratch = Scratch::bare();
    let keys = "run = ['/bin/sh', '-c', '/bin/sleep 30 &']";
    scratch.measure(&suite(keys, "")).exits(1).says("left a process running");
    assert_eq!(scratch.open("run").cases[0].value(), None);
}

#[test]
fn colours_are_no_part_of_the_output() {
    let scratch = Scratch::bare();
    scratch.write("printed", "Time: \x1b[1;32m1.5\x1b[0m");
    let keys = r"run = ['/bin/cat', 'printed']
        time = { pattern = 'Time: \D*([\d.]+)', unit = 's' }";
    scratch.measure(&suite(keys, "")).exits(0);
    assert_eq!(scratch.open("run").cases[0].value(), Some(1.5));
}

#[test]
fn endless_output_is_refused() {
    Scratch::bare().measure(&suite("run = ['/usr/bin/yes']", "")).exits(1).says("more than 64 MiB");
}

#[test]
fn values_reach_the_program_as_they_are_in_the_suites_folder() {
    let scratch = Scratch::bare();
    scratch.write("study/note.sh", r#"printf '%s|' "$@" > seen"#);
    let keys =
        "run = ['/bin/sh', 'note.sh', '{text}', '{{}}']\nparameters = { text = 'a b; $(c) *' }";
    scratch.write("study/suite.toml", suite(keys, ""));
    scratch.run(&["check", "study/suite.toml"]).exits(0);
    scratch.run(&["run", "study/suite.toml", "--dry-run"]).exits(0);
    assert!(!scratch.path("study/seen").exists());
    scratch.run(&["run", "study/suite.toml", "--out", "run"]).exits(0);
    assert_eq!(std::fs::read_to_string(scratch.path("study/seen")).unwrap(), "a b; $(c) *|{}|");
}

#[test]
fn a_run_that_goes_wrong_gets_no_timing() {
    let cases = [
        ("echo validates t=1; exit 3", Status::Failed, "exit status: 3"),
        ("echo validates", Status::Failed, "nothing in its output matches"),
        ("echo ERROR t=1", Status::WrongAnswer, "> ERROR t=1"),
        (
            "test -e once || echo validates; : > once; echo t=1",
            Status::WrongAnswer,
            "did not print",
        ),
        ("/bin/sleep 60", Status::TimedOut, "time limit"),
    ];
    for (script, status, cause) in cases {
        let scratch = Scratch::bare();
        let keys = format!(
            "run = ['/bin/sh', '-c', '{script}']\nexpect = 'validates'\n\
             time = {{ pattern = 't=(\\S+)', unit = 's' }}"
        );
        let limit = if status == Status::TimedOut { "measure.time_limit = '1s'" } else { "" };
        scratch.measure(&suite(&keys, limit)).exits(1).says(cause);
        let result = &scratch.open("run").cases[0];
        assert_eq!((result.status(), result.value()), (status, None), "{script}");
    }
    Scratch::bare().measure(&suite("run = ['stencil']", "")).exits(1).says("start with ./");
}

#[test]
fn mistakes_are_shown_at_their_line() {
    let cases = [
        ("run = './stencil 10 100'", "no shell splits"),
        ("run = ['a', '{size}']", "unknown name `size`"),
        ("run = ['a', '{1']", "no partner"),
        ("parameters = { tile = 1 }\nrun = ['a']", "never gets this value"),
        ("time = { pattern = 'time (s): (.+)', unit = 's' }\nrun = ['a']", "has 2 groups"),
        ("time = { pattern = '(', unit = 's' }\nrun = ['a']", "not a regular expression"),
        ("time = { pattern = '(.+)', unit = 'GB/s' }\nrun = ['a']", "unknown unit of time"),
        ("rate = { pattern = '(.+)', unit = 'ms' }\nrun = ['a']", "a time goes in `time`"),
        ("expect = 'ok|'\nrun = ['a']", "prints nothing"),
    ];
    for (keys, cause) in cases {
        Scratch::bare().measure(&suite(keys, "")).exits(2).says(cause).says("suite.toml:6:");
    }
}

#[test]
#[ignore = "needs GNU dd"]
fn the_example_runs() {
    let scratch = Scratch::with_toolchains();
    scratch.run(&["run", &shipped("examples/command/suite.toml"), "--out", "run"]).exits(0);
    let statuses: Vec<_> = scratch.rows("run").iter().map(|row| row["status"].clone()).collect();
    assert_eq!(statuses, ["ok"; 3]);
}
