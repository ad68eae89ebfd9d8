//! What the runs show, in a few sentences and headline numbers.

use analysis::stats::Difference;
use analysis::study::{
    ModelComparison, SearchResult, SearchScenario, Speedup, Study, compare_strategies, group,
};
use records::Quantity;

use super::cells::{number, ratio};
use super::quoting::{among, device, implementation, problem};
use super::search::{BASELINE, FEATURED, main_budget};
use super::verdicts::{tally, word};
use crate::model::{Block, Headline, Number, Section, Unit, counted};
use crate::wording::joined;

/// More are left to their sections.
const MOST_OF_A_KIND: usize = 6;

#[derive(Default)]
struct Findings {
    headlines: Vec<Headline>,
    sentences: Vec<String>,
}

pub fn section(study: &Study, models: &[ModelComparison], searches: &[SearchScenario]) -> Section {
    let mut findings = Findings::default();
    let mut models: Vec<_> = models.iter().map(|comparison| comparison.best).collect();
    models.retain(|speedup| speedup.subject.summary.case.quantity == Quantity::Time);
    findings.speedups(study, "SYCL against CUDA, each at its best", &models);
    let mut tuned = study.speedups();
    tuned.retain(|speedup| speedup.subject.summary.case.variant != "vendor");
    findings.best_over_default(study, tuned);
    findings.searches(searches);
    findings.speedups(study, "Lower occupancy against full", &study.occupancy_gains());
    let online: Vec<_> = study.online_tuning().iter().map(|online| online.speedup).collect();
    findings.speedups(study, "Online and cached tuning against none", &online);
    let specialized: Vec<_> = study.specializations().iter().map(|found| found.speedup).collect();
    findings.speedups(study, "Compiled-in coefficients against arguments", &specialized);
    findings.ceilings(study);

    let mut section = Section::new("Findings");
    section.push(findings.headlines);
    section.push(Block::List { items: findings.sentences });
    section
}

impl Findings {
    /// One sentence on a set of comparisons: the only one in full, or their tally and range.
    fn speedups(&mut self, study: &Study, topic: &str, speedups: &[Speedup]) {
        let mut figures: Vec<_> =
            speedups.iter().filter_map(|speedup| Some((ratio(speedup)?, speedup))).collect();
        figures.sort_by(|a, b| a.0.value.total_cmp(&b.0.value));
        let quote = |(figure, speedup): &(Number, &Speedup)| {
            format!("{} ({})", figure.with_interval(), place(study, speedup))
        };
        match figures.as_slice() {
            [] => {}
            [only] => self.sentences.push(format!(
                "{topic}: {}, with a speedup of {}.",
                word(only.1.difference),
                quote(only)
            )),
            [lowest, .., highest] => self.sentences.push(format!(
                "{topic}, in {}: {}. Speedups run from {} to {}.",
                counted(figures.len(), "comparison"),
                tally(figures.iter().map(|(_, speedup)| speedup.difference)),
                quote(lowest),
                quote(highest),
            )),
        }
    }

    /// For each workload, the largest significant gain over the default.
    fn best_over_default(&mut self, study: &Study, speedups: Vec<Speedup>) {
        self.speedups(study, "Each variant's best setting against the default", &speedups);
        let shown = speedups.iter().filter(|speedup| speedup.difference == Difference::Larger);
        let workloads = group(shown, |speedup| [speedup.subject.summary.case.workload.clone()]);
        for gains in workloads.iter().take(MOST_OF_A_KIND) {
            let figures =
                gains.iter().filter_map(|speedup| Some((ratio(speedup)?, speedup.subject)));
            if let Some((figure, pick)) = figures.max_by(|a, b| a.0.value.total_cmp(&b.0.value)) {
                let workload = &pick.summary.case.workload;
                let among = among(pick);
                let label = format!(
                    "{workload}: largest gain over the default ({}{among})",
                    implementation(pick.summary)
                );
                self.headlines.push(Headline::new(format!("{workload} gain"), label, figure));
            }
        }
    }

    fn searches(&mut self, scenarios: &[SearchScenario]) {
        let Some(budget) = main_budget(scenarios) else { return };
        let quality = |strategy| {
            let shared =
                scenarios.iter().filter(|scenario| scenario.result(BASELINE, budget).is_some());
            let results: Vec<_> =
                shared.filter_map(|scenario| scenario.result(strategy, budget)).collect();
            SearchResult::quality_after(&results, usize::MAX)
                .ok()
                .map(|quality| number(quality, Unit::Fraction))
        };
        for strategy in FEATURED {
            let comparisons = compare_strategies(scenarios, strategy, BASELINE, budget);
            let (Some(ours), Some(theirs)) = (quality(strategy), quality(BASELINE)) else {
                continue;
            };
            self.sentences.push(format!(
                "With {budget} evaluations, {strategy} reaches {} of the best screened point, and {BASELINE} \
                 search {}. Against it in {}: {}.",
                ours.with_interval(),
                theirs.with_interval(),
                counted(comparisons.len(), "space"),
                tally(comparisons.iter().map(|comparison| comparison.difference)),
            ));
            let label = format!("{strategy}: share of the best point after {budget} evaluations");
            self.headlines.push(Headline::new(format!("{strategy} quality"), label, ours));
        }
    }

    fn ceilings(&mut self, study: &Study) {
        for ceilings in study.ceilings() {
            for ceiling in ceilings.bandwidth.iter().chain(&ceilings.compute) {
                let (name, unit) = super::ceilings::resource(ceiling.resource);
                let label =
                    format!("Measured {name} ceiling of {}", device(study, ceiling.pick.summary));
                self.headlines.push(Headline::new(
                    format!("{name} ceiling"),
                    label,
                    number(ceiling.rate, unit),
                ));
            }
        }
    }
}

fn place(study: &Study, speedup: &Speedup) -> String {
    let summary = speedup.subject.summary;
    let mut parts = vec![problem(summary), implementation(summary)];
    if study.runs.len() > 1 {
        parts.push(device(study, summary));
    }
    match speedup.subject.out_of.max(speedup.baseline.out_of) {
        1 => parts.push(records::describe(&summary.case.parameters)),
        count => parts.push(format!("best of {count} settings")),
    }
    joined(parts, ", ")
}
