//! The document model and report formats of bench-suite.

pub mod model;
