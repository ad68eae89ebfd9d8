use records::{Outcome, Status};
use serde::{Deserialize, Serialize};

/// Why a case has no timing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub status: Status,
    pub message: String,
}

impl Failure {
    pub fn new(status: Status, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn compile(message: impl ToString) -> Self {
        Self::new(Status::CompileFailed, message)
    }

    /// From a compiler's driver: the fault is this machine's, and says nothing of the kernel.
    pub fn environment(message: impl ToString) -> Self {
        Self::new(Status::Failed, message)
    }

    pub fn launch(message: impl ToString) -> Self {
        Self::new(Status::LaunchFailed, message)
    }

    pub fn wrong_answer(message: impl ToString) -> Self {
        Self::new(Status::WrongAnswer, message)
    }

    pub fn unsupported(message: impl ToString) -> Self {
        Self::new(Status::Unsupported, message)
    }
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        Self::without_timing(failure.status, failure.message)
    }
}
