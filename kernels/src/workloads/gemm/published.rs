//! The launch of the paper's kernel.

use super::{A, B, C, Problem};
use crate::Argument::{self, Input, Output};
use crate::array::{Buffer, Procedure};
use crate::workloads::grid::banded_launches;
use crate::workloads::{check_block, check_shared_memory};
use crate::{Axis, Point, Sources, source_file};

const SOURCES: Sources = Sources {
    headers: &[source_file!("published.hpp")],
    cuda: source_file!("published.cu"),
    sycl: source_file!("published.cpp"),
};

/// The paper's space and its default.
pub fn parameters() -> Vec<Axis> {
    vec![
        Axis::integer("bm", "rows of a block's tile", 1..=1024, 32).tuned_over(&[32, 64, 128]),
        Axis::integer("bn", "columns of a block's tile", 1..=1024, 32).tuned_over(&[32, 64, 128]),
        Axis::integer("bk", "depth of a slab", 1..=1024, 32).tuned_over(&[8, 16, 32]),
        Axis::integer("tm", "rows for each thread", 1..=16, 1).tuned_over(&[1, 2, 4]),
        Axis::integer("tn", "columns for each thread", 1..=16, 1).tuned_over(&[1, 2, 4]),
    ]
}

pub fn kernel(
    problem @ Problem { m, n, k }: Problem,
    point: &Point,
    buffers: &[Buffer],
) -> Result<Procedure, String> {
    let [bm, bn, bk, tm, tn] = ["bm", "bn", "bk", "tm", "tn"].map(|name| point.size(name));
    if bm % tm != 0 || bn % tn != 0 {
        return Err("tm must divide bm, and tn must divide bn".to_owned());
    }
    let block = [bn / tn, bm / tm];
    check_block(block[0] * block[1])?;
    check_shared_memory(size_of::<f32>() * bk * (bm + bn))?;

    let program = SOURCES
        .program(point.target)
        .define("BM", bm)
        .define("BN", bn)
        .define("BK", bk)
        .define("TM", tm)
        .define("TN", tn)
        .define("GUARDED", m % bm != 0 || n % bn != 0 || k % bk != 0);
    let alpha_and_beta = [1.0_f32, 0.0].map(Argument::from);
    let arguments =
        [&[Input(A), Input(B), Output(C)][..], &problem.arguments(), &alpha_and_beta].concat();
    let launches = banded_launches("gemm", [n.div_ceil(bn), m.div_ceil(bm)], block, &arguments);
    Ok(Procedure::device(program, vec![launches], buffers))
}
