//! Row-major FP32 matrix product: `C = A · B`, with A of m × k and B of k × n.

mod cpu;
mod published;
mod reference;

use records::Work;

use super::GPU_BACKENDS;
use crate::array::{ArrayJob, Buffer, BufferId, Check, Element, Fill, Procedure, Tolerance};
use crate::device::Sgemm;
use crate::{Axis, Backend, Description, Job, Point, Variant, Workload};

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
                    cpu::published_parameters(),
                ),
                Variant::new(
                    "tuned",
                    "packed panels, and a register tile that suits the instruction set",
                    &[Backend::Cpu],
                    cpu::tuned_parameters(),
                ),
                Variant::new("vendor", "cuBLAS in true FP32", &[Backend::Cuda], Vec::new()),
            ],
        })
    }
}

impl Problem {
    fn work(self) -> Work {
        let (m, n, k) = (self.m as f64, self.n as f64, self.k as f64);
        Work { flop: Some(2.0 * m * n * k), bytes: Some(4.0 * (m * k + k * n + m * n)) }
    }

    /// No term is negative, so errors are relative to the answer, and k roundings add up as √k.
    /// The worst-case bound, k roundings, would let a missing term pass.
    fn tolerance(self) -> Tolerance {
        Tolerance {
            absolute: 0.0,
            relative: 4.0 * (1.0 + (self.k as f64).sqrt()) * Element::F32.unit_roundoff(),
        }
    }
}

impl Workload for Gemm {
    fn description(&self) -> &Description {
        &self.0
    }

    fn job(&self, point: &Point) -> Result<Box<dyn Job>, String> {
        let problem @ Problem { m, n, k } =
            Problem { m: point.size("m"), n: point.size("n"), k: point.size("k") };
        let buffers = vec![
            Buffer::new("A", Element::F32, m * k, Fill::random(0)),
            Buffer::new("B", Element::F32, k * n, Fill::random(1)),
            Buffer::new("C", Element::F32, m * n, Fill::Constant(POISON)),
            Buffer::answer(m * n),
        ];
        let kernel = match (point.target.backend(), point.variant.as_str()) {
            (Backend::Cpu, _) => cpu::kernel(problem, point),
            (_, "vendor") => {
                Procedure::Cublas(Sgemm { a: A, b: B, c: C, m: m as i32, n: n as i32, k: k as i32 })
            }
            _ => published::kernel(problem, point, &buffers)?,
        };
        let reference = Some(reference::procedure(problem, point.target, &buffers));
        let checks = vec![Check::elements(C, ANSWER, problem.tolerance())];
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
