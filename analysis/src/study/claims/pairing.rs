//! Which cases a claim compares with which.

use records::{Choice, Claim, Selector};

use crate::study::case::{TUNING_MODE, describe_some};
use crate::study::frame::{group, join};
use crate::study::{Evidence, Study};

/// What tells scenarios apart, besides the device, the problem and a claim's `each`.
const LABELS: [&str; 8] = [
    "experiment",
    "workload",
    "variant",
    "backend",
    "toolchain",
    "strategy",
    "budget",
    TUNING_MODE,
];

/// Subject and baseline, each at its best setting, wherever they agree in all that neither names.
/// Without any, the reason.
pub(super) fn pairs<'a>(
    study: &'a Study,
    claim: &Claim,
) -> Result<Vec<(Evidence<'a>, Evidence<'a>)>, String> {
    let (subject, baseline) = (claim.cases.and(&claim.subject), claim.cases.and(&claim.baseline));
    let (mut subjects, mut baselines) = (study.evidence(&subject), study.evidence(&baseline));
    // A case that fits both sides belongs to the one that says more.
    if subject.0.len() > baseline.0.len() {
        baselines.retain(|found| !found.matches(&subject));
    } else {
        subjects.retain(|found| !found.matches(&baseline));
    }
    let best_of_each = |found: Vec<Evidence<'a>>, selector| {
        if found.is_empty() {
            return Err(absence(study, selector));
        }
        let groups = group(found, |found| key(found, claim, |_| true));
        Ok(groups.into_iter().filter_map(Evidence::best).collect::<Vec<_>>())
    };
    let (subjects, baselines) =
        (best_of_each(subjects, &subject)?, best_of_each(baselines, &baseline)?);
    if let Some(name) =
        claim.each.iter().find(|name| subjects.iter().all(|found| found.get(name).is_none()))
    {
        return Err(format!("No case of the subject has the parameter `{name}`."));
    }
    let named = |key: &str| claim.subject.names(key) || claim.baseline.names(key);
    let both_search = subject.picks_searches() && baseline.picks_searches();
    let must_agree = |key: &str| match key {
        "toolchain" => !named(key) && !named("backend"),
        "strategy" | "budget" => !named(key) && both_search,
        _ => !named(key),
    };
    let pairs = join(&subjects, &baselines, |found| key(found, claim, must_agree));
    if pairs.is_empty() {
        return Err("The subject and the baseline have no device and problem in common.".to_owned());
    }
    Ok(pairs.into_iter().map(|(subject, baseline)| (subject.clone(), baseline.clone())).collect())
}

fn key(found: &Evidence, claim: &Claim, keep: impl Fn(&str) -> bool) -> [String; 3] {
    let labels = LABELS.into_iter().chain(claim.each.iter().map(String::as_str));
    let labels: Vec<String> =
        labels.filter(|label| keep(label)).map(|label| found.text(label)).collect();
    [
        found.summary.conditions(),
        format!("{labels:?}"),
        describe_some(&found.summary.case.problem, keep),
    ]
}

/// Why a selector picks nothing: a back end that the machine lacks, if that is the cause.
fn absence(study: &Study, selector: &Selector) -> String {
    let backends = selector.0.get("backend").map_or(&[][..], Choice::values);
    let backends: Vec<String> = backends.iter().map(ToString::to_string).collect();
    let is_measured = |backend: &String| {
        let family = backend.split(':').next().unwrap_or_default();
        study.cases.iter().any(|summary| summary.case.backend.eq_ignore_ascii_case(family))
    };
    if !backends.is_empty() && !backends.iter().any(is_measured) {
        format!("Nothing was measured on {}.", backends.join(" or "))
    } else if selector.picks_searches() {
        format!("No search has {selector}.")
    } else {
        format!("No case with a usable timing has {selector}.")
    }
}
