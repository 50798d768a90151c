//! Running code under a step budget: the accounting that both backends share.

use levin_jit_runtime::{Cursor, Exit, Host, REGISTERS, Return};

use super::arithmetic::{Arithmetic, Words};
use super::interpreter::{Memory, Watch, interpret, is_on};
use super::jit::Routine;
use super::state::State;
use crate::ir::{Code, Inst, Mark};
use crate::machine::{HostState, MAX_OPERANDS, Next, Word};

/// More steps than any run will take, and few enough that the fuel cannot overflow.
pub(crate) const MAX_STEPS: u64 = 1 << 62;

/// The streams of a run. They are addressed by index, so that a run can be repeated.
pub(crate) trait Streams<V = u64> {
    /// Takes the value printed after `earlier` others. Returns whether to go on.
    fn print(&mut self, earlier: usize, value: V) -> bool;
    /// The value read after `earlier` others.
    fn read(&mut self, earlier: usize) -> V;
    /// The input of a number, which may be any at all. The inputs start the stream that is read.
    fn input(&mut self, number: usize) -> V {
        self.read(number)
    }
    /// Asked now and then during a long run.
    fn cancelled(&mut self) -> bool;
}

/// How a run of some code ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    /// Control reached the end of the code.
    Finished,
    /// The code is a lone opener, and control skipped its loop.
    Skipped,
    /// An instruction halted with so many values on the stack.
    Halted(u8),
    /// A call of the host replied so.
    Solved,
    Fault,
    OutOfSteps,
    /// The streams wanted no more.
    Refused,
    Cancelled,
    /// The watch stopped the run.
    Watched,
    /// The head left the state's window, though not the tape. The run must be repeated on a wider one.
    Outgrown,
}

/// A stretch of code, and the most steps that the state may have taken by its end.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub code: &'a Code,
    pub from: Mark,
    pub to: Mark,
    pub budget: u64,
}

/// Hands out the budget as fuel, a slice at a time.
struct Meter<'a, S> {
    streams: &'a mut S,
    host: &'a mut Option<HostState>,
    budget: i64,
    slice: i64,
    /// An instruction at position p is step `granted - fuel + p + 1`.
    granted: i64,
    printed: usize,
    read: usize,
    stop: Stop,
}

impl<S> Meter<'_, S> {
    /// Whether the instruction at a position is within the budget. If not, the run is out of steps.
    /// Fuel is tested only at jumps, so the budget may have ended since the last one.
    #[inline]
    fn admits(&mut self, fuel: i64, position: u32) -> bool {
        let is_within = self.granted - fuel + i64::from(position) < self.budget;
        if !is_within {
            self.stop = Stop::OutOfSteps;
        }
        is_within
    }
}

impl<V, S: Streams<V>> Host<V> for Meter<'_, S> {
    #[inline]
    fn print(&mut self, value: V, fuel: i64, position: u32) -> bool {
        if !self.admits(fuel, position) {
            return false;
        }
        self.printed += 1;
        let wanted = self.streams.print(self.printed - 1, value);
        if !wanted {
            self.stop = Stop::Refused;
        }
        wanted
    }

    fn read(&mut self) -> V {
        self.read += 1;
        self.streams.read(self.read - 1)
    }

    fn input(&mut self, number: u64) -> V {
        self.streams.input(number.try_into().unwrap_or(usize::MAX))
    }

    fn refuel(&mut self, fuel: i64) -> i64 {
        let spent = self.granted - fuel;
        if spent > self.budget || self.streams.cancelled() {
            self.stop = if spent > self.budget { Stop::OutOfSteps } else { Stop::Cancelled };
            return fuel;
        }
        self.granted = self.budget.min(spent + self.slice);
        self.granted - spent
    }

    fn call(&mut self, number: u8, operands: [u64; MAX_OPERANDS], fuel: i64, position: u32) -> Return {
        if !self.admits(fuel, position) {
            return Return { value: None, fuel };
        }
        let reply = self.host.as_mut().expect("the host was started").call(number, operands);
        let fuel = fuel - reply.steps.cast_signed();
        self.stop = match reply.next {
            Next::GoOn(value) => return Return { value: Some(value), fuel },
            Next::Fault => Stop::Fault,
            Next::Solved => Stop::Solved,
        };
        Return { value: None, fuel }
    }
}

impl<'a> Run<'a> {
    pub fn whole(code: &'a Code, budget: u64) -> Self {
        Self { code, from: Mark::default(), to: code.end(), budget }
    }

