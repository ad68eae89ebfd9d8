//! Clustered points, and a bounding-volume hierarchy over them with skip links, as ArborX has.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::array::uniform;

/// Coordinates are whole numbers, so whether two points are neighbours has one exact answer in
/// `f32`, with or without fused multiply-add.
pub type Position = [f32; 3];

const DOMAIN: f64 = 65_536.0;
const POINTS_PER_CLUSTER: usize = 5000;
const BACKGROUND_SHARE: f64 = 0.1;
const NARROWEST_CLUSTER: f64 = 400.0;
const WIDEST_CLUSTER: f64 = 1200.0;

/// In pre-order: an inner node's left child is the next node. The layout is that of `Node` in
/// `occupancy.hpp`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Node {
    pub low: Position,
    /// The node after this one's subtree.
    skip: i32,
    high: Position,
    is_leaf: i32,
}

// SAFETY: eight 4-byte numbers with no padding; any bit pattern is valid.
unsafe impl Zeroable for Node {}
// SAFETY: as above.
unsafe impl Pod for Node {}

pub fn node_count(points: usize) -> usize {
    2 * points - 1
}

/// Bell-shaped clusters of different widths over a thin background.
fn position(seed: u64, index: u64, clusters: usize) -> Position {
    let own = |draw: u64| uniform(seed, 0, index * 16 + draw);
    let cluster = (own(0) * clusters as f64) as u64;
    let shared = |draw: u64| uniform(seed, 1, cluster * 4 + draw);
    let width = NARROWEST_CLUSTER + (WIDEST_CLUSTER - NARROWEST_CLUSTER) * shared(3);
    [0, 1, 2].map(|axis| {
        let bell = 2.0 * (0..3).map(|term| own(2 + 3 * axis + term) - 0.5).sum::<f64>();
        let coordinate = if own(1) < BACKGROUND_SHARE {
            DOMAIN * own(2 + axis)
        } else {
            DOMAIN * shared(axis) + width * bell
        };
        coordinate.round() as f32
    })
}

pub fn nodes(seed: u64, points: usize) -> Vec<Node> {
    let clusters = points.div_ceil(POINTS_PER_CLUSTER);
    let mut positions: Vec<Position> =
        (0..points as u64).into_par_iter().map(|index| position(seed, index, clusters)).collect();
    let mut nodes = vec![Node::zeroed(); node_count(points)];
    build(&mut positions, &mut nodes, 0);
    nodes
}

/// Splits at the median of the longest edge. `first` is the index of `nodes[0]` in the whole tree.
fn build(positions: &mut [Position], nodes: &mut [Node], first: usize) {
    let extreme = |pick: fn(f32, f32) -> f32| {
        [0, 1, 2].map(|axis| {
            positions.iter().map(|position| position[axis]).reduce(pick).unwrap_or_default()
        })
    };
    let (low, high) = (extreme(f32::min), extreme(f32::max));
    nodes[0] = Node {
        low,
        skip: (first + nodes.len()) as i32,
        high,
        is_leaf: i32::from(positions.len() == 1),
    };
    if positions.len() == 1 {
        return;
    }
    let edge = |axis: &usize| high[*axis] - low[*axis];
    let axis = (0..3).max_by(|a, b| edge(a).total_cmp(&edge(b))).unwrap_or_default();
    let half = positions.len() / 2;
    positions.select_nth_unstable_by(half, |a, b| a[axis].total_cmp(&b[axis]));
    let (left, right) = positions.split_at_mut(half);
    let (left_nodes, right_nodes) = nodes[1..].split_at_mut(node_count(half));
    rayon::join(
        || build(left, left_nodes, first + 1),
        || build(right, right_nodes, first + 1 + node_count(half)),
    );
}

/// The node of each leaf, in order. The shape of the tree depends on the count alone.
pub fn leaves(points: usize) -> Vec<i32> {
    let (mut leaves, mut subtrees) = (Vec::with_capacity(points), vec![points]);
    for node in 0.. {
        match subtrees.pop() {
            None => break,
            Some(1) => leaves.push(node),
            Some(count) => subtrees.extend([count - count / 2, count / 2]),
        }
    }
    leaves
}
