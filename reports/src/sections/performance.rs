//! Implementations against each other and against the hardware, a subsection per device.

use analysis::study::{Efficiency, Study, Task, group};

use super::cells::{bare_figure, best_of, figure_heading, number};
use super::quoting::{Rows, device, problem};
use super::{ceilings, portability, verdicts};
use crate::model::{Axis, Bars, Figure, Number, Panel, Scale, Section, Table, Unit};

/// A figure of more problems would not be read; the table has them all.
const MOST_PANELS: usize = 6;

pub fn section(study: &Study) -> Section {
    let mut section = Section::new("Speedups and efficiency");
    let all_ceilings = study.ceilings();
    for tasks in group(study.tasks(), |task| [device(study, task.best.summary)]) {
        let name = device(study, tasks[0].best.summary);
        let mut part = Section::new(&name);
        for tasks in group(&tasks, |task| [task.subject().to_owned()]) {
            let subject = format!("{} on {name}", tasks[0].subject());
            part.push(speedups(&subject, &tasks));
            let contested: Vec<_> =
                tasks.into_iter().filter(|task| task.implementations().len() > 1).collect();
            if !contested.is_empty() {
                part.push(efficiency_figure(&subject, &contested));
                part.push(efficiency_table(&subject, &contested).detail());
            }
        }
        for found in all_ceilings.iter().filter(|found| device(study, found.example) == name) {
            ceilings::add_to(&mut part, &name, found);
        }
        section.subsections.push(part);
    }
    section.subsections.push(portability::section(study));
    section
}

fn speedups(subject: &str, tasks: &[&Task]) -> Table {
    let speedups: Vec<_> = tasks.iter().flat_map(|task| task.speedups()).collect();
    let rows = Rows::of(speedups.iter().map(|speedup| speedup.subject.summary));
    let caption = format!(
        "Speedups of {subject}{}: each variant at its best setting, over the default setting on the \
         same back end. The default is the published variant's if that ran, and otherwise the \
         variant's own. The interval allows for a setting being the best of several.",
        rows.shared
    );
    let figure = figure_heading(speedups.iter().map(|speedup| speedup.subject.summary));
    let columns = rows.columns(["Best of", figure, "Default", "Speedup", "Verdict"]);
    let mut table = Table::new(format!("{} speedups", tasks[0].subject()), caption, columns);
    for speedup in speedups {
        let results =
            [best_of(speedup.subject)].into_iter().chain(verdicts::cells(&speedup, verdicts::word));
        table.push(rows.factors.cells(speedup.subject.summary).chain(results));
    }
    table
}

fn fraction(efficiency: &Efficiency) -> Option<Number> {
    match efficiency.fraction {
        Some(fraction) => Some(number(fraction.ok()?, Unit::Fraction)),
        None => Some(Number::fraction(1.0)),
    }
}

fn efficiency_table(subject: &str, tasks: &[&Task]) -> Table {
    let efficiencies: Vec<_> = tasks.iter().flat_map(|task| task.efficiencies()).collect();
    let rows = Rows::of(efficiencies.iter().map(|efficiency| efficiency.pick.summary));
    let caption = format!(
        "Application efficiency of {subject}{}: the best time of a problem over each implementation's.",
        rows.shared
    );
    let figure = figure_heading(efficiencies.iter().map(|efficiency| efficiency.pick.summary));
    let columns = rows.columns(["Setting", "Best of", figure, "Efficiency"]);
    let mut table = Table::new(format!("{} efficiency", tasks[0].subject()), caption, columns);
    for efficiency in efficiencies {
        let summary = efficiency.pick.summary;
        table.push(rows.factors.cells(summary).chain([
            records::describe(&summary.case.parameters).into(),
            best_of(efficiency.pick),
            bare_figure(summary).into(),
            fraction(&efficiency).into(),
        ]));
    }
    table
}

fn efficiency_figure(subject: &str, tasks: &[&Task]) -> Figure {
    let panel = |task: &&Task| {
        let mut bars =
            Bars::new(Axis::new("Application efficiency", Unit::Fraction, Scale::FromZero));
        for efficiency in task.efficiencies() {
            let case = efficiency.pick.summary.case;
            if let Some(fraction) = fraction(&efficiency) {
                bars.push(&case.variant, case.target(), &fraction);
            }
        }
        Panel::new(problem(task.best.summary), bars)
    };
    let skipped = tasks.len().saturating_sub(MOST_PANELS);
    let remark = if skipped > 0 {
        format!(" The last {MOST_PANELS} problems are shown.")
    } else {
        String::new()
    };
    let caption = format!(
        "Application efficiency of {subject}, each implementation at its best setting, with 95% intervals.{remark}"
    );
    Figure::with_panels(
        format!("{} efficiency", tasks[0].subject()),
        caption,
        tasks[skipped..].iter().map(panel),
    )
}
