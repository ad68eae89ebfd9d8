//! The launches of the CUDA and SYCL kernels.

use super::weights::Shape;
use super::{IN, OUT, Problem, SPARE_IN};
use crate::Argument::{self, Input, Output};
use crate::array::{Buffer, Procedure};
use crate::workloads::check_block;
use crate::workloads::grid::{Grid, banded_launches};
use crate::{Backend, Launch, Point, Program, Sources, source_file};

const PUBLISHED: Sources = Sources {
    headers: &[source_file!("weights.hpp"), source_file!("published.hpp")],
    cuda: source_file!("published.cu"),
    sycl: source_file!("published.cpp"),
};
const TUNED: Sources = Sources {
    headers: &[source_file!("weights.hpp"), source_file!("tuned.hpp")],
    cuda: source_file!("tuned.cu"),
    sycl: source_file!("tuned.cpp"),
};

/// PRK's SYCL stencil leaves the work-group to the runtime. This stands in for that choice, so
/// that every route launches the same one.
const RUNTIME_CHOSEN_BLOCK: [usize; 2] = [256, 1];

pub fn kernel(problem: Problem, point: &Point, buffers: &[Buffer]) -> Result<Procedure, String> {
    let program = |sources: Sources| {
        let program = sources.program(point.target).define("REAL", problem.element.cpp_name());
        program.define("RADIUS", problem.radius).define("STAR", problem.shape == Shape::Star)
    };
    let (program, passes) = if point.variant == "tuned" {
        tuned(problem, point, program(TUNED))?
    } else {
        published(problem, point, program(PUBLISHED))
    };
    Ok(Procedure::device(program, passes, buffers))
}

fn published(
    Problem { n, .. }: Problem,
    point: &Point,
    program: Program,
) -> (Program, Vec<Vec<Launch>>) {
    let tile = [point.size("tile"); 2];
    let (quirks, is_sycl) =
        (point.text("mapping") == "published", point.target.backend() == Backend::Sycl);
    let stencil_block = if quirks && is_sycl { RUNTIME_CHOSEN_BLOCK } else { tile };
    let launch = |kernel, block: [usize; 2], buffers: &[Argument]| {
        let arguments = [buffers, &[(n as i32).into()]].concat();
        banded_launches(kernel, block.map(|edge| n.div_ceil(edge)), block, &arguments)
    };
    let mut launches = launch("stencil", stencil_block, &[Input(IN), Output(OUT)]);
    launches.extend(launch("increment", tile, &[Output(IN)]));
    (
        program.define("ROW_FROM_X", quirks && !is_sycl).define("THREADS", tile[0] * tile[1]),
        vec![launches],
    )
}

fn tuned(
    Problem { n, element, .. }: Problem,
    point: &Point,
    program: Program,
) -> Result<(Program, Vec<Vec<Launch>>), String> {
    let (block, rows) = ([point.size("threads_x"), point.size("threads_y")], point.size("rows"));
    check_block(block[0] * block[1])?;
    let width = Grid { rows: n, columns: n }.widest_access(element.bytes());
    let blocks = [n.div_ceil(block[0] * width), n.div_ceil(block[1] * rows)];
    let pass = |from, to| {
        let arguments = [Input(from), Output(to), Output(OUT), (n as i32).into()];
        banded_launches("fused", blocks, block, &arguments)
    };
    let program = program
        .define("THREADS_X", block[0])
        .define("THREADS_Y", block[1])
        .define("ROWS", rows)
        .define("WIDTH", width);
    Ok((program, vec![pass(IN, SPARE_IN), pass(SPARE_IN, IN)]))
}
