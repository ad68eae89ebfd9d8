//! The launch of our kernel for the FP32 units.

use records::Settings;

use super::defaults::{Tiling, quickest};
use super::{A, B, C, Problem};
use crate::Argument::{Input, Output};
use crate::array::{Buffer, Procedure};
use crate::workloads::{check_block, check_shared_memory, settings};
use crate::{Axis, Launch, Point, Sources, Target, source_file};

const SOURCES: Sources = Sources {
    headers: &[source_file!("tuned.hpp")],
    cuda: source_file!("tuned.cu"),
    sycl: source_file!("tuned.cpp"),
};

const PARAMETERS: [&str; 6] = ["bm", "bn", "bk", "tm", "tn", "lanes"];
const WARP_THREADS: usize = 32;
/// Floats in the widest load.
const QUAD: usize = 4;

pub fn parameters() -> Vec<Axis> {
    let tile = |name, help| Axis::choice(name, help, &[16, 32, 64, 128, 256], 128);
    let own = |name, help, default| Axis::choice(name, help, &[2, 4, 8, 16], default);
    vec![
        tile("bm", "rows of a block's tile").tuned_over(&[64, 128, 256]),
        tile("bn", "columns of a block's tile").tuned_over(&[64, 128]),
        Axis::choice("bk", "depth of a slab", &[8, 16, 32, 64], 8).tuned_over(&[8, 16]),
        own("tm", "rows for each thread", 16).tuned_over(&[8, 16]),
        own("tn", "columns for each thread", 8).tuned_over(&[4, 8]),
        Axis::choice("lanes", "threads of a warp that lie side by side", &[4, 8], 8)
            .tuned_over(&[4, 8]),
    ]
}

const TILINGS: &[Tiling<6>] = &[
    Tiling { values: [128, 128, 8, 16, 8, 8], alone_ns: 94.0, crowded_ns: 81.0 },
    Tiling { values: [64, 128, 16, 8, 8, 8], alone_ns: 50.0, crowded_ns: 43.0 },
    Tiling { values: [64, 64, 32, 8, 4, 8], alone_ns: 31.0, crowded_ns: 28.0 },
    Tiling { values: [32, 64, 32, 4, 4, 8], alone_ns: 22.0, crowded_ns: 18.0 },
    Tiling { values: [32, 32, 32, 4, 4, 8], alone_ns: 21.0, crowded_ns: 10.2 },
    Tiling { values: [16, 16, 64, 2, 2, 8], alone_ns: 11.5, crowded_ns: 6.4 },
    Tiling { values: [16, 16, 32, 2, 2, 8], alone_ns: 18.5, crowded_ns: 5.3 },
];

pub fn defaults(problem: Problem, target: Target) -> Settings {
    let [bm, bn, bk, tm, tn, lanes] = quickest(problem, TILINGS, |[_, _, bk, ..]| bk);
    // From DPC++, the largest register tile has fewer conflicts of register banks this way.
    let is_dpcpp = matches!(target, Target::SyclDriver | Target::Icpx | Target::SyclClang);
    let lanes = if is_dpcpp && tm == 16 { 4 } else { lanes };
    settings(PARAMETERS, [bm, bn, bk, tm, tn, lanes])
}

pub fn kernel(
    problem @ Problem { m, n, k }: Problem,
    point: &Point,
    buffers: &[Buffer],
) -> Result<Procedure, String> {
    let values @ [bm, bn, bk, tm, tn, lanes] = PARAMETERS.map(|name| point.size(name));
    let (warp_rows, warp_columns) = (tm * WARP_THREADS / lanes, tn * lanes);
    if bm < warp_rows || bn < warp_columns {
        return Err(format!("the tile must hold a warp's {warp_rows} × {warp_columns} outputs"));
    }
    if tm * tn > 128 {
        return Err("tm · tn may be at most 128, or a thread runs out of registers".to_owned());
    }
    let threads = (bm / tm) * (bn / tn);
    check_block(threads)?;
    if threads * QUAD > bk * bm.min(bn) || threads * QUAD < bn {
        return Err(format!(
            "{threads} threads that load {QUAD} floats each must fill a row of bn, and fit in bk · bm and in bk · bn"
        ));
    }
    check_shared_memory(2 * size_of::<f32>() * bk * (bm + QUAD + bn))?;

    let program = PARAMETERS
        .iter()
        .zip(values)
        .fold(SOURCES.program(point.target), |program, (name, value)| {
            program.define(&name.to_uppercase(), value)
        })
        .define("ALIGNED", n % QUAD == 0 && k % QUAD == 0);
    let arguments =
        [Input(A), Input(B), Output(C)].into_iter().chain(problem.arguments()).collect();
    let tiles = m.div_ceil(bm) * n.div_ceil(bn);
    let launch = Launch::tiled("gemm", [tiles, 1], [1, 1], [threads, 1], arguments);
    Ok(Procedure::device(program, vec![vec![launch]], buffers))
}
