//! Shared libraries for SYCL's `runtime` route, and the runtime that travels with them.
//!
//! A library looks for its runtime in `runtime/TOOLCHAIN/lib` beside itself, and then in the
//! compiler's install. The kernel cache has no such folder; what `build` writes has.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use records::Route;

use super::{Artifact, Binary, Store, Toolchain, acpp, dpcpp, sycl_source, tool};
use crate::{Failure, Program, Target};

/// The C library and the GPU's driver belong to the machine that runs.
const MACHINE_LIBRARIES: [&str; 9] = [
    "libc.",
    "libm.",
    "libmvec.",
    "libdl.",
    "librt.",
    "libpthread.",
    "libutil.",
    "libcuda.",
    "libnvidia-",
];
/// These too, unless the toolchain brings its own: an older copy could break the machine's drivers.
const CPP_LIBRARIES: [&str; 2] = ["libstdc++.", "libgcc_s."];

fn travelling_folder(target: Target) -> String {
    format!("runtime/{}/lib", target.toolchain())
}

fn installed_folder(compiler: &Path) -> PathBuf {
    tool::prefix_of(compiler).join("lib")
}

pub fn compile(
    compiler: &Path,
    toolchain: &Toolchain,
    programs: &[Program],
) -> Result<Binary, Failure> {
    let (workspace, mut command, symbol_prefixes) =
        sycl_source::prepare(compiler, toolchain, programs, Route::Runtime)?;
    // The old tag also serves the libraries that ours needs in turn.
    command.arg("-Wl,--disable-new-dtags");
    command.arg(format!("-Wl,-rpath,$ORIGIN/{}", travelling_folder(toolchain.target)));
    command.arg(format!("-Wl,-rpath,{}", installed_folder(compiler).display()));
    tool::run(&mut command)?;
    Ok(Binary { bytes: workspace.read("library.so")?, symbol_prefixes })
}

impl Toolchain {
    /// Why this toolchain's kernels need its install wherever they run, if they do.
    pub fn reason_to_stay_installed(&self) -> Option<&'static str> {
        (self.target == Target::AcppGeneric).then_some(
            "its JIT runs the LLVM tools that AdaptiveCpp was built with, by their full paths",
        )
    }

    /// Copies the SYCL runtime that the compiled `support` program needs into `store`.
    pub fn export_runtime(&self, support: &Artifact, store: &Store) -> Result<(), String> {
        let travels = self.target.route() == Some(Route::Runtime)
            && self.reason_to_stay_installed().is_none();
        let Some(compiler) = self.location.as_deref().filter(|_| travels) else { return Ok(()) };
        let plugins = match self.target {
            Target::Acpp => acpp::plugins(compiler, self.architecture.as_deref()),
            _ => dpcpp::adapters(compiler),
        };
        let folder = store.folder().join(travelling_folder(self.target));
        runtime_files(&installed_folder(compiler), &support.path, &plugins)?.iter().try_for_each(
            |(name, source)| {
                let copy = folder.join(name);
                let beside = Store::at(copy.parent().unwrap_or(&folder));
                fs::read(source).and_then(|bytes| beside.write(&copy, &bytes)).map_err(|error| {
                    format!("cannot copy {} to {}: {error}", source.display(), copy.display())
                })
            },
        )
    }
}

/// Each file of the runtime, by its path within a `lib` folder. The install's own keep their
/// places, as they find each other by relative paths.
fn runtime_files(
    installed: &Path,
    support: &Path,
    plugins: &[PathBuf],
) -> Result<BTreeMap<PathBuf, PathBuf>, String> {
    let mut sources = plugins.to_vec();
    for library in plugins.iter().map(PathBuf::as_path).chain([support]) {
        sources.extend(needed_by(library)?);
    }
    let place = |source: PathBuf| {
        let name = source.file_name()?.to_str()?;
        let is_among = |names: &[&str]| names.iter().any(|start| name.starts_with(start));
        let folder = source.parent()?.canonicalize().ok()?;
        let place = match folder.strip_prefix(installed) {
            _ if is_among(&MACHINE_LIBRARIES) => return None,
            Ok(within) => within.join(name),
            Err(_) if is_among(&CPP_LIBRARIES) => return None,
            Err(_) => PathBuf::from(name),
        };
        Some((place, source))
    };
    Ok(sources.into_iter().filter_map(place).collect())
}

/// What the loader opens for `library`. One that it cannot find is a driver of another machine.
fn needed_by(library: &Path) -> Result<Vec<PathBuf>, String> {
    let listing = tool::run(Command::new("ldd").arg(library)).map_err(|failure| failure.message)?;
    let found = |line: &str| Some(line.split_once(" => ")?.1.rsplit_once(" (0x")?.0.into());
    Ok(listing.lines().filter_map(found).collect())
}
