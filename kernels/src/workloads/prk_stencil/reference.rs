//! The right answer after [`CHECKED_PASSES`] passes, in twice the precision of a double.
//!
//! The weights sum to zero, so the increments between passes change nothing: every pass adds the
//! same sum.

use rayon::prelude::*;

use super::weights::{Tap, taps};
use super::{CHECKED_PASSES, IN, IN_ANSWER, OUT, OUT_ANSWER, Problem, WEIGHTS};
use crate::Argument::{self, Input, Output};
use crate::array::{Buffer, Element, HostMemory, Procedure};
use crate::workloads::simd::{Real, vectorised};
use crate::{Lane, Language, Launch, Program, Target, source_file};

pub fn procedure(problem: Problem, target: Target, buffers: &[Buffer]) -> Procedure {
    if target.lane() != Lane::CudaDriver {
        let compute = if problem.element == Element::F32 { on_host::<f32> } else { on_host::<f64> };
        return Procedure::host(move |memory, _| compute(problem, memory));
    }
    let program = Program::new(Language::Cuda, source_file!("reference.cu"), &[])
        .define("REAL", problem.element.cpp_name());
    let mut arguments =
        vec![Input(IN), Input(OUT), Input(WEIGHTS), Output(IN_ANSWER), Output(OUT_ANSWER)];
    arguments.extend(
        [problem.n, problem.radius, CHECKED_PASSES].map(|size| Argument::from(size as i32)),
    );
    Procedure::device(
        program,
        vec![vec![Launch::covering("reference", [problem.n; 2], [32, 16], arguments)]],
        buffers,
    )
}

fn on_host<T: Real>(Problem { n, radius, shape, .. }: Problem, memory: &mut HostMemory) {
    let [input, output, in_answer, out_answer] = memory.each([IN, OUT, IN_ANSWER, OUT_ANSWER]);
    let (input, output) = (input.view::<T>(), output.view::<T>());
    let (taps, passes) = (taps(shape, radius), CHECKED_PASSES as f64);
    in_answer
        .view_mut::<f64>()
        .par_iter_mut()
        .zip(input)
        .for_each(|(answer, &value)| *answer = value.into() + passes);
    out_answer.view_mut::<f64>().par_chunks_mut(n).enumerate().for_each(|(row, answers)| {
        answers
            .iter_mut()
            .zip(&output[row * n..])
            .for_each(|(answer, &value)| *answer = value.into());
        if row >= radius && row + radius < n {
            let sums = vectorised(
                #[inline(always)]
                || compensated_sums(&input[(row - radius) * n..], n, n - 2 * radius, &taps),
            );
            answers[radius..]
                .iter_mut()
                .zip(sums)
                .for_each(|(answer, sum)| *answer += passes * sum);
        }
    });
}

/// Ogita, Rump and Oishi's Dot2: each product and sum keeps its rounding error.
#[inline(always)]
fn compensated_sums<T: Real>(window: &[T], n: usize, count: usize, taps: &[Tap]) -> Vec<f64> {
    let (mut sums, mut errors) = (vec![0.0_f64; count], vec![0.0_f64; count]);
    for tap in taps {
        for ((sum, error), &value) in
            sums.iter_mut().zip(&mut errors).zip(&window[tap.row * n + tap.column..])
        {
            let product = tap.weight * value.into();
            let total = *sum + product;
            let added = total - *sum;
            *error += tap.weight.mul_add(value.into(), -product)
                + ((*sum - (total - added)) + (product - added));
            *sum = total;
        }
    }
    sums.iter().zip(errors).map(|(sum, error)| sum + error).collect()
}
