//! What holds for every format, and the contract of the CSV.

use std::collections::HashMap;
use std::fs;

use records::{Case, DeviceKind, Outcome, Quantity, Run, Stage, Status, Summary};
use reports::{Format, Templates};

use crate::fixtures::{add, add_failure, at, empty_run, experiment, paper, render, tiles};

const FORMATS: [Format; 5] =
    [Format::Html, Format::Latex, Format::IllustratedMarkdown, Format::Csv, Format::Json];

fn csv_rows(run: &Run) -> Vec<HashMap<String, String>> {
    let text = render(run, Format::Csv);
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn the_same_runs_give_the_same_bytes() {
    for format in FORMATS {
        let [first, second] = [paper(), paper()]
            .map(|run| reports::report(&[run], format, &Templates::default()).unwrap());
        assert!(first.text == second.text && first.files == second.files, "{format:?}");
    }
}

#[test]
fn the_csv_describes_the_raw_samples() {
    let mut run = empty_run(DeviceKind::Gpu);
    let pattern = experiment(&mut run, "e", "gemm", None);
    let case = |n: u32| at(&pattern, &format!("n={n}"), "");
    let rounds = [vec![1.0, 2.0, 3.0], vec![10.0]].map(Outcome::measured);
    add(&mut run, case(1), 1.0).rounds = (0..).zip(rounds).collect();
    add(&mut run, case(2), 1.0).rounds = vec![(0, Outcome::measured(vec![4.0]))];
    add_failure(&mut run, case(3), Status::WrongAnswer, "element 7");
    add(&mut run, Case { quantity: Quantity::CycleDifference, ..case(4) }, 22.0);
    let summary = Some(Summary { count: Some(9), mean: Some(0.5), ..Summary::default() });
    add(&mut run, case(5), 1.0).rounds = vec![(0, Outcome { summary, ..Outcome::default() })];

    let columns = ["status", "rounds", "samples", "median_s", "mean_s", "sd_s", "value", "unit"];
    let rows: Vec<_> =
        csv_rows(&run).iter().map(|row| columns.map(|name| &*row[name]).join(" ")).collect();
    let sd = (50.0f64 / 3.0).sqrt();
    assert_eq!(
        rows,
        [
            &format!("ok 2 4 2.5 4.0 {sd} 6.0 s"),
            "ok 1 1 4.0 4.0  4.0 s",
            "wrong_answer 0 0     s",
            "ok 5 25    22.0 cycles",
            "ok 1 9  0.5  0.5 s"
        ]
    );
}

#[test]
fn a_run_with_no_cases_still_has_every_format() {
    let run = empty_run(DeviceKind::Gpu);
    let header = "case,experiment,workload,variant,backend,device,status,rounds,samples,median_s,mean_s,sd_s,";
    let csv = render(&run, Format::Csv);
    assert!(csv.starts_with(header) && csv.lines().count() == 1);
    assert!(render(&run, Format::Html).contains("0 cases"));
}

#[test]
fn extreme_and_equal_values_draw_without_a_panic_or_a_nan() {
    for values in
        [[0.0; 3], [1e-300, 1.0, 1e300], [-5.0, 0.0, 5.0], [7.0; 3], [-1e-12; 3], [5e-324; 3]]
    {
        let mut run = empty_run(DeviceKind::Gpu);
        let mut pattern = experiment(&mut run, "e", "sync", None);
        pattern.quantity = Quantity::TimeDifference;
        for (threads, value) in [-1, 0, i64::MAX].into_iter().zip(values) {
            add(&mut run, at(&pattern, &format!("threads={threads}"), ""), value);
        }
        let page = render(&run, Format::Html);
        let figure = &page[page.find("<svg").unwrap()..page.find("</svg>").unwrap()];
        assert!(!figure.contains("NaN") && !figure.contains("inf"), "{values:?}");
    }
}

#[test]
fn latex_has_a_file_for_each_table_and_figure_and_a_macro_for_each_headline() {
    let report = reports::report(&[paper()], Format::Latex, &Templates::default()).unwrap();
    let files: HashMap<_, _> = report.files.into_iter().collect();
    assert!(report.text.contains(&files["report-tables/tiles-published.tex"]));
    assert!(report.text.contains(&files["report-figures/tiles-published.tex"]));
    // The made-up curve is 0.2 / share + share: 1.2 at 100% and 0.894 at 45%.
    let gain =
        r"\newcommand{\benchLimitsOccupancyGainCudaNvrtcKernelTraversal}{1.34\ensuremath{\times}}";
    assert!(files["report-macros.tex"].contains(gain), "{}", files["report-macros.tex"]);
}

#[test]
fn a_long_look_up_table_is_a_file_but_is_not_printed() {
    let mut run = empty_run(DeviceKind::Gpu);
    let pattern = experiment(&mut run, "e", "gemm", None);
    for n in 1..=100 {
        add(&mut run, at(&pattern, &format!("n={n}"), ""), 1.0);
    }
    let report = reports::report(&[run], Format::Latex, &Templates::default()).unwrap();
    let files: HashMap<_, _> = report.files.into_iter().collect();
    assert!(report.text.contains(&files["report-tables/e.tex"]));
    assert!(
        !report.text.contains(&files["report-tables/cases.tex"])
            && report.text.contains("(100 rows; see")
    );
}

#[test]
fn the_panels_of_a_heat_map_share_their_colours() {
    let mut run = empty_run(DeviceKind::Gpu);
    let pattern = Case { stage: Stage::Screening, ..experiment(&mut run, "e", "gemm", None) };
    for (n, bm, time) in [(1, 1, 1.0), (1, 2, 1.1), (2, 1, 1.0), (2, 2, 20.0)] {
        add(&mut run, at(&pattern, &format!("n={n}"), &format!("bm={bm}")), time);
    }
    assert_eq!(render(&run, Format::Html).matches(">10×</text>").count(), 2);
}

fn with_template(name: &str, text: &str) -> Result<String, reports::Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    let mut run = empty_run(DeviceKind::Gpu);
    run.manifest.title = "a<b".into();
    tiles(&mut run);
    Ok(reports::report(&[run], Format::Html, &Templates::overridden_by(folder.path())?)?.text)
}

#[test]
fn a_users_template_takes_the_place_of_ours_and_is_escaped_too() {
    let page =
        with_template("table.html", "\u{feff}[{{ item.id }} of {{ page.title }}]\r\n").unwrap();
    assert!(page.contains("[tiles of a&lt;b]\n") && page.contains("<svg") && !page.contains("<td"));
}

#[test]
fn a_faulty_template_is_named_with_its_line() {
    let error = with_template("table.html", "\n{{ item.nothing }}").unwrap_err().to_string();
    assert!(error.contains("table.html:2"), "{error}");
    let error = with_template("tabel.html", "").unwrap_err().to_string();
    assert!(error.contains("holds no template") && error.contains("table.html"), "{error}");
}

#[test]
fn exporting_templates_keeps_the_users_edits() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("style.css"), "mine").unwrap();
    assert_eq!(Templates::export(folder.path()).unwrap(), ["style.css"]);
    assert_eq!(fs::read_to_string(folder.path().join("style.css")).unwrap(), "mine");
    assert!(folder.path().join("report.tex").is_file());
}
