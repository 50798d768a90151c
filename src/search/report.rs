//! What a search comes to.

use std::time::{Duration, Instant};

use super::{Ending, NearMiss, Rival};
use crate::task::Allowance;
use crate::{BigInt, Marks, Program, Result, Task};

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
    /// When work that follows the search must end.
    pub(super) grace: Option<Instant>,
}

impl Report {
    /// The answer's [outputs](Task::outputs) on some rows. Once the search's time is up, a row gets no
    /// more steps than the slowest case took.
    pub fn outputs(&self, task: &Task) -> Option<Vec<Option<BigInt>>> {
        self.solution.as_ref().map(|answer| task.outputs_within(&answer.program, self.allowance(answer)))
    }

    /// The answer's [marks](Task::marks) on some rows, likewise.
    pub fn marks(&self, task: &Task) -> Result<Option<Marks>> {
        self.solution
            .as_ref()
            .map(|answer| task.marks_within(&answer.program, self.allowance(answer)))
            .transpose()
    }

    fn allowance(&self, answer: &Solution) -> Allowance {
        Allowance { hurry: self.grace.map(|deadline| (deadline, answer.steps)), ..Allowance::default() }
    }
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
