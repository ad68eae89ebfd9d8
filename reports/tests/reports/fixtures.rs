//! Made-up runs with the shape of real ones. Only [`recorded`] was measured.

use records::{
    Cache, Case, CaseResult, Compiler, Device, DeviceKind, Experiment, Manifest, Origin, Outcome,
    Quantity, Run, Seconds, Session, Settings, Setup, Stage, Status, SuiteFile, Value, WallTime,
    Work,
};
use reports::{Format, Templates};

/// Text that is markup, a formula or a path in at least one format.
pub const AWKWARD: [&str; 12] = [
    "gemm<float, 32>",
    "50% a_b & #1 {x}",
    "[first] Gélvez Are\u{301}valo",
    "=1+cmd|' /C calc'!A0",
    "</script><img src=x onerror=alert(1)>",
    r"\input{/etc/passwd} $x^2$ ~ \\",
    "../../outside",
    "*bold* _it_ `code` | pipe",
    "line\nbreak\u{1b}[31m\u{0}",
    "行列 λ 🚀 Ħ",
    "{{ 7 * 7 }} << 6 * 7 >> --x",
    "AVeryLongNameWithNoPlaceToBreakItAVeryLongNameWithNoPlaceToBreakItAVeryLongNameWithNoPlaceToBreakItAVeryLongNameWithNoPlaceToBreakIt",
];

const TARGETS: [(&str, &str, f64); 2] = [("cuda", "nvrtc", 1.0), ("sycl", "driver", 1.25)];

pub fn render(run: &Run, format: Format) -> String {
    reports::report(std::slice::from_ref(run), format, &Templates::default()).unwrap().text
}

/// `a=1 b=star`.
pub fn settings(text: &str) -> Settings {
    let pairs = text.split_whitespace().filter_map(|pair| pair.split_once('='));
    let value = |text: &str| text.parse().map_or_else(|_| text.into(), Value::Int);
    pairs.map(|(name, text)| (name.to_owned(), value(text))).collect()
}

pub fn empty_run(kind: DeviceKind) -> Run {
    let mut manifest = Manifest::new("Made-up figures", Origin::Measured);
    manifest.started = "2027-01-02T03:04:05.000Z".into();
    let mut run = Run::new(manifest);
    let name = if kind == DeviceKind::Gpu { "Made-up GPU 80GB" } else { "Made-up CPU" };
    let compiler = Compiler { name: "cc".into(), version: "1.0".into(), flags: vec!["-O3".into()] };
    run.setups.push(Setup {
        device: Device { name: name.into(), kind, memory_bytes: 80 << 30, ..Device::default() },
        compiler: Some(compiler),
        route: None,
    });
    let (total, measuring, waiting) = (Seconds(100.0), Seconds(75.0), Seconds(25.0));
    let wall = WallTime { total, measuring, waiting, ..WallTime::default() };
    run.sessions.push(Session { complete: true, wall });
    run
}

/// Starts an experiment, and returns the pattern of its cases.
pub fn experiment(run: &mut Run, name: &str, workload: &str, reference: Option<&str>) -> Case {
    run.manifest.experiments.push(Experiment {
        name: name.into(),
        workload: workload.into(),
        description: format!("What {name} asks."),
        reference: reference.map(Into::into),
        ..Experiment::default()
    });
    Case {
        experiment: name.into(),
        workload: workload.into(),
        variant: "published".into(),
        backend: "cuda".into(),
        toolchain: "nvrtc".into(),
        cache: Some(Cache::Cold),
        planned_rounds: 5,
        ..Case::default()
    }
}

pub fn at(pattern: &Case, problem: &str, parameters: &str) -> Case {
    Case { problem: settings(problem), parameters: settings(parameters), ..pattern.clone() }
}

/// Adds a case whose median round has the median sample `value`.
pub fn add(run: &mut Run, mut case: Case, value: f64) -> &mut CaseResult {
    if case.name.is_empty() {
        case.name = case.label();
    }
    let round = |round: u32| {
        let middle = value * (1.0 + [0.0, 0.004, -0.004, 0.008, -0.008][round as usize % 5]);
        let samples = [0.99, 0.995, 1.0, 1.01, 1.05].map(|factor| factor * middle);
        (round, Outcome::measured(samples.into()))
    };
    let rounds = (0..case.planned_rounds).map(round).collect();
    run.cases.push_mut(CaseResult { case, rounds, stale: false })
}

