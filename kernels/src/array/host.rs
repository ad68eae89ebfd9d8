//! Buffers in the host's memory: filling and comparing them.

use std::hash::{DefaultHasher, Hash, Hasher};

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::{Buffer, BufferId, Comparison, Element, Fill, Tolerance};

/// Elements per parallel task.
const CHUNK: usize = 1 << 14;

/// Starting on a cache line keeps times from depending on where the allocator put a buffer.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

// SAFETY: 64 plain bytes with no padding; any bit pattern is valid.
unsafe impl Zeroable for CacheLine {}
// SAFETY: as above.
unsafe impl Pod for CacheLine {}

pub struct HostBuffer {
    lines: Vec<CacheLine>,
    element: Element,
    length: usize,
}

/// Runs `$body` with `$T` as the Rust type of `$element`.
macro_rules! with_type {
    ($element:expr, $T:ident => $body:expr) => {
        with_type!($element, $T => $body, F32 f32, F64 f64, I32 i32, U32 u32, I64 i64, U64 u64, U8 u8)
    };
    ($element:expr, $T:ident => $body:expr, $($name:ident $rust:ty),*) => {
        match $element {
            $(Element::$name => {
                type $T = $rust;
                $body
            })*
        }
    };
}

impl HostBuffer {
    pub fn new(element: Element, length: usize) -> Self {
        let count = (length * element.bytes()).div_ceil(size_of::<CacheLine>());
        // In parallel, so that on a machine with several sockets the pages are spread over them.
        let lines =
            (0..count).into_par_iter().with_min_len(CHUNK).map(|_| CacheLine::zeroed()).collect();
        Self { lines, element, length }
    }

    pub fn view<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(
            &bytemuck::cast_slice::<_, u8>(&self.lines)[..self.length * self.element.bytes()],
        )
    }

    pub fn view_mut<T: Pod>(&mut self) -> &mut [T] {
        let bytes = self.length * self.element.bytes();
        bytemuck::cast_slice_mut(&mut bytemuck::cast_slice_mut::<_, u8>(&mut self.lines)[..bytes])
    }

    /// Widens the elements from `start` on into `wide`.
    pub fn widen(&self, start: usize, wide: &mut [f64]) {
        with_type!(self.element, T => wide.iter_mut().zip(&self.view::<T>()[start..]).for_each(|(wide, &value)| *wide = value as _));
    }

    pub fn value(&self, index: usize) -> f64 {
        let mut wide = [0.0];
        self.widen(index, &mut wide);
        wide[0]
    }

    /// Generated fills are uploaded instead.
    pub fn fill(&mut self, fill: &Fill, seed: u64) {
        match *fill {
            Fill::Poison | Fill::Answer | Fill::Generated(_) => {
                self.view_mut::<u8>().par_chunks_mut(CHUNK << 4).for_each(|bytes| bytes.fill(0xff))
            }
            Fill::Constant(value) => self.fill_with(&|_, wide| wide.fill(value)),
            Fill::Uniform { low, high, stream } => self.fill_with(&|start, wide| {
                wide.iter_mut().zip(start..).for_each(|(value, index)| {
                    *value = low + (high - low) * uniform(seed, stream, index as u64)
                });
            }),
            Fill::IndexSum { columns } => self.fill_with(&|start, wide| {
                wide.iter_mut()
                    .zip(start..)
                    .for_each(|(value, index)| *value = (index / columns + index % columns) as f64);
            }),
        }
    }

    fn fill_with(&mut self, make: &(dyn Fn(usize, &mut [f64]) + Sync)) {
        let element = self.element;
        self.view_mut::<u8>().par_chunks_mut(CHUNK * element.bytes()).enumerate().for_each(|(chunk, bytes)| {
            let mut wide = vec![0.0; bytes.len() / element.bytes()];
            make(chunk * CHUNK, &mut wide);
            with_type!(element, T => bytemuck::cast_slice_mut::<_, T>(bytes).iter_mut().zip(wide).for_each(|(value, wide)| *value = wide as _));
        });
    }

    pub fn checksum(&self) -> u64 {
        let hash = |numbered: (usize, &[u8])| {
            let mut hasher = DefaultHasher::new();
            numbered.hash(&mut hasher);
            hasher.finish()
        };
        self.view::<u8>()
            .par_chunks(CHUNK << 4)
            .enumerate()
            .map(hash)
            .reduce(|| 0, u64::wrapping_add)
    }

    pub fn compare(&self, answer: &Self, tolerance: Tolerance) -> Comparison {
        let compare_chunk = |start: usize| {
            let count = CHUNK.min(self.length - start);
            let (mut actuals, mut answers) = (vec![0.0; count], vec![0.0; count]);
            self.widen(start, &mut actuals);
            answer.widen(start, &mut answers);
            let mut total = Comparison::EMPTY;
            for ((actual, answer), index) in actuals.into_iter().zip(answers).zip(start as u64..) {
                if !tolerance.admits(actual, answer) {
                    total.wrong += 1;
                    total.first_wrong = total.first_wrong.min(index);
                }
                total.magnitude_sum += actual.abs();
                total.squared_error_sum += (actual - answer) * (actual - answer);
                total.squared_answer_sum += answer * answer;
            }
            total
        };
        (0..self.length)
            .into_par_iter()
            .step_by(CHUNK)
            .map(compare_chunk)
            .reduce(|| Comparison::EMPTY, Comparison::join)
    }
}

/// Value `index` of a seeded stream, in `0..1`: SplitMix64, as in `support.cu`.
pub fn uniform(seed: u64, stream: u64, index: u64) -> f64 {
    let mix = |state: u64, step: u64| {
        let mut bits = state.wrapping_add(step.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    };
    (mix(mix(seed, stream), index) >> 11) as f64 / (1_u64 << 53) as f64
}

/// The buffers of one job.
#[derive(Default)]
pub struct HostMemory {
    buffers: Vec<HostBuffer>,
}

impl HostMemory {
    /// Keeps the leading buffers that already have the right type and length.
    pub fn allocate(&mut self, buffers: &[Buffer]) {
        let held = self.buffers.iter().map(|held| (held.element, held.length));
        let kept = Buffer::count_kept(held, buffers);
        self.buffers.truncate(kept);
        self.buffers.extend(
            buffers[kept..].iter().map(|buffer| HostBuffer::new(buffer.element, buffer.length)),
        );
    }

    pub fn bytes(&self) -> u64 {
        self.buffers.iter().map(|buffer| buffer.view::<u8>().len() as u64).sum()
    }

    pub fn get(&self, buffer: BufferId) -> &HostBuffer {
        &self.buffers[buffer.0]
    }

    pub fn get_mut(&mut self, buffer: BufferId) -> &mut HostBuffer {
        &mut self.buffers[buffer.0]
    }

    /// Several different buffers at once.
    pub fn each<const N: usize>(&mut self, buffers: [BufferId; N]) -> [&mut HostBuffer; N] {
        self.buffers
            .get_disjoint_mut(buffers.map(|buffer| buffer.0))
            .expect("a workload names its own buffers, each once")
    }
}
