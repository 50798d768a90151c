//! Levin search: the one phase scheduler. It knows no machine and no backend by name.

mod batch;
mod budget;
mod endless;
mod evidence;
mod filter;
mod grammar;
mod limits;
mod options;
mod path;
mod problem;
mod prune;
mod rank;
mod routines;
mod scheduler;
mod seen;
mod shortcuts;
mod sketch;
mod sweep;
#[cfg(test)]
mod tests;
mod trail;
mod traits;
mod unwinding;
mod walk;
mod words;

use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::Instant;

use self::limits::Limits;
pub use self::options::{Ending, MAX_LENGTH, MAX_PHASE, Options, Progress, Report, Solution};
use self::problem::Problem;
use self::scheduler::Scheduler;
use self::traits::Traits;
use crate::error::refuse;
use crate::{Error, Machine, Result, Task};

/// Enough for a walk, which recurses once for each instruction of a program.
const STACK_BYTES: usize = MAX_LENGTH << 12;

/// A search for a program of some machine that solves a task.
pub struct Search {
    problem: Problem,
    options: Options,
}

impl Search {
    /// Checks that the task, the machine and the options fit each other.
    pub fn new(machine: &Machine, task: &Task, options: Options) -> Result<Self> {
        if options.max_length > MAX_LENGTH {
            refuse!("the greatest length of a program is at most {MAX_LENGTH}");
        }
        if options.max_phase > MAX_PHASE {
            refuse!("the last phase is at most {MAX_PHASE}");
        }
        Ok(Self { problem: Problem::new(machine, task, &options)?, options })
    }

    /// Searches until there is an answer or a limit is reached.
    pub fn run(&self) -> Result<Report> {
        self.run_observed(&|_| {})
    }

    /// Like [`run`](Self::run), and calls `observer` now and then, from any of the search's threads.
    pub fn run_observed(&self, observer: &(dyn Fn(Progress) + Sync)) -> Result<Report> {
        let start = Instant::now();
        let limits = Limits::new(start, self.options.time, self.options.cancel.clone());
        let traits = Traits::of(&self.problem.machine);
        let search = || Scheduler::new(&self.problem, &self.options, &traits, &limits, observer).run(start);
        thread::scope(|scope| {
            join(
                spawn(scope, search)
                    .map_err(|error| Error::input(format!("cannot start a thread: {error}")))?,
            )
        })
    }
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
