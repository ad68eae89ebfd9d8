//! Statistics, the regression gate and importers of bench-suite.

pub mod stats;
pub mod study;
