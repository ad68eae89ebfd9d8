//! Buffers, and what they hold before a kernel runs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Failure;

/// The position of a buffer in [`super::ArrayJob::buffers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferId(pub usize);

/// The order is that of `Element` in `support.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Element {
    F32,
    F64,
    I32,
    U32,
    I64,
    U64,
    U8,
}

impl Element {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::F32 | Self::I32 | Self::U32 => 4,
            Self::F64 | Self::I64 | Self::U64 => 8,
        }
    }

    pub fn cpp_name(self) -> &'static str {
        match self {
            Self::F32 => "float",
            Self::F64 => "double",
            Self::I32 => "int",
            Self::U32 => "unsigned",
            Self::I64 => "long long",
            Self::U64 => "unsigned long long",
            Self::U8 => "unsigned char",
        }
    }

    pub fn is_integer(self) -> bool {
        !matches!(self, Self::F32 | Self::F64)
    }

    /// The largest relative error of one rounding.
    pub fn unit_roundoff(self) -> f64 {
        match self {
            Self::F32 => f64::from(f32::EPSILON) / 2.0,
            Self::F64 => f64::EPSILON / 2.0,
            _ => 0.0,
        }
    }
}

#[derive(Clone)]
pub struct Buffer {
    pub name: String,
    pub element: Element,
    pub length: usize,
    pub fill: Fill,
}

impl Buffer {
    pub fn new(name: &str, element: Element, length: usize, fill: Fill) -> Self {
        Self { name: name.to_owned(), element, length, fill }
    }

    /// Where a reference puts the right answer.
    pub fn answer(length: usize) -> Self {
        Self::new("answer", Element::F64, length, Fill::Answer)
    }

    /// How many of the leading `held` buffers, each a type and a length, can stay for `wanted`.
    pub fn count_kept(held: impl Iterator<Item = (Element, usize)>, wanted: &[Self]) -> usize {
        held.zip(wanted).take_while(|(held, wanted)| *held == wanted.layout()).count()
    }

    pub fn layout(&self) -> (Element, usize) {
        (self.element, self.length)
    }

    pub fn bytes(&self) -> usize {
        self.length.saturating_mul(self.element.bytes())
    }

    pub fn total_bytes(buffers: &[Self]) -> u64 {
        buffers.iter().fold(0, |total, buffer| total.saturating_add(buffer.bytes() as u64))
    }
}

/// Makes the bytes of a whole buffer from the run's seed.
pub type Generator = Arc<dyn Fn(u64) -> Result<Vec<u8>, Failure> + Send + Sync>;

#[derive(Clone)]
pub enum Fill {
    /// All bits set: NaN in a float, so that an element left unwritten cannot pass.
    Poison,
    Constant(f64),
    /// Seeded, in `low..high`. Buffers with the same `stream` get the same values.
    Uniform {
        low: f64,
        high: f64,
        stream: u64,
    },
    /// Row plus column, in a row-major matrix.
    IndexSum {
        columns: usize,
    },
    /// Made on the host, once for each problem.
    Generated(Generator),
    /// Poisoned before the reference runs, and kept from then on.
    Answer,
}

impl Fill {
    /// Uniform in `0..1`.
    pub fn random(stream: u64) -> Self {
        Self::Uniform { low: 0.0, high: 1.0, stream }
    }

    /// The same values whatever the seed.
    pub fn values<T: bytemuck::Pod + Send + Sync>(values: Vec<T>) -> Self {
        Self::Generated(Arc::new(move |_| Ok(bytemuck::cast_slice(&values).to_vec())))
    }
}
