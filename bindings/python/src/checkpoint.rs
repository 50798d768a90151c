//! A checkpoint, which goes to another process as its text.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::errors::Result;

#[pyclass(module = "levin_jit._native", frozen)]
pub struct Checkpoint(pub levin_jit::Checkpoint);

#[pymethods]
impl Checkpoint {
    #[new]
    #[pyo3(signature = (text = None))]
    fn new(text: Option<&str>) -> Result<Self> {
        Ok(Self(text.map(levin_jit::Checkpoint::parse).transpose()?.unwrap_or_default()))
    }

    #[staticmethod]
    fn open(path: PathBuf) -> Result<Self> {
        Ok(Self(levin_jit::Checkpoint::open(path)?))
    }

    fn merge(&self, py: Python, texts: Vec<String>) -> Result<()> {
        py.detach(|| {
            let shards = texts.iter().map(|text| levin_jit::Checkpoint::parse(text));
            Ok(self.0.merge(&shards.collect::<levin_jit::Result<Vec<_>>>()?)?)
        })
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}
