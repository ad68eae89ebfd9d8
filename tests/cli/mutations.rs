//! Good input, mutated, gives a result or an error, and never a panic.
//!
//! `PROPTEST_CASES` makes each of these a longer fuzzing pass.

use std::fs;

use analysis::gate::{self, Options};
use analysis::history::Night;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use records::{Run, SuiteFile};
use reports::{Format, Templates};
use suite::{Plan, Selection, Suite};

use crate::support::{Scratch, shipped};

const NUMBERS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "7",
    "-1",
    "0.5",
    "1025",
    "65536",
    "2147483647",
    "2147483648",
    "4294967295",
    "4294967296",
    "9223372036854775807",
    "18446744073709551615",
    "1e308",
    "5e-324",
];
const OTHERS: &[&str] = &[
    "",
    "nan",
    "inf",
    "null",
    "true",
    "[]",
    "{}",
    "\"",
    "\n",
    "\r",
    "\t",
    "\0",
    ",",
    "é",
    "𝔸\u{301}",
    "{n}",
    "ok",
    "finalist",
];

const SUITES: [&str; 6] = [
    include_str!("../../examples/command/suite.toml"),
    include_str!("../../examples/vector-add/suite.toml"),
    r#"seed = 3
[measure]
rounds = 2
precision = "2%"
rest = 1
time_cap = "5ms"
[[experiment]]
name = "a"
workload = "gemm"
variants = ["published", "tuned", "tensor", "vendor"]
problem = { m = 64, n = [8, 96], k = 32 }
constraints = ["ceil_div(n, 4) ** 2 > 1 or not m // 3 == 2"]
[[experiment]]
name = "b"
workload = "gemm"
space = { bm = [32, 64], bn = 32, bk = 8, tm = [2, 4], tn = 2, occupancy = 50 }
search = { strategies = ["bayes", "random"], budgets = [2, 3], seeds = 2, confirm = 2 }
without_gpu.problem = { n = 16 }"#,
    r#"[[experiment]]
name = "a"
workload = "prk-stencil"
variants = ["published", "tuned"]
problem = { n = 100, radius = 2, shape = "star", iterations = 3 }
sweep = { tile = [4, 8] }
[[experiment]]
name = "b"
workload = "jacobi"
variants = ["published", "tuned"]
problem = { rows = 40, columns = 50, sweeps = 4 }
sweep = { bm = 16, bn = 32, bk = 1, tm = 2, tn = 2, depth = 2, threads_x = 16 }"#,
    r#"[[experiment]]
name = "a"
workload = "convolution"
variants = ["published", "tuned"]
problem = { rows = 9, columns = 33, filter = ["sobel", "1/16 1 1; 1 4 1; 1 1 0.5"] }
[[experiment]]
name = "b"
workload = "copy"
problem.bytes = 4096
[[experiment]]
name = "c"
workload = "probe"
space.microseconds = [1, 2.5]
online = { launches = 40, window = 4, budget = 3 }"#,
    r#"[[experiment]]
name = "a"
workload = "sync"
backends = ["cuda", "sycl"]
problem = { blocks = 2, threads = [32, "1..4"], stride = 1 }
sweep.repeats = 4
[slurm]
shards = 2
time_limit = "2h""#,
];

