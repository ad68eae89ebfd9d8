//! The order of a round: shuffled, so that a drifting machine favours no case.

use std::collections::BTreeMap;

use kernels::{Lane, Point};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use records::Settings;

/// The cases of each lane in their order.
///
/// Cases of one problem stay together, as they share its buffers and reference answer. The GPU
/// comes first: it can measure while compilers still have the host.
pub fn order<'a, T>(
    points: impl Iterator<Item = (T, &'a Point)>,
    seed: u64,
    round: u32,
) -> Vec<(Lane, Vec<T>)> {
    let mut lanes: BTreeMap<Lane, BTreeMap<(&str, &Settings), Vec<T>>> = BTreeMap::new();
    for (case, point) in points {
        lanes
            .entry(point.target.lane())
            .or_default()
            .entry((&point.workload, &point.problem))
            .or_default()
            .push(case);
    }
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(round.into());
    let shuffle = |(lane, problems): (Lane, BTreeMap<_, Vec<T>>)| {
        let mut problems: Vec<Vec<T>> = problems.into_values().collect();
        problems.shuffle(&mut random);
        problems.iter_mut().for_each(|cases| cases.shuffle(&mut random));
        (lane, problems.into_iter().flatten().collect())
    };
    lanes.into_iter().map(shuffle).collect()
}
