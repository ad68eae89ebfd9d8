//! The versioned run format: write, recover, read, merge.
//!
//! A run folder holds `run.json`, a [`Manifest`] written once, and `results.jsonl`, one [`Entry`]
//! per line, appended as results finish. Measuring only writes it; everything else only reads it.

mod case;
mod claim;
mod entry;
mod error;
mod folder;
mod manifest;
mod merge;
mod round;
mod run;
mod search;
mod selector;
mod setup;
pub mod table;
#[cfg(test)]
mod tests;
pub mod text;
mod value;
mod writer;

pub use case::{Cache, Case, Quantity, Stage, Work};
pub use claim::{Claim, Expectation, Scope};
pub use entry::{Entry, Session, WallTime};
pub use error::Error;
pub use folder::{is_run_folder, latest_run, runs_in};
pub use manifest::{
    Experiment, FORMAT_VERSION, Host, Manifest, Origin, Shard, SuiteFile, TuneRequest,
};
pub use merge::{MergeError, merge, missing_shards};
pub use round::{Conditions, Costs, Outcome, Round, Status, Summary, median};
pub use run::{CaseResult, Run};
pub use search::{Search, SearchMode, Trace};
pub use selector::{Choice, Selector};
pub use setup::{Compiler, Device, DeviceKind, Route, Setup};
pub use value::{Seconds, Settings, Value, describe};
pub use writer::Writer;
