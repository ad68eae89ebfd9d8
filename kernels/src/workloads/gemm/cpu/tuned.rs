//! Our GEMM for the host. A task packs a slab of B into panels that stay in cache. A few
//! rows of A then stay in L1 while a register tile passes over every panel.

use std::array;

use pulp::{Simd, WithSimd};

use super::{Problem, Tile, for_each_tile, tile_parameters};
use crate::array::Procedure;
use crate::workloads::simd::prefetch_line;
use crate::{Axis, Point};

/// Rows of the register tile. With two vectors across it fits 16 registers, and with four, 32.
const ROWS: usize = 6;
/// Every instruction set's panel width divides this.
const WIDEST_PANEL: usize = 64;
/// In a narrower tile the rows of A are used too few times to repay a copy.
const NARROWEST_FOR_STRIP: usize = 256;
/// Rows of B that are packed together, and the columns by which each is fetched ahead. With few
/// rows of A, reading B is most of the work.
const PACKED_ROWS: usize = 16;
const PACKING_AHEAD: usize = 64;
/// Fewer multiplications than this take less time than waking a thread.
const LEAST_TASK_WORK: usize = 1 << 18;

pub fn parameters() -> Vec<Axis> {
    tile_parameters([(1026, &[258, 516, 1026]), (1024, &[256, 512, 1024]), (512, &[256, 384, 512])])
}

pub fn kernel(problem: Problem, point: &Point) -> Procedure {
    let [bm, bn, bk] = ["bm", "bn", "bk"].map(|name| point.size(name));
    Procedure::host(move |memory, _| {
        let size = shared_out(problem, [bm, bn], rayon::current_num_threads());
        for_each_tile(memory, problem, size, |tile| {
            pulp::Arch::new().dispatch(Task { problem, bk, tile });
        });
    })
}

/// Tiles of at most bm × bn and of even size, and enough of them to keep all threads busy.
fn shared_out(Problem { m, n, k }: Problem, [bm, bn]: [usize; 2], threads: usize) -> [usize; 2] {
    let size = |[down, across]: [usize; 2]| {
        let (height, width) = (m.div_ceil(down), n.div_ceil(across));
        [height.next_multiple_of(ROWS).min(bm), width.next_multiple_of(WIDEST_PANEL).min(bn)]
    };
    // A thin matrix costs as much as one that fills the register tile.
    let work = m.max(ROWS) * n.max(WIDEST_PANEL / 4) * k;
    let wanted = (work / LEAST_TASK_WORK).min(if threads > 1 { 2 * threads } else { 1 });
    let mut counts = [m.div_ceil(bm), n.div_ceil(bn)];
    let longer = |[height, width]: [usize; 2]| usize::from(width > height.max(WIDEST_PANEL));
    while counts[0] * counts[1] < wanted {
        counts[longer(size(counts))] *= 2;
    }
    // Otherwise the last tiles leave some threads idle.
    let axis = longer(size(counts));
    while wanted > 1 && !(counts[0] * counts[1]).is_multiple_of(threads) {
        counts[axis] += 1;
    }
    size(counts)
}

struct Task<'a> {
    problem: Problem,
    bk: usize,
    tile: Tile<'a>,
}

impl WithSimd for Task<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if S::REGISTER_COUNT >= 32 { self.run::<S, 4>(simd) } else { self.run::<S, 2>(simd) }
    }
}

