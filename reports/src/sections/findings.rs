//! What the runs show, in a few sentences and headline numbers.

use analysis::stats::Difference;
use analysis::study::{
    ModelComparison, SearchResult, SearchScenario, Speedup, Study, compare_strategies, group,
};
use records::Quantity;

use super::cells::{number, ratio};
use super::experiment::experiment_key;
use super::quoting::{among, device, implementation, problem};
use super::search::{BASELINE, FEATURED, main_budget};
use super::verdicts::{tally, word};
use crate::model::{Block, Headline, Number, Section, Unit, counted};
use crate::wording::{distinct, joined};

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
    findings.speedups(study, "Lower occupancy against the highest", &study.occupancy_gains());
    let online: Vec<_> = study.online_tuning().iter().map(|online| online.speedup).collect();
    findings.speedups(study, "Online and cached tuning against none", &online);
    let specialized: Vec<_> = study.specializations().iter().map(|found| found.speedup).collect();
    findings.speedups(
        study,
        "Specialized and literal coefficients against arguments",
        &specialized,
    );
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
            let figures = gains.iter().filter_map(|speedup| Some((ratio(speedup)?, speedup)));
            if let Some((figure, speedup)) = figures.max_by(|a, b| a.0.value.total_cmp(&b.0.value))
            {
                let workload = &speedup.subject.summary.case.workload;
                let label = format!(
                    "{workload}: largest gain over the {} ({}{})",
                    distinct([speedup.baseline.summary.case.variant.clone(), "default".into()])
                        .join(" "),
                    implementation(speedup.subject.summary),
                    among(speedup.subject),
                );
                self.headlines.push(Headline::new(format!("{workload} gain"), label, figure));
            }
        }
    }

    fn searches(&mut self, scenarios: &[SearchScenario]) {
        let Some(budget) = main_budget(scenarios) else { return };
        // An experiment is one family of tests, as in its own tables.
        let experiments = group(scenarios, |scenario| experiment_key(scenario.example));
        for strategy in FEATURED {
            let comparisons = experiments.iter().flat_map(|spaces| {
                compare_strategies(spaces.iter().copied(), strategy, BASELINE, budget)
            });
            let comparisons: Vec<_> = comparisons.collect();
            let (ours, theirs): (Vec<_>, Vec<_>) =
                comparisons.iter().map(|one| (one.subject, one.baseline)).unzip();
            let Some((ours, theirs)) = quality(&ours).zip(quality(&theirs)) else { continue };
            self.sentences.push(format!(
                "With {budget} evaluations, {strategy} reaches {} of the best screened point, and \
                 {BASELINE} search {}, on average over {}. Space by space: {}.",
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
                let summary = ceiling.pick.summary;
                let kernel =
                    joined([summary.case.variant.clone(), summary.case.workload.clone()], " ");
                let label =
                    format!("Measured {name} ceiling of {} ({kernel})", device(study, summary));
                self.headlines.push(Headline::new(
                    format!("{name} ceiling"),
                    label,
                    number(ceiling.rate, unit),
                ));
            }
        }
    }
}

fn quality(results: &[&SearchResult]) -> Option<Number> {
    Some(number(SearchResult::quality_after(results, usize::MAX).ok()?, Unit::Fraction))
}

fn place(study: &Study, speedup: &Speedup) -> String {
    let summary = speedup.subject.summary;
    let mut parts = vec![problem(summary), implementation(summary)];
    let rival = speedup.baseline.summary.case.target();
    if rival != summary.case.target() {
        parts[1] += &format!(" against {rival}");
    }
    if study.runs.len() > 1 {
        parts.push(device(study, summary));
    }
    match speedup.subject.out_of.max(speedup.baseline.out_of) {
        1 => parts.push(records::describe(&summary.case.parameters)),
        count => parts.push(format!("best of {count} settings")),
    }
    joined(parts, ", ")
}
