//! How the figures were measured and judged.

use analysis::study::{MARGIN, Study};
use records::Cache;

use super::{distributions, labels, provenance};
use crate::model::{Section, counted};

pub(super) fn section(study: &Study) -> Section {
    let mut section = Section::new("Method and provenance");
    section.paragraph(measurement(study));
    section.paragraph(statistics(study));
    section.push(distributions::of_noisiest(study));
    for run in 0..study.runs.len() {
        section.subsections.push(provenance::section(study, run));
    }
    section
}

/// Says only what holds for the cases that bench-suite itself measured.
fn measurement(study: &Study) -> String {
    let is_ours = |run: usize| !labels::is_imported(&study.runs[run]);
    let ours = || study.cases.iter().filter(|summary| is_ours(summary.run)).map(|one| one.case);
    if ours().next().is_none() {
        return String::new();
    }
    let sentences = [
        (true, "Each round ran in a fresh process, in a seeded shuffled order."),
        (
            ours().any(|case| !case.quantity.is_signed() && case.backend != "command"),
            "A kernel got a timing only after its output had been checked against a reference.",
        ),
        (
            ours().any(|case| case.cache == Some(Cache::Cold)),
            "For a cold sample the last-level cache was flushed first.",
        ),
        (
            ours().any(|case| case.quantity.is_signed()),
            "The cost of a primitive is the difference between a loop with it and one without, so \
             noise can make it zero or negative; such values are kept.",
        ),
    ];
    let kept = sentences.into_iter().filter_map(|(holds, sentence)| holds.then_some(sentence));
    kept.collect::<Vec<_>>().join(" ")
}

fn statistics(study: &Study) -> String {
    let quoted = study.cases.iter().filter(|summary| summary.is_quotable());
    let rounds = quoted.map(|summary| summary.rounds.len());
    let rounds = match (rounds.clone().min(), rounds.max()) {
        (Some(least), Some(most)) if least < most => format!("{least} to {most} rounds"),
        (Some(count), _) => counted(count, "round"),
        _ => return String::new(),
    };
    format!(
        "The samples of one process are correlated, so the unit of evidence is the round: each \
         gives the median of its samples, and a case is quoted as the median of its {rounds}. \
         Intervals are 95% Student intervals over rounds, on logarithms unless the quantity can be \
         negative. One round gives none, nor do rounds that agree exactly. A case is called faster \
         or slower only if a test shows it after Holm's correction, and the same only if two \
         one-sided tests show it to lie within {}%, which its interval may slightly exceed. \
         Otherwise the verdict is undecided.",
        MARGIN * 100.0
    )
}
