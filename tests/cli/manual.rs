//! The manual says what the program does: its links lead somewhere, its suites are valid, and its
//! commands parse.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Scratch, shipped};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(shipped("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain(["README.md", "CONTRIBUTING.md"].map(|name| shipped(name).into()));
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// The arguments of each plain `bench-suite` line of a page's shell blocks.
fn commands(page: &str) -> Vec<Vec<&str>> {
    let lines = ["sh", "console"]
        .into_iter()
        .flat_map(|language| blocks(page, language))
        .flat_map(str::lines);
    let commands =
        lines.filter_map(|line| line.trim_start_matches("$ ").strip_prefix("bench-suite "));
    commands
        .map(|command| {
            command.split(['#', '>', '|', '\\']).next().unwrap().split_whitespace().collect()
        })
        .collect()
}

fn anchors(path: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(
                |character: char| !character.is_alphanumeric() && !" -_".contains(character),
                "",
            )
            .replace(' ', "-")
    };
    fs::read_to_string(path)
        .unwrap()
        .lines()
        .filter(|line| line.starts_with('#'))
        .map(anchor)
        .collect()
}

#[test]
fn every_link_leads_somewhere() {
    for (path, page) in pages() {
        let prose = page.split("```").step_by(2).flat_map(|text| text.split("](").skip(1));
        for link in prose
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|link| !link.starts_with("http"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(
                target.exists()
                    && (anchor.is_empty() || anchors(&target).iter().any(|known| known == anchor)),
                "{path:?}: {link}"
            );
        }
    }
}

#[test]
fn every_command_shown_has_the_options_that_it_uses() {
    let scratch = Scratch::bare();
    for (path, page) in pages() {
        for command in commands(&page) {
            let help = scratch.run(&[command[0], "--help"]).exits(0).stdout;
            assert!(
                command
                    .iter()
                    .filter(|word| word.starts_with("--"))
                    .all(|option| help.contains(option)),
                "{path:?}: {command:?}"
            );
        }
    }
}

#[test]
fn the_suites_shown_are_valid() {
    let scratch = Scratch::bare();
    for name in ["docs/suites.md", "docs/tuning.md"] {
        let page = fs::read_to_string(shipped(name)).unwrap();
        assert!(blocks(&page, "toml").count() > 0);
        for suite in blocks(&page, "toml") {
            scratch.write("suite.toml", suite);
            scratch.run(&["check", "suite.toml"]).exits(0);
        }
    }
}

#[test]
fn the_tour_of_the_readme_and_the_shards_of_the_manual_run() {
    let scratch = Scratch::bare();
    let read = |name| fs::read_to_string(shipped(name)).unwrap();
    let (readme, clusters) = (read("README.md"), read("docs/clusters.md"));
    let sharding = commands(&clusters)
        .into_iter()
        .filter(|command| command.contains(&"--shard") || command[0] == "merge");
    for command in commands(&readme).into_iter().chain(sharding) {
        scratch.run(&command).exits(0);
    }
    assert!(scratch.path("report/report.tex").exists() && scratch.open("whole").is_complete());
}
