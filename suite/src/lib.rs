//! Suite files, planning and worker supervision of bench-suite.
//!
//! A [`Suite`] and a [`Selection`] of what a [`Machine`] can run give a [`Plan`], which
//! [`execute`] measures into a run folder.

mod builder;
mod choice;
mod column;
mod device_lock;
mod expression;
mod file;
mod interrupt;
mod machine;
mod mistake;
mod online;
mod plan;
mod points;
mod prebuild;
pub mod provenance;
pub mod replay;
mod runner;
pub mod slurm;
mod toolchains;
pub mod worker;

pub use choice::Choice;
pub use file::{Suite, parse_duration};
pub use interrupt::Interrupt;
pub use machine::Machine;
pub use plan::{Available, Plan, PlannedCase, PlannedSpace, Selection};
pub use prebuild::{Prebuilder, Prebuilt};
pub use runner::{Progress, execute};
