//! Running a program along a sequence, on big integers.

use num_bigint::BigInt;

use crate::Program;
use crate::backend::{Integers, Run, State, Stop, Streams};
use crate::ir::Code;
use crate::search::Limits;

/// The steps that a program gets for one term.
const STEPS: u64 = 1 << 24;

pub(super) struct Judge<'a> {
    /// The given terms, and while a program is continued, what it has added.
    terms: Vec<BigInt>,
    state: State<BigInt>,
    limits: &'a Limits,
}

/// The inputs for one term: its index, and then the earlier terms, latest first.
struct History<'a> {
    index: BigInt,
    earlier: &'a [BigInt],
    limits: &'a Limits,
}

impl Streams<BigInt> for History<'_> {
    fn print(&mut self, _: usize, _: BigInt) -> bool {
        false
    }

    fn read(&mut self, number: usize) -> BigInt {
        match number {
            0 => self.index.clone(),
            lag => {
                self.earlier.len().checked_sub(lag).map_or(BigInt::ZERO, |place| self.earlier[place].clone())
            }
        }
    }

    fn cancelled(&mut self) -> bool {
        self.limits.are_reached()
    }
}

/// A program, ready to run.
pub(super) struct Trial {
    code: Code,
    inputs: usize,
    offset: i32,
}

impl Trial {
    pub fn new(program: &Program, offset: i32) -> Self {
        Self { code: program.routine().0.code, inputs: program.inputs(), offset }
    }
}

impl<'a> Judge<'a> {
    pub fn new(state: State<BigInt>, terms: &[BigInt], limits: &'a Limits) -> Self {
        Self { terms: terms.to_vec(), state, limits }
    }

    /// How many first terms must be given for the program to get all the others right.
    pub fn starts(&mut self, trial: &Trial) -> usize {
        let count = self.terms.len();
        let is_wrong = |place: &usize| self.term(trial, *place).as_ref() != Some(&self.terms[*place]);
        (0..count).rfind(is_wrong).map_or(0, |last| last + 1)
    }

    /// The terms after the given ones, unless the program faults on one.
    pub fn continuation(&mut self, trial: &Trial, count: usize) -> Option<Vec<BigInt>> {
        let given = self.terms.len();
        let is_whole = (given..given + count)
            .all(|place| self.term(trial, place).map(|term| self.terms.push(term)).is_some());
        Some(self.terms.split_off(given)).filter(|_| is_whole)
    }

    fn term(&mut self, trial: &Trial, place: usize) -> Option<BigInt> {
        if place.is_multiple_of(64) && self.limits.are_reached() {
            return None;
        }
        let index = BigInt::from(place) + trial.offset;
        let mut history = History { index, earlier: &self.terms[..place], limits: self.limits };
        self.state.restart(&(0..trial.inputs).map(|number| history.read(number)).collect::<Vec<_>>());
        let stop =
            Run::whole(&trial.code, STEPS).interpret_on(Integers, &mut self.state, &mut history, &mut ());
        matches!(stop, Stop::Finished | Stop::Halted(1)).then(|| self.state.stack(1)[0].clone())
    }
}
