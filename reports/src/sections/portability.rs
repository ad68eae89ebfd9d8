//! Pennycook's score and the cascade, where two or more devices ran a workload.

use analysis::study::{Portability, Study};

use super::cells::{defined, number};
use super::quoting::device;
use crate::model::{
    Axis, Cell, Figure, Lines, Number, Panel, Point, Scale, Section, Series, Style, Table, Unit,
};

pub fn section(study: &Study) -> Section {
    let (mut section, workloads) = (Section::new("Performance portability"), study.portability());
    for workload in &workloads {
        section.push(scores(study, workload));
    }
    section.push(Figure::with_panels(
        "portability-cascade",
        "Portability cascade: the score over each application's best device, its best two, and so \
         on. It falls to zero at the first device without a result.",
        workloads.iter().map(cascade),
    ));
    section
}

fn scores(study: &Study, workload: &Portability) -> Table {
    let name = workload.platforms[0].subject();
    let problems = if workload.has_one_problem() {
        format!("The problem is {}.", workload.platforms[0].problem())
    } else {
        let problems: Vec<_> = workload.platforms.iter().map(|task| task.problem()).collect();
        format!("The devices share no problem, so the score mixes sizes: {}.", problems.join("; "))
    };
    let devices = workload.platforms.iter().map(|task| device(study, task.best.summary));
    let mut table = Table::new(
        format!("portability-{name}"),
        format!(
            "Application efficiency of {name} on each device, and Pennycook's score: their harmonic \
             mean, or zero if a device has no result. {problems}"
        ),
        ["Application".to_owned()].into_iter().chain(devices).chain(["Score".to_owned()]),
    );
    let fraction = |value| Cell::from(Number::fraction(value));
    for application in &workload.applications {
        let efficiencies =
            application.efficiencies.iter().map(|found| found.map_or("no result".into(), fraction));
        let score = application.score.map_or(fraction(0.0), |score| {
            defined(score.map(|score| number(score, Unit::Fraction)))
        });
        table.push([Cell::from(&application.name)].into_iter().chain(efficiencies).chain([score]));
    }
    table
}

fn cascade(workload: &Portability) -> Panel {
    let counts = (1..=workload.platforms.len()).map(|count| count.to_string()).collect();
    let mut lines = Lines::new(
        Axis::new("Devices", Unit::Count, Scale::Categories(counts)),
        Axis::new("Portability", Unit::Fraction, Scale::FromZero),
    );
    for application in &workload.applications {
        let points = (0_u32..)
            .zip(application.cascade())
            .map(|(index, score)| Point::new(index.into(), score));
        lines.series.push(Series::new(&application.name, Style::Line, points));
    }
    Panel::new(workload.platforms[0].subject(), lines)
}
