//! Made-up runs for the gate's tests.

use records::{Case, CaseResult, Manifest, Origin, Outcome, Run, Settings, Setup};
use serde_json::Value;

use crate::support::{Finished, Scratch};

impl Scratch {
    pub fn save(&self, name: &str, run: &Run) {
        run.save(&self.path(name)).unwrap();
    }

    /// `line` is split at its spaces.
    pub fn call(&self, line: &str) -> Finished {
        self.run(&line.split_whitespace().collect::<Vec<_>>())
    }
}

impl Finished {
    pub fn code(&self) -> i32 {
        self.status.expect(&self.stderr)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stderr)
    }

    /// The exit status, and `case verdict` for each case of a comparison.
    pub fn verdicts(&self) -> (i32, String) {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let pair = |case: &Value| text(&case["case"]) + " " + &text(&case["verdict"]);
        let pairs: Vec<String> =
            self.json()["cases"].as_array().unwrap().iter().map(pair).collect();
        (self.code(), pairs.join(", "))
    }
}

/// Ten rounds that scatter by 0.4% round `value`.
pub fn timed(name: &str, value: f64) -> CaseResult {
    let round = |at: u32| {
        (at, Outcome::measured(vec![value * (1.0 + 0.006 * (2.4 * f64::from(at)).sin())]))
    };
    let case = Case {
        name: name.to_owned(),
        experiment: "kernels".to_owned(),
        workload: name.to_owned(),
        backend: "cuda".to_owned(),
        problem: Settings::from([("n".to_owned(), 1024.into())]),
        planned_rounds: 10,
        ..Case::default()
    };
    CaseResult { case, rounds: (0..10).map(round).collect(), stale: false }
}

pub fn run_of(cases: impl IntoIterator<Item = CaseResult>) -> Run {
    let mut run = Run::new(Manifest::new("made up", Origin::Measured));
    run.setups.push(Setup::default());
    run.setups[0].device.name = "H100".to_owned();
    run.cases.extend(cases);
    run
}
