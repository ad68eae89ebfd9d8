//! Tests of the program, a module per topic.

mod compare;
mod history;
mod import;
mod replay;
mod timings;
