//! The launch of a kernel that is built on `window.hpp`.

use super::grid::Grid;
use crate::{Argument, Launch, SourceFile, source_file};

pub const HEADER: SourceFile = source_file!("window.hpp");

/// Points for each thread: as few as this fill the memory bus.
const THREAD_POINTS: usize = 8;
/// A smaller grid does not fill the card, and takes as long as one thread does.
const LEAST_THREADS: usize = 1 << 17;

#[derive(Clone, Copy)]
pub struct Window {
    pub threads: usize,
    /// For each thread.
    pub rows: usize,
}

impl Window {
    /// Narrower loads need more rows to keep as many bytes in flight.
    pub fn suiting(grid: Grid) -> Self {
        let width = grid.widest_access(size_of::<f32>());
        let most = (THREAD_POINTS / width).min(grid.rows.next_power_of_two());
        let affordable = grid.points() / width / LEAST_THREADS;
        Self { threads: 256, rows: 1 << affordable.clamp(1, most).ilog2() }
    }

    pub fn launch(self, kernel: &'static str, grid: Grid, arguments: Vec<Argument>) -> Launch {
        let across = grid.columns / grid.widest_access(size_of::<f32>());
        let patches = grid.rows.div_ceil(self.rows) * across;
        Launch::covering(kernel, [patches, 1], [self.threads, 1], arguments)
    }
}
