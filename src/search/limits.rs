//! What ends a search from outside.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::Ending;
use crate::Cancel;

/// The clock and the user. Once reached, the limits stay reached.
#[derive(Default)]
pub(super) struct Limits {
    deadline: Option<Instant>,
    cancel: Cancel,
    reached: OnceLock<Ending>,
}

impl Limits {
    pub fn new(start: Instant, time: Option<Duration>, cancel: Cancel) -> Self {
        Self { deadline: time.and_then(|time| start.checked_add(time)), cancel, reached: OnceLock::new() }
    }

    /// Looks at the clock, which takes some 20 ns.
    pub fn are_reached(&self) -> bool {
        if self.cancel.is_cancelled() {
            self.reach(Ending::Interrupted);
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            self.reach(Ending::TimeLimit);
        }
        self.reached.get().is_some()
    }

    pub fn reach(&self, ending: Ending) {
        self.reached.get_or_init(|| ending);
    }

    /// The limit that some work has run into, if any has.
    pub fn ending(&self) -> Option<Ending> {
        self.reached.get().copied()
    }
}
