//! What a search is told, and what it tells on the way.

use std::fmt;
use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;
use std::time::Duration;

use super::Solution;
use crate::{Backend, COMPILE_AFTER, Cancel, Checkpoint, Prior, Shard};

/// The last phase that a search can reach.
pub const MAX_PHASE: u32 = 16_000;
/// The longest program that a search can find.
pub const MAX_LENGTH: usize = 4096;

/// How to search. Only the fields down to `strict` can change the answer, and `memory` unless `strict`.
#[derive(Debug, Clone)]
pub struct Options {
    /// `None` is the machine's own, and likewise for the next two.
    pub prior: Option<Prior>,
    /// In the phase 2^K, a program of probability P gets `P * 2^K / c` steps on each case.
    pub c: Option<NonZeroU64>,
    /// The step floor on the first case. Later and larger cases get multiples of it.
    pub min_steps: Option<u64>,
    /// The most instructions in a program, up to [`MAX_LENGTH`].
    pub max_length: usize,
    /// K of the last phase to run, up to [`MAX_PHASE`].
    pub max_phase: u32,
    /// When to give up.
    pub time: Option<Duration>,
    /// Turns shortcuts off, so that the answer is the first in Levin order.
    pub strict: bool,
    /// How many solutions that behave differently are wanted, the answer included.
    pub count: NonZeroUsize,
    /// Whether to skip programs that cannot be the answer.
    pub prune: bool,
    /// What runs the candidates.
    pub backend: Backend,
    /// The steps after which a loop is compiled. Zero compiles every candidate by itself.
    pub compile_after: u64,
    /// `None` is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// The bytes that tables and generated code may take.
    pub memory: usize,
    /// Stops the search from another thread.
    pub cancel: Cancel,
    /// Is told how far the search has come.
    pub observer: Observer,
    /// Where [`Search`](super::Search), [`learn`](crate::learn) and [`mine`](crate::mine) keep their work.
    pub checkpoint: Option<Checkpoint>,
    /// The part of each phase that [`Search`](super::Search) and [`mine`](crate::mine) are to run.
    pub shard: Shard,
    /// Those two pause rather than begin more than so many phases that the checkpoint lacks.
    pub new_phases: Option<u32>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            prior: None,
            c: None,
            min_steps: None,
            max_length: MAX_LENGTH,
            max_phase: MAX_PHASE,
            time: Some(Duration::from_secs(60)),
            strict: false,
            count: NonZeroUsize::MIN,
            prune: true,
            backend: Backend::default(),
            compile_after: COMPILE_AFTER,
            threads: None,
            memory: 512 << 20,
            cancel: Cancel::default(),
            observer: Observer::default(),
            checkpoint: None,
            shard: Shard::default(),
            new_phases: None,
        }
    }
}

impl Options {
    pub(crate) fn thread_count(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    /// The grammar is no cache, so a search needs room for it however little memory it is given.
    pub(super) fn grammar_memory(&self) -> usize {
        (self.memory / 8).max(64 << 20)
    }
}

/// A function that a search calls now and then, from any of its threads. The default does nothing.
#[derive(Clone, Default)]
pub struct Observer(Option<Arc<Listener>>);

type Listener = dyn Fn(Event) + Send + Sync;

impl Observer {
    /// An observer that calls `function`.
    pub fn new(function: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(function)))
    }

    pub(crate) fn tell(&self, progress: Progress) {
        self.show(Event::Progress(progress));
    }

    /// Passes an event on.
    pub fn show(&self, event: Event) {
        self.0.iter().for_each(|function| function(event));
    }
}

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Observer").finish_non_exhaustive()
    }
}

/// Why a search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// It has its answer.
    Found,
    /// Its time ran out.
    TimeLimit,
    /// It finished its last phase.
    PhaseLimit,
    /// Every program up to the greatest length is wrong, so no later phase could find one.
    Exhausted,
    /// The ways to nest the machine's loops in the next phase are more than its memory can hold.
    MemoryLimit,
    /// It was cancelled. It may have a solution all the same.
    Interrupted,
    /// It has run its [`new_phases`](Options::new_phases). It may have a solution that a later phase would better.
    Paused,
}

/// What an [`Observer`] is told.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The search is going on.
    Progress(Progress),
    /// A program has a better score than all before it.
    Improved(&'a Solution),
    /// One of several tasks is solved.
    Solved {
        /// Its place among them.
        task: usize,
        /// Its answer.
        solution: &'a Solution,
    },
}

/// How far a search has come.
#[derive(Debug, Clone, Copy)]
pub struct Progress {
    /// K of the phase 2^K that is running.
    pub phase: u32,
    /// The programs tried so far, each as often as it was.
    pub candidates: u64,
}