impl Task<'_> {
    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        let Self { problem: Problem { n, k, .. }, bk, tile: Tile { a, b, mut rows } } = self;
        let (width, panel_width) = (rows[0].len(), VECTORS * S::F32_LANES);
        // An odd length spreads the panels over the cache's sets.
        let panel_length = bk.min(k) | 1;
        let mut panels =
            vec![[simd.splat_f32s(0.0); VECTORS]; width.div_ceil(panel_width) * panel_length];
        // Where k is a power of two, the rows of A itself would all compete for the same sets.
        let mut strip = vec![0.0; ROWS * panel_length];
        let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];

        for start in (0..k).step_by(bk) {
            let depth = bk.min(k - start);
            let slab = (0..depth).map(|step| &b[(start + step) * n..][..width]);
            pack(&slab.collect::<Vec<_>>(), &mut panels, panel_length);
            for (top, rows) in (0..).step_by(ROWS).zip(rows.chunks_mut(ROWS)) {
                // Rows past the edge repeat the last one, and their sums are dropped.
                let mut rows_of_a: [_; ROWS] = array::from_fn(|row| {
                    &a[(top + row.min(rows.len() - 1)) * k + start..][..depth]
                });
                if width >= NARROWEST_FOR_STRIP {
                    for (row, copy) in rows_of_a.iter_mut().zip(strip.chunks_mut(panel_length)) {
                        copy[..depth].copy_from_slice(row);
                        *row = &copy[..depth];
                    }
                }
                for (left, panel) in (0..).step_by(panel_width).zip(panels.chunks(panel_length)) {
                    multiply(simd, &rows_of_a, &panel[..depth], &mut sums);
                    for (row, sums) in rows.iter_mut().zip(&sums) {
                        let (to, from) = (&mut row[left..], bytemuck::cast_slice(sums));
                        if start == 0 {
                            combine(to, from, panel_width, |to, from| *to = from);
                        } else {
                            combine(to, from, panel_width, |to, from| *to += from);
                        }
                    }
                }
            }
        }
    }
}

/// Cuts the rows of a slab into panels, each of which has room for `panel_length` rows.
#[inline(always)]
fn pack<Vector: bytemuck::Pod, const VECTORS: usize>(
    slab: &[&[f32]],
    panels: &mut [[Vector; VECTORS]],
    panel_length: usize,
) {
    let panel_width = size_of::<[Vector; VECTORS]>() / size_of::<f32>();
    for (first, rows) in (0..).step_by(PACKED_ROWS).zip(slab.chunks(PACKED_ROWS)) {
        for (left, panel) in (0..).step_by(panel_width).zip(panels.chunks_mut(panel_length)) {
            for (packed, row) in panel[first..].iter_mut().zip(rows) {
                prefetch_line(row, left + PACKING_AHEAD);
                let packed = bytemuck::cast_slice_mut(packed);
                combine(packed, &row[left..], panel_width, |to, from| *to = from);
            }
        }
    }
}

/// Pairs up as many values as both sides have. The usual `width` gets code of its own, with no loop.
#[inline(always)]
fn combine(to: &mut [f32], from: &[f32], width: usize, action: impl Fn(&mut f32, f32)) {
    if to.len() >= width && from.len() >= width {
        (0..width).for_each(|index| action(&mut to[index], from[index]));
    } else {
        to.iter_mut().zip(from).for_each(|(to, &from)| action(to, from));
    }
}

/// A function of its own, so that the loop has all the registers.
#[inline(never)]
fn multiply<S: Simd, const VECTORS: usize>(
    simd: S,
    rows_of_a: &[&[f32]; ROWS],
    panel: &[[S::f32s; VECTORS]],
    product: &mut [[S::f32s; VECTORS]; ROWS],
) {
    simd.vectorize(
        #[inline(always)]
        move || {
            // Lengths that the compiler can see spare the loop its bounds checks.
            let rows_of_a: [_; ROWS] = array::from_fn(|row| &rows_of_a[row][..panel.len()]);
            let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
            for step in 0..panel.len() {
                for row in 0..ROWS {
                    let left = simd.splat_f32s(rows_of_a[row][step]);
                    for (sum, right) in sums[row].iter_mut().zip(&panel[step]) {
                        *sum = simd.mul_add_e_f32s(left, *right, *sum);
                    }
                }
            }
            *product = sums;
        },
    );
}
