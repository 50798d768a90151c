//! Universal program search: the simplest fast program that fits some examples, by Levin search.
//!
//! ```
//! use levin_jit::{Machine, Options, Search, Task};
//!
//! let task = Task::examples([([0], 1), ([1], 1), ([2], 2), ([3], 6), ([4], 24), ([5], 120)]);
//! let report = Search::new(&Machine::built_in("int")?, &task, Options::default())?.run()?;
//! let program = report.solution.expect("factorial is easy").program;
//! assert_eq!(program.to_string(), "1 x times i mul end");
//! assert_eq!(program.run(&[10.into()], &Default::default())?.output, [3_628_800.into()]);
//! # Ok::<(), levin_jit::Error>(())
//! ```

#![forbid(unsafe_code)]
#![deny(missing_docs)]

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
