use analysis::history::{Opener, Standing, record};

use crate::runs::with;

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
