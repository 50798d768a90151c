//! Universal program search.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod backend;
mod cancel;
mod error;
mod export;
mod hash;
mod ir;
mod machine;
mod prior;
mod search;
mod stored;
mod table;
mod task;

pub use backend::{Backend, COMPILE_AFTER, Io, Outcome, RunOptions, Status};
pub use cancel::Cancel;
pub use error::{Error, Place, Result};
pub use export::Language;
pub use machine::{Machine, Program, Word, parse_integer};
pub use num_bigint::BigInt;
pub use prior::Prior;
pub use search::{Ending, MAX_LENGTH, MAX_PHASE, Options, Progress, Report, Search, Solution};
pub use table::{Row, Table};
pub use task::Task;
