//! Input past a stated limit is refused before it can use much memory or time.

use std::fs::File;
use std::os::unix::process::CommandExt;

use crate::support::{Finished, Scratch, shipped};

const GEMM: &str = "[[experiment]]\nname = 'g'\nworkload = 'gemm'\n";

fn capped(scratch: &Scratch, arguments: &[&str]) -> Finished {
    capped_at(512, scratch, arguments)
}

fn capped_at(mib: u64, scratch: &Scratch, arguments: &[&str]) -> Finished {
    let cap = move || {
        for (resource, most) in [(libc::RLIMIT_AS, mib << 20), (libc::RLIMIT_CPU, 5)] {
            // SAFETY: the call is safe between fork and exec, and the limit outlives it.
            unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
        }
        Ok(())
    };
    let mut command = scratch.command(arguments);
    // SAFETY: the closure neither allocates nor locks.
    Finished::of(unsafe { command.pre_exec(cap) })
}

fn check(scratch: &Scratch, suite: &str) -> Finished {
    scratch.write("suite.toml", suite);
    capped(scratch, &["check", "suite.toml"])
}

fn up_to(last: u32) -> String {
    format!("{:?}", (1..=last).collect::<Vec<_>>())
}

fn list_of(item: &str, count: usize) -> String {
    format!("[{}]", vec![item; count].join(",\n"))
}

#[test]
fn a_suite_past_a_limit_is_refused_quickly() {
    let (many, some) = (up_to(200), up_to(70));
    let tables = |count| list_of("{ tm = 1 }", count);
    let excesses = [
        (format!("space = {{ bm = {many}, bn = {many}, bk = {many} }}"), "2000000 combinations"),
        (
            format!("problem = {{ m = {many}, n = {many} }}\nspace.bm = {many}"),
            "2000000 combinations",
        ),
        (
            format!("problem = {{ m = {many}, n = {many} }}\nsweep.tm = {}", list_of("1", 5000)),
            "2000000 combinations",
        ),
        (format!("problem = {{ m = {some}, n = {some}, k = {some} }}"), "200000 cases"),
        (
            format!("problem.n = {some}\nsearch = {{ seeds = 1000, budgets = {some} }}"),
            "10000000 evaluations",
        ),
        (format!("sweep = {}\nspace = {}", tables(2000), tables(2000)), "200000 values"),
        (format!("sweep = {}\nspace.bm = {}", tables(2000), list_of("1", 20_000)), "200000 values"),
        (format!("variants = {}", list_of("'tuned'", 101)), "at most 100 values"),
        (format!("search.budgets = {many}"), "at most 100 values"),
        (format!("constraints = {}", list_of("'n > 0'", 101)), "at most 100 values"),
        (format!("constraints = '{}n > 0'", "(".repeat(65)), "64 deep"),
        (format!("constraints = '{}n > 0'", "n+".repeat(1000)), "2000 characters"),
        (format!("problem.n = {}", "[".repeat(100_000)), "suite.toml:4"),
        ("measure.rounds = 10_001".to_owned(), "from 1 to 10000"),
        ("# padding\n".repeat(500_000), "limit of 4 MiB"),
    ];
    let scratch = Scratch::bare();
    for (lines, limit) in excesses {
        check(&scratch, &format!("{GEMM}{lines}")).exits(2).says(limit);
    }
}

#[test]
fn cases_that_cannot_be_counted_by_multiplying_are_refused_in_little_memory() {
    let (scratch, some) = (Scratch::bare(), up_to(500));
    let own = "[command.own]\nrun = ['a', '{x + y}']\nparameters = { x = 1, y = 1 }\n\
               [[experiment]]\nname = 'c'\nworkload = 'own'\n";
    let values = format!("{{ x = {some}, y = {some} }}");
    for lines in ["constraints = 'x > 1'\nsweep", "search.mode = 'replay'\nspace"] {
        scratch.write("suite.toml", format!("{own}{lines} = {values}"));
        capped(&scratch, &["run", "suite.toml", "--dry-run"]).exits(2).says("200000 cases");
    }
    let range = "[[experiment]]\nname = 's'\nworkload = 'sync'\nbackends = 'openmp'\n\
                 problem = { test = 'omp_barrier', threads = '1..500' }";
    check(&scratch, &format!("{range}\nsweep.repeats = {some}")).exits(2).says("200000 cases");
}

#[test]
fn the_longest_expression_is_within_the_stack() {
    let constraint = format!("constraints = '{}n > 0'", "n+".repeat(997));
    check(&Scratch::bare(), &format!("{GEMM}{constraint}")).exits(0);
}

#[test]
fn a_file_past_a_limit_is_refused_quickly() {
    let scratch = Scratch::bare();
    let huge = |name: &str| {
        scratch.write(name, "");
        File::create(scratch.path(name)).unwrap().set_len(1 << 40).unwrap();
    };
    huge("huge.toml");
    capped(&scratch, &["check", "huge.toml"]).exits(2).says("limit of 4 MiB");
    check(&scratch, &format!("{GEMM}reference = 'huge.toml'")).exits(2).says("limit of 16 MiB");
    capped(&scratch, &["import", "huge.toml", "--out", "imported"]).exits(2).says("limit of");

    huge("run/run.json");
    capped(&scratch, &["report", "run"]).exits(2).says("limit of 64 MiB");
    std::fs::copy(shipped("tests/fixtures/format-1/run.json"), scratch.path("run/run.json"))
        .unwrap();
    huge("run/results.jsonl");
    capped_at(2048, &scratch, &["report", "run"]).exits(2).says("longer than 512 MiB");
}

#[test]
fn the_files_of_a_suite_are_limited_together() {
    let scratch = Scratch::bare();
    scratch.write("filter.txt", format!("1 2 3\n4 5 6\n7 8 9{}", " ".repeat(9 << 20)));
    let suite = "[[experiment]]\nname = 'c'\nworkload = 'convolution'\n\
                 problem.filter = ['filter.txt', './filter.txt']";
    check(&scratch, suite).exits(2).says("the suite's files are larger than the limit of 16 MiB");
}
