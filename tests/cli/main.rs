//! Tests of the program, a module per topic.

mod actions_runner;
mod calibrate;
mod compare;
mod gemm;
mod gpu;
mod history;
mod import;
mod installing;
mod interruptions;
mod measuring;
mod nightly;
mod own_commands;
mod own_kernels;
mod replay;
mod report;
mod routes;
mod searching;
mod sharding;
mod slurm;
mod suites;
mod support;
mod sync;
mod timings;
mod toolchains;
