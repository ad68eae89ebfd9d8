//! Degenerate values give a reason, never NaN or a panic.

use analysis::stats::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn each_cause_is_named() {
    assert_eq!(welch(&[1.0], &[1.0, 2.0]), Err(Undefined::TooFew { needed: 2, found: 1 }));
    assert_eq!(welch(&[0.1; 3], &[0.7; 7]), Err(Undefined::NoVariation));
    assert_eq!(mann_whitney(&[0.0, -0.0], &[0.0]), Err(Undefined::NoVariation));
    assert_eq!(wilcoxon(&[0.0; 4]), Err(Undefined::NoVariation));
    assert_eq!(Ratio::of(&[1.0, 2.0], &[0.0, 1.0]), Err(Undefined::NotPositive));
    assert_eq!(paired_t(&[1.0, 2.0], &[1.0]), Err(Undefined::Unpaired));
    assert_eq!(mean(&[1.0, f64::NAN]), Err(Undefined::NotFinite));
}

#[test]
fn one_round_has_a_figure_and_no_winner() {
    let ratio = Ratio::of(&[9.0], &[3.0]).unwrap();
    assert_eq!(ratio.estimate.value, 3.0);
    assert_eq!(compare_family(&[ratio], 0.02), [Difference::Undecided]);
}

fn values() -> impl Strategy<Value = Vec<f64>> {
    let edge = prop::sample::select(vec![
        0.0,
        -1.0,
        1.0,
        1e-300,
        1e300,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ]);
    prop::collection::vec(prop_oneof![4 => 0.5..2.0, 2 => Just(1.0), 1 => edge], 0..6)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn results_are_finite_or_undefined(a in values(), b in values()) {
        let t = |test: Stat<TTest>| test.map(|test| (test.p_value(Alternative::TwoSided), test.interval(CONFIDENCE)));
        let printed = format!(
            "{:?}",
            (
                (t(welch(&a, &b)), t(paired_t(&a, &b)), mann_whitney(&a, &b), wilcoxon(&a)),
                (cohens_d(&a, &b), cliffs_delta(&a, &b), spearman(&a, &b), Description::of(&a)),
                (typical(&a, true), typical(&a, false), Ratio::of(&a, &b).map(|ratio| ratio.picked_from(9))),
                (bootstrap_ratio(&a, &b, 0), propagate(&[&a, &b], |levels| levels[0] / levels[1], 0)),
            )
        );
        prop_assert!(!printed.contains("NaN") && !printed.contains("inf"), "{printed}");
    }
}
