//! Choosing a GPU kernel's default tiling from the shape of the problem.

use super::Problem;

/// Planning sees no device, so defaults suit an H100's number of multiprocessors.
const MULTIPROCESSORS: usize = 132;
/// Starting a tile and storing it take about as long as this many steps along k.
const STEPS_OF_OVERHEAD: usize = 16;

/// Values for a variant's parameters, which start with the tile's rows and columns, and what one
/// step along k was measured to take with them on `sm_90`.
pub struct Tiling<const N: usize> {
    pub values: [usize; N],
    /// For a block that has its multiprocessor to itself.
    pub alone_ns: f64,
    /// For each block of a full multiprocessor.
    pub crowded_ns: f64,
}

/// The values with which the busiest multiprocessor is done first.
pub fn quickest<const N: usize>(
    Problem { m, n, k }: Problem,
    tilings: &[Tiling<N>],
    slab_depth: impl Fn([usize; N]) -> usize,
) -> [usize; N] {
    let time = |&Tiling { values, alone_ns, crowded_ns }: &Tiling<N>| {
        let blocks = (m.div_ceil(values[0]) * n.div_ceil(values[1])).div_ceil(MULTIPROCESSORS);
        let steps = k.next_multiple_of(slab_depth(values)) + STEPS_OF_OVERHEAD;
        steps as f64 * alone_ns.max(blocks as f64 * crowded_ns)
    };
    let quickest = tilings.iter().min_by(|one, other| time(one).total_cmp(&time(other)));
    quickest.expect("a variant has tilings").values
}
