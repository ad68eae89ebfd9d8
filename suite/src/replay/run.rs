//! The tuning spaces and sweeps of one of our own runs.

use std::collections::BTreeMap;

use anyhow::ensure;
use records::{Case, CaseResult, Quantity, Run, Stage, Status, describe};

use super::landscape::{Landscape, Outcome, Recording};
use crate::column::Column;

/// A space for each set of timed cases that differ only in their parameters. Finalists repeat
/// points of a space, and are left out.
pub fn landscapes_of(run: &Run) -> anyhow::Result<Vec<Landscape>> {
    let mut spaces: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (at, CaseResult { case, .. }) in run.cases.iter().enumerate() {
        if case.stage != Stage::Finalist && case.quantity == Quantity::Time {
            let parameters: Vec<&String> = case.parameters.keys().collect();
            let is_screening = case.stage == Stage::Screening;
            let key = (name(run, case), &case.workload, case.setup, is_screening, parameters);
            spaces.entry(key).or_default().push(at);
        }
    }
    spaces.retain(|(.., parameters), cases| {
        !parameters.is_empty()
            && cases.len() > 1
            && cases.iter().any(|at| run.cases[*at].status() == Status::Ok)
    });
    ensure!(
        !spaces.is_empty(),
        "the run has no timed cases that differ only in their parameters. Run a suite with a \
         `space` or a `sweep`"
    );
    let landscape = |((name, ..), cases): ((String, _, _, _, _), Vec<usize>)| {
        recording(run, &cases).into_landscape(name)
    };
    spaces.into_iter().map(landscape).collect()
}

fn name(run: &Run, case: &Case) -> String {
    let cache = case.cache.map(|cache| format!("{cache:?}").to_lowercase()).unwrap_or_default();
    let (target, problem) = (case.target(), describe(&case.problem));
    let device = &run.setup_of(case).device.name;
    let parts = [&case.experiment, &case.variant, &target, &problem, &cache, device];
    parts.into_iter().filter(|part| !part.is_empty()).cloned().collect::<Vec<_>>().join("/")
}

/// `cases` are ascending indices into the run's cases.
fn recording(run: &Run, cases: &[usize]) -> Recording {
    let results = || cases.iter().map(|at| &run.cases[*at]);
    let column = |name: &String| {
        Column::new(name, results().map(|result| result.case.parameters[name].clone()))
    };
    let outcome = |result: &CaseResult| match result.status() {
        Status::Pending | Status::Merged => Outcome::Excluded,
        _ => result.value().map_or(Outcome::Failed, Outcome::Time),
    };
    let measured = results().filter(|result| result.status() != Status::Pending).count();
    let size = searched_size(run, cases).max(cases.len());
    let note =
        format!("{measured} of {size} points were measured, so the true optimum may be missing");
    Recording {
        columns: run.cases[cases[0]].case.parameters.keys().map(column).collect(),
        outcomes: results().map(outcome).collect(),
        unit: "s".to_owned(),
        notes: (measured < size).then_some(note).into_iter().collect(),
    }
}

/// A live search records only the points that it asked for, and the size of its space.
fn searched_size(run: &Run, cases: &[usize]) -> usize {
    let of_these_cases = run.searches.iter().filter(|search| {
        let mut evaluated = search.traces.iter().flat_map(|trace| &trace.evaluations);
        evaluated.next().is_some_and(|case| cases.binary_search(case).is_ok())
    });
    of_these_cases.map(|search| search.space_size as usize).max().unwrap_or(0)
}
