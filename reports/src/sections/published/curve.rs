//! One curve, ours or a published one, and its name.

use analysis::study::SeriesComparison;
use records::{Choice, Value};
use reference_data::{Dimension, Series as Published};

use crate::model::{Number, Style, Unit};
use crate::sections::factors::{Factor, Factors};
use crate::sections::{Experiment, cells};
use crate::wording::joined;

pub(super) struct Curve {
    pub label: String,
    pub style: Style,
    pub colour: usize,
    pub points: Vec<(Value, Number)>,
}

impl Curve {
    /// `program` is empty if the panel has only one.
    pub fn published(
        experiment: &Experiment,
        series: &Published,
        program: &str,
        colour: usize,
    ) -> Self {
        let workload = &experiment.cases[0].case.workload;
        let number =
            |value| cells::in_customary_unit(workload, Number::new(value, unit(series.dimension)));

        Self {
            label: joined([attributed(program, "published"), series.hardware.clone()], ", "),
            style: Style::Reference,
            colour,
            points: series.points.iter().map(|(at, value)| (at.clone(), number(*value))).collect(),
        }
    }

    pub fn measured(
        experiment: &Experiment,
        one: &SeriesComparison,
        program: &str,
        colour: usize,
    ) -> Self {
        let case = one.example.case;
        let number = |estimate| {
            cells::in_customary_unit(
                &case.workload,
                cells::number(estimate, unit(one.series.dimension)),
            )
        };
        // Devices tell the curves apart only if both are known. The caption names ours in any case.
        let device = if one.series.hardware.is_empty() { "" } else { one.example.device() };
        let strategies = one.series.cases.0.get("strategy").into_iter().flat_map(Choice::values);
        let strategies = strategies.map(Value::to_string).filter(|name| !program.contains(name));
        Self {
            label: joined(
                [
                    attributed(program, "ours"),
                    joined(strategies, " or "),
                    device.to_owned(),
                    open_factors(experiment, one)
                        .filter(|factor| !factor.is_problem())
                        .label(one.example),
                ],
                ", ",
            ),
            style: Style::Line,
            colour,
            points: one.points.iter().map(|point| (point.at.clone(), number(point.ours))).collect(),
        }
    }
}

/// What tells our curves apart where several correspond to one published series.
pub(super) fn open_factors(experiment: &Experiment, comparison: &SeriesComparison) -> Factors {
    let SeriesComparison { series, example, .. } = comparison;
    let has_siblings = || {
        experiment.cases.iter().any(|other| {
            other.case.backend == example.case.backend
                && other.case.toolchain != example.case.toolchain
        })
    };
    experiment.factors.without_parameters().filter(|factor| match factor {
        Factor::Target => !series.cases.names("backend") || has_siblings(),
        _ => !factor.is_in(&series.cases) && !factor.names(&series.axis),
    })
}

/// `CUDA, ours`, or `Ours` alone.
fn attributed(program: &str, owner: &str) -> String {
    match program {
        "" => owner[..1].to_uppercase() + &owner[1..],
        _ => format!("{program}, {owner}"),
    }
}

fn unit(dimension: Dimension) -> Unit {
    match dimension {
        Dimension::Seconds => Unit::Seconds,
        Dimension::Cycles => Unit::Cycles,
        Dimension::FlopPerSecond => Unit::FlopPerSecond,
        Dimension::BytesPerSecond => Unit::BytesPerSecond,
    }
}
