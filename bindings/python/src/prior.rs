//! A prior, which goes to another process as its text.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::errors::Result;

/// A probability for every program. `Prior(source)` reads the text of a prior file, and `str` gives it back.
#[pyclass(module = "levin_jit", frozen)]
pub struct Prior(pub levin_jit::Prior);

#[pymethods]
impl Prior {
    #[new]
    fn new(source: &str) -> Result<Self> {
        // The uniform prior has no file, and displays as its name.
        Ok(Self(
            levin_jit::Prior::built_in(source).or_else(|_| levin_jit::Prior::parse("the prior", source))?,
        ))
    }

    /// A built-in prior, or else a prior file.
    #[staticmethod]
    fn open(name_or_path: PathBuf) -> Result<Self> {
        Ok(Self(levin_jit::Prior::open(name_or_path)?))
    }

    /// Writes a prior file, whole or not at all. It replaces nothing but another prior.
    fn save(&self, path: PathBuf) -> Result<()> {
        Ok(self.0.save(path)?)
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.__str__(),)
    }

    fn __repr__(&self) -> &str {
        "<Prior>"
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}
