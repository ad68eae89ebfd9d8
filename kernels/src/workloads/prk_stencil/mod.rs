//! The stencil of the Parallel Research Kernels: `out += W ∗ in` on the interior, then `in += 1`.

mod cpu;
mod fused;
mod gpu;
mod reference;
mod weights;

use records::Work;

use self::weights::Shape;
use super::{GPU_BACKENDS, float_type, float_type_axis};
use crate::array::{ArrayJob, Buffer, BufferId, Check, Element, Expectation, Fill, Tolerance};
use crate::{Axis, Backend, Description, Job, Point, Variant, Workload};

const IN: BufferId = BufferId(0);
const OUT: BufferId = BufferId(1);
const IN_ANSWER: BufferId = BufferId(2);
const OUT_ANSWER: BufferId = BufferId(3);
const WEIGHTS: BufferId = BufferId(4);
/// `tuned` cannot increment in place, as neighbours still read the old values.
const SPARE_IN: BufferId = BufferId(5);

/// Two, so that both directions of `tuned`'s buffer swap are checked.
const CHECKED_PASSES: usize = 2;
/// PRK's own tolerance on the norm.
const PRK_EPSILON: f64 = 1e-8;

pub struct PrkStencil(Description);

#[derive(Clone, Copy)]
struct Problem {
    n: usize,
    radius: usize,
    shape: Shape,
    element: Element,
}

impl PrkStencil {
    pub fn new() -> Self {
        let tile = |most| {
            Axis::integer("tile", "the edge of a block or tile", 1..=most, 32)
                .tuned_over(&[1, 2, 4, 8, 16, 32])
        };
        let mapping = Axis::choice(
            "mapping",
            "`published` keeps PRK's quirks: CUDA takes the row from the fastest thread index, and SYCL's stencil ignores the tile. `fair` gives both the column and the tile",
            &["published", "fair"],
            "published",
        );
        let gpu_tuned = vec![
            Axis::integer("threads_x", "threads of a block along a row", 1..=1024, 64)
                .tuned_over(&[32, 64, 128, 256]),
            Axis::integer("threads_y", "threads of a block down a column", 1..=32, 2)
                .tuned_over(&[1, 2, 4]),
            Axis::integer("rows", "rows for each thread", 1..=16, 4).tuned_over(&[2, 4, 8]),
        ];
        let cpu_tuned = vec![
            Axis::integer("rows", "rows for each task", 1..=4096, 64).tuned_over(&[16, 64, 256]),
        ];
        let fused = "the stencil and the increment in one pass over memory";
        Self(Description {
            name: "prk-stencil".to_owned(),
            summary: "the stencil of the Parallel Research Kernels; a sample is one iteration"
                .to_owned(),
            problem: vec![
                Axis::integer("n", "the edge of the grid", 1..=1 << 20, 8000),
                Axis::integer("radius", "how far the stencil reaches", 1..=5, 4),
                Axis::choice("shape", "a cross or a full square", &["star", "grid"], "star"),
                float_type_axis("f64"),
                Axis::integer(
                    "iterations",
                    "iterations of PRK's norm check, after its first pass",
                    1..=10_000,
                    2,
                ),
            ],
            variants: vec![
                Variant::new(
                    "published",
                    "PRK's two kernels, a thread for each point",
                    GPU_BACKENDS,
                    vec![tile(32), mapping],
                ),
                Variant::new(
                    "published",
                    "PRK's two loops, in square tiles",
                    &[Backend::Cpu],
                    vec![tile(4096)],
                ),
                Variant::new("tuned", fused, GPU_BACKENDS, gpu_tuned),
                Variant::new("tuned", fused, &[Backend::Cpu], cpu_tuned),
            ],
        })
    }
}

impl Problem {
    fn interior_points(&self) -> usize {
        self.n.saturating_sub(2 * self.radius).pow(2)
    }

    /// PRK's formula counts the centre, whose weight is zero. The bytes are those of one fused pass.
    fn work(&self) -> Work {
        let flop = (2 * self.shape.points(self.radius) + 1) * self.interior_points();
        let bytes = 2 * (self.n * self.n + self.interior_points()) * self.element.bytes();
        Work { flop: Some(flop as f64), bytes: Some(bytes as f64) }
    }

    /// A bound on the rounding error of one pass over values up to `largest`. The magnitudes of
    /// the weights sum to at most 2.
    fn pass_error(&self, largest: f64) -> f64 {
        2.0 * largest * (self.shape.points(self.radius) + 4) as f64 * self.element.unit_roundoff()
    }

    /// On `in = i + j` every pass adds 2 to each interior point.
    fn norm_check(&self, iterations: usize) -> Check {
        let passes = iterations + 1;
        let rounding =
            passes as f64 * 8.0 * (self.n + passes) as f64 * self.element.unit_roundoff();
        let norm = Expectation::MeanMagnitude {
            output: OUT,
            count: self.interior_points(),
            expected: 2.0 * passes as f64,
            tolerance: PRK_EPSILON.max(rounding),
        };
        let fills = vec![(IN, Fill::IndexSum { columns: self.n }), (OUT, Fill::Constant(0.0))];
        Check { fills, passes, expectations: vec![norm] }
    }

    /// A linear field hides most wrong weights, so random data is checked too, border included.
    fn element_check(&self) -> Check {
        let within = |absolute| Tolerance { absolute, relative: 0.0 };
        let largest = (1 + CHECKED_PASSES) as f64;
        let expectations = vec![
            Expectation::Elements {
                output: OUT,
                answer: OUT_ANSWER,
                tolerance: within(CHECKED_PASSES as f64 * self.pass_error(largest)),
            },
            Expectation::Elements {
                output: IN,
                answer: IN_ANSWER,
                tolerance: within(2.0 * largest * self.element.unit_roundoff()),
            },
        ];
        Check { fills: Vec::new(), passes: CHECKED_PASSES, expectations }
    }
}

impl Workload for PrkStencil {
    fn description(&self) -> &Description {
        &self.0
    }

    fn job(&self, point: &Point) -> Result<Box<dyn Job>, String> {
        let shape = if point.text("shape") == "star" { Shape::Star } else { Shape::Grid };
        let problem = Problem {
            n: point.size("n"),
            radius: point.size("radius"),
            shape,
            element: float_type(point),
        };
        let (points, weights) = (problem.n * problem.n, shape.weights(problem.radius));
        let mut buffers = vec![
            Buffer::new("in", problem.element, points, Fill::random(0)),
            Buffer::new("out", problem.element, points, Fill::random(1)),
            Buffer::answer(points),
            Buffer::answer(points),
            Buffer::new("weights", Element::F64, weights.len(), Fill::values(weights)),
        ];
        if point.variant == "tuned" {
            buffers.push(Buffer::new("spare_in", problem.element, points, Fill::Poison));
        }
        let kernel = match point.target.backend() {
            Backend::Cpu => cpu::kernel(problem, point),
            _ => gpu::kernel(problem, point, &buffers)?,
        };
        let reference = Some(reference::procedure(problem, point.target, &buffers));
        let norm_check =
            (problem.interior_points() > 0).then(|| problem.norm_check(point.size("iterations")));
        let checks = norm_check.into_iter().chain([problem.element_check()]).collect();
        Ok(Box::new(ArrayJob {
            point: point.clone(),
            work: problem.work(),
            buffers,
            kernel,
            reference,
            checks,
        }))
    }
}
