//! A Python function as the check of a task.

use std::sync::{Arc, PoisonError, RwLock};

use levin_jit::{Task, Word};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rustc_hash::FxHashMap;

use crate::interrupt::Interrupt;

/// The most verdicts that are remembered, which take about 35 MB.
const MAX_VERDICTS: usize = 1 << 20;

/// Nearly all candidates give one of a few outputs, so nearly all are judged without the GIL.
#[derive(Default)]
struct Verdicts {
    by_inputs: FxHashMap<Box<[i64]>, FxHashMap<i64, bool>>,
    count: usize,
}

impl Verdicts {
    fn get(&self, inputs: &[i64], out: i64) -> Option<bool> {
        self.by_inputs.get(inputs)?.get(&out).copied()
    }

    fn insert(&mut self, inputs: &[i64], out: i64, verdict: bool) {
        if self.count == MAX_VERDICTS {
            *self = Self::default();
        }
        self.count += 1;
        self.by_inputs.entry(inputs.into()).or_default().insert(out, verdict);
    }
}

/// `function(*inputs, out)` must hold on each row. If it raises an exception, that ends the search.
pub fn add(task: Task, function: Arc<Py<PyAny>>, word: Word, interrupt: Interrupt) -> Task {
    let verdicts = RwLock::new(Verdicts::default());
    task.check_each(move |inputs, out, _| {
        if let Some(verdict) = verdicts.read().unwrap_or_else(PoisonError::into_inner).get(inputs, out) {
            return verdict;
        }
        let verdict = interrupt.attach(|py| {
            let arguments = inputs.iter().chain([&out]).map(|bits| word.decode(bits.cast_unsigned()));
            function.call1(py, PyTuple::new(py, arguments.collect::<Vec<_>>())?)?.is_truthy(py)
        });
        let mut verdicts = verdicts.write().unwrap_or_else(PoisonError::into_inner);
        verdict.inspect(|&verdict| verdicts.insert(inputs, out, verdict)).unwrap_or(false)
    })
}
