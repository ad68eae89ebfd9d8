//! The launches of the product on FP16 tensor cores: three that split the operands, and one that
//! multiplies them.

use records::Settings;

use super::defaults::{Tiling, quickest};
use super::{A, B, C, Problem};
use crate::Argument::{self, Input, Output};
use crate::array::{Buffer, BufferId, Element, Fill, Procedure};
use crate::workloads::settings;
use crate::{Axis, Language, Launch, Point, Program, source_file};

/// Each factor loses up to two roundings in its split, the product of the two remainders that is
/// left out is worth four, and a tensor core truncates where FP32 rounds.
pub const TERM_ROUNDINGS: f64 = 10.0;

const PARAMETERS: [&str; 4] = ["bm", "bn", "stages", "band"];

// As in `split.hpp` and `hopper.hpp`.
const SLAB_DEPTH: usize = 32;
const PATCH_LINES: usize = 64;
const PATCH_DEPTH: usize = 128;
const SPLIT_THREADS: usize = 256;
const PRODUCT_THREADS: usize = 384;
const LINE_BYTES: usize = 128;
const STAGE_ALIGNMENT: usize = 1024;
/// What a block may have on `sm_90`, less room for the barriers.
const MOST_SHARED_BYTES: usize = 226 << 10;

pub fn parameters() -> Vec<Axis> {
    vec![
        Axis::choice("bm", "rows of a block's tile", &[128, 256], 256).tuned_over(&[128, 256]),
        Axis::choice("bn", "columns of a block's tile", &[64, 128], 128).tuned_over(&[64, 128]),
        Axis::integer("stages", "slabs in shared memory", 2..=8, 4).tuned_over(&[3, 4]),
        Axis::integer("band", "rows of tiles that blocks go down before they go across", 1..=64, 8)
            .tuned_over(&[4, 8, 16]),
    ]
}

const TILINGS: &[Tiling<4>] = &[
    Tiling { values: [256, 128, 4, 8], alone_ns: 31.0, crowded_ns: 31.0 },
    Tiling { values: [128, 128, 4, 8], alone_ns: 17.0, crowded_ns: 16.5 },
    Tiling { values: [128, 64, 4, 8], alone_ns: 10.0, crowded_ns: 10.0 },
];

pub fn defaults(problem: Problem) -> Settings {
    settings(PARAMETERS, quickest(problem, TILINGS, |_| SLAB_DEPTH))
}

/// Adds the buffers of the split operands to `buffers`.
pub fn kernel(
    problem @ Problem { m, n, k }: Problem,
    point: &Point,
    buffers: &mut Vec<Buffer>,
) -> Result<Procedure, String> {
    let [bm, bn, stages, band] = PARAMETERS.map(|name| point.size(name));
    let shared_bytes = stages * (bm + bn) * LINE_BYTES + STAGE_ALIGNMENT;
    if shared_bytes > MOST_SHARED_BYTES {
        return Err(format!(
            "{stages} stages would need {shared_bytes} bytes of shared memory, and {MOST_SHARED_BYTES} is the most"
        ));
    }
    let headers = [source_file!("hopper.hpp"), source_file!("split.hpp")];
    let program = Program::new(Language::Cuda, source_file!("tensor.cu"), &headers)
        .only_for(&["sm_90a"])
        .define("BM", bm)
        .define("BN", bn)
        .define("STAGES", stages)
        .define("BAND", band)
        .define("EVEN_ROWS", n % 2 == 0);

    let (rows, columns) = (m.next_multiple_of(bm), n.next_multiple_of(bn));
    let padded_depth = k.next_multiple_of(PATCH_DEPTH);
    let mut scratch = |name, element, length| {
        buffers.push(Buffer::new(name, element, length, Fill::Poison));
        BufferId(buffers.len() - 1)
    };
    let depths = scratch("exponents along k", Element::I32, padded_depth);
    let lines = scratch("exponents of lines", Element::I32, rows + columns);
    let a_halves = scratch("halves of A", Element::U8, rows * k.div_ceil(SLAB_DEPTH) * LINE_BYTES);
    let b_halves =
        scratch("halves of B", Element::U8, columns * k.div_ceil(SLAB_DEPTH) * LINE_BYTES);

    let launch = |kernel, blocks: usize, threads: usize, leading: &[Argument]| {
        let arguments = [leading, &problem.arguments()].concat();
        Launch::tiled(kernel, [blocks, 1], [1, 1], [threads, 1], arguments)
    };
    let patches_of = |lines: usize| lines / PATCH_LINES * (padded_depth / PATCH_DEPTH);
    let (patches, a_patches) = (patches_of(rows + columns), (patches_of(rows) as u32).into());
    let (a, b) = (Input(A), Input(B));
    let split = [a, b, Input(depths), Input(lines), Output(a_halves), Output(b_halves), a_patches];
    let product = [Input(a_halves), Input(b_halves), Input(lines), Output(C)];
    let launches = vec![
        launch("scale_depth", padded_depth, SPLIT_THREADS, &[b, Output(depths), Output(lines)]),
        launch(
            "scale_lines",
            patches,
            SPLIT_THREADS,
            &[a, b, Input(depths), Output(lines), a_patches],
        ),
        launch("split_operands", patches, SPLIT_THREADS, &split),
        Launch {
            dynamic_shared_bytes: shared_bytes as u32,
            ..launch("gemm", (rows / bm) * (columns / bn), PRODUCT_THREADS, &product)
        },
    ];
    Ok(Procedure::device(program, vec![launches], buffers))
}
