//! Running a program along a sequence, on big integers where words will not do.

use num_bigint::BigInt;
use smallvec::SmallVec;

use crate::backend::{Integers, Run, State, Stop, Streams};
use crate::ir::Code;
use crate::machine::Tape;
use crate::search::Limits;
use crate::{Machine, Program, Word};

pub(super) struct Judge<'a> {
    /// The given terms, and while a program is continued, what it has added.
    terms: Vec<BigInt>,
    state: State,
    /// Made on first use.
    big_state: Option<State<BigInt>>,
    tape: Option<Tape>,
    limits: &'a Limits,
}

/// The inputs for one term: its index, and then the earlier terms, latest first.
struct History<'a> {
    index: BigInt,
    earlier: &'a [BigInt],
    limits: &'a Limits,
    /// Whether a run on words has read a value that is none.
    is_too_large: bool,
}

impl Streams for History<'_> {
    fn print(&mut self, _: usize, _: u64) -> bool {
        false
    }

    fn read(&mut self, number: usize) -> u64 {
        let word = Word::I64.encode(&self.read(number));
        self.is_too_large |= word.is_none();
        word.unwrap_or_default()
    }

    fn cancelled(&mut self) -> bool {
        self.is_too_large || self.limits.are_reached()
    }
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
    steps: u64,
}

impl Trial {
    /// It gets so many `steps` for each term.
    pub fn new(program: &Program, offset: i32, steps: u64) -> Self {
        Self { code: program.routine().0.code, inputs: program.inputs(), offset, steps }
    }
}

impl<'a> Judge<'a> {
    pub fn new(machine: &Machine, terms: &[BigInt], limits: &'a Limits) -> Self {
        Self {
            terms: terms.to_vec(),
            state: State::new(machine.tape, usize::MAX, &[]),
            big_state: None,
            tape: machine.tape,
            limits,
        }
    }

    /// How many first terms must be given for the program to get all the others right, unless the time is up.
    pub fn starts(&mut self, trial: &Trial) -> Option<usize> {
        let count = self.terms.len();
        let is_wrong = |place: &usize| self.at_index(trial, *place).as_ref() != Some(&self.terms[*place]);
        Some((0..count).rfind(is_wrong).map_or(0, |last| last + 1)).filter(|_| self.limits.ending().is_none())
    }

    /// Runs a program on from some starting terms, putting right each term that it differs on, if those
    /// are at most so many. Returns their places, each with the term that was given.
    pub fn correct(&mut self, trial: &Trial, starts: usize, most: usize) -> Option<Vec<(usize, BigInt)>> {
        let mut replaced = Vec::new();
        let is_close = (starts..self.terms.len()).all(|place| {
            let term = self
                .at_index(trial, place)
                .filter(|term| *term == self.terms[place] || replaced.len() < most);
            term.map(|term| {
                if term != self.terms[place] {
                    replaced.push((place, std::mem::replace(&mut self.terms[place], term)))
                }
            })
            .is_some()
        });
        if !is_close {
            self.restore(std::mem::take(&mut replaced));
        }
        is_close.then_some(replaced)
    }

    /// Undoes [`correct`](Self::correct). Returns each place with what the program gave there.
    pub fn restore(&mut self, replaced: Vec<(usize, BigInt)>) -> Vec<(usize, BigInt)> {
        replaced
            .into_iter()
            .map(|(place, given)| (place, std::mem::replace(&mut self.terms[place], given)))
            .collect()
    }

    /// The terms after the given ones. They may end where they outgrow big integers, and at no other fault.
    pub fn continuation(&mut self, trial: &Trial, count: usize) -> Option<Vec<BigInt>> {
        let given = self.terms.len();
        let is_whole = (given..given + count)
            .all(|place| self.at_index(trial, place).map(|term| self.terms.push(term)).is_some());
        let is_huge = |last: &BigInt| last.bits() > Integers::MAX_BITS / 4 && !self.limits.are_reached();
        Some(self.terms.split_off(given)).filter(|terms| is_whole || terms.last().is_some_and(is_huge))
    }

    /// What a program gives at a place, after the terms that come before it. Words are tried first.
    pub fn at_index(&mut self, trial: &Trial, place: usize) -> Option<BigInt> {
        if place % 64 == 63 && self.limits.are_reached() {
            return None;
        }
        let (index, earlier) =
            (BigInt::from(place) + trial.offset, &self.terms[..place.min(self.terms.len())]);
        let mut history = History { index, earlier, limits: self.limits, is_too_large: false };
        let (run, has_ended) =
            (Run::whole(&trial.code, trial.steps), |stop| matches!(stop, Stop::Finished | Stop::Halted(1)));
        self.state
            .restart(&(0..trial.inputs).map(|number| history.read(number)).collect::<SmallVec<[u64; 8]>>());
        let stop = run.interpret(Word::I64, &mut self.state, &mut history, &mut ());
        if stop != Stop::Fault && !history.is_too_large {
            return has_ended(stop).then(|| self.state.stack(1)[0].cast_signed().into());
        }
        let state = self.big_state.get_or_insert_with(|| State::new(self.tape, usize::MAX, &[]));
        state.restart(&(0..trial.inputs).map(|number| history.read(number)).collect::<Vec<_>>());
        has_ended(run.interpret_on(Integers, state, &mut history, &mut ())).then(|| state.stack(1)[0].clone())
    }
}
