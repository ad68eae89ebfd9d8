//! The gain from one parameter: occupancy, specialization constants, online tuning.

use analysis::study::{OnlineTuning, Specialization, Speedup, Study};

use super::factors::{Factor, Factors};
use super::{Experiment, cells, verdicts};
use crate::model::{Cell, Headline, Number, Section, Table, Unit};
use crate::wording::distinct;

const MOST_HEADLINES: usize = 4;

pub(super) struct Knobs<'a> {
    occupancy: Vec<Speedup<'a>>,
    specializations: Vec<Specialization<'a>>,
    online: Vec<OnlineTuning<'a>>,
}

/// How one kind of gain is worded.
struct Knob {
    parameter: &'static str,
    /// Begins the caption and the headlines.
    gain: &'static str,
    baseline: &'static str,
    /// Whether the subject is the best of several settings.
    is_picked: bool,
    remark: &'static str,
    extra_columns: &'static [&'static str],
}

const OCCUPANCY: Knob = Knob {
    parameter: "occupancy",
    gain: "Speedup of the best lower occupancy over the highest",
    baseline: "Highest",
    is_picked: true,
    remark: "The interval allows for the setting having been picked as the best of its sweep.",
    extra_columns: &[],
};

const SPECIALIZATION: Knob = Knob {
    parameter: "coefficients",
    gain: "Speedup over coefficients passed as an argument",
    baseline: "Argument",
    is_picked: false,
    remark: "An emulated constant reaches the kernel in a buffer, so the compiler cannot fold it. \
             The one-off cost is compiling for new coefficients and the longer first launch.",
    extra_columns: &["Constants", "One-off cost", "Launches to repay"],
};

const ONLINE: Knob = Knob {
    parameter: "tuning",
    gain: "Speedup of a whole run over the untuned one",
    baseline: "Untuned",
    is_picked: false,
    remark: "An online run pays for its search; a cached one starts from the result.",
    extra_columns: &["Outcome of the rounds"],
};

impl<'a> Knobs<'a> {
    pub fn of(study: &'a Study) -> Self {
        Self {
            occupancy: study.occupancy_gains(),
            specializations: study.specializations(),
            online: study.online_tuning(),
        }
    }

    pub fn add(&self, section: &mut Section, experiment: &Experiment) {
        OCCUPANCY.add(section, experiment, self.occupancy.iter().map(|gain| (gain, Vec::new())));
        let specializations = self.specializations.iter().map(|one| {
            let extra = vec![
                one.speedup.subject.summary.fact("specialization").into(),
                Number::new(one.extra_cost.0, Unit::Seconds).into(),
                one.break_even_launches().map(|count| Number::new(count, Unit::Count)).into(),
            ];
            (&one.speedup, extra)
        });
        SPECIALIZATION.add(section, experiment, specializations);
        let online = self.online.iter().map(|one| (&one.speedup, vec![outcome(one).into()]));
        ONLINE.add(section, experiment, online);
    }
}

fn outcome(tuning: &OnlineTuning) -> String {
    let fact = |(name, values): (&&str, &Vec<&str>)| {
        format!("{}: {}", name.replace('_', " "), distinct(values.iter().copied()).join(", "))
    };
    tuning.facts.iter().map(fact).collect::<Vec<_>>().join("; ")
}

impl Knob {
    fn add<'s, 'a: 's>(
        &self,
        section: &mut Section,
        experiment: &Experiment,
        rows: impl Iterator<Item = (&'s Speedup<'a>, Vec<Cell>)>,
    ) {
        let rows: Vec<_> =
            rows.filter(|(gain, _)| experiment.holds(gain.subject.summary)).collect();
        let subjects: Vec<_> = rows.iter().map(|(gain, _)| gain.subject.summary).collect();
        let knob = Factor::Parameter(self.parameter.to_owned());
        let mut factors = Factors::of(&subjects).filter(|factor| *factor != knob).with_target();
        // A macro must keep its name when another setting wins the next run.
        let names = factors.clone();
        factors.0.push(knob);
        let names = if self.is_picked { &names } else { &factors };

        let name = format!("{} {} gain", experiment.title, self.parameter);
        let headlines =
            rows.iter().filter(|_| rows.len() <= MOST_HEADLINES).filter_map(|(gain, _)| {
                let label = factors.label(gain.subject.summary);
                let text = format!("{} ({label})", self.gain);
                Some(Headline::new(
                    format!("{name} {}", names.label(gain.subject.summary)),
                    text,
                    cells::ratio(gain)?,
                ))
            });
        section.push(headlines.collect::<Vec<_>>());

        let results = ["Time", self.baseline, "Speedup", "Verdict"];
        let results = results.iter().chain(self.extra_columns).map(|title| (*title).to_owned());
        let caption = format!("{} in {}. {}", self.gain, experiment.subject(), self.remark);
        let mut table = Table::new(name, caption, factors.titles().chain(results));
        for (gain, extra) in rows {
            let results = verdicts::cells(gain, verdicts::word);
            table.push(factors.cells(gain.subject.summary).chain(results).chain(extra));
        }
        section.push(table);
    }
}
