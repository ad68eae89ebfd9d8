//! AdaptiveCpp: ahead of time for one GPU architecture or the CPU, or generic with a JIT.

use std::path::{Path, PathBuf};

use records::Compiler;

use super::tool;
use crate::Target;

const HOW_TO_GET: &str = "Install AdaptiveCpp by its own guide and put its bin folder on PATH";

const FLAGS: [&str; 6] = [
    "-std=c++17",
    "-O3",
    // The floating-point rule of CUDA's compilers.
    "-ffp-contract=fast",
    // As in a CUDA launch, the calling thread submits, and not a scheduler's.
    "-DACPP_ALLOW_INSTANT_SUBMISSION=1",
    // LLVM ignores `#pragma unroll` on a large loop; CUDA's compilers obey it.
    "-mllvm",
    "-pragma-unroll-threshold=1000000",
];

/// This pass takes a wide load apart into its elements, and nothing puts them together again.
const GPU_FLAGS: [&str; 2] = ["-mllvm", "-disable-vector-combine"];

pub fn find(target: Target, architecture: Option<&str>) -> Result<(PathBuf, Compiler), String> {
    let path = tool::find("acpp").ok_or_else(|| format!("acpp was not found. {HOW_TO_GET}"))?;
    let version = tool::version_by(&path, "--acpp-version", r"AdaptiveCpp version: (\S+)")?;
    let lacks = |part: &str, option: &str| {
        format!("{} was built without {part}. Build it again with {option}", path.display())
    };
    let targets = match (target, architecture) {
        (Target::AcppGeneric, _) if !plugin_folder(&path).join("bitcode").is_dir() => {
            return Err(lacks("its generic compiler", "-DACPP_COMPILER_FEATURE_PROFILE=full"));
        }
        (Target::AcppGeneric, _) => "generic".to_owned(),
        (_, Some(_)) if !plugin(&path, "cuda").is_file() => {
            return Err(lacks("its CUDA back end", "-DWITH_CUDA_BACKEND=ON"));
        }
        (_, Some(architecture)) => format!("cuda:{architecture}"),
        (_, None) => "omp".to_owned(),
    };
    let mut flags = vec![format!("--acpp-targets={targets}")];
    flags.extend(FLAGS.map(str::to_owned));
    if targets.starts_with("cuda") {
        flags.extend(GPU_FLAGS.map(str::to_owned));
    }
    Ok((path, Compiler { name: "AdaptiveCpp".to_owned(), version, flags }))
}

/// The back ends that its runtime opens for kernels built ahead of time. It always needs the CPU's.
pub fn plugins(acpp: &Path, architecture: Option<&str>) -> Vec<PathBuf> {
    let backends = std::iter::once("omp").chain(architecture.map(|_| "cuda"));
    backends.map(|backend| plugin(acpp, backend)).collect()
}

fn plugin(acpp: &Path, backend: &str) -> PathBuf {
    plugin_folder(acpp).join(format!("librt-backend-{backend}.so"))
}

fn plugin_folder(acpp: &Path) -> PathBuf {
    tool::prefix_of(acpp).join("lib/hipSYCL")
}
