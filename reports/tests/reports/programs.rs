//! Reports in the programs that read them. What they make stays in target/tmp, to look at.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use records::Run;
use reports::{Format, Rendered, Templates};

use crate::fixtures;

fn runs() -> [(&'static str, Run); 4] {
    [
        ("h100", fixtures::recorded()),
        ("paper", fixtures::paper()),
        ("awkward", fixtures::awkward()),
        ("imported", fixtures::imported()),
    ]
}

fn save(name: &str, run: Run, format: Format) -> (PathBuf, Rendered) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("reports").join(name);
    let report = reports::report(&[run], format, &Templates::default()).unwrap();
    report.save(&folder, format.file_name()).unwrap();
    (folder, report)
}

/// Compiles once, and fails on anything that sticks out of its page.
fn pdflatex(folder: &Path, file: &str) {
    let mut command = Command::new("pdflatex");
    command.args(["-interaction=nonstopmode", "-halt-on-error", file]).current_dir(folder);
    let output = command.output().expect("pdflatex is installed");
    let log = String::from_utf8_lossy(&output.stdout);
    let faults = ["!", "Overfull", "Missing character", "LaTeX Warning: Float too large"];
    let found: Vec<_> =
        log.lines().filter(|line| faults.iter().any(|one| line.starts_with(one))).collect();
    assert!(output.status.success() && found.is_empty(), "{}: {found:#?}", folder.display());
}

#[test]
#[ignore = "needs pdflatex"]
fn latex_compiles_and_fits_its_pages() {
    for (name, run) in runs() {
        pdflatex(&save(name, run, Format::Latex).0, "report.tex");
    }
}

#[test]
#[ignore = "needs pdflatex"]
fn the_parts_fit_a_paper_of_one_column_or_two() {
    let mut run = fixtures::empty_run(records::DeviceKind::Gpu);
    for part in [fixtures::tiles, fixtures::convolution, fixtures::tuning_space] {
        part(&mut run);
    }
    let (folder, report) = save("parts", run, Format::Latex);
    let floats = report.files.iter().filter(|(_, text)| !text.contains("{longtable}"));
    let inputs: String =
        floats.map(|(name, _)| format!("\\input{{{name}}}Text.\\clearpage\n")).collect();
    for layout in ["onecolumn", "twocolumn"] {
        let paper = format!(
            r"\documentclass[{layout}]{{article}}\usepackage[T1]{{fontenc}}
          \usepackage{{lmodern,array,booktabs,graphicx,tikz}}\begin{{document}}{inputs}\end{{document}}"
        );
        fs::write(folder.join("paper.tex"), paper).unwrap();
        pdflatex(&folder, "paper.tex");
    }
}

/// Runs inside the page, and leaves what it finds in the title.
const PROBE: &str = r#"<script>
const faults = [];
for (const svg of document.querySelectorAll("svg")) {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  texts.forEach(([words, a], index) => {
    if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1)
      faults.push("clipped " + words);
    for (const [other, b] of texts.slice(index + 1))
      if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3)
        faults.push(words + " overlaps " + other);
  });
}
if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
const header = [...document.querySelectorAll("th.number")].find((th) => /^(Time|Median)/.test(th.textContent));
header.click();
header.click();
const order = [...header.closest("table").tBodies[0].rows].map((row) => row.cells[header.cellIndex])
  .map((cell) => cell.dataset.order ?? cell.textContent.replaceAll(",", "")).filter(Boolean);
if (order.length < 2 || order.some((value, index) => Number(value) > Number(order[index - 1]))) faults.push("not sorted");
document.title = "faults: " + JSON.stringify(faults);
</script></body>"#;

/// Makes the browser refuse, and report on its console, any attempt to load anything.
const NO_REQUESTS: &str = r#"<head><meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">"#;

#[test]
#[ignore = "needs chromium, and the Liberation and DejaVu fonts"]
fn the_page_loads_nothing_sorts_and_has_no_clipped_or_overlapping_label() {
    for (name, run) in runs() {
        let (folder, report) = save(name, run, Format::Html);
        // The first has Helvetica's widths. The second is wider, and all that a bare Linux has.
        for font in ["Liberation Sans", "DejaVu Sans"] {
            let head = format!("{NO_REQUESTS}<style>svg {{ font-family: '{font}' }}</style>");
            let page = folder.join(format!("probed in {font}.html"));
            fs::write(&page, report.text.replace("<head>", &head).replace("</body>", PROBE))
                .unwrap();
            assert_eq!(title_in_chromium(&page), "<title>faults: []</title>", "{}", page.display());
        }
    }
}

/// Fails on anything that the page writes to the console.
fn title_in_chromium(page: &Path) -> String {
    let profile = tempfile::tempdir().unwrap();
    let output = Command::new("chromium")
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"])
        .args(["--enable-logging=stderr", "--window-size=500,900", "--dump-dom"])
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(page)
        .output()
        .expect("chromium is installed");
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(!log.contains(":CONSOLE"), "{}: {log}", page.display());
    let dom = String::from_utf8_lossy(&output.stdout);
    dom.lines().find(|line| line.starts_with("<title>")).unwrap().to_owned()
}
