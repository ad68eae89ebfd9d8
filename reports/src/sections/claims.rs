//! The suite's claims and their verdicts.

use std::collections::BTreeSet;

use analysis::stats::{Ratio, Stat};
use analysis::study::{ClaimResult, Evidence, Pick, Scenario, Study, Verdict};
use records::describe;

use super::cells::{defined, number};
use super::quoting::{device, implementation, setting};
use crate::model::{Block, Cell, Number, Section, Table, Tone, Unit};
use crate::wording::{distinct, joined, listed};

pub fn section(study: &Study) -> Section {
    let (mut section, claims) = (Section::new("Claims"), study.claims());
    if claims.is_empty() {
        return section;
    }
    section.paragraph(format!(
        "{} A verdict needs evidence either way, and holds for the devices measured here: it does \
         not show a source right or wrong on its own hardware.",
        counts(&claims)
    ));
    section.push(verdicts(&claims));
    section.push(Block::List { items: (1..).zip(&claims).map(reason).collect() });
    section.push(scenarios(study, &claims));
    section
}

fn verdicts(claims: &[ClaimResult]) -> Table {
    let mut table = Table::new(
        "claims",
        "Claims and their verdicts. A speedup is the baseline's time over the subject's; over \
         several scenarios it is their geometric mean.",
        ["No.", "Claim", "Verdict", "Published", "Ours"],
    );
    for (index, result) in (1_usize..).zip(claims) {
        table.push([
            index.into(),
            (&result.claim.statement).into(),
            badge(result.verdict),
            result.claim.published.map(|speedup| Number::new(speedup, Unit::Ratio)).into(),
            result.speedup.map(speedup).into(),
        ]);
    }
    table
}

fn reason((index, result): (usize, &ClaimResult)) -> String {
    let source = match result.claim.source.trim_end_matches('.') {
        "" => String::new(),
        source => format!("Source: {source}."),
    };
    joined([format!("Claim {index}:"), result.reason.clone(), selection(result), source], " ")
}

fn scenarios(study: &Study, claims: &[ClaimResult]) -> Table {
    let all = claims.iter().flat_map(|result| &result.scenarios);
    let devices = distinct(all.map(|scenario| device(study, scenario.subject.summary)));
    let only = if let [only] = &devices[..] { format!(" on {only}") } else { String::new() };
    let mut table = Table::new(
        "claim-scenarios",
        format!(
            "Each scenario of each claim{only}. Verdicts take Holm's correction within a claim."
        ),
        ["Claim", "Device", "Problem", "Subject", "Baseline", "Speedup", "Verdict"],
    );
    for (index, result) in (1_usize..).zip(claims) {
        for scenario in &result.scenarios {
            let Scenario { subject, baseline, .. } = scenario;
            let workload = subject.summary.case.workload.clone();
            table.push([
                index.into(),
                only.is_empty().then(|| device(study, subject.summary)).into(),
                joined([workload, problem_where(subject, baseline, true)], " ").into(),
                side(subject, baseline).into(),
                side(baseline, subject).into(),
                speedup(scenario.speedup),
                badge(scenario.verdict),
            ]);
        }
    }
    table.detail()
}

fn counts(claims: &[ClaimResult]) -> String {
    let count = |verdict: Verdict| {
        let count = claims.iter().filter(|result| result.verdict == verdict).count();
        format!("{count} {}", verdict.as_str())
    };
    format!(
        "{}.",
        [Verdict::Reproduced, Verdict::NotReproduced, Verdict::NotTestable].map(count).join(", ")
    )
}

fn badge(verdict: Verdict) -> Cell {
    let tone = match verdict {
        Verdict::Reproduced => Tone::Good,
        Verdict::NotReproduced => Tone::Bad,
        Verdict::NotTestable => Tone::Neutral,
    };
    Cell::badge(verdict.as_str(), tone)
}

fn speedup(ratio: Stat<Ratio>) -> Cell {
    defined(ratio.map(|ratio| number(ratio.estimate, Unit::Ratio)))
}

/// Where it was tested, and whether a side is a best of several.
fn selection(result: &ClaimResult) -> String {
    let sides =
        result.scenarios.iter().flat_map(|scenario| [&scenario.subject, &scenario.baseline]);
    let backends: BTreeSet<_> =
        sides.clone().map(|side| side.summary.case.backend.clone()).collect();
    let backends = listed(&Vec::from_iter(backends));
    match sides.map(|side| side.out_of).max() {
        None => String::new(),
        Some(1) => format!("Tested on {backends}."),
        Some(count) => format!("Tested on {backends}, with the best of up to {count} settings."),
    }
}

fn side(evidence: &Evidence, other: &Evidence) -> String {
    let detail = match evidence.search {
        Some(search) => format!("{}, budget {}", search.strategy, search.budget),
        None => setting(Pick { summary: evidence.summary, out_of: evidence.out_of }),
    };
    let own = problem_where(evidence, other, false);
    joined([implementation(evidence.summary), own, detail], " ")
}

/// The axes of one side's problem that the other side shares, or those that it does not.
fn problem_where(evidence: &Evidence, other: &Evidence, is_shared: bool) -> String {
    let mut axes = evidence.summary.case.problem.clone();
    axes.retain(|name, value| (other.summary.case.problem.get(name) == Some(value)) == is_shared);
    describe(&axes)
}
