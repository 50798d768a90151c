//! The loop over phases, and the threads that a phase is shared out among.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::{self, Scope, ScopedJoinHandle};

use super::limits::Limits;
use super::{Ending, MAX_LENGTH};
use crate::prior::Model;
use crate::{Error, Result};

/// From here on, the phases of a context prior are swept two at a time.
const PAIRED_PHASES: u32 = 22;
/// From here on, phases that hardly grow are swept many at a time.
const STRIDING_PHASES: u32 = 32;
/// A stride aims to make the work grow by this power of two.
const STRIDE_BITS: f64 = 1.5;
/// Enough for a walk, which recurses once for each instruction of a program.
const STACK_BYTES: usize = MAX_LENGTH << 12;

/// What the scheduler learns from a sweep.
pub(crate) struct Swept {
    /// Why no further phase is needed, if none is.
    pub ending: Option<Ending>,
    /// The work done, in any unit, if it changes no result which phases get a sweep of their own.
    pub work: Option<u64>,
}

/// Calls `sweep` with K of ever later phases. Returns why it stopped, and the last K that was finished.
///
/// A phase holds all earlier ones, so one sweep can stand for several: for all that hold the same
/// programs, and for more where they grow so slowly that repeating costs more than overshooting does.
pub(crate) fn schedule(
    model: &Model,
    max_phase: u32,
    limits: &Limits,
    mut sweep: impl FnMut(u32) -> Result<Swept>,
) -> Result<(Ending, u32)> {
    let (mut next, mut finished, mut last_work) = (0, 0, 0);
    loop {
        let is_paired = model.has_contexts() && next >= PAIRED_PHASES;
        let phase = if is_paired { next | 1 } else { model.last_alike(next) }.min(max_phase);
        let Swept { ending, work } = sweep(phase)?;
        if let Some(ending) = limits.ending() {
            return Ok((ending, finished));
        }
        if let Some(ending) = ending.or((phase == max_phase).then_some(Ending::PhaseLimit)) {
            return Ok((ending, phase));
        }
        let growth = work
            .filter(|_| phase >= STRIDING_PHASES)
            .map_or(f64::INFINITY, |work| work as f64 / last_work as f64);
        // As many phases as would make the work grow by `STRIDE_BITS`, at the rate of the last ones.
        let stride =
            (f64::from(phase - finished) * STRIDE_BITS / growth.log2().max(STRIDE_BITS / 2.0)) as u32;
        (finished, next, last_work) = (phase, phase + stride.clamp(1, phase.max(1)), work.unwrap_or(0));
    }
}

/// Does the jobs, earliest first, with one thread for each worker. The first thread starts with a `chore`.
pub(crate) fn share_out<W: Send, J: Sync>(
    workers: &mut [W],
    jobs: &[J],
    limits: &Limits,
    chore: impl FnOnce() -> Result<()>,
    work: impl Fn(&mut W, &J) -> Result<()> + Sync,
) -> Result<()> {
    let [first, others @ ..] = workers else { return Ok(()) };
    let (next, abort) = (AtomicUsize::new(0), |_: &Error| limits.reach(Ending::Interrupted));
    let work = |worker: &mut W| {
        let _guard = StopOnPanic(limits);
        while let Some(job) = jobs.get(next.fetch_add(1, Relaxed)) {
            work(worker, job).inspect_err(abort)?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        let others = others.iter_mut().take(jobs.len());
        let helpers: Vec<_> = others.filter_map(|worker| spawn(scope, || work(worker)).ok()).collect();
        let own = chore().inspect_err(abort).and_then(|()| work(first));
        helpers.into_iter().map(join).fold(own, Result::and)
    })
}

/// A host's function may panic, and then the other threads should not go on to the end of the phase.
struct StopOnPanic<'a>(&'a Limits);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.reach(Ending::Interrupted);
        }
    }
}

/// Does some work on a thread whose stack is deep enough for a walk.
pub(crate) fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        join(spawn(scope, work).map_err(|error| Error::input(format!("cannot start a thread: {error}")))?)
    })
}

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> std::io::Result<ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)
}

fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