const RESULT_FILES: [&str; 7] = [
    "case,round,time_ms\na,1,1.5\na,2,2.5\nb,1,4.5\nb,2,4.0\n",
    r#"{"context": {"num_cpus": 2, "mhz_per_cpu": 3000}, "benchmarks": [
        {"name": "a/8", "real_time": 2, "time_unit": "ms", "iterations": 5, "bytes_per_second": 9},
        {"name": "b_mean", "run_name": "b", "run_type": "aggregate", "aggregate_name": "mean",
         "repetitions": 9, "real_time": 4, "time_unit": "us"}]}"#,
    r#"{"results": [{"command": "a", "times": [1, 2, 3], "exit_codes": [0, 0, 0], "parameters": {"n": "7"}}]}"#,
    r#"{"meta": {"version": {"json": {"major": 1}}}, "devices": [], "benchmarks": [{"name": "a", "states": [
        {"name": "Device=0", "summaries": [{"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "2"}]}]}]}]}"#,
    "BabelStream\nNumber of elements: 1048576\nPrecision: float\nArray size: 4.0 MiB\n\
     Function    MiB/s       Min (sec)   Max         Average\nCopy        16000.000   0.00050     0.00060     0.00055\n",
    "function,num_times,n_elements,sizeof,max_mbytes_per_sec,min_runtime,max_runtime,avg_runtime\n\
     Dot,100,1000000,8,16,1,2,1.5\n",
    "Parallel Research Kernels\nC++11 Stencil execution\nGrid size = 100\nRadius of stencil = 2\n\
     Solution validates\nRate (MFlops/s): 10 Avg time (s): 0.125\n",
];

/// Most keep the text well-formed, so that they reach the code behind the parser.
#[derive(Clone, Debug)]
enum Mutation {
    Number(Index, &'static str),
    Token(Index, &'static str),
    DropLine(Index),
    CopyLine(Index, Index),
}

fn mutations() -> impl Strategy<Value = Vec<Mutation>> {
    let at = any::<Index>;
    let one = prop_oneof![
        8 => (at(), select(NUMBERS)).prop_map(|(at, text)| Mutation::Number(at, text)),
        2 => (at(), select(OTHERS)).prop_map(|(at, text)| Mutation::Token(at, text)),
        2 => at().prop_map(Mutation::DropLine),
        1 => (at(), at()).prop_map(|(from, to)| Mutation::CopyLine(from, to)),
    ];
    prop::collection::vec(one, 1..4)
}

/// Words and numbers, and each character between them.
fn tokens(text: &str) -> Vec<&str> {
    let is_mark = |character: char| !character.is_alphanumeric() && !"._-".contains(character);
    let pieces = text.split_inclusive(is_mark);
    let parted = pieces
        .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.find(is_mark).unwrap_or(0))));
    parted.filter(|token| !token.is_empty()).collect()
}

fn mutate(text: &str, mutations: &[Mutation]) -> String {
    mutations.iter().fold(text.to_owned(), |text, mutation| {
        let mut parts = match mutation {
            Mutation::Number(..) | Mutation::Token(..) => tokens(&text),
            _ => text.split_inclusive('\n').collect(),
        };
        parts.push("");
        match mutation {
            Mutation::Number(at, number) => {
                let mut numbers: Vec<_> =
                    parts.iter_mut().filter(|part| part.parse::<f64>().is_ok()).collect();
                if !numbers.is_empty() {
                    **at.get_mut(&mut numbers) = number;
                }
            }
            Mutation::Token(at, token) => *at.get_mut(&mut parts) = token,
            Mutation::DropLine(at) => *at.get_mut(&mut parts) = "",
            Mutation::CopyLine(from, to) => parts.insert(to.index(parts.len()), *from.get(&parts)),
        }
        parts.concat()
    })
}

fn plan(text: String) -> anyhow::Result<()> {
    let file = SuiteFile { text, ..SuiteFile::default() };
    let suite = Suite::parse(file, shipped("examples/vector-add").as_ref())?;
    for has_gpu in [true, false] {
        let selection = Selection::everything(&suite, has_gpu);
        let plan = Plan::new(&suite, &selection)?;
        assert_eq!(Plan::check(&suite, &selection).ok(), Some(plan.case_count()));
        for shard in plan.split(2) {
            shard.possible_cases().take(50).for_each(|planned| drop(planned.jobs()));
        }
    }
    Ok(())
}

/// Everything that reads a run, in one of the report formats.
fn read_in_every_way(original: Run, run: Run, format: Format) {
    reports::summary(&run);
    reports::best::header(&run);
    reports::report(std::slice::from_ref(&run), format, &Templates::default()).unwrap();
    let parts = [original, run].map(|run| (String::new(), run));
    records::missing_shards(&parts[1..]);
    drop(records::merge(parts.to_vec()));
    let [base, new] = parts.map(|(name, run)| Night::new(name, run));
    if let Ok(comparison) = gate::compare(&[base], &new, &Options::default()) {
        reports::render::text(&reports::comparison::document(&comparison, usize::MAX));
    }
}

fn any_format() -> impl Strategy<Value = Format> {
    select(&[Format::Html, Format::Latex, Format::Markdown, Format::Csv, Format::Json][..])
}

fn import(text: &str) -> Option<Run> {
    let scratch = Scratch::bare();
    scratch.write("results", text);
    analysis::import::read(&[scratch.path("results")]).ok().map(|imported| imported.run)
}

#[test]
fn what_is_mutated_is_good_to_begin_with() {
    SUITES.into_iter().for_each(|suite| plan(suite.to_owned()).unwrap());
    RESULT_FILES.into_iter().for_each(|text| assert!(import(text).is_some(), "{text}"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn suites(suite in select(&SUITES[..]), mutations in mutations()) {
        if let Err(error) = plan(mutate(suite, &mutations)) {
            prop_assert!(error.to_string().contains(" | "), "no place is shown in: {error}");
        }
    }

    #[test]
    fn run_folders(in_log in prop::bool::weighted(0.8), mutations in mutations(), format in any_format()) {
        let (scratch, fixture) = (Scratch::bare(), shipped("tests/fixtures/format-1"));
        for (name, is_mutated) in [("run.json", !in_log), ("results.jsonl", in_log)] {
            let text = fs::read_to_string(format!("{fixture}/{name}")).unwrap();
            scratch.write(name, if is_mutated { mutate(&text, &mutations) } else { text });
        }
        if let Ok(run) = Run::open(&scratch.path("")) {
            read_in_every_way(Run::open(fixture.as_ref()).unwrap(), run, format);
        }
    }

    #[test]
    fn result_files(text in select(&RESULT_FILES[..]), mutations in mutations(), format in any_format()) {
        if let Some(run) = import(&mutate(text, &mutations)) {
            let scratch = Scratch::bare();
            run.save(&scratch.path("run")).unwrap();
            read_in_every_way(import(text).unwrap(), scratch.open("run"), format);
        }
    }
}
