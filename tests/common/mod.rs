//! What the integration tests share. Each declares it as `pub mod common`, since none uses all of it.

pub mod built_in;
pub mod functions;
pub mod model;
pub mod random;
pub mod reference;
pub mod tasks;

use levin_jit::{Backend, Machine, Program, RunOptions};

/// Both ways to run a program.
pub const BACKENDS: [Backend; 2] = [Backend::Interpreter, Backend::Jit];

/// Options under which the JIT compiles at once.
pub fn options(backend: Backend, max_steps: u64) -> RunOptions {
    RunOptions { backend, compile_after: 0, max_steps, ..RunOptions::default() }
}

/// A program of a built-in machine.
pub fn program(machine: &str, text: &str) -> Program {
    Program::parse(&Machine::built_in(machine).unwrap(), text).unwrap()
}
