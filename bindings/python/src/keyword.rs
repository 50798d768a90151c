//! One argument, whose errors name it and say what it must be.

use std::time::Duration;

use bytesize::ByteSize;
use levin_jit::MAX_PHASE;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::errors::InputError;

pub const NATURAL: &str = "a whole number from 0 to 2**64 - 1";
pub const POSITIVE: &str = "a whole number from 1 to 2**64 - 1";
pub const TRUTH: &str = "True or False";

pub struct Keyword<'py> {
    pub name: String,
    pub value: Bound<'py, PyAny>,
}

impl<'py> Keyword<'py> {
    pub fn of(arguments: &Bound<'py, PyDict>, name: &str) -> PyResult<Self> {
        Ok(Self { name: name.into(), value: arguments.as_any().get_item(name)? })
    }

    pub fn get<'a, T: FromPyObject<'a, 'py>>(&'a self, wanted: &str) -> PyResult<T> {
        self.value.extract::<T>().map_err(|error| match error.into() {
            error if error.is_instance_of::<PyTypeError>(self.value.py()) => {
                PyTypeError::new_err(self.complaint(wanted))
            }
            _ => InputError::new_err(self.complaint(wanted)),
        })
    }

    pub fn phase(&self) -> PyResult<u32> {
        let wanted = format!("a whole number from 0 to {MAX_PHASE}");
        let phase = Some(self.get(&wanted)?).filter(|&phase| phase <= MAX_PHASE);
        phase.ok_or_else(|| InputError::new_err(self.complaint(&wanted)))
    }

    /// A time that is too long to hold is no limit.
    pub fn time(&self) -> PyResult<Option<Duration>> {
        const WANTED: &str = "a number of seconds";
        match self.get(WANTED)? {
            seconds @ 0.0.. => Ok(Duration::try_from_secs_f64(seconds).ok()),
            _ => Err(InputError::new_err(self.complaint(WANTED))),
        }
    }

    pub fn event(&self) -> PyResult<Py<PyAny>> {
        if !self.value.hasattr("is_set")? {
            return Err(PyTypeError::new_err(self.complaint("a threading.Event or the like")));
        }
        Ok(self.value.clone().unbind())
    }

    pub fn size(&self) -> PyResult<usize> {
        const WANTED: &str = "a number of bytes, or a size such as '2GiB'";
        if !self.value.is_instance_of::<PyString>() {
            return self.get(WANTED);
        }
        let size = self.get::<&str>(WANTED)?.parse().map_err(|_| InputError::new_err(self.complaint(WANTED)));
        size.map(|ByteSize(bytes)| usize::try_from(bytes).unwrap_or(usize::MAX))
    }

    fn complaint(&self, wanted: &str) -> String {
        format!("{} must be {wanted}, not {:?}", self.name, self.value)
    }
}

/// An argument that counts something, with the same errors as an option has.
pub fn natural(name: &str, value: Bound<PyAny>) -> PyResult<u64> {
    Keyword { name: name.into(), value }.get(NATURAL)
}
