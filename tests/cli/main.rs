//! Tests of the program, a module per topic.

mod replay;
