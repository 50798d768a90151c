//! What the fuzz targets share.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::time::Duration;

use levin_jit::{Backend, BigInt, Error, Language, Machine, Options, Program, RunOptions, Search, Task};

/// Every built-in machine, `int` first.
pub static MACHINES: LazyLock<Vec<Machine>> =
    LazyLock::new(|| Machine::built_in_names().map(|name| Machine::built_in(name).unwrap()).collect());

/// A task that is just beyond a tiny search.
pub fn task() -> Task {
    Task::examples([([1], 3), ([2], 7), ([3], 13), ([4], 21), ([6], 43)])
}

/// The options of a search that ends in milliseconds.
pub fn tiny() -> Options {
    Options {
        max_phase: 10,
        time: Some(Duration::from_millis(100)),
        threads: Some(NonZeroUsize::MIN),
        backend: Backend::Interpreter,
        strict: true,
        memory: 1 << 20,
        ..Options::default()
    }
}

/// A call may refuse its input, but must not panic or find the backends at odds.
pub fn may_refuse<T>(result: Result<T, Error>) {
    if let Err(error @ Error::Disagreement(_)) = result {
        panic!("{error}");
    }
}

/// Runs a search that [may refuse](may_refuse).
pub fn search(machine: &Machine, task: &Task, options: Options) {
    may_refuse(Search::new(machine, task, options).and_then(|search| search.run()));
}

/// A program reads back from its own text, and can be run and written out.
pub fn exercise(program: &Program) {
    let text = program.to_string();
    assert_eq!(Program::parse(program.machine(), &text).unwrap().to_string(), text);
    let options = RunOptions { backend: Backend::Interpreter, max_steps: 1000, ..RunOptions::default() };
    program.run(&[3, 0, 1, 255, 7, 2, 64, 5].map(BigInt::from), &options).unwrap();
    program.readable(&[]);
    for language in [Language::Python, Language::Rust, Language::C] {
        program.emit(language, &[]);
    }
}
