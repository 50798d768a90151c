//! Long work without the GIL, which Ctrl-C can still end.

use std::any::Any;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use levin_jit::Cancel;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::Result;

/// How often Python is asked whether to stop.
const PATIENCE: Duration = Duration::from_millis(25);
/// That of a main thread, on which the command calls the library.
const STACK_BYTES: usize = 8 << 20;

/// Stops some work, perhaps with an exception. Its clones share it.
#[derive(Clone, Default)]
pub struct Interrupt {
    pub cancel: Cancel,
    exception: Arc<OnceLock<PyErr>>,
    /// Something like a `threading.Event`, which stops the work without an exception.
    event: Option<Arc<Py<PyAny>>>,
}

impl Interrupt {
    pub fn watch(&mut self, event: Py<PyAny>) {
        self.event = Some(Arc::new(event));
    }

    /// Runs Python code for the work. An exception stops the work, and no more code is run for it.
    pub fn attach<T>(&self, code: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
        let raise = |exception| {
            self.exception.get_or_init(|| exception);
            self.cancel.cancel();
        };
        if self.exception.get().is_some() {
            return None;
        }
        Python::try_attach(|py| code(py).map_err(raise).ok()).flatten()
    }

    /// Does the work on another thread, because only this one can run Python's signal handlers.
    pub fn run<T: Send>(&self, py: Python, work: impl FnOnce() -> levin_jit::Result<T> + Send) -> Result<T> {
        self.poll();
        let outcome = py.detach(|| {
            thread::scope(|scope| {
                let (is_working, ended) = mpsc::channel::<()>();
                let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                    let _until_it_ends = is_working;
                    work()
                })?;
                while ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                    self.poll();
                }
                worker.join().map_err(|panic| bug(&*panic))
            })
        });
        match self.exception.get() {
            Some(exception) => Err(exception.clone_ref(py).into()),
            None => Ok(outcome??),
        }
    }

    fn poll(&self) {
        let is_set = self.attach(|py| {
            py.check_signals()?;
            self.event.as_ref().map_or(Ok(false), |event| event.call_method0(py, "is_set")?.is_truthy(py))
        });
        if is_set == Some(true) {
            self.cancel.cancel();
        }
    }
}

/// PyO3's own exception for a panic escapes `except Exception`, and cannot come back from another process.
fn bug(panic: &(dyn Any + Send)) -> PyErr {
    let message =
        panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    PyRuntimeError::new_err(format!("levin has a bug; please report this: {}", message.unwrap_or("a panic")))
}
