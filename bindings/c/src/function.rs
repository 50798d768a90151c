//! Compiling a program, and calling it.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr::{NonNull, slice_from_raw_parts_mut};

use levin_jit::{BigInt, Function, RunOptions, Status};

use crate::arguments::{answer, array, integers, matrix, required};
use crate::cancel::{LevinCancel, flag};
use crate::error::{LevinError, guard};
use crate::options;
use crate::program::LevinProgram;

/// A compiled program.
pub struct LevinFunction(Function);

/// How a run ended.
#[repr(C)]
pub enum LevinStatus {
    /// The program came to its end.
    Halted,
    /// It overflowed, divided by zero, or left the tape or a function's domain.
    Fault,
    /// It needs more steps than it was given.
    OutOfSteps,
    /// It was cancelled.
    Interrupted,
}

/// What a call gave.
#[repr(C)]
pub struct LevinValue {
    status: LevinStatus,
    /// The value that the program left, or zero if it left none.
    value: i64,
}

/// What a run did. It owns its output.
#[repr(C)]
pub struct LevinOutcome {
    status: LevinStatus,
    /// The values printed, then the one left on the stack if the program halted with one.
    output: *mut i64,
    /// The number of those values.
    count: usize,
    /// The instructions executed.
    steps: u64,
}

impl From<Status> for LevinStatus {
    fn from(status: Status) -> Self {
        match status {
            // Only a host solves, and a machine from C has none.
            Status::Halted | Status::Solved => Self::Halted,
            Status::Fault => Self::Fault,
            Status::OutOfSteps => Self::OutOfSteps,
            Status::Interrupted => Self::Interrupted,
        }
    }
}

impl From<Result<i64, Status>> for LevinValue {
    fn from(result: Result<i64, Status>) -> Self {
        Self { status: result.err().unwrap_or(Status::Halted).into(), value: result.unwrap_or(0) }
    }
}

impl Drop for LevinOutcome {
    fn drop(&mut self) {
        // SAFETY: these are the parts of the box that `levin_function_run` gave to the outcome alone.
        drop(unsafe { Box::from_raw(slice_from_raw_parts_mut(self.output, self.count)) });
    }
}

/// Compiles a program. Each call gets `max_steps`, which may be UINT64_MAX. `backend` and `cancel`
/// are as in `LevinOptions`. The function needs neither the program nor the flag to stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_program_compile(
    program: Option<&LevinProgram>,
    backend: *const c_char,
    max_steps: u64,
    cancel: Option<&LevinCancel>,
    out: Option<&mut MaybeUninit<Box<LevinFunction>>>,
) -> Option<Box<LevinError>> {
    answer(out, || {
        // SAFETY: the caller passes text or null.
        let backend = unsafe { options::backend(backend) }?;
        let options = RunOptions { backend, max_steps, cancel: flag(cancel), ..RunOptions::default() };
        Ok(Box::new(LevinFunction(required("program", program)?.0.compile(&options)?)))
    })
}

/// Calls a program that does not print. A fault is a status, and no error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_function_call(
    function: Option<&LevinFunction>,
    arguments: *const i64,
    count: usize,
    out: Option<&mut MaybeUninit<LevinValue>>,
) -> Option<Box<LevinError>> {
    answer(out, || {
        // SAFETY: the caller passes so many arguments.
        let arguments = unsafe { array("arguments", arguments, count) }?;
        Ok(required("function", function)?.0.call(arguments)?.into())
    })
}

/// Calls it on each row of `arguments`, which are stored row by row. `out` has room for `rows`
/// values, and after an error it holds those of the rows before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_function_map(
    function: Option<&LevinFunction>,
    arguments: *const i64,
    rows: usize,
    columns: usize,
    out: *mut LevinValue,
) -> Option<Box<LevinError>> {
    guard(|| {
        // SAFETY: the caller passes so many rows and columns.
        let arguments = unsafe { matrix("arguments", arguments, rows, columns) }?;
        for (row, result) in required("function", function)?.0.map(arguments).enumerate() {
            // SAFETY: the caller has room for a value for each row, apart from the arguments.
            unsafe { required("out", NonNull::new(out))?.add(row).write(result?.into()) }
        }
        Ok(())
    })
}

/// Runs any program, collects its output and counts its steps. The arguments are also its input stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_function_run(
    function: Option<&LevinFunction>,
    arguments: *const i64,
    count: usize,
    out: Option<&mut MaybeUninit<Box<LevinOutcome>>>,
) -> Option<Box<LevinError>> {
    answer(out, || {
        let function = &required("function", function)?.0;
        // SAFETY: the caller passes so many arguments.
        let arguments = unsafe { array("arguments", arguments, count) }?;
        let outcome = function.run(&integers(function.program().machine(), arguments))?;
        let word = |value: &BigInt| i128::try_from(value).expect("a word has 64 bits") as i64;
        let output = Box::into_raw(outcome.output.iter().map(word).collect::<Box<[_]>>());
        let (status, steps) = (outcome.status.into(), outcome.steps);
        Ok(Box::new(LevinOutcome { status, output: output.cast(), count: output.len(), steps }))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn levin_outcome_free(outcome: Option<Box<LevinOutcome>>) {
    drop(outcome);
}

#[unsafe(no_mangle)]
pub extern "C" fn levin_function_free(function: Option<Box<LevinFunction>>) {
    drop(function);
}
