//! A suite's own workloads as they are written. The comments are the JSON schema's descriptions.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::file::spanned::{At, Many, Named, Scalar};
use crate::file::wire::WireGrid;

/// A number, or an expression over problem axes and parameters.
pub type WireFormula = At<Scalar>;

/// A workload made of your own CUDA or SYCL source. Paths are relative to the suite.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WireKernel {
    /// The file with the `__global__` function.
    pub cuda: Option<At<String>>,
    /// The file with a function of an `nd_item` and the same arguments.
    pub sycl: Option<At<String>>,
    /// The function's name.
    pub entry: At<String>,
    /// Sizes, each with its default.
    pub problem: Option<Named<At<Scalar>>>,
    /// Macros to sweep and tune: a default, or a list of candidates that starts with it.
    pub parameters: Option<WireGrid>,
    /// Further macros, each an expression.
    pub defines: Option<Named<WireFormula>>,
    /// Threads in all, fastest dimension first. It is rounded up to whole blocks.
    pub threads: Option<Many<Scalar>>,
    /// Blocks, in place of `threads`.
    pub grid: Option<Many<Scalar>>,
    /// Threads in a block. The default is 256.
    pub block: Option<Many<Scalar>>,
    /// CUDA's `extern __shared__` bytes.
    pub shared_bytes: Option<WireFormula>,
    /// Floating-point operations in a launch.
    pub flop: Option<WireFormula>,
    /// Bytes that a launch must read and write.
    pub bytes: Option<WireFormula>,
    /// Buffers and scalars, in the function's order.
    pub arguments: Vec<WireArgument>,
    pub reference: Option<WireReference>,
    /// For floating-point outputs. The default is a relative 1e-5 in f32 and 1e-12 in f64.
    pub tolerance: Option<At<WireTolerance>>,
}

/// A kernel with the same arguments that computes the right answer, at the default parameters.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table, such as { entry = \"plain\", threads = \"n\" }")]
pub struct WireReference {
    pub entry: At<String>,
    /// The default is the kernel's file.
    pub cuda: Option<At<String>>,
    /// The default is the kernel's file.
    pub sycl: Option<At<String>>,
    pub threads: Option<Many<Scalar>>,
    pub grid: Option<Many<Scalar>>,
    pub block: Option<Many<Scalar>>,
    pub shared_bytes: Option<WireFormula>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a table, such as { name = \"a\", type = \"f32\", shape = \"n\" }"
)]
pub struct WireArgument {
    pub name: At<String>,
    /// f32, f64, i32, u32, i64, u64 or u8. The default is that of a .npy file.
    #[serde(rename = "type")]
    pub element: Option<At<String>>,
    /// Makes it a scalar.
    pub value: Option<WireFormula>,
    /// A buffer's extents, slowest first. The default is that of a .npy file.
    pub shape: Option<Many<Scalar>>,
    /// The value of every element, or "random", which is an input's default.
    pub fill: Option<WireFormula>,
    /// Seeded values from the first bound up to the second.
    pub random: Option<Many<Scalar>>,
    /// A .npy file with the contents.
    pub file: Option<At<String>>,
    /// The kernel writes it, and every element is checked.
    #[serde(default)]
    pub output: bool,
    /// The kernel writes it, and it is not checked.
    #[serde(default)]
    pub scratch: bool,
    /// A .npy file with the right answer. It makes the buffer an output.
    pub expected: Option<At<String>>,
    pub tolerance: Option<At<WireTolerance>>,
}

/// An element is right within `absolute + relative * |answer|`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table, such as { relative = 1e-5, absolute = 1e-7 }")]
pub struct WireTolerance {
    #[serde(default)]
    pub relative: f64,
    #[serde(default)]
    pub absolute: f64,
}

/// A workload that runs another program, in the suite's folder and with no shell.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WireCommand {
    /// The program and its arguments. `{n}` stands for the value of an expression.
    pub run: Many<Scalar>,
    /// Variables to set, with `{...}` as in `run`.
    pub environment: Option<Named<At<Scalar>>>,
    /// Sizes, each with its default.
    pub problem: Option<Named<At<Scalar>>>,
    /// What to sweep and tune: a default, or a list of candidates that starts with it.
    pub parameters: Option<WireGrid>,
    /// The time that it prints. With neither this nor `rate`, the wall clock is read.
    pub time: Option<WireReading>,
    /// The rate that it prints: higher is better.
    pub rate: Option<WireReading>,
    /// A regular expression that the output of every run must match.
    pub expect: Option<At<String>>,
    /// Floating-point operations within the time.
    pub flop: Option<WireFormula>,
    /// Bytes that must be read and written within the time.
    pub bytes: Option<WireFormula>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a table, such as { pattern = 'time: (\\S+)', unit = \"ms\" }"
)]
pub struct WireReading {
    /// A regular expression with one group around the number.
    pub pattern: At<String>,
    /// s, ms, us or ns for a time; any text for a rate.
    pub unit: At<String>,
    /// `first` or `last`, where the pattern matches several values.
    pub occurrence: Option<At<String>>,
}
