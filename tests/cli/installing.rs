//! What the program carries within it.

use std::fs;

use crate::support::{Scratch, shipped};

#[test]
fn init_writes_the_shipped_suites_and_overwrites_nothing() {
    let scratch = Scratch::bare();
    scratch.write("suites/quick.toml", "mine");
    scratch.run(&["init"]).exits(0).says("Kept ./suites/quick.toml");
    assert_eq!(fs::read_to_string(scratch.path("suites/quick.toml")).unwrap(), "mine");
    assert_eq!(
        fs::read(scratch.path("suites/paper.toml")).unwrap(),
        fs::read(shipped("suites/paper.toml")).unwrap()
    );
    scratch.run(&["check", "suites/paper.toml"]).exits(0);
}

#[test]
fn the_schema_and_the_completions_know_the_program() {
    let scratch = Scratch::bare();
    let schema: serde_json::Value = scratch.run(&["schema"]).exits(0).json();
    assert_eq!(
        schema["definitions"]["WireExperiment"]["required"],
        serde_json::json!(["name", "workload"])
    );
    scratch.run(&["completions", "bash"]).exits(0).prints("--dry-run");
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let scratch = Scratch::bare();
    let help = scratch.run(&["--help"]).exits(0).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(commands.len() > 10);
    for command in commands {
        scratch
            .run(&[command, "--help"])
            .exits(0)
            .prints("Example")
            .prints(&format!("bench-suite {command}"));
    }
}
