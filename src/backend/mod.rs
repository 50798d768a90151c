//! Backends: the interpreter and the JIT. They run code and know nothing of priors or pruning.

mod arithmetic;
mod big;
pub(crate) mod columns;
mod engine;
mod function;
mod interpreter;
#[cfg_attr(not(feature = "jit"), path = "no_jit.rs")]
mod jit;
pub(crate) mod kernel;
mod meter;
mod run;
mod state;
mod tier;
mod transcript;
pub(crate) mod vector;

pub(crate) use arithmetic::Integers;
#[cfg(test)]
pub(crate) use engine::Sabotage;
pub(crate) use engine::{Engine, Routine};
pub use function::Function;
pub(crate) use interpreter::Watch;
pub(crate) use meter::{MAX_STEPS, Run, Stop, Streams};
pub use run::{Io, Outcome, RunOptions, Status};
pub(crate) use state::State;

/// The default for `compile_after`: a few times the steps that take as long as compiling a small
/// loop, since most loops in a search never run long enough again to repay it.
pub const COMPILE_AFTER: u64 = 1_000_000;

/// What runs programs. The choice never changes a result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Backend {
    /// Native code, wherever compiling it pays.
    #[default]
    Jit,
    /// The interpreter alone.
    Interpreter,
    /// The JIT, with every run of native code replayed on the interpreter.
    Both,
}
