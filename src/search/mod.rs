//! Levin search: the one phase scheduler. It knows no machine and no backend by name.

mod batch;
mod budget;
mod draw;
mod endless;
mod evidence;
mod expectation;
mod filter;
mod fusion;
mod goal;
mod grammar;
mod hit;
mod holes;
mod jobs;
mod journal;
mod limits;
mod near;
mod options;
mod path;
mod problem;
mod prune;
mod rank;
mod record;
mod report;
mod rivals;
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
mod walk;

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

pub(crate) use self::draw::{Draw, Drawer};
pub(crate) use self::evidence::spelled_bits;
pub(crate) use self::hit::Wanted;
pub(crate) use self::journal::with_checkpoint;
pub(crate) use self::limits::Limits;
pub use self::near::NearMiss;
pub(crate) use self::near::{LAG, exception_bits, tolerance};
pub use self::options::{Ending, Event, MAX_LENGTH, MAX_PHASE, Observer, Options, Progress};
pub(crate) use self::problem::Problem;
pub use self::report::{Report, Solution};
pub use self::rivals::Rival;
pub(crate) use self::scheduler::{Swept, on_deep_stack, schedule, share_out};
pub(crate) use self::shortcuts::{Term, Words, Writer, algebra, recurrence, relation};
pub(crate) use self::solver::Solver;
pub(crate) use self::sum::{Question, Sum, Tally, Weighed, weigh};
use crate::task::Cases;
use crate::{Machine, Result, Task};

/// A rival that nobody asked for is sought up to this phase, or to about the answer's.
const RIVAL_PHASE: u32 = 23;

/// A search for a program of some machine that solves a task.
pub struct Search {
    machine: Machine,
    task: Task,
    problem: Problem,
    options: Options,
    /// The time that it took to make, which counts against the limit of each run.
    preparation: Duration,
}

impl Search {
    /// Checks that the task, the machine and the options fit each other.
    pub fn new(machine: &Machine, task: &Task, options: Options) -> Result<Self> {
        let start = Instant::now();
        Ok(Self {
            machine: machine.clone(),
            task: task.clone(),
            problem: Problem::new(machine, Cases::new(task, machine)?, &options)?,
            options,
            preparation: start.elapsed(),
        })
    }

    /// Searches until there is an answer or a limit is reached.
    pub fn run(&self) -> Result<Report> {
        let limits = Limits::since(Instant::now() - self.preparation, &self.options);
        let (subject, options) = (|| format!("solve\n{}", self.task.identity()), &self.options);
        let mut report = with_checkpoint(&self.machine, subject, options, &limits, |options| {
            on_deep_stack(|| {
                let mut report = self.solve(options, &limits)?;
                if let Some(answer) = report.solution.as_ref().filter(|_| options.shard.is_whole()) {
                    report.rivals = self.rivals(
                        answer,
                        report.phase,
                        &Options { new_phases: None, ..options.clone() },
                        &limits,
                    )?;
                }
                Ok(report)
            })
        })?;
        report.ending =
            limits.ending().filter(|&ending| ending == Ending::Interrupted).unwrap_or(report.ending);
        Ok(Report { elapsed: limits.elapsed(), ..report })
    }

    /// Searches for the answer, and some phases behind, for a near miss.
    fn solve(&self, options: &Options, limits: &Limits) -> Result<Report> {
        let Self { task, problem, .. } = self;
        let mut solver = Solver::new(problem, options, limits).in_role("answer")?;
        let Some(tolerant) = problem.tolerant(options).filter(|_| !options.strict) else {
            return solver.run();
        };
        // On one thread, what pruning drops is the same in every run.
        let aside = Options {
            threads: Some(NonZeroUsize::MIN),
            memory: options.memory / 16,
            observer: Observer::default(),
            new_phases: None,
            ..options.clone()
        };
        let (mut near, mut near_phase) = (Solver::new(&tolerant, &aside, limits).in_role("near miss")?, 0);
        let (ending, finished) = schedule(&problem.model, options.max_phase, limits, |phase| {
            if phase < near::LEAST_PHASE + LAG {
                return solver.advance(phase);
            }
            near_phase = phase - LAG;
            solver.advance_beside(phase, || near.advance(near_phase).map(drop))
        })?;
        let report = solver.report(ending, finished)?;
        let limit = report.solution.as_ref().map_or(problem.explained_bits, |solution| solution.bits);
        if limit < f64::from(near::LEAST_PHASE) + near::CHEAPEST_EXCEPTION || ending == Ending::Interrupted {
            return Ok(report);
        }
        if near_phase < near::LEAST_PHASE {
            near.advance(near::LEAST_PHASE)?;
        }
        let programs =
            near.solutions().map(|(tokens, _)| tokens.to_vec()).chain(problem.forms_of_parts()).collect();
        Ok(Report { near_miss: problem.best_near_miss(task, programs, limit), ..report })
    }

    fn rivals(
        &self,
        answer: &Solution,
        phase: u32,
        options: &Options,
        limits: &Limits,
    ) -> Result<Vec<Rival>> {
        let problem = &self.problem;
        let is_function = problem.cases.inputs() > 0
            && !problem.cases.narrow[0].output.is_empty()
            && problem.cases.template.is_none();
        let is_doubtful =
            answer.support() < Solution::WEAK && problem.affordable_bits.is_finite() && !options.strict;
        match options.count.get() - 1 {
            0 if is_function && is_doubtful => {
                // If the answer is longer than what it explains, a rival is sure to be close behind.
                let max_phase = options
                    .max_phase
                    .min(RIVAL_PHASE.max(phase + if answer.support() < 0.0 { 4 } else { 0 }));
                rivals::find(problem, answer, 1, &Options { max_phase, ..options.clone() }, limits)
            }
            more @ 1.. if is_function => rivals::find(problem, answer, more, options, limits),
            _ => Ok(Vec::new()),
        }
    }
}
