//! A machine that remembers its text, so that it can go to another process.

use std::path::PathBuf;

use levin_jit::files;
use pyo3::prelude::*;

use crate::errors::Result;

/// An instruction set. `Machine(source)` reads the text of a machine file.
#[pyclass(module = "levin_jit", frozen)]
pub struct Machine {
    pub inner: levin_jit::Machine,
    /// The text of its file.
    #[pyo3(get)]
    source: String,
}

#[pymethods]
impl Machine {
    #[new]
    #[pyo3(signature = (source, name = "machine"))]
    fn new(source: String, name: &str) -> Result<Self> {
        Ok(Self { inner: levin_jit::Machine::parse(name, &source)?, source })
    }

    /// A built-in machine, or else a machine file.
    #[staticmethod]
    fn open(name_or_path: PathBuf) -> Result<Self> {
        let inner = levin_jit::Machine::open(&name_or_path)?;
        let built_in =
            levin_jit::Machine::built_in_source(&name_or_path.to_string_lossy()).map(str::to_owned);
        Ok(Self { source: built_in.or_else(|_| files::read(name_or_path))?, inner })
    }

    /// The names that `open` takes in place of a file.
    #[staticmethod]
    fn built_in_names() -> Vec<&'static str> {
        levin_jit::Machine::built_in_names().collect()
    }

    /// The name that it was read under.
    #[getter]
    fn name(&self) -> &str {
        self.inner.name()
    }

    /// The type of its values, such as `i64` or `u32`.
    #[getter]
    fn word(&self) -> String {
        self.inner.word().to_string()
    }

    /// Whether it has an output stream.
    #[getter]
    fn prints(&self) -> bool {
        self.inner.prints()
    }

    /// The names of its instructions.
    #[getter]
    fn instructions(&self) -> Vec<&str> {
        self.inner.instruction_names().collect()
    }

    fn __getnewargs__(&self) -> (&str, &str) {
        (&self.source, self.name())
    }

    fn __repr__(&self) -> String {
        format!("<Machine {}>", self.name())
    }
}
