//! A copy from one buffer to another: the bandwidth that bounds every memory-bound kernel.

use rayon::prelude::*;
use records::Work;

use super::CUDA_SYCL_AND_CPU;
use crate::Argument::{Input, Output};
use crate::array::{
    ArrayJob, Buffer, BufferId, Check, Element, Fill, HostMemory, Procedure, Tolerance,
};
use crate::{
    Axis, Backend, Description, Job, Launch, Point, Sources, Variant, Workload, source_file,
};

const SOURCES: Sources = Sources {
    headers: &[source_file!("copy.hpp")],
    cuda: source_file!("copy.cu"),
    sycl: source_file!("copy.cpp"),
};

const FROM: BufferId = BufferId(0);
const TO: BufferId = BufferId(1);

const BLOCK_THREADS: usize = 256;
const THREAD_ELEMENTS: usize = 4;

pub struct CopyBandwidth(Description);

impl CopyBandwidth {
    pub fn new() -> Self {
        Self(Description {
            name: "copy".to_owned(),
            summary: "a copy within the device's memory: its bandwidth ceiling".to_owned(),
            problem: vec![Axis::integer(
                "bytes",
                "the size of each of the two buffers, a multiple of 4",
                4..=1 << 42,
                1 << 30,
            )],
            variants: vec![Variant::new(
                "tuned",
                "16 bytes for each GPU thread, or a share for each host thread",
                CUDA_SYCL_AND_CPU,
                Vec::new(),
            )],
        })
    }
}

impl Workload for CopyBandwidth {
    fn description(&self) -> &Description {
        &self.0
    }

    fn job(&self, point: &Point) -> Result<Box<dyn Job>, String> {
        let bytes = point.size("bytes");
        if !bytes.is_multiple_of(size_of::<f32>()) {
            return Err("bytes must be a multiple of 4".to_owned());
        }
        let length = bytes / size_of::<f32>();
        let buffers = vec![
            Buffer::new("from", Element::F32, length, Fill::random(0)),
            Buffer::new("to", Element::F32, length, Fill::Poison),
        ];
        let kernel = if point.target.backend() == Backend::Cpu {
            Procedure::host(copy_on_host)
        } else {
            let arguments = vec![Input(FROM), Output(TO), (length as i64).into()];
            let launch = Launch::tiled(
                "copy",
                [length, 1],
                [BLOCK_THREADS * THREAD_ELEMENTS, 1],
                [BLOCK_THREADS, 1],
                arguments,
            );
            Procedure::device(
                SOURCES.program(point.target).define("WIDTH", THREAD_ELEMENTS),
                vec![vec![launch]],
                &buffers,
            )
        };
        let work = Work { flop: None, bytes: Some(2.0 * bytes as f64) };
        let checks = vec![Check::elements(TO, FROM, Tolerance::EXACT)];
        Ok(Box::new(ArrayJob {
            point: point.clone(),
            work,
            buffers,
            kernel,
            reference: None,
            checks,
        }))
    }
}

/// One large piece for each thread lets the C library choose stores that bypass the cache.
fn copy_on_host(memory: &mut HostMemory, _pass: usize) {
    let [from, to] = memory.each([FROM, TO]);
    let from = from.view::<f32>();
    let share = from.len().div_ceil(rayon::current_num_threads());
    to.view_mut::<f32>()
        .par_chunks_mut(share)
        .zip(from.par_chunks(share))
        .for_each(|(to, from)| to.copy_from_slice(from));
}
