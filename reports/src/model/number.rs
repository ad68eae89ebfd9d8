//! Numbers with units.

use std::fmt;

use records::Quantity;
use serde::Serialize;

use super::Notation;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Seconds,
    Cycles,
    Bytes,
    FlopPerSecond,
    BytesPerSecond,
    /// 2.5 is `2.50×`.
    Ratio,
    /// 0.125 is `12.5%`.
    Fraction,
    /// A relative change: 0.125 is `+12.5%`.
    Change,
    /// A whole number of things.
    Count,
    /// A p-value.
    Probability,
    /// A correlation or an effect size, to two decimals.
    Correlation,
    /// No unit, rounded like a measurement.
    Plain,
    /// No unit and no rounding: the value of a setting.
    Exact,
    /// A unit that takes no prefix, such as `MFLOP/s`.
    #[serde(untagged)]
    Named(String),
}

impl Unit {
    pub fn of(quantity: &Quantity) -> Self {
        match quantity {
            Quantity::Time | Quantity::TimeDifference => Self::Seconds,
            Quantity::CycleDifference => Self::Cycles,
            Quantity::Rate { unit } => Self::Named(unit.clone()),
        }
    }
}

/// `to_string()` gives the value with its unit, and [`Number::with_interval`] adds the interval.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Number {
    pub value: f64,
    /// A 95% interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
    pub unit: Unit,
}

impl Number {
    pub fn new(value: f64, unit: Unit) -> Self {
        Self { value, interval: None, unit }
    }

    pub fn fraction(value: f64) -> Self {
        Self::new(value, Unit::Fraction)
    }

    pub fn without_interval(self) -> Self {
        Self { interval: None, ..self }
    }

    /// Takes `(low, high)`, or an `Option` of it.
    pub fn within(self, interval: impl Into<Option<(f64, f64)>>) -> Self {
        Self { interval: interval.into(), ..self }
    }

    /// The value and its interval over a positive `divisor`, as a number of `unit`.
    pub fn divided_by(&self, divisor: f64, unit: Unit) -> Self {
        let interval = self.interval.map(|(low, high)| (low / divisor, high / divisor));
        Self { value: self.value / divisor, interval, unit }
    }

    /// `1.25 ms [1.21, 1.30]`.
    pub fn with_interval(&self) -> String {
        match Notation::of(self).interval(self) {
            Some(interval) => format!("{self} {interval}"),
            None => self.to_string(),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Notation::of(self).with_symbol(self.value))
    }
}

/// `1 case`, `12,000 cases`.
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", Number::new(count as f64, Unit::Count))
}
