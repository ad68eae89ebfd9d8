//! Commands that only read execute nothing from their input, and names never become paths.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::Scratch;

/// A name that would leave a file if it reached a shell, and leave its folder if it became a path.
const NAME: &str = "../../out $(: > ran) `: > ran`; : > ran";

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[test]
fn reading_executes_nothing_and_writes_only_where_it_is_told() {
    let scratch = Scratch::bare();
    let suite = format!(
        "title = '{NAME}'\n[measure]\nrounds = 2\nmax_samples = 1\ntime_cap = '0s'\n\
         [command.own]\nrun = ['/bin/sh', '-c', ': > ran', '{{n}}', '{{text}}']\n\
         problem = {{ n = 1 }}\nparameters = {{ text = '{NAME}' }}\n\
         [[experiment]]\nname = '{NAME}'\nworkload = 'own'\nproblem.n = [1, 2, 3, 4]"
    );
    // Deep enough for a name that did become a path to stay within sight.
    let home = scratch.path("a/b/c");
    scratch.write("a/b/c/suite.toml", suite);
    let hyperfine = serde_json::json!({"results": [{"command": NAME, "times": [1, 1.1, 1.2]}]});
    scratch.write("a/b/c/times.json", hyperfine.to_string());
    let run = |line: &str| {
        let arguments: Vec<&str> = line.split(' ').collect();
        let output = scratch.command(&arguments).current_dir(&home).output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 3)), "{line}: {output:?}");
    };
    run("run suite.toml --out made/run");
    fs::remove_file(home.join("ran")).unwrap();

    let outside = || {
        let mut files = files_below(&scratch.path(""));
        files.retain(|path| !path.starts_with(home.join("made")));
        files.sort();
        files
    };
    let before = outside();
    run("check suite.toml");
    run("run suite.toml --dry-run");
    run("import times.json --out made/imported");
    run("merge made/run --out made/merged");
    run("compare made/run made/merged");
    run("compare times.json made/imported");
    for format in ["html", "latex", "markdown", "csv", "json"] {
        run(&format!("report made/run made/imported --format {format} --out made/{format}"));
    }
    assert_eq!(outside(), before);
    let is_plain = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        name != "ran"
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    assert!(files_below(&home.join("made")).iter().all(is_plain));
}
