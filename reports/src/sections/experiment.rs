//! The cases of one experiment of one run, and the words that introduce them.

use analysis::study::{CaseSummary, Study, group};
use records::{Stage, describe};

use super::factors::{Factor, Factors, cache_state, implementations};
use super::labels;
use crate::model::{Block, Section};
use crate::wording::{distinct, listed};

/// Equal for the cases of one experiment of one run.
pub(super) fn experiment_key(summary: &CaseSummary) -> [String; 2] {
    [summary.run.to_string(), summary.case.experiment.clone()]
}

#[derive(Clone)]
pub(crate) struct Experiment<'a> {
    pub study: &'a Study<'a>,
    pub run: usize,
    /// As the suite or the imported file has it.
    pub name: &'a str,
    /// Unique within a report.
    pub title: String,
    /// Never empty.
    pub cases: Vec<&'a CaseSummary<'a>>,
    /// What varies among them.
    pub factors: Factors,
}

impl<'a> Experiment<'a> {
    /// In the order of the runs, and within each in the order of its suite.
    pub fn all(study: &'a Study<'a>) -> Vec<Self> {
        let groups = group(&study.cases, |summary| experiment_key(summary));
        let mut all: Vec<_> = groups.into_iter().map(|cases| Self::new(study, cases)).collect();
        all.sort_by_cached_key(|experiment| {
            let declared = &study.runs[experiment.run].manifest.experiments;
            (experiment.run, declared.iter().position(|known| known.name == experiment.name))
        });
        all
    }

    fn new(study: &'a Study<'a>, cases: Vec<&'a CaseSummary<'a>>) -> Self {
        let (run, name) = (cases[0].run, cases[0].case.experiment.as_str());
        let title = labels::in_run(study, run, if name.is_empty() { "Results" } else { name });
        Self { study, run, name, title, factors: Factors::of(&cases), cases }
    }

    pub fn holds(&self, summary: &CaseSummary) -> bool {
        summary.run == self.run && summary.case.experiment == self.name
    }

    pub fn is_imported(&self) -> bool {
        labels::is_imported(&self.study.runs[self.run])
    }

    /// Seconds, cycles and rates never share a column or an axis.
    pub fn by_quantity(&self) -> Vec<Self> {
        let parts = group(self.cases.iter().copied(), |one| [format!("{:?}", one.case.quantity)]);
        if parts.len() == 1 {
            return vec![self.clone()];
        }
        parts.into_iter().map(|cases| Self::new(self.study, cases)).collect()
    }

    pub fn at_stage(&self, stage: Stage) -> Vec<&'a CaseSummary<'a>> {
        self.cases.iter().copied().filter(|summary| summary.case.stage == stage).collect()
    }

    /// What the figure of its first case is.
    pub fn measure(&self) -> &'static str {
        super::cells::figure_heading([self.cases[0]])
    }

    /// ` on NVIDIA H100`, for captions: a table lifted into a paper must still name its device.
    pub fn on_devices(cases: &[&CaseSummary]) -> String {
        let mut devices = distinct(cases.iter().map(|summary| summary.device().to_owned()));
        devices.retain(|device| !device.is_empty());
        if devices.is_empty() { String::new() } else { format!(" on {}", listed(&devices)) }
    }

    /// `experiment “prk-tiles” on NVIDIA H100`.
    pub fn subject(&self) -> String {
        self.subject_of(&self.cases)
    }

    /// As [`Self::subject`], with the devices of these cases alone.
    pub fn subject_of(&self, cases: &[&CaseSummary]) -> String {
        let name = match self.name {
            "" => "the run".to_owned(),
            name => format!("experiment “{name}”"),
        };
        labels::in_run(self.study, self.run, &name) + &Self::on_devices(cases)
    }

    /// As [`Self::subject_of`], with the problem too: a caption in a paper has no section above it.
    pub fn subject_and_problem_of(&self, cases: &[&CaseSummary]) -> String {
        match self.fixed_problem().as_str() {
            "" => self.subject_of(cases),
            problem => format!("{} ({problem})", self.subject_of(cases)),
        }
    }

    /// The axes of the problem that all cases share.
    fn fixed_problem(&self) -> String {
        let is_fixed = |axis: &Factor| {
            !self.is_imported()
                && !self.factors.0.contains(axis)
                && self.cases.iter().all(|summary| axis.value(summary).is_some())
        };
        Factors::of_problem(&self.cases).filter(is_fixed).label(self.cases[0])
    }

    /// A section with the suite's description and the settings that all cases share.
    pub fn introduction(&self) -> Section {
        let mut section = Section::new(&self.title);
        let declared = &self.study.runs[self.run].manifest.experiments;
        let declared = declared.iter().find(|known| known.name == self.name);
        section.paragraph(declared.map(|known| known.description.trim()).unwrap_or_default());

        let first = self.cases[0];
        let varying = &self.factors;

        let unless_varying = |factor: Factor, text: String| {
            if varying.0.contains(&factor) { String::new() } else { text }
        };
        let cache = first.case.cache.map(cache_state).unwrap_or_default();

        let facts = [
            ("Workload", unless_varying(Factor::Workload, first.case.workload.clone())),
            ("Variant", unless_varying(Factor::Variant, first.case.variant.clone())),
            ("Back end", unless_varying(Factor::Target, first.case.target())),
            ("Problem", self.fixed_problem()),
            ("Fixed parameters", self.fixed_parameters(varying)),
            ("Cache", unless_varying(Factor::Cache, cache.to_owned())),
        ];
        section.push(Block::facts(facts));
        section
    }

    fn fixed_parameters(&self, varying: &Factors) -> String {
        let implementation = varying.filter(|one| matches!(one, Factor::Variant | Factor::Target));
        let settings = implementations(&self.cases).into_iter().map(|cases| {
            let mut fixed = cases[0].case.parameters.clone();
            fixed.retain(|name, _| {
                !varying.0.contains(&Factor::Parameter(name.clone()))
                    && cases.iter().all(|summary| summary.case.parameters.contains_key(name))
            });
            (describe(&fixed), cases[0])
        });
        let groups = group(settings, |(fixed, _)| [fixed.clone()]);
        let described = groups.iter().filter(|same| !same[0].0.is_empty()).map(|same| {
            // A variant with the same parameters on every back end is named once.
            let owner = |(_, summary): &(String, &CaseSummary)| {
                let variant = &summary.case.variant;
                let mut others = groups.iter().flatten().filter(|(fixed, _)| *fixed != same[0].0);
                let differs = others.any(|(_, other)| other.case.variant == *variant);
                if differs { implementation.label(summary) } else { variant.clone() }
            };
            let owners = distinct(same.iter().map(owner));
            match groups.len() {
                1 => same[0].0.clone(),
                _ => format!("{} ({})", same[0].0, owners.join("; ")),
            }
        });
        described.collect::<Vec<_>>().join("; ")
    }
}
