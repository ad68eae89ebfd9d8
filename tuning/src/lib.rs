//! Search spaces and strategies of bench-suite. They know a space and a cost, never a device.
//!
//! A [`Space`] numbers its valid points. A [`Search`] asks for one point at a time and is told its
//! cost.

mod error;
mod grid;
mod history;
mod search;
mod space;
mod strategies;

pub use error::Error;
pub use search::{Evaluation, Plan, Search, Trace};
pub use space::{Parameter, Space, Values};
pub use strategies::{DEFAULT_STRATEGY, STRATEGIES, Strategy};

/// Evaluations in a search whose user names no budget.
pub const DEFAULT_BUDGET: u32 = 50;
