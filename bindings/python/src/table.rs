//! A table, which goes to another process as its values.

use std::path::PathBuf;

use levin_jit::{BigInt, Error, Row, Task};
use pyo3::prelude::*;

use crate::errors::{Result, located};
use crate::integer::{self, Integer};

#[pyclass(module = "levin_jit._native", frozen)]
pub struct Table {
    pub inner: levin_jit::Table,
    path: Option<PathBuf>,
}

#[pymethods]
impl Table {
    /// A cell that is `None` is a `?`. Columns that come after the `names` get the default ones.
    #[new]
    fn new(rows: &Bound<PyAny>, mut names: Vec<String>) -> Result<Self> {
        let row = |(row, number): (PyResult<Bound<PyAny>>, usize)| cells(&row?, number);
        let mut inner =
            levin_jit::Table::new(rows.try_iter()?.zip(1..).map(row).collect::<PyResult<Vec<_>>>()?)?;
        if let Some((_, name)) = names.iter().enumerate().find(|&(place, name)| names[..place].contains(name))
        {
            return Err(Error::input(format!("two columns are called `{name}`")).into());
        }
        names.truncate(inner.columns.len());
        for mut name in inner.columns.split_off(names.len()) {
            while names.contains(&name) {
                name.push('_');
            }
            names.push(name);
        }
        inner.columns = names;
        Ok(Self { inner, path: None })
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> Result<Self> {
        Ok(Self { inner: py.detach(|| levin_jit::Table::open(&path))?, path: Some(path) })
    }

    fn __getnewargs__(&self) -> (Vec<Vec<Option<Integer>>>, &[String]) {
        let cells = |row: &Row| row.cells.iter().map(|cell| cell.clone().map(Integer)).collect();
        (self.inner.rows.iter().map(cells).collect(), &self.inner.columns)
    }
}

fn cells(row: &Bound<PyAny>, number: usize) -> PyResult<Vec<Option<BigInt>>> {
    let cell = |cell: Bound<PyAny>| if cell.is_none() { Ok(None) } else { integer::read(&cell).map(Some) };
    let locate =
        |column: usize, error| located(row.py(), error, format_args!("row {number}, column {column}"));
    row.try_iter()?
        .zip(1..)
        .map(|(each, column)| cell(each?).map_err(|error| locate(column, error)))
        .collect()
}

impl Table {
    /// Gives an error the name of the file, if there is one.
    pub fn locate(&self, error: Error) -> Error {
        self.path.iter().map(|path| path.display()).fold(error, Error::in_file)
    }

    /// Likewise the errors that a task will cause.
    pub fn label(&self, task: Task) -> Task {
        self.path.iter().map(|path| path.to_string_lossy()).fold(task, Task::named)
    }
}
