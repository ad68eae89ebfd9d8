//! The paper's tiling on the host. For each slab a task packs its pieces of A and B into panels,
//! and runs a register tile over them.

use pulp::{Simd, WithSimd};

use super::{Problem, Tile, for_each_tile, tile_parameters};
use crate::array::Procedure;
use crate::{Axis, Point};

pub fn parameters() -> Vec<Axis> {
    let register_axis = |name, help| Axis::choice(name, help, &[1, 2, 4], 1).tuned_over(&[1, 2, 4]);
    let mut parameters =
        tile_parameters([(32, &[32, 64, 128]), (32, &[32, 64, 128]), (32, &[8, 16, 32])]);
    parameters.extend([
        register_axis("tm", "rows of the register tile"),
        register_axis("tn", "vectors across the register tile"),
    ]);
    parameters
}

pub fn kernel(problem: Problem, point: &Point) -> Procedure {
    let [bm, bn, bk, tm, tn] = ["bm", "bn", "bk", "tm", "tn"].map(|name| point.size(name));
    Procedure::host(move |memory, _| {
        for_each_tile(memory, problem, [bm, bn], |tile| {
            pulp::Arch::new().dispatch(Task { problem, bk, registers: (tm, tn), tile });
        });
    })
}

struct Task<'a> {
    problem: Problem,
    bk: usize,
    /// Rows and vectors of the register tile.
    registers: (usize, usize),
    tile: Tile<'a>,
}

impl WithSimd for Task<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        macro_rules! dispatch {
            ($(($rows:literal, $vectors:literal)),*) => {
                match self.registers {
                    $(($rows, $vectors) => self.run::<S, $rows, $vectors>(simd),)*
                    other => unreachable!("the description allows no register tile {other:?}"),
                }
            };
        }
        dispatch!((1, 1), (1, 2), (1, 4), (2, 1), (2, 2), (2, 4), (4, 1), (4, 2), (4, 4));
    }
}

impl Task<'_> {
    #[inline(always)]
    fn run<S: Simd, const ROWS: usize, const VECTORS: usize>(self, simd: S) {
        let Self { problem: Problem { n, k, .. }, bk, tile: Tile { a, b, mut rows }, .. } = self;
        let (height, width, panel_width) = (rows.len(), rows[0].len(), VECTORS * S::F32_LANES);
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
                    a_panels[row / ROWS * bk..].iter_mut().zip(&a[row * k + start..][..depth])
                {
                    packed[row % ROWS] = value;
                }
            }
            for (left, sums) in (0..width).step_by(panel_width).zip(sums.chunks_mut(row_panels)) {
                for (step, packed) in b_panel[..depth].iter_mut().enumerate() {
                    let source = &b[(start + step) * n + left..];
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

        for (row, output) in rows.iter_mut().enumerate() {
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
