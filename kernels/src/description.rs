//! What a suite may ask of a workload.

use std::fmt;

use records::Value;

use crate::{Backend, Lane, Target};

/// The parameter that every kernel launched through the CUDA driver accepts.
pub const OCCUPANCY: &str = "occupancy";
/// The metric that says what came of it.
pub const RESIDENT_BLOCKS: &str = "resident_blocks";

#[derive(Clone, Debug)]
pub struct Description {
    pub name: String,
    pub summary: String,
    pub problem: Vec<Axis>,
    /// The first is the default. A name comes twice where back ends differ in their parameters.
    pub variants: Vec<Variant>,
}

impl Description {
    pub fn variant(&self, name: &str, backend: Backend) -> Option<&Variant> {
        self.variants
            .iter()
            .find(|variant| variant.name == name && variant.backends.contains(&backend))
    }
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: String,
    pub summary: String,
    pub backends: Vec<Backend>,
    pub parameters: Vec<Axis>,
}

impl Variant {
    pub fn new(name: &str, summary: &str, backends: &[Backend], parameters: Vec<Axis>) -> Self {
        Self {
            name: name.to_owned(),
            summary: summary.to_owned(),
            backends: backends.to_vec(),
            parameters,
        }
    }

    /// Its own parameters, and those that the target adds.
    pub fn parameters_on(&self, target: Target) -> Vec<Axis> {
        let mut parameters = self.parameters.clone();
        if target.lane() == Lane::CudaDriver {
            let help = "the share of a multiprocessor's threads to keep resident, in percent";
            let domain = Domain::Choice((1..=20).map(|step| Value::Int(5 * step)).collect());
            parameters.push(Axis::new(OCCUPANCY, help, domain, DefaultValue::Absent));
        }
        parameters
    }
}

/// A problem size or a parameter.
#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    pub help: String,
    pub domain: Domain,
    pub default: DefaultValue,
    /// What a search tries when the suite gives no space of its own.
    pub candidates: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DefaultValue {
    Value(Value),
    /// The value of an earlier axis.
    SameAs(&'static str),
    /// The axis is left out of the point unless the suite sets it.
    Absent,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    Integer { min: i64, max: i64 },
    Number { min: f64, max: f64 },
    Choice(Vec<Value>),
    Any,
}

impl Axis {
    pub fn new(name: &str, help: &str, domain: Domain, default: DefaultValue) -> Self {
        Self {
            name: name.to_owned(),
            help: help.to_owned(),
            domain,
            default,
            candidates: Vec::new(),
        }
    }

    pub fn integer(
        name: &str,
        help: &str,
        range: std::ops::RangeInclusive<i64>,
        default: i64,
    ) -> Self {
        let domain = Domain::Integer { min: *range.start(), max: *range.end() };
        Self::new(name, help, domain, DefaultValue::Value(default.into()))
    }

    pub fn choice<T: Into<Value> + Copy>(name: &str, help: &str, values: &[T], default: T) -> Self {
        let domain = Domain::Choice(values.iter().map(|&value| value.into()).collect());
        Self::new(name, help, domain, DefaultValue::Value(default.into()))
    }

    pub fn same_as(self, other: &'static str) -> Self {
        Self { default: DefaultValue::SameAs(other), ..self }
    }

    pub fn tuned_over<T: Into<Value> + Copy>(self, candidates: &[T]) -> Self {
        Self { candidates: candidates.iter().map(|&value| value.into()).collect(), ..self }
    }
}

impl Domain {
    /// The member that `value` means: `" Star"` is `star`, and `1e3` and `"1000"` are 1000.
    pub fn member(&self, value: &Value) -> Option<Value> {
        let number = value.as_number().or_else(|| value.as_text()?.trim().parse().ok());
        match self {
            Self::Integer { min, max } => {
                let whole = value
                    .as_int()
                    .or(number.filter(|number| number.fract() == 0.0).map(|number| number as i64));
                whole.filter(|whole| (min..=max).contains(&whole)).map(Value::Int)
            }
            Self::Number { min, max } => {
                number.filter(|number| (min..=max).contains(&number)).map(Value::Float)
            }
            Self::Choice(choices) => {
                let text = value.to_string();
                let means = |choice: &&Value| match choice.as_number() {
                    Some(choice) => Some(choice) == number,
                    None => choice.to_string().eq_ignore_ascii_case(text.trim()),
                };
                choices.iter().find(means).cloned()
            }
            Self::Any => value.as_number().is_none_or(f64::is_finite).then(|| value.clone()),
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer { min, max } => write!(f, "a whole number from {min} to {max}"),
            Self::Number { min, max } => write!(f, "a number from {min} to {max}"),
            Self::Choice(choices) => {
                let choices: Vec<String> = choices.iter().map(Value::to_string).collect();
                write!(f, "one of {}", choices.join(", "))
            }
            Self::Any => f.write_str("a finite number, a boolean or text"),
        }
    }
}
