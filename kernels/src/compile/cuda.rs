//! The programs of the CUDA toolkit: nvcc and ptxas.

use std::path::{Path, PathBuf};

use records::Compiler;

use super::tool::{self, Workspace};
use super::{Toolchain, define_flags};
use crate::{Failure, Program};

pub const HOW_TO_GET: &str = "Install the CUDA toolkit and put its bin folder on PATH, or create the project's environment.yml with conda";

/// For NVRTC as for nvcc. They are both compilers' defaults, stated so that results record them.
pub const FLAGS: [&str; 5] =
    ["--std=c++17", "--fmad=true", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"];

/// The toolchain's flags, with the program's own.
pub fn flags_for(toolchain: &Toolchain, program: &Program) -> Vec<String> {
    let is_overridden = |flag: &&String| program.fast_math && !flag.starts_with("--std");
    let common = toolchain.compiler.flags.iter().filter(|flag| !is_overridden(flag)).cloned();
    common
        .chain(program.fast_math.then(|| "--use_fast_math".to_owned()))
        .chain(define_flags(program))
        .collect()
}

pub fn find_tool(name: &str) -> Result<(PathBuf, String), String> {
    let path = tool::find(name).ok_or_else(|| format!("{name} was not found. {HOW_TO_GET}"))?;
    let version = tool::version(&path, r", V([\d.]+)")?;
    Ok((path, version))
}

pub fn find_nvcc() -> Result<(PathBuf, Compiler), String> {
    let (path, version) = find_tool("nvcc")?;
    Ok((
        path,
        Compiler { name: "nvcc".to_owned(), version, flags: FLAGS.map(str::to_owned).to_vec() },
    ))
}

pub fn compile_with_nvcc(
    nvcc: &Path,
    toolchain: &Toolchain,
    program: &Program,
) -> Result<Vec<u8>, Failure> {
    let workspace = Workspace::with_sources(program, &[])?;
    let architecture = toolchain.architecture_for(program)?;
    let generation =
        format!("-gencode=arch={},code={architecture}", architecture.replace("sm_", "compute_"));
    let mut command = workspace.command(nvcc);
    command.args(["--cubin", "-x", "cu", &generation]).args(flags_for(toolchain, program));
    tool::run(command.arg(format!("./{}", program.entry.name)).args(["-o", "kernel.cubin"]))?;
    workspace.read("kernel.cubin")
}
