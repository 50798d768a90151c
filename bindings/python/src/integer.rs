//! Integers of any size. PyO3's own conversion is for an older `num-bigint`.

use levin_jit::BigInt;
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyFloat, PyInt};

use crate::errors::InputError;

/// The bits of precision in NumPy's `float16`.
const HALF_DIGITS: u32 = 11;

pub struct Integer(pub BigInt);

pub fn wrap(values: impl IntoIterator<Item = BigInt>) -> Vec<Integer> {
    values.into_iter().map(Integer).collect()
}

/// The integers of any iterable.
pub fn all(values: &Bound<PyAny>) -> PyResult<Vec<BigInt>> {
    values.try_iter()?.map(|value| read(&value?)).collect()
}

/// Takes an `int`, a float that holds one exactly, or NumPy's kinds of those.
pub fn read(object: &Bound<PyAny>) -> PyResult<BigInt> {
    let py = object.py();
    if let Ok(float) = object.cast::<PyFloat>() {
        return of_float(object, float.value(), f64::MANTISSA_DIGITS);
    }
    if let Ok(small) = object.extract::<i64>() {
        return Ok(small.into());
    }
    if let Ok(int) = object.cast::<PyInt>() {
        let length = int.call_method0("bit_length")?.extract::<usize>()? / 8 + 1;
        let signed = [("signed", true)].into_py_dict(py)?;
        let bytes = int.call_method("to_bytes", (length, "little"), Some(&signed))?;
        return Ok(BigInt::from_signed_bytes_le(bytes.cast::<PyBytes>()?.as_bytes()));
    }
    let is_scalar = object.getattr(intern!(py, "ndim")).is_ok_and(|axes| axes.eq(0).unwrap_or(false));
    match object.call_method0(intern!(py, "item")) {
        Ok(item) if is_scalar && item.is_instance_of::<PyInt>() => read(&item),
        Ok(item) if is_scalar && item.is_instance_of::<PyFloat>() => {
            let digits = match object.getattr(intern!(py, "itemsize"))?.extract::<usize>()? {
                2 => HALF_DIGITS,
                4 => f32::MANTISSA_DIGITS,
                _ => f64::MANTISSA_DIGITS,
            };
            of_float(object, item.extract()?, digits)
        }
        _ => Err(PyTypeError::new_err(format!("an integer is needed, not {}", object.get_type().name()?))),
    }
}

/// From 2^`digits` on, a float may be the rounding of several integers.
fn of_float(object: &Bound<PyAny>, value: f64, digits: u32) -> PyResult<BigInt> {
    match value {
        value if value.fract() != 0.0 => Err(InputError::new_err(format!("{object} is not an integer"))),
        value if value.abs() < f64::from(digits).exp2() => Ok((value as i64).into()),
        _ => Err(InputError::new_err(format!("the float {object} may have been rounded; give an int"))),
    }
}

impl<'py> IntoPyObject<'py> for Integer {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if let Ok(small) = i64::try_from(&self.0) {
            return Ok(PyInt::new(py, small).into_any());
        }
        let signed = [("signed", true)].into_py_dict(py)?;
        py.get_type::<PyInt>().call_method(
            "from_bytes",
            (self.0.to_signed_bytes_le(), "little"),
            Some(&signed),
        )
    }
}
