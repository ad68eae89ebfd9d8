//! The two models over the whole study, best against best.

use analysis::study::{GapSplit, ModelComparison, Speedup, Study, group};

use super::{MEASURE, RESULTS, explanation, is_primitive, results};
use crate::model::{Axis, Bars, Figure, Number, Panel, Rule, Scale, Section, Table, Unit};
use crate::sections::experiment::experiment_key;
use crate::sections::factors::{Factor, Factors};
use crate::sections::{Experiment, cells, labels};
use crate::wording::{distinct, joined};

const BARS_IN_PANEL: usize = 16;

/// One row of the overview.
struct Pair<'a> {
    experiment: String,
    /// What tells it from the other pairs of its experiment.
    case: String,
    toolchains: String,
    model: &'a ModelComparison<'a>,
}

pub fn overview(study: &Study, models: &[ModelComparison]) -> Section {
    let experiments = group(models.iter().filter(|model| !is_primitive(model)), |model| {
        experiment_key(model.best.subject.summary)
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
    let uses = |name: &&&str| pairs.iter().filter(|pair| pair.toolchains == **name).count();
    let usual = toolchains.iter().rev().max_by_key(uses).copied().unwrap_or_default();
    let unless = if toolchains.len() > 1 { " unless noted" } else { "" };
    let has_spaces = pairs.iter().any(|pair| pair.model.screened.is_some());
    let space = if has_spaces {
        " Whole space is the median ratio over the screened points of a tuning space."
    } else {
        ""
    };
    let caption = format!("{subject} ({usual}{unless}). {}{space}", explanation());
    let columns = ["Experiment", "Case"].into_iter().chain(RESULTS);
    let columns = columns.chain(["Whole space", "Settings that differ (CUDA / SYCL)"]);
    let mut table = Table::new("cuda sycl", caption, columns);
    for Pair { experiment, case, toolchains, model } in pairs {
        let unusual = if toolchains == usual { String::new() } else { toolchains.clone() };
        let screened = model.screened.map(|ratios| Number::new(ratios.median, Unit::Ratio));
        let differences = joined([unusual, differing_settings(&model.best)], ", ");
        let row = [experiment.into(), case.into()].into_iter().chain(results(&model.best));
        table.push(row.chain([screened.into(), differences.into()]));
    }
    table
}

/// `mapping=fair/published`: the best of the two need not be the same program.
fn differing_settings(best: &Speedup) -> String {
    let sycl = &best.subject.summary.case.parameters;
    let differences = best.baseline.summary.case.parameters.iter().filter_map(|(name, cuda)| {
        sycl.get(name).filter(|sycl| *sycl != cuda).map(|sycl| format!("{name}={cuda}/{sycl}"))
    });
    joined(differences, ", ")
}

fn gap_table(study: &Study, splits: &[GapSplit]) -> Table {
    let caption = "The gap between SYCL and CUDA, as two factors whose product is the total. Code \
                   generation is CUDA's time over that of SYCL's code under the same launcher; \
                   runtime is that time over the time through a SYCL queue.";
    let columns = ["Case", "Code generation", "Runtime", "Total", "Note"];
    let mut table = Table::new("cuda sycl gap", caption, columns);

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
