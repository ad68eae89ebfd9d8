//! The document model and report formats of bench-suite.
