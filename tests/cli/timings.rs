//! Made-up runs for the gate's tests, and a folder to run the program in.

use std::fs;
use std::path::PathBuf;

use assert_cmd::cargo::cargo_bin_cmd;
use records::{Case, CaseResult, Manifest, Origin, Outcome, Run, Settings, Setup};
use serde_json::Value;

pub struct Desk(tempfile::TempDir);

pub struct Reply {
    pub status: i32,
    pub out: String,
    pub messages: String,
}

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn save(&self, name: &str, run: &Run) {
        run.save(&self.path(name)).unwrap();
    }

    /// `line` is split at its spaces.
    pub fn call(&self, line: &str) -> Reply {
        let mut program = cargo_bin_cmd!("bench-suite");
        let output = program.current_dir(self.0.path()).args(line.split(' ')).output().unwrap();
        let [out, messages] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Reply { status: output.status.code().unwrap(), out, messages }
    }
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).expect(&self.messages)
    }

    /// The exit status, and `case verdict` for each case of a comparison.
    pub fn verdicts(&self) -> (i32, String) {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let pair = |case: &Value| text(&case["case"]) + " " + &text(&case["verdict"]);
        let pairs: Vec<String> =
            self.json()["cases"].as_array().unwrap().iter().map(pair).collect();
        (self.status, pairs.join(", "))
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
