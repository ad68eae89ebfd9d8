//! Jacobi sweeps of a five-point stencil in FP32. An interior point becomes
//! `0.2 · (centre + up + down + left + right)`, added in that order; the outer ring stays fixed.

mod cpu;
mod gpu;
mod reference;

use records::{Settings, Work};

use super::grid::Grid;
use super::{GPU_BACKENDS, settings};
use crate::array::{ArrayJob, Buffer, BufferId, Check, Element, Fill, Tolerance};
use crate::{Axis, Backend, Description, Job, Point, Variant, Workload};

const EVEN: BufferId = BufferId(0);
const ODD: BufferId = BufferId(1);
const ANSWER: BufferId = BufferId(2);

/// The paper's count, which is one more than are done.
const FLOP_PER_POINT: f64 = 6.0;

pub struct Jacobi(Description);

#[derive(Clone, Copy)]
struct Problem {
    grid: Grid,
    sweeps: usize,
}

/// The paper's five parameters.
#[derive(Clone, Copy)]
struct Tiling {
    bm: usize,
    bn: usize,
    bk: usize,
    tm: usize,
    tn: usize,
}

impl Jacobi {
    pub fn new() -> Self {
        let tuned = "several sweeps in each pass over memory, with the same results";
        Self(Description {
            name: "jacobi".to_owned(),
            summary: "FP32 Jacobi sweeps of a five-point stencil; a sample is all the sweeps"
                .to_owned(),
            problem: vec![
                Grid::axis("rows", "rows of the grid", 1024),
                Grid::axis("columns", "columns of the grid", 1024).same_as("rows"),
                Axis::integer("sweeps", "sweeps in a sample", 1..=1 << 14, 512),
            ],
            variants: vec![
                Variant::new(
                    "published",
                    "the five-parameter stencil of the Bayesian auto-tuning paper",
                    GPU_BACKENDS,
                    Tiling::axes(),
                ),
                Variant::new(
                    "published",
                    "the same tiling on the host, with tn counting vectors",
                    &[Backend::Cpu],
                    Tiling::axes(),
                ),
                Variant::new("tuned", tuned, GPU_BACKENDS, gpu::tuned_parameters()),
                Variant::new("tuned", tuned, &[Backend::Cpu], cpu::tuned_parameters()),
            ],
        })
    }
}

impl Tiling {
    /// The paper's space and its default.
    fn axes() -> Vec<Axis> {
        vec![
            Axis::integer("bm", "rows of a block's tile", 1..=1024, 16).tuned_over(&[16, 32, 64]),
            Axis::integer("bn", "columns of a block's tile", 1..=1024, 64)
                .tuned_over(&[32, 64, 128]),
            Axis::integer("bk", "padding of a staged row", 0..=1024, 0).tuned_over(&[0, 1, 2, 8]),
            Axis::integer("tm", "rows for each thread", 1..=16, 1).tuned_over(&[1, 2, 4]),
            Axis::integer("tn", "columns for each thread", 1..=16, 1).tuned_over(&[1, 2, 4]),
        ]
    }

    fn of(point: &Point) -> Result<Self, String> {
        let [bm, bn, bk, tm, tn] = ["bm", "bn", "bk", "tm", "tn"].map(|name| point.size(name));
        if bm % tm != 0 || bn % tn != 0 {
            return Err("tm must divide bm, and tn must divide bn".to_owned());
        }
        Ok(Self { bm, bn, bk, tm, tn })
    }
}

fn depth_axis(default: i64) -> Axis {
    Axis::integer("depth", "sweeps in each pass over memory", 1..=512, default)
}

fn interior(Grid { rows, columns }: Grid) -> Grid {
    Grid { rows: rows.saturating_sub(2), columns: columns.saturating_sub(2) }
}

/// The buffer that a pass over memory reads, and the one that it writes.
fn buffers_of_pass(pass: usize) -> [BufferId; 2] {
    if pass.is_multiple_of(2) { [EVEN, ODD] } else { [ODD, EVEN] }
}

impl Problem {
    fn of(point: &Point) -> Self {
        Self { grid: Grid::of(point), sweeps: point.size("sweeps") }
    }

    /// The buffers and the sweeps of each pass over memory.
    fn passes(self, depth: usize) -> impl Iterator<Item = ([BufferId; 2], usize)> {
        let pass = move |pass| (buffers_of_pass(pass), depth.min(self.sweeps - pass * depth));
        (0..self.sweeps.div_ceil(depth)).map(pass)
    }

    /// The bytes are one read and one write of the grid for each pass.
    fn work(self, passes: usize) -> Work {
        Work {
            flop: Some(FLOP_PER_POINT * interior(self.grid).points() as f64 * self.sweeps as f64),
            bytes: Some((2 * size_of::<f32>() * self.grid.points()) as f64 * passes as f64),
        }
    }
}

fn array_job(point: &Point) -> Result<ArrayJob, String> {
    let problem = Problem::of(point);
    let is_tuned = point.variant == "tuned";
    let buffer = |name, fill| Buffer::new(name, Element::F32, problem.grid.points(), fill);
    let buffers = vec![
        buffer("even", Fill::random(0)),
        // The paper's kernel never writes the ring, so both its buffers must start with it.
        buffer("odd", if is_tuned { Fill::Poison } else { Fill::random(0) }),
        buffer("answer", Fill::Answer),
    ];
    let kernel = match (point.target.backend(), is_tuned) {
        (Backend::Cpu, false) => cpu::published(problem, point)?,
        (Backend::Cpu, true) => cpu::tuned(problem, point),
        (_, false) => gpu::published(problem, point, &buffers)?,
        (_, true) => gpu::tuned(problem, point, &buffers)?,
    };
    let passes = problem.sweeps.div_ceil(if is_tuned { point.size("depth") } else { 1 });
    let [result, _] = buffers_of_pass(passes);
    Ok(ArrayJob {
        point: point.clone(),
        work: problem.work(passes),
        reference: Some(reference::procedure(problem, point.target, &buffers)),
        buffers,
        kernel,
        checks: vec![Check::elements(result, ANSWER, Tolerance::EXACT)],
    })
}

impl Workload for Jacobi {
    fn description(&self) -> &Description {
        &self.0
    }

    fn default_parameters(&self, point: &Point) -> Settings {
        match (point.target.backend(), point.variant.as_str()) {
            (Backend::Cuda | Backend::Sycl, "tuned") => gpu::tuned_defaults(Problem::of(point)),
            (Backend::Cpu, "tuned") if cpu::is_narrow(Grid::of(point)) => settings(["depth"], [1]),
            _ => Settings::new(),
        }
    }

    fn job(&self, point: &Point) -> Result<Box<dyn Job>, String> {
        Ok(Box::new(array_job(point)?))
    }
}

#[cfg(test)]
mod tests;
