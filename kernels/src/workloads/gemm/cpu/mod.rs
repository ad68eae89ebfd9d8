//! GEMM on the host's threads. A task owns a tile of C, and walks along k in slabs.

pub mod published;
pub mod tuned;

use rayon::prelude::*;

use super::{A, B, C, Problem};
use crate::Axis;
use crate::array::HostMemory;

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

/// One tile of C as its rows, with A from the tile's top and B from its left edge.
struct Tile<'a> {
    a: &'a [f32],
    b: &'a [f32],
    rows: Vec<&'a mut [f32]>,
}

fn for_each_tile(
    memory: &mut HostMemory,
    Problem { n, k, .. }: Problem,
    [bm, bn]: [usize; 2],
    task: impl Fn(Tile<'_>) + Sync,
) {
    let [a, b, c] = memory.each([A, B, C]);
    let (a, b) = (a.view::<f32>(), b.view::<f32>());
    c.view_mut::<f32>().par_chunks_mut(bm * n).zip(a.par_chunks(bm * k)).for_each(|(band, a)| {
        let tile = |left| Tile { a, b: &b[left..], rows: Vec::with_capacity(band.len() / n) };
        let mut tiles: Vec<Tile<'_>> = (0..n).step_by(bn).map(tile).collect();
        for row in band.chunks_mut(n) {
            tiles
                .iter_mut()
                .zip(row.chunks_mut(bn))
                .for_each(|(tile, piece)| tile.rows.push(piece));
        }
        tiles.into_par_iter().for_each(&task);
    });
}
