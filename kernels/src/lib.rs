//! Workloads, their compilers, the back ends that run them, and timing.
//!
//! A [`Workload`] turns a [`Point`] into a [`Job`], which is plain data until a worker process
//! hands it to a [`Bench`] to be validated and timed.

pub mod array;
mod bench;
pub mod compile;
mod description;
pub mod device;
mod failure;
mod point;
mod program;
mod stagger;
mod target;
pub mod timing;
mod workload;
pub mod workloads;

pub use bench::Bench;
pub use description::{
    Axis, DefaultValue, Description, Domain, OCCUPANCY, RESIDENT_BLOCKS, Variant,
};
pub use failure::Failure;
pub use point::Point;
pub use program::{Argument, DeviceCode, Language, Launch, Program, SourceFile, Sources};
pub use target::{Backend, Lane, Target};
pub use workload::{Job, ReadFile, Workload};
