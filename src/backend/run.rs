//! Running a whole program.

use std::any::type_name;

use num_bigint::BigInt;

use super::transcript::Transcript;
use super::{Backend, COMPILE_AFTER, Function, Integers, Routine, Run, State, Stop};
use crate::error::refuse;
use crate::ir::lower;
use crate::machine::{HostState, Shape, Word};
use crate::{Cancel, Program, Result};

/// How to run a program.
#[derive(Debug, Clone)]
pub struct RunOptions {
    /// What runs it.
    pub backend: Backend,
    /// The steps after which the JIT compiles a small program; a larger one gets more. Zero compiles at once.
    pub compile_after: u64,
    /// The step budget.
    pub max_steps: u64,
    /// Stops the run from another thread.
    pub cancel: Cancel,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            backend: Backend::default(),
            compile_after: COMPILE_AFTER,
            max_steps: u64::MAX,
            cancel: Cancel::default(),
        }
    }
}

/// How a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// The program came to its end.
    Halted,
    /// A call of the [`Host`](crate::Host) replied that it is solved. It leaves no value.
    Solved,
    /// It overflowed, divided by zero, left a function's domain or the tape, or failed a `require` or a call.
    Fault,
    /// It needs more steps than it was given.
    OutOfSteps,
    /// The run was cancelled, or its output was no longer wanted.
    Interrupted,
}

/// What a run did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// The values printed, then the value left on the stack if the program halted with one.
    pub output: Vec<BigInt>,
    /// The instructions executed, one that faulted included.
    pub steps: u64,
    /// Why the interpreter stood in for the JIT, if it did.
    pub fallback: Option<String>,
}

/// The streams of a program that runs interactively. Values are words, zero-extended.
pub trait Io {
    /// Takes a printed value. Returns whether to go on.
    fn print(&mut self, value: u64) -> bool;
    /// The next input, if there is one.
    fn read(&mut self) -> Option<u64>;
}

impl Program {
    /// Runs the program. `arguments` are both its inputs and its input stream.
    pub fn run(&self, arguments: &[BigInt], options: &RunOptions) -> Result<Outcome> {
        Function::new(self, options).run(arguments)
    }

    /// Like [`run`](Self::run), but also returns the state that the machine's [`Host<S>`](crate::Host)
    /// is left in, however the run ends.
    pub fn run_for_state<S: 'static>(
        &self,
        arguments: &[BigInt],
        options: &RunOptions,
    ) -> Result<(Outcome, S)> {
        let (outcome, host) = Function::new(self, options).run_on(arguments, None)?;
        match host.and_then(HostState::into_inner) {
            Some(state) => Ok((outcome, state)),
            None => {
                refuse!("`{}` has no host whose state is a `{}`", self.machine().name(), type_name::<S>())
            }
        }
    }

    /// Like [`run`](Self::run), but prints to `io` as it goes, and reads from it after the arguments.
    pub fn run_with(&self, arguments: &[BigInt], io: &mut dyn Io, options: &RunOptions) -> Result<Outcome> {
        Ok(Function::new(self, options).run_on(arguments, Some(io))?.0)
    }

    /// Runs a program of a signed machine on integers of up to 16,384 bits, on the interpreter.
    pub fn run_big(&self, arguments: &[BigInt], options: &RunOptions) -> Result<Outcome> {
        check_arguments(self.inputs(), arguments.len())?;
        if self.machine().word() != Word::I64 {
            refuse!("only a machine whose word is i64 runs on big integers");
        }
        if self.machine().has_host() {
            refuse!("a machine with a host does not run on big integers");
        }
        let (routine, depth) = self.routine();
        let mut state = State::new(self.machine().tape, usize::MAX, arguments);
        let mut transcript = Transcript::new(arguments, None, &options.cancel);
        let stop = Run::whole(&routine.code, options.max_steps).interpret_on(
            Integers,
            &mut state,
            &mut transcript,
            &mut (),
        );
        let (status, left) = conclude(stop, &state, depth);
        Ok(Outcome { status, output: transcript.output(left)?, steps: state.steps, fallback: None })
    }

    /// The lowered program, and the number of values that it leaves on the stack.
    pub(crate) fn routine(&self) -> (Routine, usize) {
        let effects: Vec<_> = self.effects().collect();
        let depth = effects.iter().fold(0, |depth, effect| depth + effect.pushes.len() - effect.pops);
        (Routine::new(lower(self.machine().word(), &Shape::default(), &effects), 0, depth), depth)
    }
}

#[inline]
pub(super) fn check_arguments(needed: usize, given: usize) -> Result<()> {
    if needed > given {
        refuse!("the program needs {needed} argument(s) and was given {given}");
    }
    Ok(())
}

/// How a whole program ended, and the values that it left. `depth` is that of the stack at its end.
#[inline]
pub(super) fn conclude<V>(stop: Stop, state: &State<V>, depth: usize) -> (Status, &[V])
where
    V: Clone + Default + PartialEq,
{
    match stop {
        Stop::Finished => (Status::Halted, state.stack(depth)),
        Stop::Halted(depth) => (Status::Halted, state.stack(depth.into())),
        Stop::Solved => (Status::Solved, &[]),
        Stop::Fault => (Status::Fault, &[]),
        Stop::OutOfSteps => (Status::OutOfSteps, &[]),
        _ => (Status::Interrupted, &[]),
    }
}
