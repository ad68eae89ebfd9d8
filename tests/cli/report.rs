//! `bench-suite report`.

use std::fs;
use std::path::Path;

use assert_cmd::cargo_bin_cmd;
use records::{Case, CaseResult, Manifest, Origin, Outcome, Run, Setup};
use tempfile::TempDir;

/// A folder with two runs under `runs/`. The one that started later sorts first by name.
fn two_runs() -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, started) in [("b-old", "2027-01-01T00:00:00Z"), ("a-new", "2027-02-01T00:00:00Z")] {
        let manifest = Manifest::new(name, Origin::Measured);
        let mut run = Run::new(Manifest { started: started.into(), ..manifest });
        run.setups.push(Setup::default());
        for size in [1, 2, 4] {
            let problem = [("n".to_owned(), size.into())].into();
            let case = Case { name: format!("{name}/{size}"), problem, ..Case::default() };
            let rounds = vec![(0, Outcome::measured(vec![1.0, 2.0, 6.0]))];
            run.cases.push(CaseResult { case, rounds, stale: false });
        }
        run.save(&folder.path().join("runs").join(name)).unwrap();
    }
    folder
}

/// The exit status, standard output and standard error.
fn report(folder: &Path, arguments: &str) -> (i32, String, String) {
    let mut command = cargo_bin_cmd!("bench-suite");
    let output = command.current_dir(folder).arg("report").args(arguments.split_whitespace());
    let output = output.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn the_default_is_a_page_of_the_latest_run() {
    let folder = two_runs();
    let (status, path, _) = report(folder.path(), "");
    assert_eq!((status, &*path), (0, "report/report.html\n"));
    let page = fs::read_to_string(folder.path().join(path.trim())).unwrap();
    assert!(page.contains("a-new/4") && !page.contains("b-old"));
}

#[test]
fn latex_goes_beside_a_papers_own_files_without_touching_them() {
    let folder = two_runs();
    fs::write(folder.path().join("macros.tex"), "mine").unwrap();
    assert_eq!(report(folder.path(), "runs/b-old --format latex --out .").1, "./report.tex\n");
    assert_eq!(fs::read_to_string(folder.path().join("macros.tex")).unwrap(), "mine");
    assert!(folder.path().join("report-tables/cases.tex").is_file());
}

#[test]
fn csv_of_several_runs_is_printed_and_nothing_is_written() {
    let folder = two_runs();
    let (_, text, _) = report(folder.path(), "runs/b-old runs/a-new --format csv");
    let rows: Vec<_> = text.lines().collect();
    assert_eq!(rows.len(), 7);
    assert!(rows[4].starts_with("a-new/1,,,,,,ok,1,3,2.0,3.0,2.6457513110645907,"), "{text}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn markdown_links_to_figures_only_where_it_has_a_folder_for_them() {
    let folder = two_runs();
    assert!(!report(folder.path(), "--format markdown").1.contains("!["));
    let (_, text, _) = report(folder.path(), "--format markdown --out md");
    let link = text.split_once("](").unwrap().1.split_once(')').unwrap().0;
    assert!(fs::read_to_string(folder.path().join("md").join(link)).unwrap().starts_with("<svg"));
}

#[test]
fn exported_templates_give_the_same_report_until_they_are_edited() {
    let folder = two_runs();
    report(folder.path(), "--export-templates mine");
    let with_mine = || report(folder.path(), "--format markdown --templates mine").1;
    assert_eq!(with_mine(), report(folder.path(), "--format markdown").1);
    fs::write(folder.path().join("mine/report.md"), "Only {{ page.title }}").unwrap();
    assert_eq!(with_mine(), "Only a-new");
}

#[test]
fn bad_input_exits_with_2_and_names_the_way_out() {
    let (folder, empty) = (two_runs(), TempDir::new().unwrap());
    let cases = [
        (empty.path(), "", "bench-suite run SUITE"),
        (folder.path(), "nowhere", "nowhere does not exist"),
        (folder.path(), "runs", "not a run folder"),
        (folder.path(), "--templates runs", "holds no template"),
        (folder.path(), "--out runs/a-new/run.json", "cannot write"),
    ];
    for (folder, arguments, expected) in cases {
        let (status, output, message) = report(folder, arguments);
        assert!(status == 2 && output.is_empty() && message.contains(expected), "{message}");
    }
}
