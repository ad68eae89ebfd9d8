//! One line of the result log.

use serde::{Deserialize, Serialize};

use crate::{Case, Round, Search, Seconds, Setup};

/// Setups and cases are numbered in the order of their lines, and come before any line that
/// refers to them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Setup(Setup),
    Case(Case),
    Round(Round),
    Search(Search),
    /// Withdraws a case and every search that used it: its source, compiler or device changed
    /// before the run was resumed.
    Stale {
        case: usize,
    },
    Session(Session),
}

/// The end of one `run` or `run --resume`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// Whether nothing was left to measure.
    pub complete: bool,
    #[serde(default)]
    pub wall: WallTime,
}

/// Where the wall time of a session went. The parts add up to `total`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WallTime {
    #[serde(rename = "total_s")]
    pub total: Seconds,
    /// Measurement stood still for a compiler.
    #[serde(rename = "compiling_s")]
    pub compiling: Seconds,
    /// Allocation, inputs and reference answers.
    #[serde(rename = "preparing_s")]
    pub preparing: Seconds,
    #[serde(rename = "validating_s")]
    pub validating: Seconds,
    #[serde(rename = "measuring_s")]
    pub measuring: Seconds,
    /// The rest: starting workers, a device that another run held, time limits running out.
    #[serde(rename = "waiting_s")]
    pub waiting: Seconds,
}
