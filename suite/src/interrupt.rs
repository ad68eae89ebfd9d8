//! A request to stop, which every wait in the runner looks for.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// How long a wait may go without looking.
pub const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Default)]
pub struct Interrupt {
    /// The number of the signal that arrived, or zero.
    pub signal: Arc<AtomicUsize>,
}

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

impl Interrupt {
    /// As if a signal had arrived.
    pub(crate) fn raise(&self) {
        self.signal.store(usize::MAX, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<(), Interrupted> {
        if self.signal.load(Ordering::Relaxed) == 0 { Ok(()) } else { Err(Interrupted) }
    }
}
