use analysis::study::Study;
use analysis::study::Verdict::{self, NotReproduced, NotTestable, Reproduced};
use records::{Case, Claim, Quantity, Run, Stage};
use serde_json::{Value as Json, json};

use crate::runs::*;

/// SYCL against CUDA, unless `fields` say otherwise.
fn test(run: &Run, fields: Json) -> (Verdict, Option<f64>, String) {
    let mut claim =
        json!({"statement": "s", "subject": {"backend": "sycl"}, "baseline": {"backend": "cuda"}});
    claim.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let claim: Claim = serde_json::from_value(claim).unwrap();
    let study = Study::new(std::slice::from_ref(run));
    let result = study.test_claim(&claim);
    (
        result.verdict,
        result.speedup.and_then(Result::ok).map(|ratio| ratio.estimate.value),
        result.reason,
    )
}

#[test]
fn both_verdicts_need_evidence() {
    let (faster, same) = (json!({}), json!({"expect": "same"}));
    let about = json!({"expect": "about", "published": 2.5, "tolerance": 0.2});
    let at_least = json!({"expect": "at_least", "published": 1.5});
    for (speedup, scatter, expected) in [
        (2.4, &STEADY[..], [Reproduced, NotReproduced, Reproduced, Reproduced]),
        (4.0, &STEADY, [Reproduced, NotReproduced, NotReproduced, Reproduced]),
        (1.2, &STEADY, [Reproduced, NotReproduced, NotReproduced, NotReproduced]),
        (1.01, &STEADY, [NotReproduced, Reproduced, NotReproduced, NotReproduced]),
        (0.5, &STEADY, [NotReproduced; 4]),
        (1.5, &NOISY, [NotTestable; 4]),
        (2.5, &[1.0], [NotTestable; 4]),
    ] {
        let mut run = on("gpu");
        add_rounds(&mut run, case("w/v/cuda//"), speedup, scatter);
        add_rounds(&mut run, case("w/v/sycl//"), 1.0, scatter);
        let found = [&faster, &same, &about, &at_least].map(|fields| test(&run, fields.clone()).0);
        assert_eq!(found, expected, "at {speedup}");
    }
}

#[test]
fn scenarios_combine_as_the_claim_says() {
    let run = with(
        "gpu",
        &[
            ("w/v/cuda/n=1/", 8.0),
            ("w/v/sycl/n=1/", 1.0),
            ("w/v/cuda/n=2/", 1.0),
            ("w/v/sycl/n=2/", 2.0),
        ],
    );
    let found = ["every", "any", "average"].map(|over| test(&run, json!({"over": over})));
    assert_eq!(found.each_ref().map(|found| found.0), [NotReproduced, Reproduced, Reproduced]);
    assert_near(found[2].1.unwrap(), 2.0);
    assert_eq!(test(&run, json!({"cases": {"n": 1.0}})).0, Reproduced);
}

#[test]
fn sides_are_at_their_best_unless_compared_at_each_setting() {
    let run = with(
        "gpu",
        &[
            ("w/v/cuda//t=1", 2.0),
            ("w/v/cuda//t=2", 3.0),
            ("w/v/sycl//t=1", 5.0),
            ("*w/v/sycl//t=2", 1.0),
        ],
    );
    assert_near(test(&run, json!({})).1.unwrap(), 2.0);
    assert_eq!(test(&run, json!({"each": ["t"]})).0, NotReproduced);
    assert_near(test(&run, json!({"subject": {}, "baseline": {"default": true}})).1.unwrap(), 0.2);
}

#[test]
fn what_is_missing_is_named() {
    let run = with("cpu", &[("w/v/cpu//t=1", 2.0)]);
    assert_eq!(
        test(&run, json!({})),
        (NotTestable, None, "Nothing was measured on sycl.".to_owned())
    );
    assert!(test(&run, json!({"subject": {"tlie": 1}})).2.contains("tlie=1"));
    assert!(test(&run, json!({"expect": "about"})).2.contains("needs `published`"));
}

#[test]
fn strategies_are_compared_by_seed_at_equal_budgets() {
    let mut run = on("gpu");
    for (index, seconds) in [1.0, 1.01, 2.0, 2.02].into_iter().enumerate() {
        add_rounds(
            &mut run,
            Case { stage: Stage::Screening, ..case(&format!("w/v/cuda//p={index}")) },
            seconds,
            &[1.0],
        );
    }
    add_search(&mut run, "bayes", 4, vec![vec![0], vec![1], vec![0], vec![1]]);
    add_search(&mut run, "random", 4, vec![vec![2], vec![3], vec![2], vec![3]]);
    add_search(&mut run, "random", 4, vec![vec![0, 1], vec![1, 2]]);
    let (verdict, speedup, _) =
        test(&run, json!({"subject": {"strategy": "bayes"}, "baseline": {"strategy": "random"}}));
    assert_eq!(verdict, Reproduced);
    assert_near(speedup.unwrap(), 2.0);
}

#[test]
fn a_cost_under_one_cycle_proves_no_claim() {
    for (cycles, expected) in [(0.01, NotTestable), (2.0, Reproduced)] {
        let mut run = on("gpu");
        for (label, cycles) in [("w/v/cuda//", 2.0 * cycles), ("w/v/sycl//", cycles)] {
            let case = Case { quantity: Quantity::CycleDifference, ..case(label) };
            add_rounds(&mut run, case, cycles, &STEADY);
        }
        assert_eq!(test(&run, json!({})).0, expected);
    }
}
