//! The right answer: plain sweeps, rounded as the workload defines them.
//!
//! Every variant must match it bit for bit. A tolerance wide enough for the rounding of 512 sweeps
//! would also admit 511, because by then a sweep changes the field so little.

use rayon::prelude::*;

use super::{ANSWER, Problem, buffers_of_pass};
use crate::Argument::{Input, Output};
use crate::array::{Buffer, BufferId, Procedure};
use crate::workloads::grid::{Grid, banded_launches};
use crate::workloads::simd::vectorised;
use crate::{Lane, Language, Program, Target, source_file};

const GPU_BLOCK: [usize; 2] = [64, 4];
const HOST_TASK_POINTS: usize = 1 << 16;

pub fn procedure(
    Problem { grid, sweeps }: Problem,
    target: Target,
    buffers: &[Buffer],
) -> Procedure {
    let ends = move |sweep: usize| -> [BufferId; 2] {
        let [from, to] = buffers_of_pass(sweep);
        [from, if sweep + 1 == sweeps { ANSWER } else { to }]
    };
    if target.lane() != Lane::CudaDriver {
        return Procedure::host(move |memory, _| {
            rayon::scope(|_| {
                for sweep in 0..sweeps {
                    let [from, to] = memory.each(ends(sweep));
                    sweep_on_host(grid, from.view(), to.view_mut());
                }
            })
        });
    }
    let blocks = [grid.columns.div_ceil(GPU_BLOCK[0]), grid.rows.div_ceil(GPU_BLOCK[1])];
    let sweep = move |sweep| {
        let [from, to] = ends(sweep);
        let arguments = [[Input(from), Output(to)], grid.arguments()].concat();
        banded_launches("reference", blocks, GPU_BLOCK, &arguments)
    };
    let program = Program::new(Language::Cuda, source_file!("reference.cu"), &[]);
    Procedure::steps(program, sweeps, sweep, buffers)
}

pub fn sweep_on_host(Grid { rows, columns }: Grid, from: &[f32], to: &mut [f32]) {
    let lines = to.par_chunks_mut(columns).enumerate();
    lines.with_min_len(HOST_TASK_POINTS.div_ceil(columns)).for_each(|(row, new)| {
        let line = |row: usize| &from[row * columns..][..columns];
        new.copy_from_slice(line(row));
        if row == 0 || row == rows - 1 {
            return;
        }
        let (up, old, down, new) = (line(row - 1), line(row), line(row + 1), &mut new[..columns]);
        vectorised(
            #[inline(always)]
            || {
                let neighbours = old.windows(3).zip(&up[1..]).zip(&down[1..]);
                for (new, ((old, up), down)) in new[1..].iter_mut().zip(neighbours) {
                    *new = 0.2 * (old[1] + up + down + old[0] + old[2]);
                }
            },
        );
    });
}