pub fn add_failure(run: &mut Run, case: Case, status: Status, message: &str) {
    add(run, case, 1.0).rounds = vec![(0, Outcome::without_timing(status, message))];
}

fn on_both(pattern: &Case) -> impl Iterator<Item = (Case, f64)> {
    TARGETS.into_iter().map(|(backend, toolchain, slowdown)| {
        (Case { backend: backend.into(), toolchain: toolchain.into(), ..pattern.clone() }, slowdown)
    })
}

pub fn recorded() -> Run {
    reference_data::recorded_run("h100").unwrap().unwrap()
}

/// An experiment of every kind.
pub fn paper() -> Run {
    let mut run = empty_run(DeviceKind::Gpu);
    let text = "[measure]\nrounds = 5\n".into();
    run.manifest.suite = Some(SuiteFile { file_name: "a.toml".into(), text, ..Default::default() });
    for part in [tiles, sizes, tuning_space, convolution, occupancy, synchronization] {
        part(&mut run);
    }
    run
}

/// CUDA takes `1 + 32 / tile²` ms, and SYCL a quarter longer.
pub fn tiles(run: &mut Run) {
    let mut pattern = experiment(run, "tiles", "prk-stencil", Some("prk-a100"));
    pattern.work = Work { flop: Some(2_235_522_240.0), bytes: Some(2.558e9) };
    let problem = "n=8000 radius=4 shape=star type=f64";
    for (pattern, slowdown) in on_both(&pattern) {
        for (mapping, penalty) in [("published", 1.0), ("fair", 0.8)] {
            for tile in [1, 2, 4, 8, 16, 32] {
                let case = at(&pattern, problem, &format!("tile={tile} mapping={mapping}"));
                add(run, case, 1e-3 * (1.0 + 32.0 / f64::from(tile * tile)) * slowdown * penalty);
            }
        }
        add(
            run,
            Case { variant: "tuned".into(), ..at(&pattern, problem, "rows=8") },
            7e-4 * slowdown,
        );
    }
}

fn square(pattern: &Case, n: u32, parameters: &str) -> (Case, f64) {
    let flop = 2.0 * f64::from(n).powi(3);
    let case = at(pattern, &format!("m={n} n={n} k={n}"), parameters);
    let work = Work { flop: Some(flop), bytes: Some(12.0 * f64::from(n * n)) };
    (Case { work, ..case }, flop / 4e13 + 2e-5)
}

pub fn sizes(run: &mut Run) {
    for (pattern, slowdown) in on_both(&experiment(run, "sizes", "gemm", None)) {
        for (variant, factor) in [("published", 4.0), ("tuned", 1.0)] {
            for n in [256, 512, 1024, 2048, 4096] {
                let (case, time) = square(&pattern, n, "bm=32");
                let case = Case { variant: variant.into(), is_default: true, ..case };
                add(run, case, time * factor * slowdown);
            }
        }
    }
}

/// The screening times are half of what the finalists confirm, so that quoting one would show.
pub fn tuning_space(run: &mut Run) {
    let pattern = experiment(run, "space", "gemm", Some("bayesian-autotuning"));
    for (pattern, slowdown) in on_both(&pattern) {
        for n in [1024, 2048, 4096] {
            for index in 0..27 {
                let (bm, bk, tm) = (32 << (index % 3), 8 << (index / 3 % 3), 1 << (index / 9));
                let (case, time) = square(&pattern, n, &format!("bk={bk} bm={bm} tm={tm}"));
                let time = time
                    * slowdown
                    * (4.0 / f64::from(tm) + 32.0 / f64::from(bm) + 0.4 / f64::from(bk));
                let point = Case { stage: Stage::Screening, planned_rounds: 1, ..case.clone() };
                if (bm, tm) == (128, 1) {
                    add_failure(run, point, Status::LaunchFailed, "too many threads");
                    continue;
                }
                add(run, point, time / 2.0);
                if index == 0 || index == 26 {
                    add(run, Case { stage: Stage::Finalist, is_default: index == 0, ..case }, time);
                }
            }
        }
    }
}

