//! Which results of other programs are rounds of one case.

use records::{CaseResult, Status};
use serde_json::json;

use crate::runs::assert_near;

fn import(files: &[String]) -> Vec<CaseResult> {
    let folder = tempfile::tempdir().unwrap();
    for (index, text) in files.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{index}.txt")), text).unwrap();
    }
    analysis::import::read(&[folder.path().to_owned()]).unwrap().run.cases
}

fn babelstream(model: &str, size: &str, megabytes: u32) -> String {
    format!(
        "BabelStream\nImplementation: {model}\nPrecision: double\n{size}\n\
         Function MBytes/sec Min (sec) Max Average\nCopy {megabytes}.000 0.1 0.1 0.1\n"
    )
}

/// One state, with a time of this kind or else an exception.
fn nvbench(kind: Option<&str>) -> String {
    let time = |kind| {
        let data = json!([{"name": "value", "value": "0.5"}]);
        [json!({"tag": format!("nv/{kind}/time/gpu/mean"), "data": data})]
    };
    let state = json!({
        "name": "Device=0",
        "summaries": kind.map(time),
        "is_skipped": kind.is_none(),
        "skip_reason": "Unexpected error",
    });
    let benchmarks = json!([{"name": "copy", "states": [state]}]);
    json!({"meta": {"version": {"json": {"major": 1}}}, "devices": [], "benchmarks": benchmarks})
        .to_string()
}

#[test]
fn each_programming_model_has_its_own_case() {
    let runs = [("OpenMP", 1600), ("Kokkos", 800), ("OpenMP", 1600)]
        .map(|(model, megabytes)| babelstream(model, "Array size: 80.0 MB", megabytes));
    let cases = import(&runs);
    let found: Vec<_> = cases.iter().map(|it| (&*it.case.backend, it.rounds.len())).collect();
    assert_eq!(found, [("openmp", 2), ("kokkos", 1)]);
    assert_near(cases[0].value().unwrap(), 0.1);
    assert_near(cases[1].value().unwrap(), 0.2);
}

#[test]
fn a_rate_is_no_round_of_a_time() {
    let sizes = ["Array size: 8.0 MB", "Number of elements: 1000000"];
    let cases = import(&sizes.map(|size| babelstream("OpenMP", size, 1600)));
    assert_eq!(cases.iter().filter_map(CaseResult::value).collect::<Vec<_>>(), [1600.0, 0.01]);
}

#[test]
fn a_warm_time_is_no_round_of_a_cold_one_but_a_failure_is() {
    let statuses = |kinds: [Option<&str>; 2]| -> Vec<Status> {
        import(&kinds.map(nvbench)).iter().map(CaseResult::status).collect()
    };
    assert_eq!(statuses([Some("cold"), Some("batch")]), [Status::Ok; 2]);
    assert_eq!(statuses([Some("cold"), None]), [Status::Failed]);
    assert_eq!(statuses([None, Some("batch")]), [Status::Failed]);
}
