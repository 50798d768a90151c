//! Results as dictionaries, whose keys are those of the command's JSON.

use levin_jit::{Effort, Ending};
use pyo3::prelude::*;
use pyo3::types::PyDict;

pub type Fields<'py> = Bound<'py, PyDict>;

/// `fields!(py, a = 1, b = 2)` is a `PyResult` of `{"a": 1, "b": 2}`.
macro_rules! fields {
    ($py:expr, $($name:ident = $value:expr),+ $(,)?) => {{
        let fields = pyo3::types::PyDict::new($py);
        $(fields.set_item(pyo3::intern!($py, stringify!($name)), $value)?;)+
        PyResult::Ok(fields)
    }};
}
pub(crate) use fields;

/// Converts each item, or stops at the first that fails.
pub fn each<T, U>(
    items: impl IntoIterator<Item = T>,
    convert: impl FnMut(T) -> PyResult<U>,
) -> PyResult<Vec<U>> {
    items.into_iter().map(convert).collect()
}

/// Adds the fields that say how far a search went.
pub fn with_effort<'py>(fields: Fields<'py>, effort: Effort) -> PyResult<Fields<'py>> {
    let Effort { ending, phase, candidates, elapsed, fallback } = effort;
    let more = fields!(
        fields.py(),
        // Only the package's driver of executors asks for a pause, and it must tell that from a limit.
        status = if ending == Ending::Paused { "paused" } else { ending.name() },
        phase = phase,
        candidates = candidates,
        seconds = elapsed.as_secs_f64(),
        fallback = fallback,
    )?;
    fields.update(more.as_mapping())?;
    Ok(fields)
}
