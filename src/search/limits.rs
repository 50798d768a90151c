//! What ends a search from outside.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::{Ending, Options};
use crate::Cancel;

/// The clock and the user. Once reached, the limits stay reached.
pub(crate) struct Limits {
    start: Instant,
    deadline: Option<Instant>,
    cancel: Cancel,
    reached: OnceLock<Ending>,
}

impl Limits {
    /// Starts the clock.
    pub fn new(options: &Options) -> Self {
        Self::since(Instant::now(), options)
    }

    /// For a clock that started earlier.
    pub fn since(start: Instant, options: &Options) -> Self {
        let deadline = options.time.and_then(|time| start.checked_add(time));
        Self { start, deadline, cancel: options.cancel.clone(), reached: OnceLock::new() }
    }

    /// Limits for the little work that must follow a search, even one that ran out of time.
    pub fn without_clock(&self) -> Self {
        Self { start: self.start, deadline: None, cancel: self.cancel.clone(), reached: OnceLock::new() }
    }

    /// A little after the deadline: by a fiftieth of the time, or 10 ms.
    pub fn grace(&self) -> Option<Instant> {
        let deadline = self.deadline?;
        deadline.checked_add(((deadline - self.start) / 50).max(Duration::from_millis(10)))
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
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
