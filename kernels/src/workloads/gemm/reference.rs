//! The right answer, in FP64.

use rayon::prelude::*;

use super::{A, ANSWER, B, Problem};
use crate::Argument::{Input, Output};
use crate::array::{Buffer, HostMemory, Procedure};
use crate::{Lane, Language, Launch, Program, Target, source_file};

const GPU_STRIP_ROWS: usize = 8;
const GPU_BLOCK: [usize; 2] = [32, 8];
const HOST_BAND_ROWS: usize = 128;

pub fn procedure(
    problem @ Problem { m, n, .. }: Problem,
    target: Target,
    buffers: &[Buffer],
) -> Procedure {
    if target.lane() != Lane::CudaDriver {
        return Procedure::host(move |memory, _| on_host(problem, memory));
    }
    let program = Program::new(Language::Cuda, source_file!("reference.cu"), &[])
        .define("STRIP", GPU_STRIP_ROWS);
    let arguments = [[Input(A), Input(B), Output(ANSWER)], problem.arguments()].concat();
    let tile = [GPU_BLOCK[0], GPU_BLOCK[1] * GPU_STRIP_ROWS];
    Procedure::device(
        program,
        vec![vec![Launch::tiled("reference", [n, m], tile, GPU_BLOCK, arguments)]],
        buffers,
    )
}

fn on_host(Problem { n, k, .. }: Problem, memory: &mut HostMemory) {
    let widen = |values: &[f32]| values.iter().copied().map(f64::from).collect::<Vec<_>>();
    let [a, b, answer] = memory.each([A, B, ANSWER]);
    let b = widen(b.view());
    let bands = a
        .view::<f32>()
        .par_chunks(HOST_BAND_ROWS * k)
        .zip(answer.view_mut::<f64>().par_chunks_mut(HOST_BAND_ROWS * n));
    bands.for_each(|(a, answer)| {
        let (a, rows) = (widen(a), a.len() / k);
        // SAFETY: the three slices are row-major, of rows × k, k × n and rows × n.
        unsafe {
            matrixmultiply::dgemm(
                rows,
                k,
                n,
                1.0,
                a.as_ptr(),
                k as isize,
                1,
                b.as_ptr(),
                n as isize,
                1,
                0.0,
                answer.as_mut_ptr(),
                n as isize,
                1,
            )
        };
    });
}
