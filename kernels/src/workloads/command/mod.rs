//! Another program as a workload: each sample is one run of it.

mod reading;

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{LazyLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use records::{Cache, Outcome, Quantity, Status, Work};
use regex::Regex;

pub use reading::{Occurrence, Reading};

use crate::{Bench, Failure, Job, Program};

const OUTPUT_LIMIT_MIB: u64 = 64;
/// From the end of a process to the end of its output.
const LONGEST_DRAIN: Duration = Duration::from_millis(250);
/// How much of the output's end explains a failure.
const QUOTED_LINES: usize = 10;
const QUOTED_LINE_CHARACTERS: usize = 200;

static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[mK]").expect("the pattern is valid"));

pub struct CommandJob {
    /// A name on `PATH`, or a path from `folder`.
    pub program: String,
    pub arguments: Vec<String>,
    pub environment: Vec<(String, String)>,
    /// Where it runs. It must be absolute.
    pub folder: PathBuf,
    /// Without it, a sample is the wall time of the process.
    pub reading: Option<Reading>,
    /// What the output of every run must hold.
    pub expected: Option<Regex>,
    pub work: Work,
}

struct Finished {
    status: ExitStatus,
    /// Standard output and standard error, as a terminal would show them.
    output: String,
    wall_time: Duration,
}

impl CommandJob {
    /// The program, and its first argument if that is a file, as a script is. Later arguments
    /// may name files that it writes.
    pub fn program_files(&self) -> Vec<PathBuf> {
        let program = which::which_in(&self.program, self.search_path(), &self.folder).ok();
        let script = self.arguments.first().map(|word| self.folder.join(word));
        program.into_iter().chain(script).filter(|path| path.is_file()).collect()
    }

    fn search_path(&self) -> Option<std::ffi::OsString> {
        let own = self.environment.iter().find(|(name, _)| name == "PATH");
        own.map(|(_, value)| value.into()).or_else(|| std::env::var_os("PATH"))
    }

    fn execute(&self) -> io::Result<Finished> {
        let (reader, writer) = io::pipe()?;
        let is_path = self.program.contains('/');
        let mut command = Command::new(if is_path {
            self.folder.join(&self.program)
        } else {
            self.program.clone().into()
        });
        command
            .args(&self.arguments)
            .envs(self.environment.iter().cloned())
            .current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);

        let (sender, printed) = mpsc::channel();
        thread::spawn(move || sender.send(read_output(reader)));

        let start = Instant::now();
        let mut child = command.spawn()?;
        // It holds the pipe's writing ends, which would keep the output from ever ending.
        drop(command);
        let (status, wall_time) = (child.wait()?, start.elapsed());
        // Whether a process left behind is part of the work, only its author knows.
        let bytes = printed.recv_timeout(LONGEST_DRAIN).map_err(|_| {
            io::Error::other(
                "it ended, but left a process running that can still print. Wait for that process, or redirect its output",
            )
        })??;
        let output = COLOUR.replace_all(&String::from_utf8_lossy(&bytes), "").into_owned();
        Ok(Finished { status, output, wall_time })
    }

    fn run_once(&self) -> Result<f64, Failure> {
        let program = &self.program;
        let Finished { status, output, wall_time } = self.execute().map_err(|error| {
            let is_lost = error.kind() == io::ErrorKind::NotFound && !program.contains('/');
            let hint = if is_lost {
                ". A name is looked up on PATH; start with ./ for a file beside the suite"
            } else {
                ""
            };
            Failure::launch(format!("cannot run `{program}`: {error}{hint}"))
        })?;
        let failure = |status, reason: String| {
            Failure::new(status, format!("`{program}` {reason}{}", quote_end(&output)))
        };
        if !status.success() {
            return Err(failure(Status::Failed, format!("ended with {status}")));
        }
        if let Some(expected) =
            self.expected.as_ref().filter(|expected| !expected.is_match(&output))
        {
            return Err(failure(Status::WrongAnswer, format!("did not print `{expected}`")));
        }
        match &self.reading {
            Some(reading) => reading
                .of(&output)
                .map_err(|reason| failure(Status::Failed, format!("gave no result: {reason}"))),
            None => Ok(wall_time.as_secs_f64()),
        }
    }
}

/// Past the limit the pipe is closed, which ends a program that goes on printing.
fn read_output(pipe: io::PipeReader) -> io::Result<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), OUTPUT_LIMIT_MIB << 20);
    if pipe.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it prints more than {OUTPUT_LIMIT_MIB} MiB")));
    }
    Ok(bytes)
}

fn quote_end(output: &str) -> String {
    let mut lines: Vec<&str> = output.trim_end().lines().rev().take(QUOTED_LINES).collect();
    lines.reverse();
    let quote = |line: &str| {
        let visible = line.chars().map(|c| if c.is_control() { ' ' } else { c });
        format!("\n> {}", visible.take(QUOTED_LINE_CHARACTERS).collect::<String>())
    };
    lines.into_iter().map(quote).collect()
}

impl Job for CommandJob {
    fn work(&self) -> Work {
        self.work
    }

    fn quantity(&self) -> Quantity {
        self.reading.as_ref().map(|reading| reading.quantity.clone()).unwrap_or_default()
    }

    fn memory_bytes(&self) -> u64 {
        0
    }

    fn programs(&self) -> Vec<&Program> {
        Vec::new()
    }

    /// Every run is checked as it is sampled, so none is spent here.
    fn validate(&mut self, _: &mut Bench, outcome: &mut Outcome) -> Result<(), Failure> {
        let clock = if self.reading.is_some() { "the program's output" } else { "wall clock" };
        let validation =
            if self.expected.is_some() { "exit status and output" } else { "exit status" };
        let command =
            format!("{:?}", [std::slice::from_ref(&self.program), &self.arguments].concat());
        for (name, fact) in [("clock", clock), ("validation", validation), ("command", &command)] {
            outcome.facts.insert(name.to_owned(), fact.to_owned());
        }
        Ok(())
    }

    fn sample(&mut self, _: &mut Bench, count: usize, _: Cache) -> Result<Vec<f64>, Failure> {
        (0..count).map(|_| self.run_once()).collect()
    }
}
