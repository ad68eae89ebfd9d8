//! Suite files, planning and worker supervision of bench-suite.

pub mod replay;
