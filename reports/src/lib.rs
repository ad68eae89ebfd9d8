//! The document model and report formats of bench-suite.

mod draw;
mod error;
pub mod escape;
pub mod model;
pub mod render;

pub use error::Error;
