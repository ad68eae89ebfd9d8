//! The order of a round: shuffled, so that a drifting machine favours no case.

use std::collections::BTreeMap;

use kernels::{Lane, Point};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use records::Settings;

/// The cases of each lane in their order, as the indices that came with the points.
///
/// Cases of one problem stay together, as they share its buffers and reference answer. The GPU
/// comes first: it can measure while compilers still have the host.
pub fn order<'a>(
    points: impl Iterator<Item = (usize, &'a Point)>,
    seed: u64,
    round: u32,
) -> Vec<(Lane, Vec<usize>)> {
    let mut lanes: BTreeMap<Lane, BTreeMap<(&str, &Settings), Vec<usize>>> = BTreeMap::new();
    for (index, point) in points {
        lanes
            .entry(point.target.lane())
            .or_default()
            .entry((&point.workload, &point.problem))
            .or_default()
            .push(index);
    }
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(round.into());
    let shuffle = |(lane, problems): (Lane, BTreeMap<_, Vec<usize>>)| {
        let mut problems: Vec<Vec<usize>> = problems.into_values().collect();
        problems.shuffle(&mut random);
        problems.iter_mut().for_each(|cases| cases.shuffle(&mut random));
        (lane, problems.concat())
    };
    lanes.into_iter().map(shuffle).collect()
}