pub fn convolution(run: &mut Run) {
    let pattern = experiment(run, "filters", "convolution", Some("specialization-constants"));
    for (pattern, slowdown) in on_both(&pattern) {
        for filter in ["sobel", "dense"] {
            for (mode, time) in [("argument", 4e-5), ("specialized", 4e-5), ("literal", 3e-5)] {
                let problem = format!("rows=3840 columns=2160 filter={filter}");
                let case = at(&pattern, &problem, &format!("coefficients={mode}"));
                for (_, outcome) in &mut add(run, case, time * slowdown).rounds {
                    outcome.costs.compile = Seconds(0.05);
                    if mode == "specialized" {
                        outcome.facts.insert("specialization".into(), "emulated".into());
                    }
                }
            }
        }
    }
}

pub fn occupancy(run: &mut Run) {
    let pattern = experiment(run, "limits", "occupancy", Some("kokkos-occupancy"));
    for kernel in ["recurrence", "traversal"] {
        let problem = format!("kernel={kernel} points=1000000");
        for percent in (5..=100).step_by(5) {
            let case = at(&pattern, &problem, &format!("occupancy={percent}"));
            if percent % 20 == 15 {
                add_failure(run, case, Status::Merged, "the same launch as another setting");
                continue;
            }
            let share = f64::from(percent) / 100.0;
            for (_, outcome) in &mut add(run, case, 1e-3 * (0.2 / share + share)).rounds {
                let blocks = (share * 16.0).ceil();
                outcome.metrics.insert("resident_blocks".into(), blocks);
                outcome.metrics.insert("achieved_occupancy".into(), blocks / 0.16);
            }
        }
        for (mode, time) in [("untuned", 1.2), ("online", 1.0), ("cached", 0.9)] {
            add(run, at(&pattern, &problem, &format!("tuning={mode}")), time);
        }
    }
}

pub fn synchronization(run: &mut Run) {
    let mut pattern = experiment(run, "primitives", "sync", Some("syncperformance"));
    pattern.quantity = Quantity::CycleDifference;
    let tests = [
        ("cuda_syncthreads", &["int"][..], &[1][..], 22.0),
        ("cuda_shfl_sync", &["int", "ull", "float", "double"], &[1], 25.0),
        ("cuda_atomicadd_array_v2", &["int", "ull", "float", "double"], &[1, 4, 32], 6.0),
        ("cuda_threadfence_block_array", &["int", "double"], &[1, 32], -0.02),
    ];
    for (test, types, strides, base) in tests {
        for (rank, kind) in (1..).zip(types) {
            for (stride, blocks) in strides.iter().flat_map(|stride| [(stride, 1), (stride, 132)]) {
                for threads in (0..=10).map(|power| 1 << power) {
                    let problem = format!(
                        "test={test} type={kind} stride={stride} blocks={blocks} threads={threads}"
                    );
                    let load = f64::from(threads * stride * blocks * rank) / 300.0;
                    add(run, at(&pattern, &problem, ""), base * (1.0 + load));
                }
            }
        }
    }
}

/// Awkward text wherever a user can put text.
pub fn awkward() -> Run {
    let mut run = empty_run(DeviceKind::Gpu);
    run.manifest.title = AWKWARD.join(" ");
    run.manifest.filter = Some(AWKWARD[5].into());
    let text = format!("\\end{{document}}\n```\n{}", AWKWARD.join("\n"));
    run.manifest.suite =
        Some(SuiteFile { file_name: AWKWARD[1].into(), text, ..Default::default() });
    run.setups[0].device.name = AWKWARD[1].into();
    for name in AWKWARD {
        let pattern = experiment(&mut run, name, name, None);
        for (size, variant) in (1..).zip([name, name, name, "plain"]) {
            let problem = [(name.to_owned(), Value::Int(size))].into();
            let name = if size == 1 { name.to_owned() } else { String::new() };
            add(&mut run, Case { name, variant: variant.into(), problem, ..pattern.clone() }, 1e-3);
        }
        add_failure(
            &mut run,
            Case { variant: "wrong".into(), ..pattern },
            Status::WrongAnswer,
            name,
        );
    }
    run
}

/// A table that is too long for a page and too wide for its line, and bars with long names.
pub fn imported() -> Run {
    let mut run = empty_run(DeviceKind::Unknown);
    run.manifest.origin = Origin::Imported { program: "CSV".into(), file: "times.csv".into() };
    for (index, name) in (1..=100).zip(AWKWARD.iter().cycle()) {
        let experiment = if index <= 8 { "few" } else { "many" }.into();
        let case = Case {
            name: format!("{name}/{index}"),
            experiment,
            planned_rounds: 3,
            ..Case::default()
        };
        add(&mut run, case, 1e-8 * 1.2f64.powi(index));
    }
    run
}
