//! Seeded simulations: 95% intervals hold the truth at that rate.

use analysis::stats::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{ContinuousCDF, Normal};

/// Log-normal rounds about `level`.
fn rounds(random: &mut ChaCha8Rng, count: usize, level: f64, spread: f64) -> Vec<f64> {
    let mut normal = || Normal::standard().inverse_cdf(random.random_range(1e-12..1.0));
    (0..count).map(|_| level * (spread * normal()).exp()).collect()
}

/// Within three standard errors of 95%, or above that by at most `conservative`.
fn assert_covers(trials: u32, conservative: f64, mut covers: impl FnMut(&mut ChaCha8Rng) -> bool) {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let rate = (0..trials).filter(|_| covers(&mut random)).count() as f64 / f64::from(trials);
    let slack = 3.0 * (0.95 * 0.05 / f64::from(trials)).sqrt();
    println!("covered {rate:.4} of {trials}");
    assert!((0.95 - slack..=0.95 + slack + conservative).contains(&rate), "covered {rate}");
}

fn holds(estimate: Stat<Estimate>, truth: f64) -> bool {
    estimate.unwrap().interval.unwrap().contains(truth)
}

#[test]
fn a_case() {
    for count in [2, 5, 20] {
        assert_covers(4000, 0.0, |random| {
            holds(typical(&rounds(random, count, 3.0, 0.1), false), 3.0)
        });
    }
}

#[test]
fn a_ratio_with_unequal_spreads() {
    assert_covers(4000, 0.0, |random| {
        let ratio = Ratio::of(&rounds(random, 5, 3.0, 0.1), &rounds(random, 5, 2.0, 0.03));
        holds(ratio.map(|ratio| ratio.estimate), 1.5)
    });
}

#[test]
fn a_bootstrapped_ratio() {
    assert_covers(400, 0.0, |random| {
        holds(bootstrap_ratio(&rounds(random, 5, 3.0, 0.1), &rounds(random, 10, 2.0, 0.1), 1), 1.5)
    });
}

#[test]
fn near_ties_leave_a_bootstrapped_ratio_within_the_values_seen() {
    let default = [50.0, 50.01, 49.99, 50.0, 50.02];
    let winners = [28.4, 28.4, 28.41, 28.4, 28.4, 28.42, 28.4, 28.4, 28.4, 35.0];
    let interval = bootstrap_ratio(&default, &winners, 1).unwrap().interval.unwrap();
    assert!(interval.low >= 49.99 / 35.0 && interval.high <= 50.02 / 28.4, "{interval:?}");
}

#[test]
fn a_propagated_harmonic_mean() {
    let harmonic = |levels: &[f64]| 2.0 / (1.0 / levels[0] + 1.0 / levels[1]);
    assert_covers(600, 0.02, |random| {
        holds(
            propagate(&[&rounds(random, 5, 1.0, 0.05), &rounds(random, 5, 3.0, 0.1)], harmonic, 1),
            1.5,
        )
    });
}

#[test]
fn the_best_of_many_equal_cases_is_seldom_called_faster() {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let mut false_wins = [0, 0];
    for _ in 0..1000 {
        let baseline = rounds(&mut random, 5, 1.0, 0.1);
        let ratios =
            (0..20).map(|_| Ratio::of(&baseline, &rounds(&mut random, 5, 1.0, 0.1)).unwrap());
        let best = ratios.max_by(|a, b| a.estimate.value.total_cmp(&b.estimate.value)).unwrap();
        for (wins, ratio) in false_wins.iter_mut().zip([best, best.picked_from(20)]) {
            *wins += u32::from(compare_family(&[ratio], 0.02) == [Difference::Larger]);
        }
    }
    assert!(false_wins[0] > 80 && false_wins[1] <= 25, "{false_wins:?}");
}
