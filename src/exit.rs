//! The exit statuses of the command-line contract.

use std::process::ExitCode;

use records::{CaseResult, Run};

use crate::output::say;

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

impl Exit {
    /// Of a command that measured `run`.
    pub fn of_run(run: &Run) -> Self {
        if run.cases.iter().any(CaseResult::fails_the_run) { Self::Failure } else { Self::Success }
    }
}

pub fn status(result: anyhow::Result<Exit>) -> ExitCode {
    let exit = result.unwrap_or_else(|error| {
        say(&format!("error: {error:#}"));
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}
