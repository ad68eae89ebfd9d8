//! What workloads on a row-major grid of any shape share.

use crate::{Argument, Axis, Launch, Point};

/// The most blocks that CUDA takes along y.
const MAX_BLOCK_ROWS: usize = 65_535;
const WIDEST_ACCESS_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub struct Grid {
    pub rows: usize,
    pub columns: usize,
}

impl Grid {
    /// The axis `rows` or `columns`.
    pub fn axis(name: &str, help: &str, default: i64) -> Axis {
        Axis::integer(name, help, 1..=1 << 24, default)
    }

    pub fn of(point: &Point) -> Self {
        Self { rows: point.size("rows"), columns: point.size("columns") }
    }

    pub fn points(self) -> usize {
        self.rows * self.columns
    }

    /// The most elements that one aligned access can move in every row.
    pub fn widest_access(self, element_bytes: usize) -> usize {
        (WIDEST_ACCESS_BYTES / element_bytes).min(1 << self.columns.trailing_zeros())
    }

    pub fn arguments(self) -> [Argument; 2] {
        [(self.rows as i32).into(), (self.columns as i32).into()]
    }
}

/// Launches `blocks` blocks: at once, or in bands if there are too many along y. The kernel's first
/// argument is the y of the band's first block, and `arguments` follow.
pub fn banded_launches(
    kernel: &'static str,
    blocks: [usize; 2],
    block: [usize; 2],
    arguments: &[Argument],
) -> Vec<Launch> {
    let band = |first: usize| {
        let extent = [blocks[0], MAX_BLOCK_ROWS.min(blocks[1] - first)];
        let arguments = [&[(first as i32).into()], arguments].concat();
        Launch::tiled(kernel, extent, [1, 1], block, arguments)
    };
    (0..blocks[1].max(1)).step_by(MAX_BLOCK_ROWS).map(band).collect()
}
