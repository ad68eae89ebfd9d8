//! Every test against the values of SciPy 1.17.1. Exact tests with ties are its permutation method
//! with all permutations.

use std::collections::BTreeMap;

use analysis::stats::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct Row {
    name: String,
    first: Vec<f64>,
    second: Vec<f64>,
    expected: BTreeMap<String, Vec<f64>>,
}

const ALTERNATIVES: [Alternative; 3] =
    [Alternative::TwoSided, Alternative::Less, Alternative::Greater];

fn of_t(test: TTest) -> Vec<f64> {
    let Interval { low, high } = test.interval(CONFIDENCE);
    let p_values = ALTERNATIVES.map(|side| test.p_value(side));
    [test.t(), test.degrees_of_freedom(), low, high].into_iter().chain(p_values).collect()
}

fn of_ranks(test: RankTest) -> Vec<f64> {
    [test.statistic].into_iter().chain(ALTERNATIVES.map(|side| test.p_value(side))).collect()
}

fn ours(statistic: &str, a: &[f64], b: &[f64]) -> Stat<Vec<f64>> {
    Ok(match statistic {
        "welch" => of_t(welch(a, b)?),
        "one_sample" => of_t(one_sample_t(b, 0.0)?),
        "paired" => of_t(paired_t(a, b)?),
        "mann_whitney" => of_ranks(mann_whitney(a, b)?),
        "mann_whitney_normal" => of_ranks(mann_whitney_normal(a, b)?),
        "wilcoxon" => of_ranks(wilcoxon(&differences(a, b)?)?),
        "quartiles" => {
            Description::of(b).map(|of| vec![of.lower_quartile, of.median, of.upper_quartile])?
        }
        "cohens_d" => vec![cohens_d(a, b)?],
        "cliffs_delta" => vec![cliffs_delta(a, b)?],
        "spearman" => vec![spearman(a, b)?],
        "equivalence" => {
            vec![welch(a, b)?.equivalence_p_value(Interval { low: -2.0 * b[0], high: 3.0 * b[0] })]
        }
        _ => panic!("no such statistic: {statistic}"),
    })
}

#[test]
fn every_statistic_matches_to_nine_digits() {
    for line in include_str!("scipy.jsonl").lines() {
        let row: Row = serde_json::from_str(line).unwrap();
        for (statistic, expected) in &row.expected {
            let found = ours(statistic, &row.first, &row.second).unwrap();
            assert_eq!(found.len(), expected.len());
            let agree = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-9 * b.abs());
            assert!(agree, "{statistic} of {}: {found:?}, not {expected:?}", row.name);
        }
    }
}

#[test]
fn holm_steps_down_and_never_falls() {
    assert_eq!(holm(&[0.25, 0.0625, 0.078125, 0.75]), [0.5, 0.25, 0.25, 0.75]);
    assert_eq!(holm(&[0.75, 0.875]), [1.0, 1.0]);
    let undefined = Err(Undefined::NoVariation);
    assert_eq!(holm_defined([Ok(0.25), undefined, Ok(0.125)]), [Ok(0.25), undefined, Ok(0.25)]);
}
