//! The launches of the CUDA and SYCL kernels.

use records::Settings;

use super::{FILTER, IN, OUT, Problem};
use crate::Argument::{self, Input, Output};
use crate::array::{Buffer, Procedure};
use crate::workloads::grid::{Grid, banded_launches};
use crate::workloads::settings;
use crate::workloads::window::{self, Window};
use crate::{Axis, Lane, Point, Sources, source_file};

const PUBLISHED: Sources = Sources {
    headers: &[source_file!("filter.hpp"), source_file!("published.hpp")],
    cuda: source_file!("published.cu"),
    sycl: source_file!("published.cpp"),
};
const TUNED: Sources = Sources {
    headers: &[source_file!("filter.hpp"), window::HEADER, source_file!("tuned.hpp")],
    cuda: source_file!("tuned.cu"),
    sycl: source_file!("tuned.cpp"),
};

/// The micro-benchmark leaves the work-group to the runtime. This stands in for that choice, so
/// that every route launches the same one.
const RUNTIME_CHOSEN_BLOCK: [usize; 2] = [32, 8];

pub fn published(
    Problem { image, filter }: Problem,
    point: &Point,
    buffers: &[Buffer],
) -> Procedure {
    let mut program = PUBLISHED.program(point.target);
    program.fast_math = point.text("math") == "fast";
    let scalars = filter.0.map(Argument::from).to_vec();
    let (kernel, coefficients) = match point.text("coefficients") {
        "argument" => ("argument", scalars),
        "specialized" => {
            let is_in_buffer = point.target.lane() == Lane::CudaDriver;
            let constant = if is_in_buffer { vec![Input(FILTER)] } else { scalars };
            program.specialized_arguments = constant.len();
            ("specialized", constant)
        }
        _ => {
            for (tap, value) in filter.0.iter().enumerate() {
                program = program.define(&format!("C{tap}"), format!("{value:e}f"));
            }
            // A share of a batch would understate what compiling for a new filter costs.
            program.batchable = false;
            ("literal", Vec::new())
        }
    };
    let block = RUNTIME_CHOSEN_BLOCK;
    let blocks = [image.columns.div_ceil(block[0]), image.rows.div_ceil(block[1])];
    let arguments = [&[Input(IN), Output(OUT)][..], &image.arguments(), &coefficients].concat();
    Procedure::device(program, vec![banded_launches(kernel, blocks, block, &arguments)], buffers)
}

pub fn tuned_parameters() -> Vec<Axis> {
    vec![
        Axis::integer("threads", "threads of a block", 1..=1024, 256)
            .tuned_over(&[64, 128, 256, 512]),
        Axis::integer("patch_rows", "rows for each thread", 1..=16, 2).tuned_over(&[1, 2, 4, 8]),
    ]
}

pub fn tuned_defaults(image: Grid) -> Settings {
    let Window { threads, rows } = Window::suiting(image);
    settings(["threads", "patch_rows"], [threads, rows])
}

pub fn tuned(Problem { image, filter }: Problem, point: &Point, buffers: &[Buffer]) -> Procedure {
    let window = Window { threads: point.size("threads"), rows: point.size("patch_rows") };
    let coefficients = filter.0.map(Argument::from);
    let arguments = [&[Input(IN), Output(OUT)][..], &image.arguments(), &coefficients].concat();
    let program = TUNED
        .program(point.target)
        .define("THREADS", window.threads)
        .define("ROWS", window.rows)
        .define("WIDTH", image.widest_access(size_of::<f32>()));
    Procedure::device(program, vec![vec![window.launch("convolve", image, arguments)]], buffers)
}
