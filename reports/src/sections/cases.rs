//! The table of every case.

use analysis::study::Study;
use records::Stage;

use super::{cells, labels};
use crate::case_rows::raw_samples;
use crate::model::{Number, Section, Table, Unit, counted};

/// With more cases than this, the experiments' own tables and the CSV report must do.
const MOST_CASES: usize = 5000;

pub(crate) fn all_cases(study: &Study) -> Section {
    let mut section = Section::new("All cases");
    if study.cases.len() > MOST_CASES {
        let count = counted(study.cases.len(), "case");
        section.paragraph(format!("The CSV and JSON reports have a row for each of the {count}."));
        return section;
    }
    let mut caption = "Every case, with the median over its rounds.".to_owned();
    if study.cases.iter().any(|summary| summary.case.stage == Stage::Screening) {
        caption += " A screening time rests on one round, and is not for quoting.";
    }
    let columns = ["Case", "Status", "Rounds", "Samples", "Median", "Note"];
    let mut table = Table::new("cases", caption, columns).detail();
    for summary in &study.cases {
        let samples = raw_samples(summary).count;
        table.push([
            labels::in_run(study, summary.run, &summary.case.name).into(),
            cells::status(summary.status),
            summary.rounds.len().into(),
            samples.map(|count| Number::new(count as f64, Unit::Count)).into(),
            cells::figure(summary).into(),
            (summary.case.stage == Stage::Screening).then_some("screening").into(),
        ]);
    }
    section.push(table);
    section
}
