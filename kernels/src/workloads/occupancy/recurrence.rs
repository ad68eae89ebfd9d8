//! APEX's small case: each thread sweeps its row again and again, adding to each element the sum
//! of the row so far.

use rayon::prelude::*;
use records::Work;

use crate::Argument::{Input, Output};
use crate::array::{
    ArrayJob, Buffer, BufferId, Check, Element, Fill, HostMemory, Procedure, Tolerance,
};
use crate::{Launch, Point, Program};

const IN: BufferId = BufferId(0);
const OUT: BufferId = BufferId(1);
const ANSWER: BufferId = BufferId(2);

const COLUMNS: usize = 25;
const SWEEPS: usize = 25;

pub fn job(point: &Point, program: Program) -> ArrayJob {
    let rows = point.size("points");
    let length = rows * COLUMNS;
    // The values grow without bound, so each launch starts again from `in`.
    let buffers = vec![
        Buffer::new("in", Element::F64, length, Fill::random(0)),
        Buffer::new("out", Element::F64, length, Fill::Poison),
        Buffer::answer(length),
    ];
    let arguments = vec![
        Input(IN),
        Output(OUT),
        (rows as i32).into(),
        (COLUMNS as i32).into(),
        (SWEEPS as i32).into(),
    ];
    let launch = Launch::covering("recurrence", [rows, 1], [point.size("threads"), 1], arguments);
    // Nothing is negative, so the worst case is one rounding for each addition on the longest path.
    let tolerance = Tolerance {
        absolute: 0.0,
        relative: ((SWEEPS + 1) * (COLUMNS + 1)) as f64 * Element::F64.unit_roundoff(),
    };
    ArrayJob {
        point: point.clone(),
        work: Work {
            flop: Some((2 * SWEEPS * length) as f64),
            bytes: Some((2 * length * size_of::<f64>()) as f64),
        },
        kernel: Procedure::device(program, vec![vec![launch]], &buffers),
        reference: Some(Procedure::host(move |memory, _| reference(memory, rows))),
        checks: vec![Check::elements(OUT, ANSWER, tolerance)],
        buffers,
    }
}

/// What an input contributes to the output `distance` columns on, exactly. As a power series one
/// sweep multiplies by 1 + 1/(1 − x), so this is a sum of binomial products.
fn influence(distance: usize) -> u128 {
    let choose = |n: usize, k: usize| {
        (0..k as u128).fold(1, |product, i| product * (n as u128 - i) / (i + 1))
    };
    let with_sums =
        (1..=SWEEPS).map(|sums| choose(SWEEPS, sums) * choose(distance + sums - 1, distance));
    u128::from(distance == 0) + with_sums.sum::<u128>()
}

/// In closed form: one short sum in place of hundreds of dependent roundings.
fn reference(memory: &mut HostMemory, rows: usize) {
    let influences: Vec<f64> = (0..COLUMNS).map(|distance| influence(distance) as f64).collect();
    let [input, answer] = memory.each([IN, ANSWER]);
    let input = input.view::<f64>();
    answer.view_mut::<f64>().par_chunks_mut(rows).enumerate().for_each(|(column, answers)| {
        answers.fill(0.0);
        for (values, influence) in input.chunks(rows).take(column + 1).rev().zip(&influences) {
            answers.iter_mut().zip(values).for_each(|(answer, value)| *answer += influence * value);
        }
    });
}
