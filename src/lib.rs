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
mod stored;
mod table;

pub use backend::{Backend, COMPILE_AFTER, Io, Outcome, RunOptions, Status};
pub use cancel::Cancel;
pub use error::{Error, Place, Result};
pub use export::Language;
pub use machine::{Machine, Program, Word, parse_integer};
pub use num_bigint::BigInt;
pub use table::{Row, Table};
