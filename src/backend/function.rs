//! A program that is compiled once and called many times.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use num_bigint::BigInt;

use super::run::{check_arguments, conclude};
use super::transcript::Transcript;
use super::{Backend, Engine, Io, Outcome, Routine, RunOptions, State, Status};
use crate::error::refuse;
use crate::ir::Inst;
use crate::machine::HostState;
use crate::{Program, Result};

/// A compiled [`Program`]. Any number of threads may call it at once, and dropping it frees its code.
///
/// ```
/// use levin_jit::{Machine, Program, RunOptions, Status};
///
/// let program = Program::parse(&Machine::built_in("int")?, "1 x times i mul end")?;
/// let factorial = program.compile(&RunOptions::default())?;
/// assert_eq!(factorial.call(&[10])?, Ok(3_628_800));
/// assert_eq!(factorial.call(&[21])?, Err(Status::Fault)); // It overflows.
/// assert!(factorial.call(&[]).is_err());
///
/// let values = factorial.map([[3], [4], [5]]).collect::<Result<Vec<_>, _>>()?;
/// assert_eq!(values, [Ok(6), Ok(24), Ok(120)]);
/// # Ok::<(), levin_jit::Error>(())
/// ```
pub struct Function {
    program: Program,
    options: RunOptions,
    engine: Engine,
    routine: Routine,
    /// How many arguments it needs, and how many values it leaves.
    inputs: usize,
    depth: usize,
    prints: bool,
    /// The memory of calls that have returned.
    spare: Mutex<Vec<Scratch>>,
}

/// The memory of one call.
struct Scratch {
    arguments: Vec<u64>,
    start: Box<State>,
    state: Box<State>,
}

impl Program {
    /// Compiles the program now, whatever `compile_after` says. The other options apply to each call.
    pub fn compile(&self, options: &RunOptions) -> Result<Function> {
        let function = Function::new(self, &RunOptions { compile_after: 0, ..options.clone() });
        function.engine.prepare(&function.routine);
        Ok(function)
    }
}

impl Function {
    /// Lowers a program, and leaves it to the engine when to compile it.
    pub(crate) fn new(program: &Program, options: &RunOptions) -> Self {
        let compile_after = if options.backend == Backend::Both { 0 } else { options.compile_after };
        let (routine, depth) = program.routine();
        Self {
            program: program.clone(),
            options: options.clone(),
            engine: Engine::new(program.machine().word(), options.backend, compile_after, 0),
            inputs: program.inputs(),
            depth,
            prints: routine.code.insts.iter().any(|inst| matches!(inst, Inst::Print { .. })),
            routine,
            spare: Mutex::default(),
        }
    }

    pub(crate) fn limit_steps(&mut self, max_steps: u64) {
        self.options.max_steps = max_steps;
    }

    /// The program that was compiled.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Why the interpreter stands in for the JIT, if it does.
    pub fn fallback(&self) -> Option<&str> {
        self.engine.fallback()
    }

    /// The value that the program leaves, or else how it ended. Where the word is `u64`, an `i64`
    /// holds its bits. Calls reuse their memory, so only a machine's [`Host`](crate::Host) allocates.
    ///
    /// # Errors
    /// If an argument is missing or does not fit the word, or if the program prints: [`run`](Self::run) is for those.
    pub fn call(&self, arguments: &[i64]) -> Result<std::result::Result<i64, Status>> {
        self.with_scratch(|scratch| self.call_in(scratch, arguments))
    }

    /// [Calls](Self::call) the function on each row. It has memory of its own, and so takes no lock.
    pub fn map(
        &self,
        rows: impl IntoIterator<Item: AsRef<[i64]>>,
    ) -> impl Iterator<Item = Result<std::result::Result<i64, Status>>> {
        let mut scratch = self.scratch();
        rows.into_iter().map(move |row| self.call_in(&mut scratch, row.as_ref()))
    }

    /// Like [`Program::run`]: it also collects what is printed, and counts the steps.
    pub fn run(&self, arguments: &[BigInt]) -> Result<Outcome> {
        Ok(self.run_on(arguments, None)?.0)
    }

    pub(super) fn run_on(
        &self,
        arguments: &[BigInt],
        io: Option<&mut dyn Io>,
    ) -> Result<(Outcome, Option<HostState>)> {
        let word = self.program.machine().word();
        self.with_scratch(|scratch| {
            scratch.arguments = arguments.iter().map(|value| word.fit(value)).collect::<Result<_>>()?;
            let (output, status) =
                self.execute(scratch, io, |transcript, status, left| Ok((transcript.output(left)?, status)))?;
            let outcome = Outcome {
                status,
                output: output.into_iter().map(|bits| word.decode(bits).into()).collect(),
                steps: scratch.state.steps,
                fallback: self.fallback().map(str::to_owned),
            };
            Ok((outcome, scratch.state.host.take()))
        })
    }

    fn call_in(&self, scratch: &mut Scratch, arguments: &[i64]) -> Result<std::result::Result<i64, Status>> {
        if self.prints {
            refuse!("the program prints, so it must be run rather than called");
        }
        let word = self.program.machine().word();
        scratch.arguments.clear();
        for &value in arguments {
            let bits = value.cast_unsigned();
            scratch.arguments.push(if bits <= word.mask() { bits } else { word.fit(&value.into())? });
        }
        self.execute(scratch, None, |_, status, left| {
            Ok(left.first().map(|bits| bits.cast_signed()).ok_or(status))
        })
    }

    /// Runs on the arguments in `scratch`, and hands `finish` the streams, the status and the values left.
    #[inline]
    fn execute<T>(
        &self,
        Scratch { arguments, start, state }: &mut Scratch,
        io: Option<&mut dyn Io>,
        finish: impl FnOnce(Transcript<u64>, Status, &[u64]) -> Result<T>,
    ) -> Result<T> {
        check_arguments(self.inputs, arguments.len())?;
        start.set_inputs(arguments);
        start.start_host(self.program.machine(), arguments);
        let mut transcript = Transcript::new(arguments, io, &self.options.cancel);
        let stop = self.engine.run(&self.routine, start, state, self.options.max_steps, &mut transcript)?;
        let (status, left) = conclude(stop, state, self.depth);
        finish(transcript, status, left)
    }

    #[inline]
    fn with_scratch<T>(&self, work: impl FnOnce(&mut Scratch) -> T) -> T {
        let spare = self.spare().pop();
        let mut scratch = spare.unwrap_or_else(|| self.scratch());
        let result = work(&mut scratch);
        self.spare().push(scratch);
        result
    }

    fn spare(&self) -> MutexGuard<'_, Vec<Scratch>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn scratch(&self) -> Scratch {
        let start = Box::new(State::new(self.program.machine().tape, usize::MAX, &[]));
        Scratch { arguments: Vec::new(), state: start.clone(), start }
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Function").field(&self.program.to_string()).finish()
    }
}
