//! Statistics, the regression gate and importers of bench-suite.

pub mod gate;
pub mod history;
pub mod import;
pub mod stats;
pub mod study;
