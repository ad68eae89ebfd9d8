//! Row-major FP32 matrix product: `C = A · B`, with A of m × k and B of k × n.

mod cpu;
mod defaults;
mod inputs;
mod published;
mod reference;
mod tensor;
mod tuned;

use records::{Settings, Work};

use self::inputs::Inputs;
use super::GPU_BACKENDS;
use crate::array::{ArrayJob, Buffer, BufferId, Check, Element, Fill, Procedure};
use crate::device::Sgemm;
use crate::{Argument, Axis, Backend, Description, Job, Point, Variant, Workload};

const A: BufferId = BufferId(0);
const B: BufferId = BufferId(1);
const C: BufferId = BufferId(2);
const ANSWER: BufferId = BufferId(3);

/// The paper's kernel adds `0 · C`, which NaN would survive. No right answer is near this value.
const POISON: f64 = -1e30;

pub struct Gemm(Description);

#[derive(Clone, Copy)]
struct Problem {
    m: usize,
    n: usize,
    k: usize,
}

impl Gemm {
    pub fn new() -> Self {
        let size = |name, help| Axis::integer(name, help, 1..=1 << 21, 1024);
        Self(Description {
            name: "gemm".to_owned(),
            summary: "FP32 matrix product, row-major".to_owned(),
            problem: vec![
                size("n", "columns of B and C"),
                size("m", "rows of A and C").same_as("n"),
                size("k", "columns of A and rows of B").same_as("n"),
                Inputs::axis(),
            ],
            variants: vec![
                Variant::new(
                    "published",
                    "the five-parameter kernel of the Bayesian auto-tuning paper",
                    GPU_BACKENDS,
                    published::parameters(),
                ),
                Variant::new(
                    "published",
                    "the same tiling on the host, with tn counting vectors",
                    &[Backend::Cpu],
                    cpu::published::parameters(),
                ),
                Variant::new(
                    "tuned",
                    "large register tiles on the FP32 units, with loads a slab ahead",
                    GPU_BACKENDS,
                    tuned::parameters(),
                ),
                Variant::new(
                    "tuned",
                    "packed panels, and a register tile that suits the instruction set",
                    &[Backend::Cpu],
                    cpu::tuned::parameters(),
                ),
                Variant::new(
                    "tensor",
                    "FP32 in and out, split over the FP16 tensor cores of an sm_90 GPU",
                    &[Backend::Cuda],
                    tensor::parameters(),
                ),
                Variant::new("vendor", "cuBLAS in true FP32", &[Backend::Cuda], Vec::new()),
            ],
        })
    }
}

impl Problem {
    fn of(point: &Point) -> Self {
        Self { m: point.size("m"), n: point.size("n"), k: point.size("k") }
    }

    fn work(self) -> Work {
        let (m, n, k) = (self.m as f64, self.n as f64, self.k as f64);
        Work { flop: Some(2.0 * m * n * k), bytes: Some(4.0 * (m * k + k * n + m * n)) }
    }

    /// The sizes, as every GPU kernel takes them.
    fn arguments(self) -> [Argument; 3] {
        [self.m, self.n, self.k].map(|extent| (extent as i32).into())
    }
}

impl Workload for Gemm {
    fn description(&self) -> &Description {
        &self.0
    }

    fn default_parameters(&self, point: &Point) -> Settings {
        match (point.target.backend(), point.variant.as_str()) {
            (Backend::Cuda | Backend::Sycl, "tuned") => {
                tuned::defaults(Problem::of(point), point.target)
            }
            (_, "tensor") => tensor::defaults(Problem::of(point)),
            _ => Settings::new(),
        }
    }

    fn job(&self, point: &Point) -> Result<Box<dyn Job>, String> {
        let (problem @ Problem { m, n, k }, inputs) = (Problem::of(point), Inputs::of(point));
        let [a, b] = inputs.fills(problem);
        let mut buffers = vec![
            Buffer::new("A", Element::F32, m * k, a),
            Buffer::new("B", Element::F32, k * n, b),
            Buffer::new("C", Element::F32, m * n, Fill::Constant(POISON)),
            Buffer::answer(m * n),
        ];
        let kernel = match (point.target.backend(), point.variant.as_str()) {
            (Backend::Cpu, "tuned") => cpu::tuned::kernel(problem, point),
            (Backend::Cpu, _) => cpu::published::kernel(problem, point),
            (_, "tuned") => tuned::kernel(problem, point, &buffers)?,
            (_, "tensor") => tensor::kernel(problem, point, &mut buffers)?,
            (_, "vendor") => {
                Procedure::Cublas(Sgemm { a: A, b: B, c: C, m: m as i32, n: n as i32, k: k as i32 })
            }
            _ => published::kernel(problem, point, &buffers)?,
        };
        let reference = Some(reference::procedure(problem, point.target, &buffers));
        let term_roundings = if point.variant == "tensor" { tensor::TERM_ROUNDINGS } else { 0.0 };
        let checks = vec![Check::elements(C, ANSWER, inputs.tolerance(k, term_roundings))];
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
