//! The right answer, in FP64.

use rayon::prelude::*;

use super::{ANSWER, FILTER, IN, Problem};
use crate::Argument::{Input, Output};
use crate::array::{Buffer, HostMemory, Procedure};
use crate::workloads::grid::Grid;
use crate::{Lane, Language, Launch, Program, Target, source_file};

pub fn procedure(problem: Problem, target: Target, buffers: &[Buffer]) -> Procedure {
    if target.lane() != Lane::CudaDriver {
        return Procedure::host(move |memory, _| on_host(problem, memory));
    }
    let [rows, columns] = problem.image.arguments();
    let arguments = vec![Input(IN), Input(FILTER), Output(ANSWER), rows, columns];
    let launch = Launch::covering("reference", [problem.image.points(), 1], [256, 1], arguments);
    let program = Program::new(Language::Cuda, source_file!("reference.cu"), &[]);
    Procedure::device(program, vec![vec![launch]], buffers)
}

/// Adds the image once for each tap, shifted and weighted.
fn on_host(Problem { image: Grid { rows, columns }, filter }: Problem, memory: &mut HostMemory) {
    let [input, answer] = memory.each([IN, ANSWER]);
    let input = input.view::<f32>();
    answer.view_mut::<f64>().par_chunks_mut(columns).enumerate().for_each(|(row, sums)| {
        sums.fill(0.0);
        for (tap, &weight) in filter.0.iter().enumerate() {
            let Some(source) = (row + tap / 3).checked_sub(1).filter(|&source| source < rows)
            else {
                continue;
            };
            let line = &input[source * columns..][..columns];
            let (sums, line) = match tap % 3 {
                0 => (&mut sums[1..], line),
                1 => (&mut sums[..], line),
                _ => (&mut sums[..], &line[1..]),
            };
            for (sum, &value) in sums.iter_mut().zip(line) {
                *sum += f64::from(weight) * f64::from(value);
            }
        }
    });
}
