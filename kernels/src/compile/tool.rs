//! Finding and running the programs of a toolchain.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use super::PORTABLE_HEADER;
use crate::{Failure, Program, SourceFile};

/// Enough for the first errors; a template's back-trace can run to megabytes.
const MESSAGE_LINES: usize = 40;

/// Where toolchains are installed, other than on `PATH`.
pub fn prefixes() -> impl Iterator<Item = PathBuf> {
    let named = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"]
        .into_iter()
        .filter_map(env::var_os)
        .map(PathBuf::from);
    named.chain([PathBuf::from("/usr/local/cuda")])
}

pub fn find(name: &str) -> Option<PathBuf> {
    which::which(name).ok().or_else(|| {
        prefixes().map(|prefix| prefix.join("bin").join(name)).find(|path| path.is_file())
    })
}

/// The folder above the `bin` that really holds `program`.
pub fn prefix_of(program: &Path) -> PathBuf {
    let real = program.canonicalize().unwrap_or_else(|_| program.to_owned());
    // oneAPI keeps its clang++ in a folder within `bin`.
    let is_nested = real.ancestors().nth(2).is_some_and(|folder| folder.ends_with("bin"));
    real.ancestors().nth(2 + usize::from(is_nested)).unwrap_or(&real).to_owned()
}

/// The first group of `pattern` in a program's `--version`.
pub fn version(program: &Path, pattern: &str) -> Result<String, String> {
    version_by(program, "--version", pattern)
}

pub fn version_by(program: &Path, flag: &str, pattern: &str) -> Result<String, String> {
    let text = run(Command::new(program).arg(flag)).map_err(|failure| failure.message)?;
    let found = regex::Regex::new(pattern)
        .ok()
        .and_then(|pattern| Some(pattern.captures(&text)?[1].to_owned()));
    found.ok_or_else(|| {
        format!(
            "{} is not the expected compiler: it calls itself `{}`",
            program.display(),
            text.lines().next().unwrap_or_default()
        )
    })
}

/// Runs a tool to its end, and gives its standard output.
pub fn run(command: &mut Command) -> Result<String, Failure> {
    let name = Path::new(command.get_program()).display().to_string();
    let output = command
        .stdin(Stdio::null())
        .output()
        .map_err(|error| Failure::compile(format!("cannot run {name}: {error}")))?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() {
        return Ok(printed);
    }
    let log = format!("{}{printed}", String::from_utf8_lossy(&output.stderr));
    Err(if log.trim().is_empty() {
        Failure::compile(format!("{name} ended with {}", output.status))
    } else {
        compiler_failure(&log)
    })
}

pub fn compiler_failure(log: &str) -> Failure {
    Failure::compile(log.trim().lines().take(MESSAGE_LINES).collect::<Vec<_>>().join("\n"))
}

/// A temporary folder with a program's sources, in which a compiler is run.
pub struct Workspace(TempDir);

impl Workspace {
    pub fn with_sources(program: &Program, more: &[SourceFile]) -> Result<Self, Failure> {
        let folder = tempfile::Builder::new().prefix("bench-suite-").tempdir();
        let workspace = Self(folder.map_err(|error| {
            Failure::environment(format!("cannot make a temporary folder: {error}"))
        })?);
        for file in
            [&program.entry, &PORTABLE_HEADER].into_iter().chain(&program.headers).chain(more)
        {
            workspace.write(&file.name, &file.text)?;
        }
        Ok(workspace)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> Result<(), Failure> {
        fs::write(self.path(name), text).map_err(|error| {
            let message = format!("cannot write {name} to a temporary folder: {error}");
            match error.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Failure::environment(message),
                _ => Failure::compile(message),
            }
        })
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, Failure> {
        fs::read(self.path(name))
            .map_err(|error| Failure::compile(format!("the compiler left no {name}: {error}")))
    }

    /// Its own temporary files land here too, and go with the folder.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("TMPDIR", self.0.path());
        command
    }
}
