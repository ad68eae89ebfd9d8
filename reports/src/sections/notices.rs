//! The notices that say what kind of run a report rests on.

use analysis::study::{CaseSummary, Study};
use records::{DeviceKind, Origin, Run, SearchMode};

use super::labels::{in_run, is_imported};
use crate::model::{Block, Tone, counted};
use crate::wording::{distinct, listed};

pub(super) fn all(study: &Study) -> Vec<Block> {
    let mut notices = Vec::new();
    for (index, run) in study.runs.iter().enumerate() {
        let cases = study.cases_of(index);
        let found = [
            origin(run),
            without_gpu(run, cases),
            partial(run),
            failed(cases),
            disturbed(cases),
            replayed(run),
        ];
        for (tone, title, text) in found.into_iter().flatten() {
            notices.push(Block::notice(tone, in_run(study, index, title), text));
        }
    }
    notices
}

/// What [`all`] says of throttling and of other programs on the device.
pub(crate) fn disturbance(cases: &[CaseSummary]) -> Option<Block> {
    disturbed(cases).map(|(tone, title, text)| Block::notice(tone, title, text))
}

type Notice = Option<(Tone, &'static str, String)>;

fn origin(run: &Run) -> Notice {
    let (title, text) = match &run.manifest.origin {
        Origin::Measured => return None,
        Origin::Imported { program, file } => (
            "Imported",
            format!(
                "These results come from {file} ({program}). bench-suite neither measured nor validated them."
            ),
        ),
        Origin::Recorded { name } => (
            "Recorded run",
            format!(
                "The run “{name}” ships with bench-suite. It was measured earlier, not on this machine."
            ),
        ),
    };
    Some((Tone::Neutral, title, text))
}

fn without_gpu(run: &Run, cases: &[CaseSummary]) -> Notice {
    let manifest = &run.manifest;
    let missing: Vec<_> = manifest.missing_backends.keys().cloned().collect();
    let missing =
        (!missing.is_empty()).then(|| format!("This machine could not run {}.", listed(&missing)));
    let on_cpu = |summary: &CaseSummary| summary.setup.device.kind == DeviceKind::Cpu;
    if cases.is_empty() || !cases.iter().all(on_cpu) {
        return Some((Tone::Warning, "Missing back ends", missing?));
    }
    let sizes = if manifest.without_gpu {
        ", at the smaller sizes that the suite gives for that"
    } else {
        ""
    };
    let text = format!(
        "Every figure of ours was measured on a CPU{sizes}, and none on a GPU. {}",
        missing.unwrap_or_default()
    );
    Some((Tone::Warning, "CPU only", text.trim_end().to_owned()))
}

fn partial(run: &Run) -> Notice {
    let manifest = &run.manifest;
    let unfinished = run.cases.iter().filter(|result| !result.is_finished()).count();
    let is_cut_short = !run.is_complete() && !is_imported(run);
    let lacking = match unfinished {
        0 => String::new(),
        _ => format!(
            ", and rounds are missing from {unfinished} of its {}",
            counted(run.cases.len(), "case")
        ),
    };
    let reasons = [
        is_cut_short.then(|| {
            format!("The run did not finish{lacking}. Continue it with “bench-suite run --resume”.")
        }),
        manifest
            .shard
            .as_ref()
            .map(|shard| format!("It is shard {} of {}.", shard.index, shard.count)),
        manifest.filter.as_ref().map(|text| format!("Only cases that match “{text}” were run.")),
    ];
    let reasons: Vec<_> = reasons.into_iter().flatten().collect();
    (!reasons.is_empty()).then(|| (Tone::Warning, "Partial run", reasons.join(" ")))
}

fn failed(cases: &[CaseSummary]) -> Notice {
    let count = cases.iter().filter(|summary| summary.result.fails_the_run()).count();
    let text = format!(
        "{} failed and gave no timing. See “Cases without a timing”.",
        counted(count, "case")
    );
    (count > 0).then_some((Tone::Bad, "Failures", text))
}

fn disturbed(cases: &[CaseSummary]) -> Notice {
    let rounds = || cases.iter().flat_map(|summary| summary.result.outcomes());
    let throttled = rounds().filter(|outcome| !outcome.conditions.throttling.is_empty()).count();
    let shared = rounds().filter(|outcome| outcome.conditions.other_processes > 0).count();
    let mut reasons =
        distinct(rounds().flat_map(|outcome| outcome.conditions.throttling.iter().cloned()));
    reasons.sort();
    let all = counted(rounds().count(), "round");
    let sentences = [
        (throttled > 0).then(|| {
            format!("The device was throttled ({}) in {throttled} of {all}.", listed(&reasons))
        }),
        (shared > 0).then(|| format!("Another process was using the device in {shared} of {all}.")),
    ];
    let sentences: Vec<_> = sentences.into_iter().flatten().collect();
    (!sentences.is_empty()).then(|| (Tone::Warning, "Disturbed timings", sentences.join(" ")))
}

fn replayed(run: &Run) -> Notice {
    let text = "Each point of a tuning space was measured once, and the searches read those times.";
    let is_replayed = run.searches.iter().any(|search| search.mode == SearchMode::Replayed);
    is_replayed.then(|| (Tone::Neutral, "Replayed searches", text.to_owned()))
}
