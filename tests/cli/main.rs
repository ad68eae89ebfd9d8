//! Tests of the program, a module per topic.

mod compare;
mod gpu;
mod history;
mod import;
mod measuring;
mod replay;
mod report;
mod suites;
mod support;
mod timings;
mod toolchains;
