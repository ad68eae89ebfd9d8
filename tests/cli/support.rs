//! Running the program in a folder of its own.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use records::Run;
use tempfile::TempDir;

pub struct Scratch {
    folder: TempDir,
    has_toolchains: bool,
}

#[derive(Debug)]
pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}", self.stdout);
        self
    }
}

/// The path of a file of the repository.
pub fn shipped(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

impl Scratch {
    /// As on a machine with no GPU and no compiler.
    pub fn bare() -> Self {
        Self { folder: TempDir::new().unwrap(), has_toolchains: false }
    }

    /// With what this machine has, and a kernel cache that all such tests share.
    pub fn with_toolchains() -> Self {
        Self { has_toolchains: true, ..Self::bare() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn write_program(&self, name: &str, script: &str) {
        self.write(name, script);
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bench-suite"));
        command.current_dir(self.folder.path()).args(arguments);
        if self.has_toolchains {
            command
                .env("BENCH_SUITE_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("kernels"));
        } else {
            command
                .env_clear()
                .env("PATH", "")
                .env("CUDA_VISIBLE_DEVICES", "")
                .env("BENCH_SUITE_CACHE", self.path("cache"));
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        Finished::of(&mut self.command(arguments))
    }

    /// Writes `suite.toml`, and runs it into `run`.
    pub fn measure(&self, suite: &str) -> Finished {
        self.write("suite.toml", suite);
        self.run(&["run", "suite.toml", "--out", "run"])
    }

    /// Compiles a suite's kernels for an H100 into `built`.
    pub fn build(&self, suite: &str, backend: &str) -> Finished {
        self.run(&["build", suite, "--backend", backend, "--arch", "sm_90", "--out", "built"])
    }

    pub fn open(&self, run: &str) -> Run {
        Run::open(&self.path(run)).unwrap()
    }

    /// The rows of `report --format csv`.
    pub fn rows(&self, run: &str) -> Vec<BTreeMap<String, String>> {
        let table = self.run(&["report", run, "--format", "csv"]).exits(0).stdout;
        csv::Reader::from_reader(table.as_bytes()).deserialize().map(Result::unwrap).collect()
    }
}
