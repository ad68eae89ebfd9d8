//! Users' text stays text.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use reports::{Format, Templates};

use crate::fixtures::{AWKWARD, awkward, render};

#[test]
fn html_and_its_figures_hold_no_markup_of_the_user() {
    let page = render(&awkward(), Format::Html);
    assert_eq!((page.matches("<script").count(), page.matches("</script").count()), (1, 1));
    assert!(!page.contains("<img") && !page.contains("<float"));
    assert!(page.contains(">gemm&lt;float, 32&gt;</text>") && page.contains("{{ 7 * 7 }}"));
    assert!(page.chars().all(|letter| letter == '\n' || !letter.is_control()));
}

#[test]
fn latex_holds_no_command_of_the_user() {
    let source = render(&awkward(), Format::Latex);
    assert!(!source.contains(r"\input"));
    assert_eq!(source.matches(r"\end{document}").count(), 1);
}

#[test]
fn markdown_holds_no_markup_of_the_user() {
    let text = render(&awkward(), Format::Markdown);
    assert!(text.lines().filter(|line| line.contains("<img")).all(|line| {
        line.starts_with("    ") || line.matches("<img").count() == line.matches(r"\<img").count()
    }));
}

#[test]
fn no_csv_field_is_a_formula() {
    let text = render(&awkward(), Format::Csv);
    let rows: Vec<_> = csv::Reader::from_reader(text.as_bytes()).records().flatten().collect();
    assert_eq!(rows.len(), 5 * AWKWARD.len());
    assert!(rows.iter().flatten().all(|field| !field.starts_with(['=', '+', '-', '@'])));
    assert_eq!((&rows[0][0], &rows[15][0]), (AWKWARD[0], &*format!("'{}", AWKWARD[3])));
}

#[test]
fn json_keeps_names_exactly() {
    let json: serde_json::Value = serde_json::from_str(&render(&awkward(), Format::Json)).unwrap();
    for (index, name) in AWKWARD.into_iter().enumerate() {
        assert_eq!(json["cases"][5 * index]["case"], name);
    }
}

#[test]
fn the_summary_cannot_steer_a_terminal() {
    let text = reports::summary(&awkward());
    assert!(text.contains("line break") && text.chars().all(|c| c == '\n' || !c.is_control()));
}

#[test]
fn names_become_neither_paths_nor_each_other() {
    for format in [Format::Latex, Format::IllustratedMarkdown] {
        let files =
            reports::report(&[awkward(), awkward()], format, &Templates::default()).unwrap().files;
        let names: BTreeSet<_> = files.iter().map(|(name, _)| name.to_lowercase()).collect();
        assert!(names.len() == files.len() && names.len() >= 2 * AWKWARD.len());
        for name in &names {
            let parts: Vec<_> = Path::new(name).components().collect();
            assert!(
                parts.len() <= 2 && parts.iter().all(|part| matches!(part, Component::Normal(_)))
            );
        }
    }
}
