//! What a proposal costs, over searches of 200 evaluations.

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use tuning::{DEFAULT_STRATEGY, Parameter, Plan, STRATEGIES, Search, Space, Values};

const EVALUATIONS: usize = 200;

/// Axes of sizes, with one combination in four invalid.
fn space(lengths: &[usize]) -> Space {
    let parameter = |length: &usize| Parameter {
        name: String::new(),
        values: Values::Ordered((1..=*length).map(|step| 8.0 * step as f64).collect()),
    };
    let is_valid = |indices: &[usize]| indices.iter().sum::<usize>() % 4 != 0;
    support::space_of(lengths.iter().map(parameter).collect(), is_valid)
}

fn cost(space: &Space, point: usize) -> Option<f64> {
    let waves =
        space.indices(point).enumerate().map(|(axis, at)| ((axis + 1) as f64 * at as f64).sin());
    (!point.is_multiple_of(17)).then(|| waves.sum::<f64>().exp())
}

/// The time of each proposal of one search. The first includes setting the search up.
fn proposal_times(space: &Space, strategy: &str, seed: u64) -> Vec<Duration> {
    let mut times = Vec::with_capacity(EVALUATIONS);
    let mut since = Instant::now();
    let plan = Plan { strategy, budget: EVALUATIONS, seed };
    let mut search = Search::new(space, plan).expect("a listed strategy");
    while let Some(point) = search.ask() {
        times.push(since.elapsed());
        let cost = cost(space, point);
        since = Instant::now();
        search.tell(cost);
    }
    times
}

fn proposals(criterion: &mut Criterion) {
    for lengths in [&[5, 5, 4, 4, 3, 3, 2, 2, 2][..], &[16, 12, 10, 8, 5, 3, 3, 2]] {
        let space = space(lengths);
        let mut group = criterion.benchmark_group(format!("{} points", space.size()));
        group.sample_size(10).warm_up_time(Duration::from_millis(200));
        group.sampling_mode(SamplingMode::Flat).measurement_time(Duration::from_secs(1));
        let searches = |strategy, count| {
            (0..count).map({
                let space = &space;
                move |seed| proposal_times(space, strategy, seed)
            })
        };
        group.bench_function("slowest proposal of the default", |bencher| {
            let slowest = |times: Vec<Duration>| times.into_iter().max();
            bencher
                .iter_custom(|count| searches(DEFAULT_STRATEGY, count).filter_map(slowest).sum());
        });
        group.throughput(Throughput::Elements(EVALUATIONS as u64));
        for strategy in STRATEGIES {
            group.bench_function(
                format!("{EVALUATIONS} proposals of {}", strategy.name),
                |bencher| {
                    bencher.iter_custom(|count| searches(strategy.name, count).flatten().sum());
                },
            );
        }
        group.finish();
    }
}

criterion_group!(benches, proposals);
criterion_main!(benches);
