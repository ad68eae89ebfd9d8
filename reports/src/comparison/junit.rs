//! The gate's verdict as JUnit XML: a test per case.

use analysis::gate::{CaseComparison, Comparison, Decision, Verdict};

use super::change;
use crate::escape::html as xml;

pub fn junit(comparison: &Comparison) -> String {
    let count =
        |wanted| comparison.cases.iter().filter(|case| element(case, comparison) == wanted).count();
    let totals = format!(
        r#"name="bench-suite" tests="{}" failures="{}" errors="{}" skipped="{}""#,
        comparison.cases.len(),
        count("failure"),
        count("error"),
        count("skipped"),
    );
    let cases: String = comparison.cases.iter().map(|case| test_case(case, comparison)).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n\
         {cases}  </testsuite>\n</testsuites>\n"
    )
}

fn element(case: &CaseComparison, comparison: &Comparison) -> &'static str {
    match (case.decision, case.verdict) {
        (Decision::Fail, _) if !comparison.accepted => "failure",
        (Decision::Undecided, _) if !comparison.accepted => "error",
        (_, Verdict::Unchanged | Verdict::Improved) => "system-out",
        _ => "skipped",
    }
}

fn test_case(case: &CaseComparison, comparison: &Comparison) -> String {
    let change = change(case).map(|change| format!("time {}", change.with_interval()));
    let parts =
        [case.verdict.as_str().to_owned()].into_iter().chain(change).chain(case.notes.clone());
    let message = xml(&parts.collect::<Vec<_>>().join("; "));
    let child = match element(case, comparison) {
        "system-out" => format!("<system-out>{message}</system-out>"),
        element => format!(r#"<{element} message="{message}">{message}</{element}>"#),
    };
    let (class, name) = (xml(&case.experiment), xml(&case.case));
    format!("    <testcase classname=\"{class}\" name=\"{name}\">{child}</testcase>\n")
}
