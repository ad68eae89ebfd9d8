//! A figure and its uncertainty.

use super::{Stat, finite};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn half_width(self) -> f64 {
        (self.high - self.low) / 2.0
    }

    /// The image under a function that only rises or only falls.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Stat<Self> {
        let (a, b) = (finite(function(self.low))?, finite(function(self.high))?);
        Ok(Self { low: a.min(b), high: a.max(b) })
    }
}

/// A figure to quote. It exists from one round on; its 95% interval needs more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub interval: Stat<Interval>,
}

impl Estimate {
    /// Stretches `interval` to hold `value`, which a median of skewed rounds can fall outside.
    pub fn new(value: f64, interval: Stat<Interval>) -> Self {
        let stretch =
            |Interval { low, high }| Interval { low: low.min(value), high: high.max(value) };
        Self { value, interval: interval.map(stretch) }
    }

    /// The image under a function that only rises or only falls, such as time to rate.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let interval = self.interval.and_then(|interval| interval.map(&function));
        Self { value: function(self.value), interval }
    }
}
