//! What a search is told, and what it tells.

use std::fmt;
use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;
use std::time::Duration;

use super::{NearMiss, Rival};
use crate::{Backend, COMPILE_AFTER, Cancel, Checkpoint, Prior, Program, Shard};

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

/// The outcome of a search.
#[derive(Debug, Clone)]
pub struct Report {
    /// Why it ended.
    pub ending: Ending,
    /// The answer, if there is one.
    pub solution: Option<Solution>,
    /// A program that misses a row or two, if with those it is a shorter account of the table than the
    /// answer is or, without one, than the outputs themselves.
    pub near_miss: Option<NearMiss>,
    /// The further solutions that were asked for, or else one if the answer's support is weak, as far as there are any.
    pub rivals: Vec<Rival>,
    /// K of the solving phase, or else of the last one that was finished.
    pub phase: u32,
    /// K of the last phase that was finished.
    pub finished: u32,
    /// The programs tried, each as often as it was.
    pub candidates: u64,
    /// The steps of their runs, with a shared prefix counted once. Batches, shortcuts and the full
    /// check of a program are not counted.
    pub steps: u64,
    /// The time that it took.
    pub elapsed: Duration,
    /// Why the interpreter stood in for the JIT, if it did.
    pub fallback: Option<String>,
}

/// A program that fits.
#[derive(Debug, Clone)]
pub struct Solution {
    /// The program.
    pub program: Program,
    /// Its size: `-log2` of its probability.
    pub bits: f64,
    /// The most steps that it takes on any case.
    pub steps: u64,
    /// Levin's complexity: the size plus the logarithm of the steps.
    pub kt: f64,
    /// K of the first phase in which it is run, and for long enough.
    pub phase: u32,
    /// Whether it is known to be the first solution in Levin order.
    pub first_in_order: bool,
    /// The bits that the outputs take without the program, coded by their own frequencies.
    pub explained_bits: f64,
    /// The sum that the task maximises or minimises, if it does.
    pub score: Option<i128>,
}

impl Solution {
    /// Support of less than this is weak.
    pub const WEAK: f64 = 10.0;
    /// The bits that the program explains, less those that it costs. The chance that a program this
    /// short fits by luck is about 2^-support at most, so below some 10 bits the answer is doubtful.
    pub fn support(&self) -> f64 {
        self.explained_bits - self.bits
    }
}
