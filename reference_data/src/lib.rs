//! Published figures and recorded runs, each with its source and hardware, embedded in the program.

mod recorded;
mod reference;
mod unit;
mod wire;

pub use recorded::{recorded_names, recorded_run};
pub use reference::{Error, Reference, Series, names};
pub use unit::Dimension;
