//! Gathers imported rounds into a run.

use std::collections::HashMap;

use records::{
    Case, Entry, Manifest, Outcome, Quantity, Round, Run, Session, Settings, Setup, Status, Value,
};

use super::{Imported, UNKNOWN_BACKEND};

#[derive(Default)]
pub(super) struct Collector {
    setups: Vec<Setup>,
    cases: Vec<(Case, Vec<Outcome>)>,
    /// The indices of the cases with one name, back end, setup and problem.
    namesakes: HashMap<(String, String, usize, Settings), Vec<usize>>,
    names: Names,
    rounds: usize,
    warnings: Vec<String>,
}

impl Collector {
    /// Adds what one process measured for a case, as its next round.
    pub(super) fn add(&mut self, case: Case, setup: &Setup, outcome: Outcome) {
        self.add_rounds(case, setup, vec![outcome]);
    }

    pub(super) fn add_rounds(&mut self, mut case: Case, setup: &Setup, rounds: Vec<Outcome>) {
        case.setup = self.setups.iter().position(|known| known == setup).unwrap_or_else(|| {
            self.setups.push(setup.clone());
            self.setups.len() - 1
        });
        let is_difference = case.quantity == Quantity::TimeDifference;
        let key = (case.name.clone(), case.backend.clone(), case.setup, case.problem.clone());
        let namesakes = self.namesakes.entry(key).or_default();
        // A run that failed does not say what it would have measured.
        let has_timing =
            |rounds: &[Outcome]| rounds.first().is_some_and(|it| it.status == Status::Ok);
        let known = namesakes.iter().copied().find(|&index| {
            let (known, earlier) = &self.cases[index];
            measure_alike(known, &case) || !has_timing(earlier) || !has_timing(&rounds)
        });
        let index = known.unwrap_or_else(|| {
            case.name = self.names.unique(&case.name);
            namesakes.push(self.cases.len());
            self.cases.push((case, Vec::new()));
            self.cases.len() - 1
        });
        let (case, outcomes) = &mut self.cases[index];
        if is_difference {
            case.quantity = Quantity::TimeDifference;
        }
        self.rounds += rounds.len();
        if outcomes.is_empty() { *outcomes = rounds } else { outcomes.extend(rounds) }
    }

    pub(super) fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    pub(super) fn rounds(&self) -> usize {
        self.rounds
    }

    pub(super) fn finish(self, manifest: Manifest) -> Result<Imported, records::Error> {
        let mut run = Run::new(manifest);
        run.setups = self.setups;
        let mut apply = |entry| run.apply(entry).map_err(records::Error::Inconsistent);
        for (index, (case, outcomes)) in self.cases.into_iter().enumerate() {
            apply(Entry::Case(Case { planned_rounds: outcomes.len() as u32, ..case }))?;
            for (round, outcome) in (0..).zip(outcomes) {
                apply(Entry::Round(Round { case: index, round, outcome }))?;
            }
        }
        apply(Entry::Session(Session { complete: true, ..Session::default() }))?;
        Ok(Imported { run, warnings: self.warnings })
    }
}

/// A rate is no round of a time, nor a warm time of a cold one.
fn measure_alike(a: &Case, b: &Case) -> bool {
    a.cache == b.cache
        && (a.quantity == b.quantity || a.quantity.is_seconds() && b.quantity.is_seconds())
}

/// Tells apart things that their program gave one name.
#[derive(Default)]
pub(super) struct Names(HashMap<String, usize>);

impl Names {
    /// `name` the first time, then `name #2`.
    pub(super) fn unique(&mut self, name: &str) -> String {
        match *self.0.entry(name.to_owned()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => name.to_owned(),
            uses => self.unique(&format!("{name} #{uses}")),
        }
    }
}

/// A case of a file that does not say how it was computed.
pub(super) fn case(experiment: &str, name: &str, workload: &str, problem: Settings) -> Case {
    Case {
        name: name.to_owned(),
        experiment: experiment.to_owned(),
        workload: workload.to_owned(),
        backend: UNKNOWN_BACKEND.to_owned(),
        problem,
        ..Case::default()
    }
}

pub(super) fn setup_on(device: &str) -> Setup {
    let mut setup = Setup::default();
    setup.device.name = device.to_owned();
    setup
}

/// A whole number where the text is one, so that sizes sort by size.
pub(super) fn setting(text: &str) -> Value {
    text.parse().map_or_else(|_| text.into(), Value::Int)
}
