//! CUDA against SYCL. Every ratio is CUDA's time over SYCL's: above 1, SYCL is faster.

use analysis::stats::Difference;
use analysis::study::{GapSplit, MARGIN, ModelComparison, Speedup, Study, group};
use records::Stage;

use super::chart::Chart;
use super::factors::{Factor, Factors};
use super::{Experiment, cells, labels, verdicts};
use crate::model::{Axis, Bars, Cell, Figure, Number, Panel, Rule, Scale, Section, Table, Unit};
use crate::wording::{distinct, joined, listed};

const MEASURE: &str = "CUDA time over SYCL time";
const RESULTS: [&str; 4] = ["SYCL", "CUDA", "CUDA / SYCL", "Verdict"];
const BARS_IN_PANEL: usize = 14;
const MOST_ROWS_TO_READ: usize = 60;

fn results(speedup: &Speedup) -> [Cell; 4] {
    verdicts::cells(speedup, |difference| match difference {
        Difference::Larger => "SYCL faster",
        Difference::Smaller => "CUDA faster",
        other => verdicts::word(other),
    })
}

fn explanation() -> String {
    let margin = Number::new(MARGIN * 100.0, Unit::Exact);
    format!("Above 1, SYCL is faster; “the same” means shown to be within {margin}%.")
}

/// The costs of primitives come in thousands and can be zero: they get a table, and no more.
fn is_primitive(model: &ModelComparison) -> bool {
    model.best.subject.summary.case.quantity.is_signed()
}

/// Setting by setting, for one experiment.
pub(super) fn by_setting(experiment: &Experiment, models: &[ModelComparison]) -> Section {
    let mut section = Section::new("CUDA against SYCL, setting by setting");
    // A lone pair is in the overview already.
    let swept = models.iter().filter(|model| model.points.len() > 1 || is_primitive(model));
    let swept = swept.flat_map(|model| &model.points);
    let ours = swept.filter(|point| {
        experiment.holds(point.subject.summary) && point.subject.summary.case.stage == Stage::Listed
    });
    for points in group(ours, |point| {
        [
            point.baseline.summary.case.target(),
            format!("{:?}", point.baseline.summary.case.quantity),
        ]
    }) {
        let cases: Vec<_> = points.iter().map(|point| point.subject.summary).collect();
        let factors = Factors::of(&cases);
        let sycl = listed(&distinct(cases.iter().map(|one| one.case.target())));
        let name = format!("{} cuda sycl", experiment.title);
        let cuda = points[0].baseline.summary.case.target();
        let subject = format!("{} ({sycl} against {cuda})", experiment.subject_of(&cases));
        let marks = points
            .iter()
            .filter(|point| !point.subject.summary.case.quantity.is_signed())
            .filter_map(|point| Some((point.subject.summary, cells::ratio(point)?)));
        let chart = Chart {
            name: name.clone(),
            measure: MEASURE,
            subject: subject.clone(),
            remark: " Above 1, SYCL is faster.",
            factors: factors.clone(),
            marks: marks.collect(),
            rules: vec![Rule::new("", 1.0)],
        };
        section.extend(chart.figures());

        let caption = format!("SYCL at each setting of {subject}. {}", explanation());
        let mut table =
            Table::new(name, caption, factors.titles().chain(RESULTS.map(str::to_owned)));
        table.is_detail = points.len() > MOST_ROWS_TO_READ;
        for point in points {
            table.push(factors.cells(point.subject.summary).chain(results(point)));
        }
        section.push(table);
    }
    section
}

/// One row of the overview.
struct Pair<'a> {
    experiment: String,
    /// What tells it from the other pairs of its experiment.
    case: String,
    toolchains: String,
    model: &'a ModelComparison<'a>,
}

/// Best against best, for the whole study.
pub(super) fn overview(study: &Study, models: &[ModelComparison]) -> Section {
    let experiments = group(models.iter().filter(|model| !is_primitive(model)), |model| {
        let summary = model.best.subject.summary;
        [summary.run.to_string(), summary.case.experiment.clone()]
    });
    let pairs: Vec<_> = experiments.iter().flat_map(|models| pairs(study, models)).collect();
    let cases: Vec<_> = pairs.iter().map(|pair| pair.model.best.subject.summary).collect();
    let subject =
        format!("SYCL against CUDA{}, each at its fastest setting", Experiment::on_devices(&cases));
    let mut section = Section::new("CUDA against SYCL");
    section.push(overview_figure(&pairs, &subject));
    section.push(overview_table(&pairs, &subject));
    section.push(gap_table(study, &study.gap_splits()));
    section
}

