//! Device code as data: what to compile, and how to launch it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::array::{BufferId, Element};
use crate::{Backend, Target};

/// Embeds a file that lies beside the Rust source.
#[macro_export]
macro_rules! source_file {
    ($name:literal) => {
        $crate::SourceFile {
            name: std::borrow::Cow::Borrowed($name),
            text: std::borrow::Cow::Borrowed(include_str!($name)),
        }
    };
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    /// What `#include` and compiler messages call it.
    pub name: Cow<'static, str>,
    pub text: Cow<'static, str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    Cuda,
    Sycl,
    OpenMp,
}

/// One algorithm: its body, and an entry file for each programming model.
pub struct Sources {
    pub headers: &'static [SourceFile],
    pub cuda: SourceFile,
    pub sycl: SourceFile,
}

impl Sources {
    pub fn program(&self, target: Target) -> Program {
        match target.backend() {
            Backend::Sycl => Program::new(Language::Sycl, self.sycl.clone(), self.headers),
            _ => Program::new(Language::Cuda, self.cuda.clone(), self.headers),
        }
    }
}

/// One entry file under one set of definitions.
///
/// A CUDA kernel is an `extern "C" __global__` function. A SYCL kernel is a plain function of an
/// `nd_item`, optionally a `bench::Local<T>`, and its arguments; the compiler driver wraps it for
/// the route in use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub language: Language,
    pub entry: SourceFile,
    pub headers: Vec<SourceFile>,
    pub defines: Vec<(String, String)>,
    pub kernels: Vec<Signature>,
    /// Whether many of these can share a translation unit: the entry includes nothing but
    /// `headers`, and those read none of `defines`.
    pub batchable: bool,
    pub fast_math: bool,
    /// The only GPUs that have its instructions, as compilers name them. Empty if all do.
    pub architectures: Vec<String>,
    /// How many arguments at the end of each launch stand for a specialization constant: its parts
    /// on SYCL's runtime route, or the one buffer that emulates it for the CUDA driver.
    pub specialized_arguments: usize,
}

/// What the SYCL wrappers must know of a kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub block: [u32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Parameter {
    Input(Element),
    Output(Element),
    Scalar(Element),
}

impl Program {
    pub fn new(language: Language, entry: SourceFile, headers: &[SourceFile]) -> Self {
        Self {
            language,
            entry,
            headers: headers.to_vec(),
            defines: Vec::new(),
            kernels: Vec::new(),
            batchable: true,
            fast_math: false,
            architectures: Vec::new(),
            specialized_arguments: 0,
        }
    }

    pub fn define(mut self, name: &str, value: impl ToString) -> Self {
        self.defines.push((name.to_owned(), value.to_string()));
        self
    }

    /// On any other GPU the program is unsupported. `sm_90a` is `sm_90` with the instructions that
    /// later chips lack.
    pub fn only_for(mut self, architectures: &[&str]) -> Self {
        self.architectures = architectures.iter().map(|&name| name.to_owned()).collect();
        self
    }

    /// Names the source and everything that it is compiled with, except the compiler.
    pub fn hash(&self) -> String {
        crate::compile::hash_of(self)
    }

    /// Whether both can be compiled in one translation unit.
    pub fn batches_with(&self, other: &Self) -> bool {
        self.language == Language::Sycl
            && self.batchable
            && other.batchable
            && (&self.entry, &self.headers, self.fast_math, &self.architectures)
                == (&other.entry, &other.headers, other.fast_math, &other.architectures)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    /// A buffer that the kernel only reads, and that no other argument writes.
    Input(BufferId),
    Output(BufferId),
    Scalar(Element, [u8; 8]),
}

macro_rules! scalar_argument {
    ($($rust:ty => $element:ident),*) => {$(
        impl From<$rust> for Argument {
            fn from(value: $rust) -> Self {
                let mut bytes = [0; 8];
                bytes[..size_of::<$rust>()].copy_from_slice(&value.to_ne_bytes());
                Self::Scalar(Element::$element, bytes)
            }
        }
    )*};
}

scalar_argument!(i32 => I32, u32 => U32, i64 => I64, u64 => U64, f32 => F32, f64 => F64);

/// One kernel launch. Extents are in CUDA's order: x, the fastest, comes first.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub kernel: Cow<'static, str>,
    /// Blocks, not threads.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// CUDA's `extern __shared__` bytes.
    pub dynamic_shared_bytes: u32,
    pub arguments: Vec<Argument>,
}

impl Launch {
    /// The most threads in a block on any CUDA device.
    pub const MAX_BLOCK_THREADS: usize = 1024;

    /// Enough blocks of `block` threads to cover `extent` items, `tile` items to a block.
    pub fn tiled(
        kernel: &'static str,
        extent: [usize; 2],
        tile: [usize; 2],
        block: [usize; 2],
        arguments: Vec<Argument>,
    ) -> Self {
        // A count past 32 bits saturates, and the driver then refuses the launch.
        let narrow = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        let blocks = |axis: usize| narrow(extent[axis].div_ceil(tile[axis]).max(1));
        Self {
            kernel: kernel.into(),
            grid: [blocks(0), blocks(1), 1],
            block: [narrow(block[0]), narrow(block[1]), 1],
            dynamic_shared_bytes: 0,
            arguments,
        }
    }

    /// One thread for each of `extent` items.
    pub fn covering(
        kernel: &'static str,
        extent: [usize; 2],
        block: [usize; 2],
        arguments: Vec<Argument>,
    ) -> Self {
        Self::tiled(kernel, extent, block, block, arguments)
    }

    pub fn block_threads(&self) -> u64 {
        self.block.iter().map(|&extent| u64::from(extent)).product()
    }

    /// Each argument as the eight bytes that a kernel's parameter is read from.
    pub(crate) fn argument_words(&self, address_of: impl Fn(BufferId) -> u64) -> Vec<u64> {
        let word = |argument: &Argument| match *argument {
            Argument::Input(buffer) | Argument::Output(buffer) => address_of(buffer),
            Argument::Scalar(_, bytes) => u64::from_ne_bytes(bytes),
        };
        self.arguments.iter().map(word).collect()
    }
}

/// A program and its launches.
#[derive(Clone, Debug)]
pub struct DeviceCode {
    pub program: Program,
    /// The launches of each pass; a sample is one pass. Passes repeat in a cycle, so that two of
    /// them can swap buffers.
    pub passes: Vec<Vec<Launch>>,
}

impl DeviceCode {
    /// `element_of` gives the type of each buffer that the launches name.
    pub fn new(
        mut program: Program,
        passes: Vec<Vec<Launch>>,
        element_of: impl Fn(BufferId) -> Element,
    ) -> Self {
        let parameter = |argument: &Argument| match *argument {
            Argument::Input(buffer) => Parameter::Input(element_of(buffer)),
            Argument::Output(buffer) => Parameter::Output(element_of(buffer)),
            Argument::Scalar(element, _) => Parameter::Scalar(element),
        };
        // CUDA entries declare all this themselves, and leaving it out lets points share a build.
        if program.language == Language::Sycl {
            for launch in passes.iter().flatten() {
                if program.kernels.iter().all(|known| known.name != launch.kernel) {
                    let parameters = launch.arguments.iter().map(parameter).collect();
                    program.kernels.push(Signature {
                        name: launch.kernel.to_string(),
                        parameters,
                        block: launch.block,
                    });
                }
            }
        }
        Self { program, passes }
    }
}
