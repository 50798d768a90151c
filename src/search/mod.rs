//! Levin search: the one phase scheduler. It knows no machine and no backend by name.

mod batch;
mod budget;
mod draw;
mod endless;
mod evidence;
mod filter;
mod fusion;
mod goal;
mod grammar;
mod limits;
mod options;
mod path;
mod problem;
mod prune;
mod rank;
mod record;
mod routines;
mod scheduler;
mod seen;
mod shortcuts;
mod sketch;
mod solver;
mod sum;
mod sweep;
#[cfg(test)]
mod tests;
mod trail;
mod traits;
mod unwinding;
mod walk;
mod words;

pub(crate) use self::draw::{Draw, Drawer};
pub(crate) use self::evidence::spelled_bits;
pub(crate) use self::limits::Limits;
pub use self::options::{
    Ending, Event, MAX_LENGTH, MAX_PHASE, Observer, Options, Progress, Report, Solution,
};
pub(crate) use self::problem::{Problem, Wanted};
pub(crate) use self::scheduler::{Swept, on_deep_stack, schedule, share_out};
pub(crate) use self::shortcuts::{Term, Words, Writer, algebra, recurrence, relation};
pub(crate) use self::solver::Solver;
pub(crate) use self::sum::{Question, Sum, Tally, Weighed, weigh};
use crate::task::Cases;
use crate::{Machine, Result, Task};

/// A search for a program of some machine that solves a task.
pub struct Search {
    problem: Problem,
    options: Options,
}

impl Search {
    /// Checks that the task, the machine and the options fit each other.
    pub fn new(machine: &Machine, task: &Task, options: Options) -> Result<Self> {
        Ok(Self { problem: Problem::new(machine, Cases::new(task, machine)?, &options)?, options })
    }

    /// Searches until there is an answer or a limit is reached.
    pub fn run(&self) -> Result<Report> {
        let limits = Limits::new(&self.options);
        on_deep_stack(|| Solver::new(&self.problem, &self.options, &limits).run())
    }
}
