//! A 3 × 3 filter over an FP32 image. The filter is not flipped, and taps off the image are zero.

mod cpu;
mod filter;
mod gpu;
mod reference;

use records::{Settings, Value, Work};

use self::filter::Filter;
use super::GPU_BACKENDS;
use super::grid::Grid;
use crate::array::{ArrayJob, Buffer, BufferId, Check, Element, Fill, Tolerance};
use crate::{
    Axis, Backend, DefaultValue, Description, Domain, Job, Point, ReadFile, Variant, Workload,
};

const IN: BufferId = BufferId(0);
const OUT: BufferId = BufferId(1);
const ANSWER: BufferId = BufferId(2);
const FILTER: BufferId = BufferId(3);

pub struct Convolution(Description);

#[derive(Clone, Copy)]
struct Problem {
    image: Grid,
    filter: Filter,
}

impl Convolution {
    pub fn new() -> Self {
        let filter = Axis::new(
            "filter",
            "`sobel`, `dense`, nine numbers in quotes, or a text file of three rows",
            Domain::Any,
            DefaultValue::Value("sobel".into()),
        );
        let coefficients = |ways| {
            Axis::choice("coefficients", "how the filter reaches the kernel", ways, "argument")
        };
        let math = Axis::choice(
            "math",
            "the compiler's floating-point rules",
            &["strict", "fast"],
            "fast",
        );
        Self(Description {
            name: "convolution".to_owned(),
            summary: "a 3 × 3 filter over an FP32 image".to_owned(),
            problem: vec![
                Grid::axis("rows", "rows of the image", 3840),
                Grid::axis("columns", "columns of the image", 2160),
                filter,
            ],
            variants: vec![
                Variant::new(
                    "published",
                    "the specialization-constant micro-benchmark: a thread for each pixel",
                    GPU_BACKENDS,
                    vec![coefficients(&["argument", "specialized", "literal"]), math],
                ),
                Variant::new(
                    "published",
                    "the same loop over pixels, compiled with the program",
                    &[Backend::Cpu],
                    vec![coefficients(&["argument", "specialized", "literal"])],
                ),
                Variant::new(
                    "tuned",
                    "wide loads, and several rows for each thread",
                    GPU_BACKENDS,
                    gpu::tuned_parameters(),
                ),
                Variant::new(
                    "tuned",
                    "vectors along a row, and stores that bypass the cache",
                    &[Backend::Cpu],
                    cpu::tuned_parameters(),
                ),
            ],
        })
    }
}

impl Problem {
    fn work(self) -> Work {
        let pixels = self.image.points() as f64;
        Work { flop: Some(18.0 * pixels), bytes: Some(8.0 * pixels) }
    }

    /// The worst case of nine products of pixels below 1. Fast math may flush each to zero.
    fn tolerance(self) -> Tolerance {
        let rounding = 10.0 * Element::F32.unit_roundoff() * self.filter.magnitude();
        Tolerance { absolute: rounding + 18.0 * f64::from(f32::MIN_POSITIVE), relative: 0.0 }
    }
}

impl Workload for Convolution {
    fn description(&self) -> &Description {
        &self.0
    }

    fn resolve(&self, axis: &str, value: Value, read: ReadFile<'_>) -> Result<Value, String> {
        if axis != "filter" {
            return Ok(value);
        }
        let written = value.as_text().ok_or("put a filter's nine numbers in quotes, as in \"1 2 1; 2 4 2; 1 2 1\": a list is a list of filters")?;
        Ok(Value::Text(Filter::resolve(written, read)?.to_string()))
    }

    fn default_parameters(&self, point: &Point) -> Settings {
        match (point.target.backend(), point.variant.as_str()) {
            (Backend::Cuda | Backend::Sycl, "tuned") => gpu::tuned_defaults(Grid::of(point)),
            _ => Settings::new(),
        }
    }

    fn job(&self, point: &Point) -> Result<Box<dyn Job>, String> {
        let filter =
            Filter::resolve(point.text("filter"), |path| Err(format!("{path} was not read")))?;
        let problem @ Problem { image, .. } = Problem { image: Grid::of(point), filter };
        let buffers = vec![
            Buffer::new("in", Element::F32, image.points(), Fill::random(0)),
            Buffer::new("out", Element::F32, image.points(), Fill::Poison),
            Buffer::answer(image.points()),
            Buffer::new("filter", Element::F32, filter.0.len(), Fill::values(filter.0.to_vec())),
        ];
        let kernel = match (point.target.backend(), point.variant.as_str()) {
            (Backend::Cpu, "tuned") => cpu::tuned(problem, point),
            (Backend::Cpu, _) if point.text("coefficients") == "argument" => {
                cpu::published(problem)
            }
            (Backend::Cpu, _) => {
                return Err("the cpu back end compiles nothing at run time, so its coefficients are an argument. SYCL's CPU device takes them in all three ways".to_owned());
            }
            (_, "tuned") => gpu::tuned(problem, point, &buffers),
            _ => gpu::published(problem, point, &buffers),
        };
        Ok(Box::new(ArrayJob {
            point: point.clone(),
            work: problem.work(),
            reference: Some(reference::procedure(problem, point.target, &buffers)),
            buffers,
            kernel,
            checks: vec![Check::elements(OUT, ANSWER, problem.tolerance())],
        }))
    }
}
