//! Reading and planning suites: `check`, `list` and `run --dry-run`.

use std::collections::BTreeSet;

use crate::support::{Finished, Scratch, shipped};

const GEMM: &str = "[[experiment]]\nname = \"g\"\nworkload = \"gemm\"\n";

fn check(suite: &str) -> Finished {
    let scratch = Scratch::bare();
    scratch.write("suite.toml", suite);
    scratch.run(&["check", "suite.toml"])
}

fn plan(suite: impl AsRef<[u8]>, more: &[&str]) -> Vec<String> {
    let scratch = Scratch::bare();
    scratch.write("suite.toml", suite);
    let listed = scratch.run(&[&["run", "suite.toml", "--dry-run"], more].concat()).exits(0).stdout;
    assert!(!scratch.path("runs").exists());
    listed.lines().filter_map(|line| Some(line[line.find("  g/")? + 2..].to_owned())).collect()
}

#[test]
fn every_shipped_suite_is_valid() {
    let suites: Vec<_> =
        std::fs::read_dir(shipped("suites")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(suites.len() >= 3);
    for suite in suites {
        Scratch::bare().run(&["check", suite.to_str().unwrap()]).exits(0).prints("valid");
    }
}

#[test]
fn a_mistake_is_shown_at_its_line_with_a_way_out() {
    let mistakes = [
        ("swep = { bm = 32 }", "did you mean `sweep`?"),
        ("variants = [\"publishd\"]", "did you mean `published`?"),
        ("backends = [\"cdua\"]", "did you mean `cuda`?"),
        ("backends = [\"openmp\"]", "it runs on cuda, sycl, cpu"),
        ("backends = []", "add a value"),
        ("problem = { bm = 32 }", "move it to `sweep`"),
        ("problem = { n = [64, 0] }", "a whole number from 1"),
        ("problem = { n = 1.5 }", "a whole number"),
        ("problem = { n = 1, N = 2 }", "twice"),
        ("sweep = { bmm = 32 }", "did you mean `bm`?"),
        ("constraints = [\"bm / tmm < 4\"]", "did you mean `tm`?"),
        ("constraints = [\"bm / (tm - 1) < 4\"]", "divides by zero"),
        ("constraints = [\"bm + 1\"]", "true or false"),
        ("measure = { rounds = 0 }", "from 1 to"),
        ("measure = { time_cap = 5 }", "give it a unit"),
        ("measure = { cache = \"hot\" }", "cold, warm"),
        ("threshold = 2", "\"2%\""),
        ("reference = \"prk-a10\"", "did you mean `prk-a100`?"),
        ("problem = { n = 64", "unclosed"),
        ("variants = “tuned”", "U+201C"),
        ("variants =\u{a0}'tuned'", "U+00A0"),
    ];
    for (line, way_out) in mistakes {
        check(&format!("{GEMM}{line}\n")).exits(2).says("suite.toml:4:").says(line).says(way_out);
    }
    check(&GEMM.replace("gemm", "gem")).exits(2).says("suite.toml:3:").says("did you mean `gemm`?");
    check(&format!("{GEMM}{GEMM}")).exits(2).says("suite.toml:5:").says("name of its own");
    check(&format!("{GEMM}backends = \"cuda\"\nsweep = {{ bm = 128 }}"))
        .exits(2)
        .says("ruled out")
        .says("4096 threads");
    check("").exits(2).says("no experiment");
}

#[test]
fn an_experiment_that_only_a_gpu_can_run_is_valid() {
    check(&GEMM.replace("gemm", "sync")).exits(0).prints(" 0 with no GPU");
}

#[test]
fn the_papers_gemm_space_has_its_published_number_of_points() {
    let space = "backends = \"cuda\"\nsweep = { bm = [32, 64, 128], bn = [32, 64, 128], bk = [8, 16, 32], tm = [1, 2, 4], tn = [1, 2, 4] }\n";
    check(&format!("{GEMM}{space}")).exits(0).prints(" 150 cases");
    check(&format!("{GEMM}{space}constraints = \"(bm / tm) * (bn / tn) <= 512\""))
        .exits(0)
        .prints(" 93 cases");
}

#[test]
fn a_plan_is_the_combinations_that_the_constraints_leave() {
    let suite = format!(
        "{GEMM}problem = [{{ n = [8, 16] }}, {{ n = 8, k = 3 }}, {{ n = 8 }}]\nsweep = {{ tm = [1, 2] }}\nconstraints = \"tm * n <= 16\""
    );
    let case = |problem, tm| format!("g/published/cpu/{problem}/bk=32 bm=32 bn=32 tm={tm} tn=1");
    let expected = [
        case("k=8 m=8 n=8", 1),
        case("k=8 m=8 n=8", 2),
        case("k=16 m=16 n=16", 1),
        case("k=3 m=8 n=8", 1),
        case("k=3 m=8 n=8", 2),
    ];
    assert_eq!(plan(&suite, &[]), expected);
    assert_eq!(plan(&suite, &["--filter", "K=3 M"]), expected[3..]);
}

#[test]
fn check_counts_each_case_of_the_plan_once() {
    let own = "[command.own]\nrun = ['a', '{n}', '{x}']\nproblem.n = 0.5\nparameters.x = 0.5\n\
               [[experiment]]\nname = 'g'\nworkload = 'own'\nmeasure.cache = ['cold', 'warm']\n\
               problem = [{ n = [1, 1.0, 2] }, { n = 2.0 }]\nsweep = [{ x = [3, 3.0] }, { x = [3.0, 4] }]";
    let sizes: Vec<u32> = (1..=50).collect();
    // More than are made without being counted first.
    let large = format!(
        "{GEMM}backends = 'cpu'\nproblem = {{ m = {sizes:?}, n = {sizes:?} }}\nconstraints = 'm != k'"
    );
    for (suite, cases) in [(own, 4), (&large, 2450)] {
        check(suite).exits(0).prints(&format!(" {cases} cases"));
        let names = plan(suite, &[]);
        assert_eq!((names.len(), BTreeSet::from_iter(&names).len()), (cases, cases));
    }
}

#[test]
fn a_suite_saved_on_windows_or_typed_loosely_gives_the_same_plan() {
    let clean = format!(
        "{GEMM}backends = [\"cpu\"]\nproblem = {{ n = [1000, 20] }}\nconstraints = [\"n > 100\"]\n"
    );
    let loose = "\u{feff}[[experiment]]\r\nname=\" g \"\r\nworkload = ' GEMM'\r\n\r\nbackends='CPU '\r\nproblem.N = [1e3, \"20\",]\r\nconstraints = 'N>100'\r\n";
    let utf16: Vec<u8> = loose.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(plan(&clean, &[]).len(), 1);
    assert_eq!(plan(loose, &[]), plan(&clean, &[]));
    assert_eq!(plan(utf16, &[]), plan(&clean, &[]));
}

#[test]
fn a_dry_run_gives_the_memory_needed() {
    let scratch = Scratch::bare();
    scratch.write("suite.toml", format!("{GEMM}problem.n = 1024"));
    // Three matrices of floats and an answer of doubles.
    scratch.run(&["run", "suite.toml", "--dry-run"]).exits(0).prints("20.00 MiB");
}

#[test]
fn list_names_the_workloads_and_strategies() {
    Scratch::bare()
        .run(&["list"])
        .exits(0)
        .prints("prk-stencil")
        .prints("sweep.bm = 32")
        .prints("tpe-flat")
        .prints("prk-a100");
}
