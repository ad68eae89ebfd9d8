//! Runs with known answers.

use records::*;

/// Five rounds whose median is 1.
pub const STEADY: [f64; 5] = [1.0, 1.002, 0.998, 1.001, 0.999];
pub const NOISY: [f64; 5] = [1.0, 1.6, 0.6, 1.3, 0.8];

pub fn on(device: &str) -> Run {
    let mut run = Run::new(Manifest::new("test", Origin::Measured));
    for route in [None, Some(Route::Driver), Some(Route::Runtime)] {
        let device = Device { name: device.to_owned(), ..Device::default() };
        run.apply(Entry::Setup(Setup { device, compiler: None, route })).unwrap();
    }
    run
}

fn settings(text: &str) -> Settings {
    let setting = |pair: &str| {
        let (name, value) = pair.split_once('=').unwrap();
        (name.to_owned(), value.parse::<i64>().map_or(value.into(), Value::Int))
    };
    text.split_whitespace().map(setting).collect()
}

/// From `workload/variant/target/problem/parameters`, with `*` in front for a default.
pub fn case(label: &str) -> Case {
    let parts: Vec<&str> = label.trim_start_matches('*').split('/').collect();
    let (backend, toolchain) = parts[2].split_once(':').unwrap_or((parts[2], ""));
    Case {
        name: label.to_owned(),
        experiment: parts[0].to_owned(),
        workload: parts[0].to_owned(),
        variant: parts[1].to_owned(),
        backend: backend.to_owned(),
        toolchain: toolchain.to_owned(),
        problem: settings(parts[3]),
        parameters: settings(parts[4]),
        is_default: label.starts_with('*'),
        setup: usize::from(backend == "sycl") + usize::from(toolchain == "acpp"),
        ..Case::default()
    }
}

pub fn add_outcomes(
    run: &mut Run,
    case: Case,
    outcomes: impl IntoIterator<Item = Outcome>,
) -> usize {
    let index = run.cases.len();
    run.apply(Entry::Case(case)).unwrap();
    for (round, outcome) in (0..).zip(outcomes) {
        run.apply(Entry::Round(Round { case: index, round, outcome })).unwrap();
    }
    index
}

pub fn add_rounds(run: &mut Run, case: Case, seconds: f64, scatter: &[f64]) -> usize {
    add_outcomes(run, case, scatter.iter().map(|factor| Outcome::measured(vec![seconds * factor])))
}

pub fn with(device: &str, cases: &[(&str, f64)]) -> Run {
    let mut run = on(device);
    for (label, seconds) in cases {
        add_rounds(&mut run, case(label), *seconds, &STEADY);
    }
    run
}

pub fn add_search(run: &mut Run, strategy: &str, space_size: u64, traces: Vec<Vec<usize>>) {
    let budget = traces[0].len() as u32;
    let traces = (0..).zip(traces).map(|(seed, evaluations)| Trace { seed, evaluations }).collect();
    let search = Search {
        strategy: strategy.to_owned(),
        budget,
        mode: SearchMode::Replayed,
        space_size,
        traces,
    };
    run.apply(Entry::Search(search)).unwrap();
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{found}, not {expected}");
}
