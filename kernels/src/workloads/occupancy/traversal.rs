//! ArborX's half traversal, the heart of its DBSCAN: each point counts the later points within a
//! radius, so that every pair is found once.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use records::Work;

use super::tree::{self, Node, Position};
use crate::Argument::{Input, Output};
use crate::array::{
    ArrayJob, Buffer, BufferId, Check, Element, Fill, HostMemory, Procedure, Tolerance,
};
use crate::{Launch, Point, Program};

const NODES: BufferId = BufferId(0);
const LEAVES: BufferId = BufferId(1);
const COUNTS: BufferId = BufferId(2);
const ANSWER: BufferId = BufferId(3);

/// A point in a cluster then has some tens of neighbours.
const RADIUS: f32 = 320.0;

pub fn job(point: &Point, program: Program) -> ArrayJob {
    let points = point.size("points");
    let nodes = Fill::Generated(Arc::new(move |seed| {
        Ok(bytemuck::cast_slice(&tree::nodes(seed, points)).to_vec())
    }));
    let leaves =
        Fill::Generated(Arc::new(
            move |_| Ok(bytemuck::cast_slice(&tree::leaves(points)).to_vec()),
        ));
    let buffers = vec![
        Buffer::new(
            "nodes",
            Element::F32,
            tree::node_count(points) * size_of::<Node>() / size_of::<f32>(),
            nodes,
        ),
        Buffer::new("leaves", Element::I32, points, leaves),
        Buffer::new("counts", Element::I32, points, Fill::Poison),
        Buffer::answer(points),
    ];
    let arguments =
        vec![Input(NODES), Input(LEAVES), Output(COUNTS), (points as i32).into(), RADIUS.into()];
    let launch = Launch::covering("traversal", [points, 1], [point.size("threads"), 1], arguments);
    ArrayJob {
        point: point.clone(),
        work: Work::default(),
        kernel: Procedure::device(program, vec![vec![launch]], &buffers),
        reference: Some(Procedure::host(|memory, _| reference(memory))),
        checks: vec![Check::elements(COUNTS, ANSWER, Tolerance::EXACT)],
        buffers,
    }
}

/// Finds neighbours in a uniform grid, in whole numbers, and takes only the positions from the tree.
fn reference(memory: &mut HostMemory) {
    let [nodes, leaves, answer] = memory.each([NODES, LEAVES, ANSWER]);
    let (nodes, radius) = (nodes.view::<Node>(), RADIUS as i64);
    let whole = |position: Position| position.map(|coordinate| coordinate as i64);
    let positions: Vec<[i64; 3]> =
        leaves.view::<i32>().iter().map(|leaf| whole(nodes[*leaf as usize].low)).collect();
    let cell_of = |position: [i64; 3]| position.map(|coordinate| coordinate.div_euclid(radius));
    let mut cells: HashMap<[i64; 3], Vec<usize>> = HashMap::new();
    for (index, position) in positions.iter().enumerate() {
        cells.entry(cell_of(*position)).or_default().push(index);
    }
    answer.view_mut::<f64>().par_iter_mut().zip(&positions).enumerate().for_each(
        |(index, (answer, own))| {
            let [x, y, z] = cell_of(*own);
            let around = (0..27).filter_map(|offset| {
                cells.get(&[x + offset % 3 - 1, y + offset / 3 % 3 - 1, z + offset / 9 - 1])
            });
            let is_near = |other: &&usize| {
                (0..3).map(|axis| (positions[**other][axis] - own[axis]).pow(2)).sum::<i64>()
                    <= radius * radius
            };
            *answer =
                around.flatten().filter(|other| **other > index).filter(is_near).count() as f64;
        },
    );
}
