//! From a run folder to a finished report, at the size of the paper suite and far beyond it.

#[path = "../tests/reports/fixtures.rs"]
#[expect(dead_code, reason = "the tests use more of it")]
mod fixtures;

use std::cell::LazyCell;
use std::fs;
use std::path::Path;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use records::{Case, DeviceKind, Outcome, Run};
use reports::{Format, Rendered, Templates};

const CASES_IN_EXPERIMENT: u32 = 1000;

/// Sweeps on CUDA and SYCL, with 5 rounds of 20 samples in each case.
fn sweeps(cases: u32) -> Run {
    let mut run = fixtures::empty_run(DeviceKind::Gpu);
    for sweep in 0..cases / CASES_IN_EXPERIMENT {
        let pattern = fixtures::experiment(&mut run, &format!("sweep-{sweep}"), "custom", None);
        for index in 0..CASES_IN_EXPERIMENT {
            let (backend, size, tile) =
                (["cuda", "sycl"][index as usize % 2], index / 2 % 50, index / 100);
            let case = fixtures::at(&pattern, &format!("n={}", 64 + size), &format!("tile={tile}"));
            let result = fixtures::add(&mut run, Case { backend: backend.into(), ..case }, 1.0);
            for (round, outcome) in &mut result.rounds {
                let noise =
                    |sample: u32| f64::from(index * 100 + *round * 20 + sample).sin() / 50.0;
                let samples =
                    (0..20).map(|sample| 1e-5 * f64::from(1 + size + tile) * (1.0 + noise(sample)));
                *outcome = Outcome::measured(samples.collect());
            }
        }
    }
    run
}

fn report(folder: &Path, format: Format) -> Rendered {
    reports::report(&[Run::open(folder).unwrap()], format, &Templates::default()).unwrap()
}

/// The most memory that the process has held since the last call, where Linux tells.
fn peak_memory() -> Option<String> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    fs::write("/proc/self/clear_refs", "5").ok()?;
    status.lines().find_map(|line| Some(line.strip_prefix("VmHWM:")?.trim().to_owned()))
}

fn reports(criterion: &mut Criterion) {
    type MakeRun = fn() -> Run;
    let runs: [(&str, MakeRun); 3] =
        [("paper", fixtures::paper), ("10000", || sweeps(10_000)), ("100000", || sweeps(100_000))];
    let mut group = criterion.benchmark_group("report");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, run) in runs {
        let folder = LazyCell::new(|| {
            let folder = tempfile::tempdir().unwrap();
            run().save(folder.path()).unwrap();
            folder
        });
        for format in [Format::Html, Format::Latex, Format::Csv] {
            let mut peak = None;
            group.bench_function(format!("{format:?}/{name}"), |bencher| {
                let folder = folder.path();
                peak_memory();
                bencher.iter(|| report(folder, format));
                peak = peak.take().or_else(peak_memory);
            });
            if let Some(peak) = peak {
                println!("report/{format:?}/{name}: peak resident memory {peak}");
            }
        }
    }
    group.finish();
}

criterion_group!(benches, reports);
criterion_main!(benches);
