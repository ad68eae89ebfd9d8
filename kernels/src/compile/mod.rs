//! Finding compilers, running them, and keeping what they make.

mod acpp;
mod cache_limit;
mod cuda;
mod dpcpp;
mod nvrtc;
mod openmp;
mod store;
mod sycl_runtime;
mod sycl_source;
mod sycl_specialized;
mod tool;

use std::path::{Path, PathBuf};
use std::time::Instant;

use records::{Compiler, Seconds};
use serde::{Deserialize, Serialize};

pub use cache_limit::CacheUse;
pub use store::Store;

use crate::{Failure, Program, SourceFile, Target, source_file};

/// Makes one algorithm's body compile as CUDA and as SYCL.
const PORTABLE_HEADER: SourceFile = source_file!("portable.hpp");

/// A compiled program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Artifact {
    /// A CUBIN or a shared library, which may hold other programs too.
    pub path: PathBuf,
    pub symbol_prefix: String,
    pub compile_time: Seconds,
}

impl Artifact {
    pub fn symbol(&self, kernel: &str) -> String {
        format!("{}{kernel}", self.symbol_prefix)
    }
}

/// A compiler, set up for one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Toolchain {
    pub target: Target,
    pub compiler: Compiler,
    /// The GPU to compile for, such as `sm_90`. `None` where the runtime compiles for its device.
    pub architecture: Option<String>,
    /// The compiler's program or library. `None` when only kernels built elsewhere are at hand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<PathBuf>,
}

/// What one run of a compiler made.
struct Binary {
    bytes: Vec<u8>,
    /// One for each program.
    symbol_prefixes: Vec<String>,
}

impl Binary {
    fn single(bytes: Vec<u8>) -> Self {
        Self { bytes, symbol_prefixes: vec![String::new()] }
    }
}

impl Toolchain {
    /// Looks for the compiler of `target`. The error says what is missing and how to get it.
    pub fn find(target: Target, architecture: Option<&str>) -> Result<Self, String> {
        let (location, compiler) = match target {
            Target::Nvrtc => nvrtc::find(),
            Target::Nvcc => cuda::find_nvcc(),
            Target::SyclDriver => dpcpp::find_for_driver(),
            Target::Icpx | Target::SyclClang => dpcpp::find_for_runtime(target, architecture),
            Target::Acpp | Target::AcppGeneric => acpp::find(target, architecture),
            Target::OpenMp => openmp::find(),
            Target::Cpu | Target::Command => {
                Err(format!("the {target} back end needs no compiler"))
            }
        }?;
        Ok(Self {
            target,
            compiler,
            architecture: architecture.map(str::to_owned),
            location: Some(location),
        })
    }

    /// Names a program as this toolchain builds it, wherever the compiler is installed.
    pub fn key(&self, program: &Program) -> String {
        let our_headers = (PORTABLE_HEADER, sycl_source::HEADERS);
        hash_of(&(
            program,
            self.target,
            &self.compiler,
            &self.architecture,
            our_headers,
            env!("CARGO_PKG_VERSION"),
        ))
    }

    /// Compiles programs that [`Program::batches_with`] each other, or one alone, into `store`.
    pub fn compile(&self, programs: &[Program], store: &Store) -> Result<Vec<Artifact>, Failure> {
        // Before the compiler is missed: no build could have held such a program.
        for program in programs.iter().filter(|program| !program.architectures.is_empty()) {
            self.architecture_for(program)?;
        }
        let location = self.location.as_deref().ok_or_else(|| {
            Failure::compile(format!("the prebuilt kernels lack this one, and {} is not installed here. Run `bench-suite build` again on the same suite", self.compiler.name))
        })?;
        let start = Instant::now();
        let binary = self.run_compiler(location, programs)?;
        let compile_time = Seconds(start.elapsed().as_secs_f64() / programs.len() as f64);
        let keys = programs.iter().map(|program| self.key(program));
        let stored = store.put(&binary.bytes, keys.zip(binary.symbol_prefixes), compile_time);
        stored.map_err(|error| {
            Failure::environment(format!(
                "cannot write to the kernel cache {}: {error}. Make room there, or name another folder in BENCH_SUITE_CACHE",
                store.folder().display()
            ))
        })
    }

    fn run_compiler(&self, location: &Path, programs: &[Program]) -> Result<Binary, Failure> {
        match (self.target, programs) {
            (Target::Nvrtc, [program]) => {
                nvrtc::compile(location, self, program).map(Binary::single)
            }
            (Target::Nvcc, [program]) => {
                cuda::compile_with_nvcc(location, self, program).map(Binary::single)
            }
            (Target::OpenMp, [program]) => {
                openmp::compile(location, self, program).map(Binary::single)
            }
            (Target::SyclDriver, [_, ..]) => dpcpp::compile_for_driver(location, self, programs),
            (Target::Icpx | Target::SyclClang | Target::Acpp | Target::AcppGeneric, [_, ..]) => {
                sycl_runtime::compile(location, self, programs)
            }
            _ => Err(Failure::compile(format!(
                "{} cannot compile {} programs at once",
                self.target,
                programs.len()
            ))),
        }
    }

    /// `sm_90`, or `sm_90a` for a program that needs that very chip.
    fn architecture_for(&self, program: &Program) -> Result<String, Failure> {
        let architecture = self
            .architecture
            .as_deref()
            .ok_or_else(|| Failure::compile("no GPU architecture is known; pass --arch"))?;
        if program.architectures.is_empty() {
            return Ok(architecture.to_owned());
        }
        let chip = |name: &str| name.trim_end_matches(char::is_alphabetic).to_owned();
        let own = program.architectures.iter().find(|name| chip(name) == chip(architecture));
        own.cloned().ok_or_else(|| {
            Failure::unsupported(format!(
                "{} needs the instructions of {}, which {architecture} lacks",
                program.entry.name,
                program.architectures.join(" or ")
            ))
        })
    }
}

/// 32 hexadecimal digits that name a value.
pub fn hash_of(value: &impl Serialize) -> String {
    hash_of_bytes(&serde_json::to_vec(value).expect("plain data serializes"))
}

pub fn hash_of_file(path: &Path) -> std::io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(std::fs::File::open(path)?)?.finalize().to_string())
}

fn hash_of_bytes(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].to_owned()
}

/// `-DNAME=VALUE` for each definition.
fn define_flags(program: &Program) -> impl Iterator<Item = String> {
    program.defines.iter().map(|(name, value)| format!("-D{name}={value}"))
}
