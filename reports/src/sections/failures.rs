//! Cases that gave no timing, and why.

use analysis::study::{CaseSummary, Study, group};
use records::Status;

use super::{cells, labels};
use crate::model::{Number, Section, Table, Unit, counted};
use crate::wording::joined;

/// More cases than this share a row where they fail alike.
const MOST_SINGLE_ROWS: usize = 25;
const LONGEST_REASON: usize = 200;

pub(super) fn section(study: &Study) -> Section {
    let mut section = Section::new("Cases without a timing");
    if study.cases.iter().all(|summary| summary.status == Status::Ok) {
        return section;
    }
    section.paragraph(tally(study));
    section.push(table(study, |summary| summary.result.fails_the_run()));
    let is_excused = |summary: &CaseSummary| {
        !matches!(summary.status, Status::Ok | Status::Pending) && !summary.result.fails_the_run()
    };
    let caption = "Cases that gave no timing without failing the run: tuning points that cannot \
                   run, what the device does not support, and settings that come to the same \
                   launch as another.";
    let excused = table(study, is_excused);
    section.push(Table { name: "not timed".into(), caption: caption.into(), ..excused }.detail());
    section
}

/// `120 cases: 117 ok, 3 compile failed.`
pub(crate) fn tally(study: &Study) -> String {
    let mut statuses = group(&study.cases, |summary| [summary.status.to_string()]);
    statuses.sort_by_key(|alike| alike[0].status as u8);
    let part = |alike: &Vec<&CaseSummary>| {
        format!(
            "{} {}",
            Number::new(alike.len() as f64, Unit::Count),
            cells::status_words(alike[0].status)
        )
    };
    let parts: Vec<_> = statuses.iter().map(part).collect();
    joined([counted(study.cases.len(), "case"), parts.join(", ")], ": ") + "."
}

pub(crate) fn table(study: &Study, keep: impl Fn(&CaseSummary) -> bool) -> Table {
    let cases: Vec<_> = study.cases.iter().filter(|summary| keep(summary)).collect();
    let is_grouped = cases.len() > MOST_SINGLE_ROWS;
    let rows = group(cases, |summary| {
        let case = summary.case;
        let kind = if is_grouped {
            // Reasons that differ only in their numbers are one kind.
            let reason = reason(summary).replace(|letter: char| letter.is_ascii_digit(), "");
            format!(
                "{:?}",
                (&case.experiment, &case.variant, case.target(), summary.status, reason)
            )
        } else {
            case.name.clone()
        };
        [summary.run.to_string(), kind]
    });
    let columns = ["Case", "More like it", "Status", "Reason"];
    let mut table = Table::new("failures", "Failed cases.", columns);
    for alike in rows {
        let first = alike[0];
        table.push([
            labels::in_run(study, first.run, &first.case.name).into(),
            (alike.len() > 1).then(|| alike.len() - 1).into(),
            if first.result.fails_the_run() {
                cells::status(first.status)
            } else {
                cells::status_words(first.status).into()
            },
            reason(first).into(),
        ]);
    }
    table
}

/// The start of the message. A compiler's can run to pages; the CSV report has all of it.
fn reason(summary: &CaseSummary) -> String {
    let message = summary.result.first_without_timing().map_or("", |outcome| &outcome.message);
    let words: Vec<_> = message.split_whitespace().take(LONGEST_REASON).collect();
    let line = words.join(" ");
    match line.char_indices().nth(LONGEST_REASON) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
