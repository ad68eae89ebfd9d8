//! Jobs that turn arrays into arrays: buffers, a kernel, a reference and the checks between them.

mod buffer;
mod check;
mod guard;
mod host;
mod job;
mod verdict;

pub use buffer::{Buffer, BufferId, Element, Fill, Generator};
pub use check::{Check, Comparison, Expectation, Tolerance};
pub use guard::{GUARD_BYTES, Guard};
pub use host::{HostBuffer, HostMemory, uniform};
pub(crate) use job::Prepared;
pub use job::{ArrayJob, HostCode, Procedure};
