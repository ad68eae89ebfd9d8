//! The gate on 10,000 cases of 10 rounds a side.

#[path = "../tests/analysis/machine.rs"]
mod machine;

use analysis::gate::{Options, compare};
use criterion::{Criterion, criterion_group, criterion_main};

fn ten_thousand_cases(criterion: &mut Criterion) {
    let mut machine = machine::Machine::new(1, 0.01);
    machine.cases = 10_000;
    let (base, new) = ([machine.night(1.0)], machine.night(1.03));
    let mut group = criterion.benchmark_group("gate");
    group.sample_size(10).bench_function("compare/10000", |bencher| {
        bencher.iter(|| compare(&base, &new, &Options::default()))
    });
    group.finish();
}

criterion_group!(benches, ten_thousand_cases);
criterion_main!(benches);
