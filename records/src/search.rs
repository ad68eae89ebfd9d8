//! The traces of a search study.

use serde::{Deserialize, Serialize};

/// Every seed of one strategy at one budget, on one space: one experiment, variant, back end and
/// problem, which its cases name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Search {
    pub strategy: String,
    pub budget: u32,
    pub mode: SearchMode,
    /// Valid points in the space. The true optimum is known only if all were measured.
    pub space_size: u64,
    pub traces: Vec<Trace>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SearchMode {
    /// The whole space was measured once and the searches read those times.
    Replayed,
    /// Each point was measured when a search first asked for it.
    Live,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub seed: u64,
    /// The screening case of each evaluation, in order, as an index into [`crate::Run::cases`].
    pub evaluations: Vec<usize>,
}
