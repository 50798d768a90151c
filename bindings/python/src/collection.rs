//! Sequences to mine, which go to another process as the bytes of a file.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::PathBuf;

use pyo3::prelude::*;

use crate::errors::{Result, located};
use crate::integer;

#[pyclass(module = "levin_jit._native", frozen)]
pub struct Collection {
    pub inner: levin_jit::Collection,
    origin: Origin,
}

enum Origin {
    /// A large file is not kept twice, since most searches send it nowhere.
    File(PathBuf),
    Bytes(Vec<u8>),
}

#[pymethods]
impl Collection {
    #[new]
    fn new(py: Python, bytes: &[u8]) -> Result<Self> {
        let inner = py.detach(|| levin_jit::Collection::read(bytes.into()))?;
        Ok(Self { inner, origin: Origin::Bytes(bytes.into()) })
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> Result<Self> {
        Ok(Self { inner: py.detach(|| levin_jit::Collection::open(&path))?, origin: Origin::File(path) })
    }

    /// Sequences that are known by their places.
    #[staticmethod]
    fn of(sequences: &Bound<PyAny>) -> Result<Self> {
        let mut text = String::new();
        for (place, terms) in sequences.try_iter()?.enumerate() {
            _ = write!(text, "\nsequence{place} ,");
            let locate = |error| located(sequences.py(), error, format_args!("sequence {place}"));
            integer::all(&terms?).map_err(locate)?.iter().for_each(|term| _ = write!(text, "{term},"));
        }
        Self::new(sequences.py(), text.trim_start().as_bytes())
    }

    fn __getnewargs__(&self) -> PyResult<(Cow<'_, [u8]>,)> {
        Ok(match &self.origin {
            Origin::File(path) => (std::fs::read(path)?.into(),),
            Origin::Bytes(bytes) => (bytes.into(),),
        })
    }
}
