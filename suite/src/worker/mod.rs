//! Worker processes. Compilers and device code run only in them, so a hang or a crash costs one case.
//!
//! A worker is this program again. It reads one JSON `Request` per line, and answers each with
//! one line of `Result<_, Failure>`.

mod process;
mod serve;

use std::collections::HashMap;
use std::path::PathBuf;

use kernels::compile::{Artifact, Toolchain};
use kernels::timing::Sampling;
use kernels::{Lane, Point, Program};
use records::{Outcome, Settings, SuiteFile};
use serde::{Deserialize, Serialize};

use crate::online::OnlineRun;
pub(crate) use process::Worker;
pub use serve::serve;

/// The hidden subcommand that calls [`serve`].
pub const SUBCOMMAND: &str = "worker";

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// Answered with an [`Artifact`] for each program.
    Compile {
        toolchain: Toolchain,
        programs: Vec<Program>,
        store: PathBuf,
        /// For the compilers' temporary files, and the same in every request. A worker that
        /// loses its parent removes it.
        scratch: PathBuf,
    },
    /// Answered with a [`records::Device`].
    Open {
        lane: Lane,
        ordinal: usize,
        support: Option<Artifact>,
        seed: u64,
    },
    /// Tells an open worker of the suite's own workloads. Answered with `()`.
    Learn {
        file: SuiteFile,
        folder: PathBuf,
    },
    /// Answered with [`Measured`].
    Measure {
        point: Point,
        artifacts: HashMap<String, Artifact>,
        method: Method,
    },
    Exit,
}

/// A round's outcome, and the parameters that an online search converged to.
pub(crate) type Measured = (Outcome, Option<Settings>);

#[derive(Serialize, Deserialize)]
pub(crate) enum Method {
    /// Unless the point comes to the same as its twin at `higher_occupancy`.
    Sample {
        sampling: Sampling,
        higher_occupancy: Option<i64>,
    },
    Online {
        run: OnlineRun,
        remembered: Option<Settings>,
        seed: u64,
    },
}
