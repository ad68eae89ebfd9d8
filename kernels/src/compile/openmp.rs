//! The host's C++ compiler, for OpenMP programs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use records::Compiler;

use super::tool::{self, Workspace};
use super::{Toolchain, define_flags};
use crate::{Failure, Program};

const HOW_TO_GET: &str = "Install g++, or name a C++20 compiler with OpenMP in CXX";

/// Nothing here is particular to this processor, so what a login node builds runs on any other.
const FLAGS: [&str; 3] = ["-std=c++20", "-O3", "-fopenmp"];

pub fn find() -> Result<(PathBuf, Compiler), String> {
    let chosen = env::var("CXX").ok().filter(|name| !name.is_empty());
    let names = chosen.as_deref().map_or(vec!["g++", "clang++"], |name| vec![name]);
    let path = (names.iter().find_map(|name| tool::find(name)))
        .ok_or_else(|| format!("{} was not found. {HOW_TO_GET}", names[0]))?;
    // Clang without its OpenMP library is a common install, and fails on this header.
    let mut probe = Command::new(&path);
    probe.args(FLAGS).args(["-include", "omp.h", "-dM", "-E", "-x", "c++", "-"]);
    let macros = tool::run(&mut probe).map_err(|failure| {
        let cause = failure.message.lines().next().unwrap_or_default();
        format!("{} cannot compile OpenMP ({cause}). {HOW_TO_GET}", path.display())
    })?;
    let name = if macros.contains("__clang__") { "Clang" } else { "GCC" };
    let version = tool::version(&path, r"(\d+\.\d+\.\d+)")?;
    let flags = FLAGS.map(str::to_owned).to_vec();
    Ok((path, Compiler { name: name.to_owned(), version, flags }))
}

/// An executable, not a library: an OpenMP runtime takes its settings once, as it loads.
pub fn compile(
    compiler: &Path,
    toolchain: &Toolchain,
    program: &Program,
) -> Result<Vec<u8>, Failure> {
    let workspace = Workspace::with_sources(program, &[])?;
    let mut command = workspace.command(compiler);
    command.args(&toolchain.compiler.flags).args(define_flags(program));
    tool::run(command.arg(format!("./{}", program.entry.name)).args(["-o", "program"]))?;
    workspace.read("program")
}
