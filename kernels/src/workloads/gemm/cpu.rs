//! GEMM on the host's threads. A task owns a bm × bn tile of C. For each slab of bk it packs its
//! pieces of A and B into panels, and runs a register tile over them.

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::{A, B, C, Problem};
use crate::array::{HostMemory, Procedure};
use crate::{Axis, Point};

fn tile_parameters([bm, bn, bk]: [(i64, &[i64]); 3]) -> Vec<Axis> {
    let axis = |name, help, (default, candidates): (i64, &[i64])| {
        Axis::integer(name, help, 1..=4096, default).tuned_over(candidates)
    };
    vec![
        axis("bm", "rows of a task's tile", bm),
        axis("bn", "columns of a task's tile", bn),
        axis("bk", "depth of a slab", bk),
    ]
}

pub fn published_parameters() -> Vec<Axis> {
    let register_axis = |name, help| Axis::choice(name, help, &[1, 2, 4], 1).tuned_over(&[1, 2, 4]);
    let mut parameters =
        tile_parameters([(32, &[32, 64, 128]), (32, &[32, 64, 128]), (32, &[8, 16, 32])]);
    parameters.extend([
        register_axis("tm", "rows of the register tile"),
        register_axis("tn", "vectors across the register tile"),
    ]);
    parameters
}

pub fn tuned_parameters() -> Vec<Axis> {
    tile_parameters([(258, &[126, 258, 516]), (512, &[256, 512, 1024]), (256, &[128, 256, 384])])
}

pub fn kernel(problem: Problem, point: &Point) -> Procedure {
    let [bm, bn, bk] = ["bm", "bn", "bk"].map(|name| point.size(name));
    let registers = (point.variant == "published").then(|| (point.size("tm"), point.size("tn")));
    let tiling = Tiling { problem, bm, bn, bk, registers };
    Procedure::host(move |memory, _| tiling.multiply(memory))
}

#[derive(Clone, Copy)]
struct Tiling {
    problem: Problem,
    bm: usize,
    bn: usize,
    bk: usize,
    /// Rows and vectors of the register tile; `None` for the most that the processor holds.
    registers: Option<(usize, usize)>,
}

/// One tile of C, as its rows.
struct Task<'a> {
    tiling: Tiling,
    a: &'a [f32],
    b: &'a [f32],
    rows: Vec<&'a mut [f32]>,
}

impl Tiling {
    fn multiply(self, memory: &mut HostMemory) {
        let Problem { n, k, .. } = self.problem;
        let [a, b, c] = memory.each([A, B, C]);
        let (a, b) = (a.view::<f32>(), b.view::<f32>());
        c.view_mut::<f32>().par_chunks_mut(self.bm * n).zip(a.par_chunks(self.bm * k)).for_each(
            |(band, a)| {
                let mut tasks: Vec<Task<'_>> = (0..n)
                    .step_by(self.bn)
                    .map(|left| Task { tiling: self, a, b: &b[left..], rows: Vec::new() })
                    .collect();
                for row in band.chunks_mut(n) {
                    tasks
                        .iter_mut()
                        .zip(row.chunks_mut(self.bn))
                        .for_each(|(task, piece)| task.rows.push(piece));
                }
                tasks.into_par_iter().for_each(|task| pulp::Arch::new().dispatch(task));
            },
        );
    }
}

impl WithSimd for Task<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let widest = if S::REGISTER_COUNT >= 32 { (6, 4) } else { (6, 2) };
        macro_rules! dispatch {
            ($(($rows:literal, $vectors:literal)),*) => {
                match self.tiling.registers.unwrap_or(widest) {
                    $(($rows, $vectors) => self.run::<S, $rows, $vectors>(simd),)*
                    other => unreachable!("the description allows no register tile {other:?}"),
                }
            };
        }
        dispatch!(
            (1, 1),
            (1, 2),
            (1, 4),
            (2, 1),
            (2, 2),
            (2, 4),
            (4, 1),
            (4, 2),
            (4, 4),
            (6, 2),
            (6, 4)
        );
    }
}

impl Task<'_> {
    #[inline(always)]
    fn run<S: Simd, const ROWS: usize, const VECTORS: usize>(mut self, simd: S) {
        let Tiling { problem: Problem { n, k, .. }, bk, .. } = self.tiling;
        let (height, width, panel_width) =
            (self.rows.len(), self.rows[0].len(), VECTORS * S::F32_LANES);
        let (row_panels, column_panels, bk) =
            (height.div_ceil(ROWS), width.div_ceil(panel_width), bk.min(k));
        let zeros = [simd.splat_f32s(0.0); VECTORS];
        // Panels are padded with zeros, so the register tile never meets an edge.
        let mut a_panels = vec![[0.0; ROWS]; row_panels * bk];
        let mut b_panel = vec![zeros; bk];
        let mut sums = vec![[zeros; ROWS]; row_panels * column_panels];

        for start in (0..k).step_by(bk) {
            let depth = bk.min(k - start);
            for row in 0..height {
                for (packed, &value) in
                    a_panels[row / ROWS * bk..].iter_mut().zip(&self.a[row * k + start..][..depth])
                {
                    packed[row % ROWS] = value;
                }
            }
            for (left, sums) in (0..width).step_by(panel_width).zip(sums.chunks_mut(row_panels)) {
                for (step, packed) in b_panel[..depth].iter_mut().enumerate() {
                    let source = &self.b[(start + step) * n + left..];
                    let packed: &mut [f32] = bytemuck::cast_slice_mut(packed);
                    if left + panel_width <= width {
                        packed.copy_from_slice(&source[..panel_width]);
                    } else {
                        packed[..width - left].copy_from_slice(&source[..width - left]);
                    }
                }
                for (sums, a_panel) in sums.iter_mut().zip(a_panels.chunks(bk)) {
                    accumulate(simd, a_panel, &b_panel[..depth], sums);
                }
            }
        }

        for (row, output) in self.rows.iter_mut().enumerate() {
            for (panel, piece) in output.chunks_mut(panel_width).enumerate() {
                let values: &[f32] =
                    bytemuck::cast_slice(&sums[panel * row_panels + row / ROWS][row % ROWS]);
                piece.copy_from_slice(&values[..piece.len()]);
            }
        }
    }
}

#[inline(always)]
fn accumulate<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    a_panel: &[[f32; ROWS]],
    b_panel: &[[S::f32s; VECTORS]],
    sums: &mut [[S::f32s; VECTORS]; ROWS],
) {
    let mut registers = *sums;
    for (column, row_of_b) in a_panel.iter().zip(b_panel) {
        for row in 0..ROWS {
            let left = simd.splat_f32s(column[row]);
            for vector in 0..VECTORS {
                registers[row][vector] =
                    simd.mul_add_e_f32s(left, row_of_b[vector], registers[row][vector]);
            }
        }
    }
    *sums = registers;
}
