//! The library's errors as Python's exceptions.

use std::fmt::Display;
use std::io;

use levin_jit::Error;
use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    levin_jit,
    InputError,
    PyValueError,
    "A value, a file's contents or an option is wrong."
);

/// An exception, into which `?` also turns an error of the library.
pub struct Raised(PyErr);

pub type Result<T> = std::result::Result<T, Raised>;

impl From<Error> for Raised {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error {
            Error::Input { .. } => InputError::new_err(message),
            Error::File { kind, .. } => io::Error::new(kind, message).into(),
            Error::Disagreement(_) => PyRuntimeError::new_err(message),
        })
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Raised> for PyErr {
    fn from(Raised(error): Raised) -> Self {
        error
    }
}

/// Says where in some data a value is wrong. Any other exception is the user's own, and stays as it is.
pub fn located(py: Python, error: PyErr, place: impl Display) -> PyErr {
    let kind = error.get_type(py);
    if kind.is(py.get_type::<InputError>()) || kind.is(py.get_type::<PyTypeError>()) {
        PyErr::from_type(kind, format!("{place}: {}", error.value(py)))
    } else {
        error
    }
}
