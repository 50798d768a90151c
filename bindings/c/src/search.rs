//! Running a search, and its report.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::panic::resume_unwind;
use std::ptr::null_mut;
use std::thread;

use levin_jit::{Ending, Error, Options, Report, Search, Solution};

use crate::arguments::{answer, required};
use crate::error::LevinError;
use crate::options::LevinOptions;
use crate::program::LevinProgram;
use crate::task::LevinTask;
use crate::text::{hand_over, levin_text_free};

/// Why a search ended.
#[repr(C)]
pub enum LevinEnding {
    /// It has its answer.
    Found,
    /// Its time ran out.
    TimeLimit,
    /// It finished its last phase.
    PhaseLimit,
    /// Every program up to the greatest length is wrong.
    Exhausted,
    /// The next phase needs more memory than it was given.
    MemoryLimit,
    /// It was cancelled. It may have a program all the same.
    Interrupted,
}

/// The outcome of a search. It owns what it points to.
#[repr(C)]
pub struct LevinReport {
    ending: LevinEnding,
    /// The answer. If there is none it is NULL, and the next four fields are zero. To keep it longer
    /// than the report, take it and leave NULL here.
    program: Option<Box<LevinProgram>>,
    /// Its size: -log2 of its probability.
    bits: f64,
    /// The bits that it explains, less its size. Below some 10, it may fit by luck.
    support: f64,
    /// The most steps that it takes on any row.
    steps: u64,
    /// Whether it is known to be the first solution in Levin order.
    first_in_order: bool,
    /// K of the solving phase, or else of the last one that was finished.
    phase: u32,
    /// The programs tried, each as often as it was.
    candidates: u64,
    /// The time that it took.
    seconds: f64,
    /// Why the interpreter stood in for the JIT, or NULL if it did not.
    fallback: *mut c_char,
}

impl From<Report> for LevinReport {
    fn from(report: Report) -> Self {
        let solution = report.solution.as_ref();
        Self {
            ending: match report.ending {
                Ending::Found => LevinEnding::Found,
                Ending::TimeLimit => LevinEnding::TimeLimit,
                // C cannot ask for a pause, which is a limit on phases too.
                Ending::PhaseLimit | Ending::Paused => LevinEnding::PhaseLimit,
                Ending::Exhausted => LevinEnding::Exhausted,
                Ending::MemoryLimit => LevinEnding::MemoryLimit,
                Ending::Interrupted => LevinEnding::Interrupted,
            },
            program: solution.map(|solution| Box::new(LevinProgram(solution.program.clone()))),
            bits: solution.map_or(0.0, |solution| solution.bits),
            support: solution.map_or(0.0, Solution::support),
            steps: solution.map_or(0, |solution| solution.steps),
            first_in_order: solution.is_some_and(|solution| solution.first_in_order),
            phase: report.phase,
            candidates: report.candidates,
            seconds: report.elapsed.as_secs_f64(),
            fallback: report.fallback.as_deref().map_or(null_mut(), hand_over),
        }
    }
}

impl Drop for LevinReport {
    fn drop(&mut self) {
        // SAFETY: it is null or came from `hand_over`, and belongs to the report alone.
        unsafe { levin_text_free(self.fallback) }
    }
}

/// Searches until there is an answer or a limit is reached. To find nothing is no error.
/// `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_solve(
    task: Option<&LevinTask>,
    options: Option<&LevinOptions>,
    out: Option<&mut MaybeUninit<Box<LevinReport>>>,
) -> Option<Box<LevinError>> {
    answer(out, || {
        let LevinTask { machine, task } = required("task", task)?;
        // SAFETY: the caller passes sound options, and they are dropped before this returns.
        let options = options.map_or(Ok(Options::default()), |options| unsafe { options.read() })?;
        let search = Search::new(machine, task, options)?;
        // Run on C's main thread, it would make Rust allocate a handle for that, which valgrind calls a leak.
        let running = thread::Builder::new().spawn(move || search.run());
        let running = running.map_err(|error| Error::input(format!("cannot start a thread: {error}")))?;
        Ok(Box::new(running.join().unwrap_or_else(|panic| resume_unwind(panic))?.into()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn levin_report_free(report: Option<Box<LevinReport>>) {
    drop(report);
}
