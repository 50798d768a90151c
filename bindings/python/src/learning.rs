//! `learn` and `mine`

use levin_jit::{Adaptation, Attempt, Match, Task};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::collection::Collection;
use crate::errors::Result;
use crate::fields::{Fields, each, fields, with_effort};
use crate::machine::Machine;
use crate::prior::Prior;
use crate::program::Program;
use crate::settings::Settings;
use crate::table::Table;

/// Each table comes with what errors call it. A `rate` chooses the address rule.
#[pyfunction]
pub fn learn<'py>(
    tables: Vec<(String, PyRef<Table>)>,
    rate: Option<f64>,
    machine: &Machine,
    keywords: &Bound<'py, PyDict>,
) -> Result<Fields<'py>> {
    let (py, Settings { machine, options, interrupt }) = (keywords.py(), Settings::new(machine, keywords)?);
    let task = |(name, table): &(String, PyRef<Table>)| {
        Task::try_from(&table.inner).map(|task| task.named(name)).map_err(|error| error.in_file(name))
    };
    let tasks = tables.iter().map(task).collect::<levin_jit::Result<Vec<_>>>()?;
    let adaptation = rate.map_or(Adaptation::Contexts, |rate| Adaptation::Addresses { rate });
    let learned = interrupt.run(py, || levin_jit::learn(&machine, &tasks, adaptation, &options))?;
    let attempts = each(learned.tasks.into_iter().zip(tasks).zip(&tables), |((attempt, task), (name, _))| {
        let Attempt { solution, rank, candidates, .. } = attempt;
        fields!(
            py,
            task = name,
            solved = solution.is_some(),
            program = solution.as_ref().map(|solution| Program(solution.program.clone())),
            inputs = task.input_names(),
            bits = solution.map(|solution| solution.bits),
            rank = rank,
            candidates = candidates,
        )
    });
    Ok(with_effort(fields!(py, tasks = attempts?, prior = Prior(learned.prior))?, learned.effort)?)
}

#[pyfunction]
pub fn mine<'py>(
    collection: &Collection,
    machine: &Machine,
    keywords: &Bound<'py, PyDict>,
) -> Result<Fields<'py>> {
    let (py, Settings { machine, options, interrupt }) = (keywords.py(), Settings::new(machine, keywords)?);
    let mut matches = Vec::new();
    let mined = interrupt.run(py, || {
        levin_jit::mine(&machine, &collection.inner, &options, |found| {
            matches.push(found);
            true
        })
    })?;
    let matches = each(matches, |Match { sequence, id, program, offset, exact, solved, bits }| {
        fields!(
            py,
            place = sequence,
            id = id,
            program = Program(program),
            offset = offset,
            exact = exact,
            solved = solved,
            bits = bits,
        )
    });
    Ok(with_effort(fields!(py, matches = matches?, prior = Prior(mined.prior))?, mined.effort)?)
}
