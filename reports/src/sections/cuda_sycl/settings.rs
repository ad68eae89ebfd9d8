//! The two models at each setting of one experiment.

use analysis::study::{ModelComparison, group};
use records::Stage;

use super::{MEASURE, RESULTS, explanation, is_primitive, results};
use crate::model::{Rule, Section, Table};
use crate::sections::chart::Chart;
use crate::sections::factors::Factors;
use crate::sections::{Experiment, cells};
use crate::wording::{distinct, listed};

pub fn by_setting(experiment: &Experiment, models: &[ModelComparison]) -> Section {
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

        for point in points {
            table.push(factors.cells(point.subject.summary).chain(results(point)));
        }
        section.push(table);
    }
    section
}