fn pairs<'a>(study: &Study, models: &[&'a ModelComparison<'a>]) -> Vec<Pair<'a>> {
    let cases: Vec<_> = models.iter().map(|model| model.best.subject.summary).collect();
    let factors = Factors::of(&cases).without_parameters().filter(|one| *one != Factor::Target);
    let pair = |model: &&'a ModelComparison<'a>| {
        let (sycl, cuda) = (model.best.subject.summary, model.best.baseline.summary);
        Pair {
            experiment: labels::in_run(study, sycl.run, &sycl.case.experiment),
            case: factors.label(sycl),
            toolchains: format!("{} / {}", cuda.case.target(), sycl.case.target()),
            model,
        }
    };
    models.iter().map(pair).collect()
}

fn overview_figure(pairs: &[Pair], subject: &str) -> Figure {
    let per_panel = pairs.len().div_ceil(pairs.len().div_ceil(BARS_IN_PANEL).max(1)).max(1);
    let panels =
        pairs.chunks(per_panel).filter(|_| pairs.len() <= 6 * BARS_IN_PANEL).map(|pairs| {
            let mut bars = Bars::new(Axis::new(MEASURE, Unit::Ratio, Scale::Log));
            bars.rules.push(Rule::new("", 1.0));
            for pair in pairs {
                let category = joined([pair.experiment.clone(), pair.case.clone()], ": ");
                if let Some(ratio) = cells::ratio(&pair.model.best) {
                    bars.push(category, &pair.toolchains, &ratio);
                }
            }
            Panel::new("", bars)
        });
    let caption =
        format!("{subject}. Above 1, SYCL is faster. Error bars are 95% intervals over rounds.");
    Figure::with_panels("cuda sycl", caption, panels)
}

fn overview_table(pairs: &[Pair], subject: &str) -> Table {
    let toolchains = distinct(pairs.iter().map(|pair| pair.toolchains.as_str()));
    let only = if let [only] = toolchains[..] { format!(" ({only})") } else { String::new() };
    let has_spaces = pairs.iter().any(|pair| pair.model.screened.is_some());
    let space = if has_spaces {
        " The last column is the median ratio over the screened points of a tuning space."
    } else {
        ""
    };
    let caption = format!("{subject}{only}. {}{space}", explanation());
    let columns =
        ["Experiment", "Case", "Toolchains"].into_iter().chain(RESULTS).chain(["Whole space"]);
    let mut table = Table::new("cuda sycl", caption, columns);
    table.is_detail = pairs.len() > MOST_ROWS_TO_READ;
    for pair in pairs {
        let toolchains = only.is_empty().then_some(&pair.toolchains);
        let screened = pair.model.screened.map(|ratios| Number::new(ratios.median, Unit::Ratio));
        let names = [(&pair.experiment).into(), (&pair.case).into(), toolchains.into()];
        table.push(names.into_iter().chain(results(&pair.model.best)).chain([screened.into()]));
    }
    table
}

fn gap_table(study: &Study, splits: &[GapSplit]) -> Table {
    let caption = "The gap between SYCL and CUDA, as two factors whose product is the total. Code \
                   generation is CUDA's time over that of SYCL's code under the same launcher; \
                   runtime is that time over the time through a SYCL queue.";
    let columns = ["Case", "Code generation", "Runtime", "Total", "Note"];
    let mut table = Table::new("cuda sycl gap", caption, columns);
    table.is_detail = splits.len() > MOST_ROWS_TO_READ;
    for split in splits {
        let summary = split.total.subject.summary;
        let ratios = [&split.code_generation, &split.runtime, &split.total];
        let note = (!split.same_compiler).then_some("runtime includes a change of compiler");
        let name = labels::in_run(study, summary.run, &summary.case.name);
        let ratios = ratios.map(|speedup| cells::ratio(speedup).into());
        table.push([name.into()].into_iter().chain(ratios).chain([note.into()]));
    }
    table
}
