//! The order of a round: shuffled, so that a drifting machine favours no case.

use std::collections::BTreeMap;

use kernels::{Lane, Point};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use records::Settings;

/// The cases of each lane in their order.
///
/// Cases of one problem stay together, as they share its buffers and reference answer. In the
/// first round the GPU comes first: it can measure while compilers still have the host.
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
    let mut lanes: Vec<_> = lanes.into_iter().map(shuffle).collect();
    if round > 0 {
        lanes.shuffle(&mut random);
    }
    lanes
}

#[cfg(test)]
mod tests {
    use kernels::Target;

    use super::*;

    /// Equal kernels, on a machine that gets 1% slower with every case that it measures.
    #[test]
    fn a_drifting_machine_favours_no_variant_and_no_back_end() {
        const SEEDS: u64 = 400;
        let point = |(variant, target): (&str, Target)| Point {
            workload: "gemm".to_owned(),
            variant: variant.to_owned(),
            target,
            problem: Settings::new(),
            parameters: Settings::new(),
        };
        let points =
            [("a", Target::Nvrtc), ("b", Target::Nvrtc), ("a", Target::Icpx), ("a", Target::Cpu)]
                .map(point);
        let mut means = [0.0; 4];
        for seed in 0..SEEDS {
            let lanes = (0..5).flat_map(|round| order(points.iter().enumerate(), seed, round));
            let mut times: [Vec<f64>; 4] = Default::default();
            for (step, case) in lanes.flat_map(|(_, cases)| cases).enumerate() {
                times[case].push(1.0 + 0.01 * step as f64);
            }
            for (mean, times) in means.iter_mut().zip(times) {
                *mean += records::median(&times).unwrap() / SEEDS as f64;
            }
        }
        // A fixed order would give 1.08, 1.09, 1.10 and 1.11.
        assert!(means.iter().all(|mean| (mean - 1.095).abs() < 0.002), "{means:?}");
    }
}
