//! The launches of the CUDA and SYCL kernels.

use records::Settings;

use super::{Problem, Tiling, buffers_of_pass};
use crate::Argument::{Input, Output};
use crate::array::{Buffer, Procedure};
use crate::workloads::grid::{Grid, banded_launches};
use crate::workloads::window::{self, Window};
use crate::workloads::{check_block, check_shared_memory, settings};
use crate::{Axis, Point, Sources, source_file};

const PUBLISHED: Sources = Sources {
    headers: &[source_file!("relax.hpp"), source_file!("published.hpp")],
    cuda: source_file!("published.cu"),
    sycl: source_file!("published.cpp"),
};
const TUNED: Sources = Sources {
    headers: &[source_file!("relax.hpp"), window::HEADER, source_file!("tuned.hpp")],
    cuda: source_file!("tuned.cu"),
    sycl: source_file!("tuned.cpp"),
};

/// `kPack` in `tuned.hpp`.
const PACK: usize = 4;

pub fn published(
    Problem { grid, sweeps }: Problem,
    point: &Point,
    buffers: &[Buffer],
) -> Result<Procedure, String> {
    let Tiling { bm, bn, bk, tm, tn } = Tiling::of(point)?;
    let block = [bn / tn, bm / tm];
    check_block(block[0] * block[1])?;
    check_shared_memory(size_of::<f32>() * (bm + 2) * (bn + 2 + bk))?;

    let interior = super::interior(grid);
    let blocks = [interior.columns.div_ceil(bn), interior.rows.div_ceil(bm)];
    let sweep = move |sweep| {
        let [from, to] = buffers_of_pass(sweep);
        let arguments = [[Input(from), Output(to)], grid.arguments()].concat();
        banded_launches("sweep", blocks, block, &arguments)
    };
    let program = PUBLISHED.program(point.target).define("BM", bm).define("BN", bn);
    let program = program.define("BK", bk).define("TM", tm).define("TN", tn);
    Ok(Procedure::steps(program, sweeps, sweep, buffers))
}

pub fn tuned_parameters() -> Vec<Axis> {
    let patch = |name, help, default| Axis::choice(name, help, &[4, 8, 16], default);
    vec![
        Axis::integer("threads_x", "threads of a block along a row", 1..=512, 16)
            .tuned_over(&[16, 32]),
        Axis::integer("threads_y", "threads of a block down a column", 1..=512, 8)
            .tuned_over(&[8, 16]),
        patch("patch_rows", "rows for each thread", 8).tuned_over(&[4, 8, 16]),
        patch("patch_columns", "columns for each thread", 8).tuned_over(&[4, 8]),
        super::depth_axis(12).tuned_over(&[8, 12, 16]),
    ]
}

/// From sweeps on an H100. A small grid needs small tiles to reach every multiprocessor, and a
/// thin one needs thin tiles. Wide patches load badly, which only many sweeps make up for.
pub fn tuned_defaults(Problem { grid, sweeps }: Problem) -> Settings {
    let Grid { rows, columns } = grid;
    let is_small = rows.min(columns) <= 64 || grid.points() <= 1 << 19;
    let loads_badly = sweeps < 8 || grid.widest_access(size_of::<f32>()) < PACK;
    let values = match (rows, columns) {
        (..=16, _) => [64, 4, 4, 4, 16],
        (_, ..=16) => [4, 64, 4, 4, 16],
        _ if is_small || loads_badly => [16, 8, 8, 4, 8],
        _ if grid.points() <= 1 << 23 => [16, 8, 8, 8, 12],
        _ => [16, 8, 8, 8, 8],
    };
    settings(["threads_x", "threads_y", "patch_rows", "patch_columns", "depth"], values)
}

pub fn tuned(problem: Problem, point: &Point, buffers: &[Buffer]) -> Result<Procedure, String> {
    let [threads_x, threads_y, patch_rows, patch_columns, depth] =
        ["threads_x", "threads_y", "patch_rows", "patch_columns", "depth"]
            .map(|name| point.size(name));
    check_block(threads_x * threads_y)?;
    check_shared_memory(
        size_of::<f32>() * 2 * (patch_rows + patch_columns) * threads_x * threads_y,
    )?;

    let (grid, mut launches) = (problem.grid, Vec::new());
    let ([rows, columns], window) = (grid.arguments(), Window::suiting(grid));
    for ([from, to], sweeps) in problem.passes(depth) {
        if sweeps == 1 {
            let arguments = vec![Input(from), Output(to), rows, columns];
            launches.push(window.launch("sweep_once", grid, arguments));
            continue;
        }
        let blocks = [
            overlapping_tiles(
                grid.columns,
                threads_x * patch_columns,
                sweeps.next_multiple_of(PACK),
            )?,
            overlapping_tiles(grid.rows, threads_y * patch_rows, sweeps)?,
        ];
        let arguments = [Input(from), Output(to), rows, columns, (sweeps as i32).into()];
        launches.extend(banded_launches("sweeps", blocks, [threads_x, threads_y], &arguments));
    }
    let overhang = grid.rows < threads_y * patch_rows || grid.columns < threads_x * patch_columns;
    let program = TUNED
        .program(point.target)
        .define("PATCH_ROWS", patch_rows)
        .define("PATCH_COLUMNS", patch_columns)
        .define("THREADS_X", threads_x)
        .define("THREADS_Y", threads_y)
        .define("WIDTH", grid.widest_access(size_of::<f32>()))
        .define("OVERHANG", overhang)
        .define("WINDOW_THREADS", window.threads)
        .define("WINDOW_ROWS", window.rows);
    Ok(Procedure::device(program, vec![launches], buffers))
}

/// The tiles that cover one axis, as `Span` in `tuned.hpp` places them.
fn overlapping_tiles(extent: usize, tile: usize, halo: usize) -> Result<usize, String> {
    if extent <= tile {
        Ok(1)
    } else if tile > 2 * halo {
        Ok(1 + (extent - tile).div_ceil(tile - 2 * halo))
    } else {
        Err(format!(
            "a halo of {halo} would leave nothing of a tile of {tile}: lower depth, or enlarge the tile"
        ))
    }
}
