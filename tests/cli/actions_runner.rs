//! Enough of a GitHub Actions runner to run our workflow's own steps. Folders stand in for the
//! cache and for artifacts.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::support::{Scratch, shipped};

pub fn yaml(path: &str) -> Value {
    serde_norway::from_str(&fs::read_to_string(shipped(path)).unwrap()).unwrap()
}

/// What expressions can name: `inputs.accept`, `steps.gate.outputs.status`.
type Context = HashMap<String, String>;

pub struct Runner {
    pub scratch: Scratch,
    /// The key of each saved cache, oldest first.
    caches: Vec<String>,
    runs: usize,
}

pub struct Job {
    pub passed: bool,
    pub summary: String,
    pub log: String,
    pub artifact: PathBuf,
}

impl Runner {
    pub fn new() -> Self {
        Self { scratch: Scratch::bare(), caches: Vec::new(), runs: 0 }
    }

    /// Runs a job of the nightly workflow on the files in `checkout/`, as a scheduled run of the
    /// default branch unless `event` says otherwise. `overrides` are further inputs of the action.
    pub fn run(&mut self, job: &str, event: &[(&str, &str)], overrides: &[(&str, &str)]) -> Job {
        self.runs += 1;
        for fresh in ["workspace", "temp", "artifact"] {
            let _ = fs::remove_dir_all(self.scratch.path(fresh));
        }
        self.scratch.write("temp/summary", "");
        let text_of = |name| self.scratch.path(name).display().to_string();
        let (run_id, temp, tools) = (self.runs.to_string(), text_of("temp"), text_of("tools"));
        let defaults = [
            ("github.event_name", "schedule"),
            ("github.ref_name", "main"),
            ("github.event.repository.default_branch", "main"),
            ("github.repository", "owner/name"),
            ("github.run_id", &run_id),
            ("github.run_attempt", "1"),
            ("runner.temp", &temp),
            ("runner.tool_cache", &tools),
        ];
        let pairs =
            defaults.iter().chain(event).map(|(name, it)| (name.to_string(), it.to_string()));
        let steps = &yaml(".github/workflows/nightly.yml")["jobs"][job]["steps"];
        let mut log = String::new();
        let passed = self.steps(steps, pairs.collect(), overrides, &mut log);
        let summary = fs::read_to_string(self.scratch.path("temp/summary")).unwrap();
        Job { passed, summary, log, artifact: self.scratch.path("artifact") }
    }

    fn steps(
        &mut self,
        steps: &Value,
        mut context: Context,
        overrides: &[(&str, &str)],
        log: &mut String,
    ) -> bool {
        steps.as_array().unwrap().iter().all(|step| {
            if step["if"].as_str().is_some_and(|condition| evaluate(condition, &context) != "true")
            {
                return true;
            }
            match step["uses"].as_str() {
                Some(local) if local.starts_with("./") => {
                    let action = yaml(&format!("{local}/action.yml"));
                    let inner = inputs_of(&action, &step["with"], &context, overrides);
                    self.steps(&action["runs"]["steps"], inner, &[], log)
                }
                Some(action) => self.stand_in(action, &expand_all(&step["with"], &context)),
                None => self.shell(step, &mut context, log),
            }
        })
    }

    fn shell(&self, step: &Value, context: &mut Context, log: &mut String) -> bool {
        self.scratch.write("temp/output", "");
        let path =
            format!("{}:{}", self.scratch.path("bin").display(), std::env::var("PATH").unwrap());
        let output = Command::new("bash")
            .args(["--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"].as_str().unwrap()])
            .current_dir(self.scratch.path("workspace"))
            .envs(expand_all(&step["env"], context))
            .env("PATH", path)
            .env("BENCH_SUITE_CACHE", self.scratch.path("home"))
            .env("GITHUB_ACTION_PATH", shipped(".github/actions/gate"))
            .env("GITHUB_SHA", format!("commit{}", self.runs))
            .env("GITHUB_OUTPUT", self.scratch.path("temp/output"))
            .env("GITHUB_STEP_SUMMARY", self.scratch.path("temp/summary"))
            .env("RUNNER_TEMP", self.scratch.path("temp"))
            .env("RUNNER_TOOL_CACHE", self.scratch.path("tools"))
            .output()
            .unwrap();
        *log += &String::from_utf8_lossy(&[output.stdout, output.stderr].concat());
        for line in fs::read_to_string(self.scratch.path("temp/output")).unwrap().lines() {
            let (name, value) = line.split_once('=').unwrap();
            context.insert(
                format!("steps.{}.outputs.{name}", step["id"].as_str().unwrap()),
                value.into(),
            );
        }
        output.status.success()
    }

    fn stand_in(&mut self, action: &str, with: &Context) -> bool {
        let path = || format!("workspace/{}", with["path"]);
        match action.split_once('@').unwrap().0 {
            "actions/checkout" => self.copy("checkout", "workspace"),
            "actions/upload-artifact" => self.copy(&path(), "artifact"),
            "actions/cache/restore" => {
                let latest = self.caches.iter().rfind(|key| key.starts_with(&with["restore-keys"]));
                latest.is_none_or(|key| self.copy(key, &path()))
            }
            "actions/cache/save" => {
                assert!(!self.caches.contains(&with["key"]), "a cache cannot change");
                self.caches.push(with["key"].clone());
                self.copy(&path(), &with["key"])
            }
            other => panic!("nothing stands in for {other}"),
        }
    }

    fn copy(&self, from: &str, to: &str) -> bool {
        let paths = [self.scratch.path(from), self.scratch.path(to)];
        Command::new("cp").arg("-R").args(paths).status().unwrap().success()
    }
}

/// The context inside an action: the caller's, with the action's own inputs.
fn inputs_of(action: &Value, with: &Value, outer: &Context, overrides: &[(&str, &str)]) -> Context {
    let mut given = expand_all(with, outer);
    given.extend(overrides.iter().map(|(name, value)| (name.to_string(), value.to_string())));
    let mut inner = outer.clone();
    for (name, input) in action["inputs"].as_object().unwrap() {
        let value = given.remove(name).unwrap_or_else(|| expand(&input["default"], outer));
        inner.insert(format!("inputs.{name}"), value);
    }
    assert!(given.is_empty(), "the action has no inputs {given:?}");
    inner
}

fn expand_all(map: &Value, context: &Context) -> Context {
    let entries = map.as_object().into_iter().flatten();
    entries.map(|(name, value)| (name.clone(), expand(value, context))).collect()
}

fn expand(value: &Value, context: &Context) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let part = |part: &str| match part.split_once("}}") {
        Some((expression, rest)) => evaluate(expression, context) + rest,
        None => part.to_owned(),
    };
    text.split("${{").map(part).collect()
}

fn evaluate(expression: &str, context: &Context) -> String {
    let value = |expression| evaluate(expression, context);
    if let Some((left, right)) = expression.split_once("||") {
        (value(left) == "true" || value(right) == "true").to_string()
    } else if let Some((left, right)) = expression.split_once("&&") {
        (value(left) == "true" && value(right) == "true").to_string()
    } else if let Some((left, right)) = expression.split_once("==") {
        (value(left) == value(right)).to_string()
    } else if let Some(literal) = expression.trim().strip_prefix('\'') {
        literal.trim_end_matches('\'').to_owned()
    } else {
        context.get(expression.trim()).cloned().unwrap_or_default()
    }
}
