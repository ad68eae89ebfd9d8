use analysis::gate::{Decision, Options, compare};
use analysis::history::{Night, Opener, Standing, record};

use crate::runs::{add_rounds, case, on, with};

#[test]
fn a_run_that_lies_in_the_history_is_rejected_there_and_not_copied() {
    let history = tempfile::tempdir().unwrap();
    let [fast, slow] = [1.0, 2.0].map(|seconds| with("gpu", &[("w/v/cuda//", seconds)]));
    fast.save(&history.path().join("fast")).unwrap();
    slow.save(&history.path().join("slow")).unwrap();
    let folder = record(history.path(), &slow, Standing::Rejected).unwrap();
    assert_eq!(folder, history.path().join("slow"));
    let baseline = Opener::default().baseline(history.path(), "tomorrow".as_ref()).unwrap();
    assert_eq!(baseline.iter().map(|night| &night.name).collect::<Vec<_>>(), ["fast"]);
}

#[test]
fn a_gross_slowdown_never_passes_a_short_history_of_single_rounds() {
    let night = |seconds| {
        let mut run = on("gpu");
        add_rounds(&mut run, case("w/v/cuda//"), seconds, &[1.0]);
        Night::new("night", run)
    };
    let nights = [1.0, 1.03, 1.01].map(night);
    let decision = |count: usize, seconds| {
        compare(&nights[..count], &night(seconds), &Options::default()).unwrap().decision
    };
    let found = [1, 2, 3].map(|count| decision(count, 1.5));
    assert_eq!(found, [Decision::Undecided, Decision::Undecided, Decision::Fail]);
    assert_eq!(decision(2, 1.02), Decision::Pass);
}
