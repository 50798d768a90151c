//! Running, calling and printing a program.

use levin_jit::{Outcome, RunOptions, Status, Task, Word};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyInt, PyTuple};

use crate::errors::Result;
use crate::fields::{Fields, fields};
use crate::integer;
use crate::interrupt::Interrupt;
use crate::keyword::natural;
use crate::machine::Machine;

/// A run of so many steps is over before a thread could start, so it keeps the GIL and ignores Ctrl-C.
const BRIEF_STEPS: u64 = 1 << 12;
/// Compiled code takes about a millisecond for so many.
const BRIEF_COMPILED_STEPS: u64 = 1 << 22;

#[pyclass(module = "levin_jit._native", frozen)]
pub struct Program(pub levin_jit::Program);

#[pymethods]
impl Program {
    #[new]
    fn new(text: &str, machine: &Machine) -> Result<Self> {
        Ok(Self(levin_jit::Program::parse(&machine.inner, text)?))
    }

    /// The default names of the inputs that it needs.
    fn inputs(&self) -> Vec<String> {
        Task::inputs([vec![0; self.0.inputs()]]).input_names()
    }

    fn readable(&self, names: Vec<String>) -> String {
        self.0.readable(&names)
    }

    fn emit(&self, language: &str, names: Vec<String>) -> Result<String> {
        Ok(self.0.emit(language.parse()?, &names))
    }

    #[pyo3(signature = (arguments, big, max_steps = None, backend = None, compile_after = None))]
    fn run<'py>(
        &self,
        py: Python<'py>,
        arguments: &Bound<PyAny>,
        big: bool,
        max_steps: Option<Bound<PyAny>>,
        backend: Option<&str>,
        compile_after: Option<Bound<PyAny>>,
    ) -> Result<Fields<'py>> {
        let (interrupt, defaults) = (Interrupt::default(), RunOptions::default());
        let options = RunOptions {
            backend: backend.map_or(Ok(defaults.backend), str::parse)?,
            compile_after: compile_after
                .map_or(Ok(defaults.compile_after), |steps| natural("compile_after", steps))?,
            max_steps: max_steps.map_or(Ok(defaults.max_steps), |steps| natural("max_steps", steps))?,
            cancel: interrupt.cancel.clone(),
        };
        let arguments = integer::all(arguments)?;
        let method = if big { levin_jit::Program::run_big } else { levin_jit::Program::run };
        let run = |max_steps| method(&self.0, &arguments, &RunOptions { max_steps, ..options.clone() });
        let mut outcome = run(options.max_steps.min(BRIEF_STEPS))?;
        if outcome.status == Status::OutOfSteps && options.max_steps > BRIEF_STEPS {
            outcome = interrupt.run(py, || run(options.max_steps))?;
        }
        let Outcome { status, output, steps, fallback } = outcome;
        Ok(fields!(
            py,
            status = status.name(),
            output = integer::wrap(output),
            steps = steps,
            fallback = fallback
        )?)
    }

    /// As a function of so many arguments.
    fn compile(&self, inputs: usize) -> Result<Function> {
        let options = RunOptions { max_steps: BRIEF_COMPILED_STEPS, ..RunOptions::default() };
        Ok(Function { inner: self.0.compile(&options)?, word: self.0.machine().word(), inputs })
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

/// The quick way to call a program. Whatever is unusual or slow, it leaves to [`Program::run`].
#[pyclass(module = "levin_jit._native", frozen)]
pub struct Function {
    inner: levin_jit::Function,
    word: Word,
    inputs: usize,
}

#[pymethods]
impl Function {
    fn call<'py>(&self, arguments: &Bound<'py, PyTuple>) -> Option<Bound<'py, PyInt>> {
        let mut buffer = [0; 8];
        let words = buffer.get_mut(..self.inputs).filter(|words| words.len() == arguments.len())?;
        for (word, argument) in words.iter_mut().zip(arguments.iter_borrowed()) {
            *word = if self.word.is_signed() {
                argument.extract().ok()?
            } else {
                argument.extract::<u64>().ok()?.cast_signed()
            };
        }
        let (py, value) = (arguments.py(), self.inner.call(words).ok()?.ok()?);
        Some(if self.word.is_signed() {
            PyInt::new(py, value)
        } else {
            PyInt::new(py, value.cast_unsigned())
        })
    }

    /// Takes the words of some rows, which are not empty. Returns the bytes of a word for each row, and the rows that it has left.
    fn map<'py>(
        &self,
        py: Python<'py>,
        rows: PyBuffer<i64>,
    ) -> Result<(Bound<'py, PyByteArray>, Vec<usize>)> {
        let (interrupt, words) = (Interrupt::default(), rows.to_vec(py)?);
        let (mut bytes, mut left) =
            (Vec::with_capacity(words.len() / self.inputs * size_of::<i64>()), Vec::new());
        interrupt.run(py, || {
            let rows = words.chunks_exact(self.inputs).take_while(|_| !interrupt.cancel.is_cancelled());
            for (row, value) in self.inner.map(rows).enumerate() {
                bytes.extend(value?.inspect_err(|_| left.push(row)).unwrap_or_default().to_ne_bytes());
            }
            Ok(())
        })?;
        Ok((PyByteArray::new(py, &bytes), left))
    }
}
