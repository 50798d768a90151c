//! Running a whole program.

use std::any::type_name;

use num_bigint::BigInt;

use super::{Backend, COMPILE_AFTER, Engine, Integers, Routine, Run, State, Stop, Streams};
use crate::error::refuse;
use crate::ir::lower;
use crate::machine::{HostState, Shape, Word};
use crate::{Cancel, Program, Result};

/// The most values that [`Program::run`] collects.
const MAX_OUTPUT: usize = 1 << 22;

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

/// Keeps what was read and printed, because a run starts again when it is compiled or checked.
struct Transcript<'a, V> {
    io: Option<&'a mut dyn Io>,
    inputs: Vec<V>,
    /// How many of the inputs are arguments, and did not come from `io`.
    arguments: usize,
    /// A terminal may give more after its end, which a repeated run must not see.
    ended: bool,
    output: Vec<V>,
    printed: usize,
    cancel: &'a Cancel,
}

impl<'a, V: Clone + Default> Transcript<'a, V> {
    fn new(inputs: Vec<V>, io: Option<&'a mut dyn Io>, options: &'a RunOptions) -> Self {
        Self {
            io,
            arguments: inputs.len(),
            inputs,
            ended: false,
            output: Vec::new(),
            printed: 0,
            cancel: &options.cancel,
        }
    }

    fn keep(&mut self, earlier: usize, value: V) -> bool {
        if earlier == self.output.len() {
            self.output.push(value);
        }
        earlier < MAX_OUTPUT
    }

    fn outcome(
        mut self,
        stop: Stop,
        state: &State<V>,
        depth: usize,
        decode: impl Fn(V) -> BigInt,
    ) -> Result<Outcome>
    where
        V: PartialEq,
    {
        if self.output.len() > MAX_OUTPUT {
            refuse!("the program prints more than {MAX_OUTPUT} values; give it a smaller step budget");
        }
        let (status, depth) = match stop {
            Stop::Finished => (Status::Halted, depth),
            Stop::Halted(depth) => (Status::Halted, depth.into()),
            Stop::Solved => (Status::Solved, 0),
            Stop::Fault => (Status::Fault, 0),
            Stop::OutOfSteps => (Status::OutOfSteps, 0),
            _ => (Status::Interrupted, 0),
        };
        self.output.extend_from_slice(state.stack(depth));
        Ok(Outcome {
            status,
            output: self.output.into_iter().map(decode).collect(),
            steps: state.steps,
            fallback: None,
        })
    }
}

impl Streams for Transcript<'_, u64> {
    fn print(&mut self, earlier: usize, value: u64) -> bool {
        let Some(io) = &mut self.io else { return self.keep(earlier, value) };
        if earlier < self.printed {
            return true;
        }
        let wanted = io.print(value);
        self.printed += usize::from(wanted);
        wanted
    }

    fn read(&mut self, earlier: usize) -> u64 {
        if let Some(io) = self.io.as_mut().filter(|_| earlier == self.inputs.len() && !self.ended) {
            let value = io.read();
            self.ended = value.is_none();
            self.inputs.extend(value);
        }
        self.inputs.get(earlier).copied().unwrap_or_default()
    }

    fn input(&mut self, number: usize) -> u64 {
        self.inputs[..self.arguments].get(number).copied().unwrap_or_default()
    }

    fn cancelled(&mut self) -> bool {
        self.cancel.is_cancelled()
    }
}

impl Streams<BigInt> for Transcript<'_, BigInt> {
    fn print(&mut self, earlier: usize, value: BigInt) -> bool {
        self.keep(earlier, value)
    }

    fn read(&mut self, earlier: usize) -> BigInt {
        self.inputs.get(earlier).cloned().unwrap_or_default()
    }

    fn cancelled(&mut self) -> bool {
        self.cancel.is_cancelled()
    }
}

impl Program {
    /// Runs the program. `arguments` are both its inputs and its input stream.
    pub fn run(&self, arguments: &[BigInt], options: &RunOptions) -> Result<Outcome> {
        Ok(self.run_on(arguments, None, options)?.0)
    }

    /// Like [`run`](Self::run), but also returns the state that the machine's [`Host<S>`](crate::Host)
    /// is left in, however the run ends.
    pub fn run_for_state<S: 'static>(
        &self,
        arguments: &[BigInt],
        options: &RunOptions,
    ) -> Result<(Outcome, S)> {
        let (outcome, host) = self.run_on(arguments, None, options)?;
        match host.and_then(HostState::into_inner) {
            Some(state) => Ok((outcome, state)),
            None => {
                refuse!("`{}` has no host whose state is a `{}`", self.machine().name(), type_name::<S>())
            }
        }
    }

    /// Like [`run`](Self::run), but prints to `io` as it goes, and reads from it after the arguments.
    pub fn run_with(&self, arguments: &[BigInt], io: &mut dyn Io, options: &RunOptions) -> Result<Outcome> {
        Ok(self.run_on(arguments, Some(io), options)?.0)
    }

    /// Runs a program of a signed machine on integers of up to 16,384 bits, on the interpreter.
    pub fn run_big(&self, arguments: &[BigInt], options: &RunOptions) -> Result<Outcome> {
        self.check_arguments(arguments)?;
        if self.machine().word() != Word::I64 {
            refuse!("only a machine whose word is i64 runs on big integers");
        }
        if self.machine().has_host() {
            refuse!("a machine with a host does not run on big integers");
        }
        let (routine, depth) = self.routine();
        let mut state = State::new(self.machine().tape, usize::MAX, arguments);
        let mut transcript = Transcript::new(arguments.to_vec(), None, options);
        let stop = Run::whole(&routine.code, options.max_steps).interpret_on(
            Integers,
            &mut state,
            &mut transcript,
            &mut (),
        );
        transcript.outcome(stop, &state, depth, std::convert::identity)
    }

    /// The lowered program, and the number of values that it leaves on the stack.
    pub(crate) fn routine(&self) -> (Routine, usize) {
        let effects: Vec<_> = self.effects().collect();
        let depth = effects.iter().fold(0, |depth, effect| depth + effect.pushes.len() - effect.pops);
        (Routine::new(lower(self.machine().word(), &Shape::default(), &effects), 0, depth), depth)
    }

    fn run_on<'a>(
        &self,
        arguments: &[BigInt],
        io: Option<&'a mut dyn Io>,
        options: &'a RunOptions,
    ) -> Result<(Outcome, Option<HostState>)> {
        self.check_arguments(arguments)?;
        let word = self.machine().word();
        let inputs = arguments.iter().map(|value| word.fit(value)).collect::<Result<Vec<_>>>()?;
        let compile_after = if options.backend == Backend::Both { 0 } else { options.compile_after };
        let engine = Engine::new(word, options.backend, compile_after, 0);
        let (routine, depth) = self.routine();
        let mut start = State::new(self.machine().tape, usize::MAX, &inputs);
        start.start_host(self.machine(), &inputs);
        let (mut state, mut transcript) = (start.clone(), Transcript::new(inputs, io, options));
        let stop = engine.run(&routine, &start, &mut state, options.max_steps, &mut transcript)?;
        let outcome = transcript.outcome(stop, &state, depth, |bits| word.decode(bits).into())?;
        Ok((Outcome { fallback: engine.fallback().map(str::to_owned), ..outcome }, state.host))
    }

    fn check_arguments(&self, arguments: &[BigInt]) -> Result<()> {
        match self.inputs() {
            needed if needed > arguments.len() => {
                refuse!("the program needs {needed} argument(s) and was given {}", arguments.len())
            }
            _ => Ok(()),
        }
    }
}
