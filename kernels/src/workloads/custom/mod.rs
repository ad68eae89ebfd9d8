//! A user's own kernel, once the suite's expressions have been worked out for a point.

mod job;
mod npy;
mod source;

pub use job::job;
pub use npy::Npy;
pub use source::Source;

use crate::Argument;
use crate::array::{Buffer, BufferId, Tolerance};

/// One launch of a kernel.
pub struct Call<'a> {
    pub source: &'a Source,
    pub entry: &'a str,
    pub defines: Vec<(String, String)>,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// Each with its name in the suite.
    pub arguments: Vec<(&'a str, Argument)>,
}

/// The buffers of one problem, and what the kernel does to them.
#[derive(Default)]
pub struct Data {
    pub buffers: Vec<Buffer>,
    /// Those that the kernel must leave as they are.
    pub inputs: Vec<BufferId>,
    pub outputs: Vec<Output>,
    /// Those that the kernel may read and then overwrite. Every sample starts from their fill.
    pub updated: Vec<BufferId>,
}

pub struct Output {
    pub buffer: BufferId,
    /// Without it, the reference kernel gives the answer.
    pub expected: Option<Npy>,
    pub tolerance: Tolerance,
}
