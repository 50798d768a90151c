//! Universal program search: the simplest fast program that fits some examples, by Levin search.
//!
//! A [`Machine`] is an instruction set, and a [`Task`] says what a program must do. A [`Search`] of
//! the two gives a [`Report`], whose [`Program`] can be compiled once into a [`Function`] and called.
//!
//! ```
//! use levin_jit::{Machine, Options, RunOptions, Search, Task};
//!
//! let task = Task::examples([([0], 1), ([1], 1), ([2], 2), ([3], 6), ([4], 24), ([5], 120)]);
//! let report = Search::new(&Machine::built_in("int")?, &task, Options::default())?.run()?;
//! let program = report.solution.expect("factorial is easy").program;
//! assert_eq!(program.to_string(), "1 x times i mul end");
//!
//! let factorial = program.compile(&RunOptions::default())?;
//! assert_eq!(factorial.call(&[10])?, Ok(3_628_800));
//! # Ok::<(), levin_jit::Error>(())
//! ```
//!
//! # Progress and cancellation
//!
//! A search blocks its caller. An [`Observer`] is told how far it has come, and a [`Cancel`] stops it
//! from any thread.
//!
//! ```
//! use std::{sync::mpsc, thread};
//! use levin_jit::{Cancel, Ending, Event, Machine, Observer, Options, Search, Task};
//!
//! let (cancel, (sender, phases)) = (Cancel::default(), mpsc::channel());
//! let observer = Observer::new(move |event| {
//!     if let Event::Progress(progress) = event {
//!         _ = sender.send(progress.phase);
//!     }
//! });
//! let noise = Task::examples([([3], 7919), ([4], 104_729), ([5], 1223), ([6], 90_001)]);
//! let options = Options { observer, cancel: cancel.clone(), strict: true, ..Options::default() };
//! let search = Search::new(&Machine::built_in("int")?, &noise, options)?;
//! let running = thread::spawn(move || search.run());
//!
//! phases.iter().find(|&phase| phase >= 12);
//! cancel.cancel();
//! assert_eq!(running.join().unwrap()?.ending, Ending::Interrupted);
//! # Ok::<(), levin_jit::Error>(())
//! ```
//!
//! # Errors
//!
//! An [`Error`] means that a call could not do its work. To find nothing is an [`Ending`], and a
//! program's fault is a [`Status`].
//!
//! ```
//! use levin_jit::{Error, Machine};
//!
//! let Err(Error::Input { place, .. }) = Machine::parse("mine.toml", "format = 1\nword =") else {
//!     panic!("the word is missing");
//! };
//! assert_eq!((place.file.as_deref(), place.line), (Some("mine.toml"), Some(2)));
//! ```
//!
//! # What else there is
//!
//! | To | Use |
//! |---|---|
//! | judge outputs by a closure | [`Task::check_each`], [`Task::check_all`] |
//! | give a machine instructions of your own | [`Machine::parse`], [`Host`] |
//! | turn a program into source code | [`Program::emit`] |
//! | resume a search, or split it between machines | [`Checkpoint`], [`Shard`] |
//! | weigh all the programs that fit | [`predict`], [`probability`], [`complexity`], [`sample`] |
//! | solve many tasks | [`learn`], [`mine`] |
//!
//! # In your process
//!
//! The library does not print, exit, read the environment or handle signals. Searches share nothing
//! but a few constant tables, and their threads have ended by the time that they return. A panic
//! in one of your callbacks stops the work and unwinds to the caller, from generated code too.
//!
//! # Features
//!
//! Both are on by default. A library wants `default-features = false, features = ["jit"]`.
//!
//! - `jit`: native code, through Cranelift. Without it, the interpreter gives the same results.
//! - `cli`: the `levin` command.

#![forbid(unsafe_code)]
#![deny(missing_docs, clippy::print_stdout, clippy::print_stderr, clippy::dbg_macro, clippy::exit)]

mod backend;
mod cancel;
mod checkpoint;
mod error;
mod export;
pub mod files;
mod hash;
mod induction;
mod ir;
mod machine;
mod names;
mod prior;
mod search;
mod stored;
mod table;
mod task;

pub use backend::{Backend, COMPILE_AFTER, Function, Io, Outcome, RunOptions, Status};
pub use cancel::Cancel;
pub use checkpoint::{Checkpoint, Shard};
pub use error::{Error, Place, Result};
pub use export::Language;
pub use induction::{
    Attempt, Bounds, Complexity, Continuation, Contribution, Effort, Estimate, Forecast, Fraction, Learned,
    Match, Mined, Query, Rule, Sample, Sampling, complexity, learn, mine, predict, probability, sample,
};
pub use machine::{Host, Machine, Program, Reply, Word, parse_integer};
pub use num_bigint::BigInt;
pub use prior::{Adaptation, Prior};
pub use search::{
    Ending, Event, MAX_LENGTH, MAX_PHASE, NearMiss, Observer, Options, Progress, Report, Rival, Search,
    Solution,
};
pub use table::{Collection, Row, Table, Terms, parse_strings, parse_symbols};
pub use task::{Marks, Miss, Steps, Task};
