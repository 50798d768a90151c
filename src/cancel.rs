//! Stopping work from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A flag that searches and runs look at every few milliseconds. Its clones share it.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Asks the work to stop.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether that has been asked.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}
