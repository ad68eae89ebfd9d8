//! The built-in workloads, a folder each.

pub mod command;
mod convolution;
mod copy;
pub mod custom;
mod gemm;
mod grid;
mod jacobi;
mod occupancy;
mod prk_stencil;
mod probe;
mod simd;
mod streaming;
mod sync;
mod window;

use std::sync::Arc;

use records::Settings;

use crate::array::Element;
use crate::{Axis, Backend, Launch, Point, Workload};

/// Names the Rust source of the built-in workloads.
pub const HOST_SOURCE_HASH: &str = env!("HOST_SOURCE_HASH");

pub fn built_in() -> Vec<Arc<dyn Workload>> {
    vec![
        Arc::new(prk_stencil::PrkStencil::new()),
        Arc::new(gemm::Gemm::new()),
        Arc::new(jacobi::Jacobi::new()),
        Arc::new(convolution::Convolution::new()),
        Arc::new(sync::Synchronization::new()),
        Arc::new(occupancy::Occupancy::new()),
        Arc::new(copy::CopyBandwidth::new()),
        Arc::new(probe::Probe::new()),
    ]
}

const GPU_BACKENDS: &[Backend] = &[Backend::Cuda, Backend::Sycl];
const CUDA_SYCL_AND_CPU: &[Backend] = &[Backend::Cuda, Backend::Sycl, Backend::Cpu];

fn float_type_axis(default: &'static str) -> Axis {
    Axis::choice("type", "the type of an element", &["f32", "f64"], default)
}

fn float_type(point: &Point) -> Element {
    if point.text("type") == "f32" { Element::F32 } else { Element::F64 }
}

fn settings<const N: usize>(names: [&str; N], values: [usize; N]) -> Settings {
    let setting = |(name, value): (&str, usize)| (name.to_owned(), (value as i64).into());
    names.into_iter().zip(values).map(setting).collect()
}

/// The rule that every GPU block obeys.
fn check_block(threads: usize) -> Result<(), String> {
    let most = Launch::MAX_BLOCK_THREADS;
    if threads > most {
        Err(format!("a block would have {threads} threads, and {most} is the most"))
    } else {
        Ok(())
    }
}

/// The static shared memory that a block may have on any CUDA device.
fn check_shared_memory(bytes: usize) -> Result<(), String> {
    const MOST: usize = 48 << 10;
    if bytes > MOST {
        Err(format!("a block would need {bytes} bytes of shared memory, and {MOST} is the most"))
    } else {
        Ok(())
    }
}
