//! The units that a reference may be written in.

use serde::Deserialize;

/// What a figure measures. Figures are held in this base unit, whatever their file used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Seconds,
    Cycles,
    FlopPerSecond,
    BytesPerSecond,
}

impl Dimension {
    pub fn is_rate(self) -> bool {
        matches!(self, Self::FlopPerSecond | Self::BytesPerSecond)
    }
}

const UNITS: [(&str, Dimension, f64); 13] = [
    ("s", Dimension::Seconds, 1.0),
    ("ms", Dimension::Seconds, 1e-3),
    ("us", Dimension::Seconds, 1e-6),
    ("µs", Dimension::Seconds, 1e-6),
    ("ns", Dimension::Seconds, 1e-9),
    ("cycles", Dimension::Cycles, 1.0),
    ("MFLOP/s", Dimension::FlopPerSecond, 1e6),
    ("GFLOP/s", Dimension::FlopPerSecond, 1e9),
    ("TFLOP/s", Dimension::FlopPerSecond, 1e12),
    ("MB/s", Dimension::BytesPerSecond, 1e6),
    ("GB/s", Dimension::BytesPerSecond, 1e9),
    ("GiB/s", Dimension::BytesPerSecond, (1 << 30) as f64),
    ("TB/s", Dimension::BytesPerSecond, 1e12),
];

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Unit {
    pub dimension: Dimension,
    pub in_base_units: f64,
}

impl TryFrom<String> for Unit {
    type Error = String;

    /// Letter case matters: `Gb/s` is not `GB/s`.
    fn try_from(name: String) -> Result<Self, String> {
        match UNITS.iter().find(|(known, ..)| *known == name.trim()) {
            Some(&(_, dimension, in_base_units)) => Ok(Self { dimension, in_base_units }),
            None => {
                let known = UNITS.map(|(name, ..)| name).join(", ");
                Err(format!("unknown unit `{name}`: use one of {known}"))
            }
        }
    }
}
