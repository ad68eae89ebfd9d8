//! The sections of a report. What each shows follows from the data, never from the name that a
//! suite gives an experiment.

mod cases;
mod ceilings;
pub(crate) mod cells;
mod chart;
mod claims;
mod cuda_sycl;
mod distributions;
mod experiment;
mod factors;
pub(crate) mod failures;
mod findings;
mod knobs;
mod labels;
mod method;
pub(crate) mod notices;
mod performance;
mod portability;
mod provenance;
mod published;
mod quoting;
mod scales;
mod search;
mod space;
mod sweep;
mod verdicts;

use analysis::study::Study;

pub(crate) use cases::all_cases;
pub(crate) use experiment::Experiment;

use crate::model::{Document, Section};

pub(crate) fn document(study: &Study) -> Document {
    let models = study.cuda_against_sycl();
    let knobs = knobs::Knobs::of(study);
    let searches = study.search_scenarios();
    let experiment_section = |experiment: Experiment| {
        let mut section = experiment.introduction();
        for part in experiment.by_quantity() {
            sweep::add(&mut section, &part);
            space::add(&mut section, &part);
        }
        search::add(&mut section, &experiment, &searches);
        knobs.add(&mut section, &experiment);
        section.subsections.push(cuda_sycl::by_setting(&experiment, &models));
        section.subsections.push(published::section(&experiment));
        section
    };
    let experiments = Section {
        subsections: Experiment::all(study).into_iter().map(experiment_section).collect(),
        ..Section::new("Experiments")
    };
    Document {
        title: labels::title(study),
        subtitle: labels::subtitle(study),
        lead: notices::all(study),
        sections: vec![
            findings::section(study, &models, &searches),
            claims::section(study),
            experiments,
            cuda_sycl::overview(study, &models),
            performance::section(study),
            failures::section(study),
            method::section(study),
        ],
    }
}
