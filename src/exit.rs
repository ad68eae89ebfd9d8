//! The exit statuses of the command-line contract.

use std::io::{self, Write};
use std::process::ExitCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// A case failed, or a regression was found.
    Failure = 1,
    /// Bad usage or input, or a broken environment. Every `Err` ends as this.
    BadInput = 2,
    /// `compare` cannot decide.
    Undecided = 3,
}

pub fn status(result: anyhow::Result<Exit>) -> ExitCode {
    let exit = result.unwrap_or_else(|error| {
        say(&format!("error: {error:#}"));
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}

/// Writes a result to standard output. A reader that left early is no error, and does not change
/// the exit status: `compare | head` must still fail on a regression.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write to standard output"))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn say(message: &str) {
    let _ = writeln!(io::stderr(), "{message}");
}
