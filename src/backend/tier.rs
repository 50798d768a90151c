//! Compiling code only once interpreting it has cost as much as compiling would.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// The compiled form of some code, and until there is one, the work spent interpreting it.
pub(super) struct Tier<T> {
    heat: AtomicU64,
    claimed: AtomicBool,
    /// Holds `None` if the code is never to be compiled.
    native: OnceLock<Option<T>>,
}

impl<T> Default for Tier<T> {
    fn default() -> Self {
        Self { heat: AtomicU64::new(0), claimed: AtomicBool::new(false), native: OnceLock::new() }
    }
}

impl<T> Tier<T> {
    #[inline]
    pub fn native(&self) -> Option<&T> {
        self.native.get()?.as_ref()
    }

    /// The work left before the code is compiled, or `None` if that is already decided.
    #[inline]
    pub fn until(&self, threshold: u64) -> Option<u64> {
        (!self.claimed.load(Relaxed)).then(|| threshold.saturating_sub(self.heat.load(Relaxed)))
    }

    /// Adds work. The one thread that takes it past the threshold compiles; the others go on
    /// interpreting rather than wait.
    pub fn warm(&self, work: u64, threshold: u64, compile: impl FnOnce() -> Option<T>) {
        // An atomic sum would cost more than a small kernel does, and a lost update only delays.
        let heat = self.heat.load(Relaxed).saturating_add(work);
        self.heat.store(heat, Relaxed);
        if heat > threshold && !self.claimed.swap(true, Relaxed) {
            self.native.get_or_init(compile);
        }
    }

    /// Compiles now, if nobody has.
    #[inline]
    pub fn force(&self, compile: impl FnOnce() -> Option<T>) {
        self.native.get_or_init(|| {
            self.claimed.store(true, Relaxed);
            compile()
        });
    }
}
