//! Workloads, compilers, back ends and timing of bench-suite.
