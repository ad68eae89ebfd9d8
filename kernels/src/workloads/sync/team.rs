//! A process with a team of OpenMP threads; `openmp.cpp` says what it reads and prints.
//!
//! An OpenMP runtime reads its places once, binds the thread that loads it, and leaves threads
//! spinning after a region. In a process of its own none of that reaches another case.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::{env, fs};

use records::Status;

use crate::Failure;

/// The user's settings for other OpenMP programs would change what a test means.
const RUNTIME_VARIABLES: [&str; 3] = ["OMP_", "GOMP_", "KMP_"];

pub struct Team {
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Team {
    pub fn start(
        program: &Path,
        arguments: &[String],
        environment: &[(&str, &str)],
    ) -> Result<Self, Failure> {
        Self::spawn(program, arguments, environment)
            .map_err(|error| Failure::launch(format!("cannot start the OpenMP test: {error}")))
    }

    fn spawn(
        program: &Path,
        arguments: &[String],
        environment: &[(&str, &str)],
    ) -> io::Result<Self> {
        let image = executable_copy(program)?;
        let mut command = Command::new(format!("/proc/self/fd/{}", image.as_raw_fd()));
        for (name, _) in env::vars_os() {
            if RUNTIME_VARIABLES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.args(arguments).envs(environment.iter().copied());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (requests, replies) = pipes.expect("both pipes were asked for");
        Ok(Self { process, requests, replies: BufReader::new(replies) })
    }

    pub fn ask(&mut self, request: &str) -> Result<Vec<i64>, Failure> {
        // A process that has ended gives no reply, and is reported then.
        let _ = self.requests.write_all(format!("{request}\n").as_bytes());
        self.reply()
    }

    /// The numbers on the next line.
    pub fn reply(&mut self) -> Result<Vec<i64>, Failure> {
        let mut line = String::new();
        if self.replies.read_line(&mut line).is_err() || !line.ends_with('\n') {
            let end =
                self.process.wait().map_or_else(|error| error.to_string(), |end| end.to_string());
            return Err(Failure::new(
                Status::Crashed,
                format!("the OpenMP test ended early ({end})"),
            ));
        }
        let numbers: Result<_, _> = line.split_whitespace().map(str::parse).collect();
        numbers.map_err(|_| {
            Failure::wrong_answer(format!("the OpenMP test printed `{}`", line.trim()))
        })
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        // Either fails only if the process is gone already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// In memory: the kernel cache holds plain files, perhaps where nothing may be executed.
fn executable_copy(program: &Path) -> io::Result<File> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"openmp-test".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, and nothing else owns it.
    let mut image = unsafe { File::from_raw_fd(descriptor) };
    image.write_all(&fs::read(program)?)?;
    Ok(image)
}
