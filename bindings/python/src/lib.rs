//! `levin_jit._native`: the library, on plain Python data. The package around it has the signatures,
//! the defaults and the types of the results.

#![forbid(unsafe_code)]

mod check;
mod checkpoint;
mod collection;
mod errors;
mod fields;
mod induction;
mod integer;
mod interrupt;
mod keyword;
mod learning;
mod machine;
mod prior;
mod program;
mod settings;
mod solve;
mod table;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        checkpoint::Checkpoint,
        collection::Collection,
        errors::InputError,
        induction::{complexity, predict, probability, sample},
        learning::{learn, mine},
        machine::Machine,
        prior::Prior,
        program::{Function, Program},
        solve::solve,
        table::Table,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