    /// Interprets the code on a machine's own words.
    #[inline]
    pub fn interpret(
        self,
        word: Word,
        state: &mut State,
        streams: &mut impl Streams,
        watch: &mut impl Watch<u64>,
    ) -> Stop {
        if word.is_signed() {
            self.interpret_on(Words::<true, true>(word), state, streams, watch)
        } else {
            self.interpret_on(Words::<false, true>(word), state, streams, watch)
        }
    }

    /// Interprets whole code on words, which may be code that ignores faults.
    pub(super) fn interpret_whole(self, word: Word, state: &mut State, streams: &mut impl Streams) -> Stop {
        match (self.code.ignores_faults, word.is_signed()) {
            (false, _) => self.interpret(word, state, streams, &mut ()),
            (true, true) => self.interpret_on(Words::<true, false>(word), state, streams, &mut ()),
            (true, false) => self.interpret_on(Words::<false, false>(word), state, streams, &mut ()),
        }
    }

    pub fn interpret_on<A: Arithmetic>(
        self,
        arithmetic: A,
        state: &mut State<A::Value>,
        streams: &mut impl Streams<A::Value>,
        watch: &mut impl Watch<A::Value>,
    ) -> Stop {
        self.metered(A::SLICE, state, streams, |memory, cursor, meter| {
            interpret(arithmetic, self.code, self.to.pc as usize, memory, cursor, meter, watch)
        })
    }

    /// Calls the routine that the whole code was compiled to.
    pub(super) fn call(self, routine: &Routine, state: &mut State, streams: &mut impl Streams) -> Stop {
        self.metered(Words::<true, true>::SLICE, state, streams, |memory, cursor, meter| {
            routine.call(memory.registers, memory.tape, cursor, meter)
        })
    }

    #[inline(always)]
    fn metered<V: Clone + Default + PartialEq, S: Streams<V>>(
        self,
        slice: u64,
        state: &mut State<V>,
        streams: &mut S,
        execute: impl FnOnce(Memory<V, REGISTERS>, &mut Cursor, &mut Meter<S>) -> Exit,
    ) -> Stop {
        let (budget, slice) = (self.budget.min(MAX_STEPS).cast_signed(), slice.cast_signed());
        let spent = state.steps.cast_signed() - i64::from(self.from.position);
        let granted = budget.min(spent + slice);
        let (printed, read, host) = (state.printed, state.read, &mut state.host);
        let mut meter = Meter { streams, host, budget, slice, granted, printed, read, stop: Stop::Watched };
        let mut cursor = Cursor { fuel: granted - spent, head: state.head, pc: self.from.pc as usize };
        let memory = Memory { registers: &mut state.registers, tape: &mut state.cells };
        let exit = execute(memory, &mut cursor, &mut meter);
        let Meter { granted, printed, read, stop, .. } = meter;
        (state.head, state.printed, state.read) = (cursor.head, printed, read);

        let passed = || self.code.positions[cursor.pc] + 1;
        let (stop, passed) = match exit {
            Exit::Finished if cursor.pc > self.to.pc as usize => {
                state.steps += 1;
                return Stop::Skipped;
            }
            Exit::Finished => (Stop::Finished, self.to.position),
            Exit::Halted => match self.code.insts[cursor.pc] {
                Inst::Halt { depth } => (Stop::Halted(depth), passed()),
                _ => unreachable!("only `Halt` halts"),
            },
            Exit::Fault => (Stop::Fault, passed()),
            Exit::Stopped => (stop, passed()),
            Exit::LeftTape => self.first_excursion(cursor.pc, state),
        };
        let steps = granted - cursor.fuel + i64::from(passed);
        state.steps = steps.min(budget).cast_unsigned();
        if steps > budget { Stop::OutOfSteps } else { stop }
    }

    /// Finds which of the moves behind a failed `Reach` was the first to leave the window.
    #[cold]
    fn first_excursion<V: Clone + Default + PartialEq>(self, pc: usize, state: &State<V>) -> (Stop, u32) {
        let excursions = &self.code.excursions;
        let excursion = excursions[excursions.partition_point(|excursion| (excursion.pc as usize) < pc)..]
            .iter()
            .find(|excursion| !is_on(&state.cells, state.head.wrapping_add_signed(excursion.offset as isize)))
            .expect("a reach fails for one of its moves");
        (if state.exists(excursion.offset) { Stop::Outgrown } else { Stop::Fault }, excursion.position + 1)
    }
}
