//! `bench-suite report`.

use std::fs;

use records::{Case, CaseResult, Manifest, Origin, Outcome, Run, Setup};

use crate::support::Scratch;

/// A folder with two runs under `runs/`. The one that started later sorts first by name.
fn two_runs() -> Scratch {
    let scratch = Scratch::bare();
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
        scratch.save(&format!("runs/{name}"), &run);
    }
    scratch
}

#[test]
fn the_default_is_a_page_of_the_latest_run() {
    let scratch = two_runs();
    let path = scratch.call("report").exits(0).stdout;
    assert_eq!(path, "report/report.html\n");
    let page = fs::read_to_string(scratch.path(path.trim())).unwrap();
    assert!(page.contains("a-new/4") && !page.contains("b-old"));
}

#[test]
fn latex_goes_beside_a_papers_own_files_without_touching_them() {
    let scratch = two_runs();
    fs::write(scratch.path("macros.tex"), "mine").unwrap();
    assert_eq!(scratch.call("report runs/b-old --format latex --out .").stdout, "./report.tex\n");
    assert_eq!(fs::read_to_string(scratch.path("macros.tex")).unwrap(), "mine");
    assert!(scratch.path("report-tables/cases.tex").is_file());
}

#[test]
fn csv_of_several_runs_is_printed_and_nothing_is_written() {
    let scratch = two_runs();
    let text = scratch.call("report runs/b-old runs/a-new --format csv").stdout;
    let rows: Vec<_> = text.lines().collect();
    assert_eq!(rows.len(), 7);
    assert!(rows[4].starts_with("a-new/1,,,,,,ok,1,3,2.0,3.0,2.6457513110645907,"), "{text}");
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn markdown_links_to_figures_only_where_it_has_a_folder_for_them() {
    let scratch = two_runs();
    assert!(!scratch.call("report --format markdown").stdout.contains("!["));
    let text = scratch.call("report --format markdown --out md").stdout;
    let link = text.split_once("](").unwrap().1.split_once(')').unwrap().0;
    assert!(fs::read_to_string(scratch.path("md").join(link)).unwrap().starts_with("<svg"));
}

#[test]
fn exported_templates_give_the_same_report_until_they_are_edited() {
    let scratch = two_runs();
    scratch.call("report --export-templates mine").exits(0);
    let with_mine = || scratch.call("report --format markdown --templates mine").stdout;
    assert_eq!(with_mine(), scratch.call("report --format markdown").stdout);
    fs::write(scratch.path("mine/report.md"), "Only {{ page.title }}").unwrap();
    assert_eq!(with_mine(), "Only a-new");
}

#[test]
fn bad_input_exits_with_2_and_names_the_way_out() {
    let (scratch, empty) = (two_runs(), Scratch::bare());
    let cases = [
        (&empty, "", "bench-suite run SUITE"),
        (&scratch, "nowhere", "nowhere does not exist"),
        (&scratch, "runs", "not a run folder"),
        (&scratch, "--templates runs", "holds no template"),
        (&scratch, "--out runs/a-new/run.json", "cannot write"),
    ];
    for (scratch, arguments, expected) in cases {
        assert_eq!(scratch.call(&format!("report {arguments}")).exits(2).says(expected).stdout, "");
    }
}
