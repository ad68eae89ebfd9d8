//! DPC++, as `icpx` or as `clang++`, for both of SYCL's routes.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use records::{Compiler, Route};

use super::{Binary, Toolchain, cuda, sycl_source, sycl_specialized, tool};
use crate::{Failure, Program, Target};

const HOW_TO_GET: &str = "Install Intel's oneAPI DPC++ compiler and put it on PATH, or create the project's environment.yml with conda";

/// The rules that CUDA's compilers follow by default: IEEE arithmetic, with fused multiply-add.
/// `icpx` would otherwise choose fast math.
const FLAGS: [&str; 6] = [
    "-fsycl",
    "-std=c++17",
    "-O3",
    "-ffp-model=precise",
    "-ffp-contract=fast",
    "-Wno-overriding-option",
];

/// One module; every argument kept, used or not, as there is no runtime to leave it out of the
/// launch; and no second copy of each kernel for launches with an offset.
const DRIVER_FLAGS: [&str; 4] = [
    "-fsycl-device-code-split=off",
    "-fno-sycl-dead-args-optimization",
    "-mllvm",
    "-enable-global-offset=false",
];

fn find_compiler(target: Target) -> Result<(PathBuf, Compiler), String> {
    let program = if target == Target::SyclClang { "clang++" } else { "icpx" };
    let path =
        tool::find(program).ok_or_else(|| format!("{program} was not found. {HOW_TO_GET}"))?;
    if !tool::prefix_of(&path).join("include/sycl/sycl.hpp").is_file() {
        return Err(format!("{} has no SYCL. {HOW_TO_GET}", path.display()));
    }
    let version = tool::version(&path, r"(?:clang version|DPC\+\+/C\+\+ Compiler) (\S+)")?;
    Ok((
        path,
        Compiler {
            name: format!("DPC++ ({program})"),
            version,
            flags: FLAGS.map(str::to_owned).to_vec(),
        },
    ))
}

pub fn find_for_driver() -> Result<(PathBuf, Compiler), String> {
    let (path, mut compiler) = find_compiler(Target::Icpx)
        .or_else(|reason| find_compiler(Target::SyclClang).map_err(|_| reason))?;
    let (_, assembler_version) = cuda::find_tool("ptxas")?;
    compiler.version += &format!(", ptxas {assembler_version}");
    compiler.flags.extend(DRIVER_FLAGS.map(str::to_owned));
    Ok((path, compiler))
}

/// An NVIDIA GPU is targeted only by an install that has the adapter to reach it.
pub fn find_for_runtime(
    target: Target,
    architecture: Option<&str>,
) -> Result<(PathBuf, Compiler), String> {
    let (path, mut compiler) = find_compiler(target)?;
    // An image for each kernel, so that a launch compiles only its own.
    compiler.flags.push("-fsycl-device-code-split=per_kernel".to_owned());
    let has_cuda_adapter = tool::prefix_of(&path).join("lib/libur_adapter_cuda.so.0").exists();
    if let Some(architecture) = architecture.filter(|_| has_cuda_adapter) {
        compiler.flags.push(format!("-fsycl-targets=nvidia_gpu_{architecture}"));
    }
    Ok((path, compiler))
}

/// The libraries through which its runtime reaches each kind of device.
pub fn adapters(compiler: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(tool::prefix_of(compiler).join("lib")).into_iter().flatten().flatten();
    let is_adapter = |name: &str| name.starts_with("libur_adapter_") && name.ends_with(".so.0");
    let adapters = files.filter(|file| file.file_name().to_str().is_some_and(is_adapter));
    adapters.map(|file| file.path()).collect()
}

/// Takes the linked PTX out of DPC++'s own pipeline, and assembles it with the toolkit's ptxas.
pub fn compile_for_driver(
    compiler: &Path,
    toolchain: &Toolchain,
    programs: &[Program],
) -> Result<Binary, Failure> {
    let (workspace, mut command, prefixes) =
        sycl_source::prepare(compiler, toolchain, programs, Route::Driver)?;
    let (ptxas, _) = cuda::find_tool("ptxas").map_err(Failure::compile)?;
    let architecture = toolchain.architecture_for(&programs[0])?;
    let laid_out = lay_out_toolkit(&workspace.path("cuda"), &tool::prefix_of(&ptxas))
        .and_then(|()| fs::create_dir(workspace.path("ptx")));
    laid_out
        .map_err(|error| Failure::compile(format!("cannot prepare a temporary folder: {error}")))?;
    command.arg(format!("-fsycl-targets=nvidia_gpu_{architecture}"));
    tool::run(command.args([
        "--cuda-path=cuda",
        "-Wno-unknown-cuda-version",
        "-save-offload-code=ptx",
    ]))?;

    let ptx = fs::read_dir(workspace.path("ptx")).ok().and_then(|mut files| files.next()?.ok());
    let ptx = ptx.and_then(|file| fs::read_to_string(file.path()).ok()).ok_or_else(|| {
        Failure::compile(
            "DPC++ wrote no PTX; the driver route is known to work with version 2025.3",
        )
    })?;
    workspace.write("kernels.ptx", &sycl_specialized::with_plain_entry_names(&ptx))?;
    tool::run(workspace.command(ptxas).arg(format!("--gpu-name={architecture}")).args([
        "kernels.ptx",
        "-o",
        "kernels.cubin",
    ]))?;
    let symbol_prefixes = prefixes.iter().map(|prefix| format!("__sycl_kernel_{prefix}")).collect();
    Ok(Binary { bytes: workspace.read("kernels.cubin")?, symbol_prefixes })
}

/// The folder that DPC++ expects of a toolkit, with the real headers and libdevice. Its assembler
/// and packer do nothing: their output would be thrown away, and CUDA 13's packer rejects DPC++'s
/// flags.
fn lay_out_toolkit(folder: &Path, toolkit: &Path) -> io::Result<()> {
    let nothing = which::which("true").map_err(io::Error::other)?;
    fs::create_dir_all(folder.join("bin"))?;
    fs::create_dir(folder.join("lib64"))?;
    for name in ["bin/ptxas", "bin/fatbinary"] {
        symlink(&nothing, folder.join(name))?;
    }
    symlink(toolkit.join("nvvm"), folder.join("nvvm"))?;
    // DPC++ reads the toolkit's version from cuda.h, and writes no PTX that is too new for it.
    let conda_headers = toolkit.join("targets/x86_64-linux/include");
    symlink(
        if conda_headers.is_dir() { conda_headers } else { toolkit.join("include") },
        folder.join("include"),
    )
}
