//! `solve`

use std::sync::Arc;

use levin_jit::{Effort, Marks, Miss, NearMiss, Report, Rival, Search, Solution, Task};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::check;
use crate::errors::Result;
use crate::fields::{Fields, each, fields, with_effort};
use crate::integer::{self, Integer};
use crate::keyword::{Keyword, TRUTH};
use crate::machine::Machine;
use crate::program::Program;
use crate::settings::Settings;
use crate::table::Table;

/// The arguments of the package's `solve` that say what is to be done with a table.
struct Examples {
    table: Py<Table>,
    test: Option<Py<Table>>,
    inputs: Vec<String>,
    target: Option<String>,
    /// Whether the last column is the target even under a condition.
    ends_with_target: bool,
    check: Option<Check>,
    distinct: bool,
    maximize: Option<String>,
    minimize: Option<String>,
    template: Option<String>,
    whole_domain: bool,
}

enum Check {
    Expression(String),
    Function(Arc<Py<PyAny>>),
}

/// A task, and what else is to be told of its answer.
#[derive(Default)]
struct Posed {
    task: Task,
    target: Option<String>,
    held_back: Option<Task>,
    lists_outputs: bool,
}

fn pose(question: &Bound<PyDict>, settings: &Settings) -> Result<Posed> {
    let Some(output) = question.get_item("output")? else {
        return Ok(Examples::new(question)?.pose(settings)?);
    };
    let values = integer::all(&output)?;
    let task = if Keyword::of(question, "prefix")?.get(TRUTH)? {
        Task::prefix(values)
    } else {
        Task::output(values)
    };
    Ok(Posed { task, ..Posed::default() })
}

impl Examples {
    fn new(question: &Bound<PyDict>) -> PyResult<Self> {
        let argument = |name| Keyword::of(question, name);
        let check = match argument("check")? {
            check if check.value.is_callable() => Some(Check::Function(check.value.unbind().into())),
            check => check.get::<Option<_>>("an expression or a function")?.map(Check::Expression),
        };
        Ok(Self {
            table: argument("table")?.get("a table")?,
            test: argument("test")?.get("a table")?,
            inputs: argument("inputs")?.get::<Option<_>>("a list of names")?.unwrap_or_default(),
            target: argument("target")?.get("a name")?,
            ends_with_target: argument("ends_with_target")?.get(TRUTH)?,
            check,
            distinct: argument("distinct")?.get(TRUTH)?,
            maximize: argument("maximize")?.get("an expression")?,
            minimize: argument("minimize")?.get("an expression")?,
            template: argument("template")?.get("an expression")?,
            whole_domain: argument("whole_domain")?.get(TRUTH)?,
        })
    }

    fn pose(&self, settings: &Settings) -> levin_jit::Result<Posed> {
        let table = self.table.get();
        let has_conditions =
            self.distinct || self.check.is_some() || self.maximize.is_some() || self.minimize.is_some();
        let conditions_stand_in = has_conditions && !self.ends_with_target;
        let tasks =
            Task::for_targets(&table.inner, &self.inputs, self.target.as_slice(), conditions_stand_in);
        let (target, task) = tasks.map_err(|error| table.locate(error))?.swap_remove(0);
        let held_back = self.test.as_ref().map(Py::get).map(|test| {
            let rows = test.inner.clone().named_like(&table.inner);
            let task = Task::from_table(&rows, &task.input_names(), target.as_deref());
            task.map(|task| self.with_conditions(task, settings)).map_err(|error| test.locate(error))
        });
        let held_back = held_back.transpose()?;
        let column = table.inner.columns.iter().position(|name| Some(name) == target.as_ref());
        let is_open =
            column.is_some_and(|column| table.inner.rows.iter().any(|row| row.cells[column].is_none()));
        let task = table.label(self.with_conditions(task, settings));
        Ok(Posed { task, target, held_back, lists_outputs: has_conditions || is_open })
    }

    fn with_conditions(&self, task: Task, settings: &Settings) -> Task {
        let task = match &self.check {
            Some(Check::Expression(expression)) => task.check(expression),
            Some(Check::Function(function)) => {
                check::add(task, function.clone(), settings.machine.word(), settings.interrupt.clone())
            }
            None => task,
        };
        let task = self.minimize.iter().fold(self.maximize.iter().fold(task, Task::maximize), Task::minimize);
        let task =
            self.template.iter().fold(if self.distinct { task.distinct() } else { task }, Task::template);
        if self.whole_domain { task.whole_domain() } else { task }
    }
}

#[pyfunction]
pub fn solve<'py>(
    question: &Bound<PyDict>,
    machine: &Machine,
    keywords: &Bound<'py, PyDict>,
) -> Result<Fields<'py>> {
    let (py, settings) = (keywords.py(), Settings::new(machine, keywords)?);
    let Posed { task, target, held_back, lists_outputs } = pose(question, &settings)?;
    let Settings { machine, options, interrupt } = settings;
    let (report, outputs, marks) = interrupt.run(py, || {
        let report = Search::new(&machine, &task, options)?.run()?;
        let outputs = lists_outputs.then(|| report.outputs(&task)).flatten();
        let marks = held_back.map_or(Ok(None), |task| report.marks(&task))?;
        Ok((report, outputs, marks))
    })?;
    let Report { ending, solution, near_miss, rivals, phase, candidates, elapsed, fallback, .. } = report;
    let solution = solution.as_ref();
    let fields = fields!(
        py,
        program = solution.map(|solution| Program(solution.program.clone())),
        length = solution.map(|solution| solution.program.length()),
        bits = solution.map(|solution| solution.bits),
        steps = solution.map(|solution| solution.steps),
        kt = solution.map(|solution| solution.kt),
        explained_bits = solution.map(|solution| solution.explained_bits),
        support = solution.map(Solution::support),
        first_in_order = solution.map(|solution| solution.first_in_order),
        score = solution.and_then(|solution| solution.score),
        inputs = task.input_names(),
        target = target,
        outputs = outputs.map(|outputs| outputs.into_iter().map(|out| out.map(Integer)).collect::<Vec<_>>()),
        near_miss = near_miss.map(|near| of_near_miss(py, near)).transpose()?,
        rivals = each(rivals, |rival| of_rival(py, rival))?,
        test = marks.map(|marks| of_marks(py, marks)).transpose()?,
    )?;
    Ok(with_effort(fields, Effort { ending, phase, candidates, elapsed, fallback })?)
}

fn of_near_miss(py: Python, NearMiss { program, bits, misses }: NearMiss) -> PyResult<Fields> {
    let (lines, expected) = of_misses(misses);
    fields!(py, program = Program(program), bits = bits, lines = lines, expected = expected)
}

fn of_rival(py: Python, Rival { solution, inputs, outputs }: Rival) -> PyResult<Fields> {
    fields!(
        py,
        program = Program(solution.program.clone()),
        bits = solution.bits,
        inputs = integer::wrap(inputs),
        outputs = integer::wrap(outputs),
    )
}

fn of_marks(py: Python, Marks { rows, misses, score }: Marks) -> PyResult<Fields> {
    let (lines, expected) = of_misses(misses);
    fields!(py, rows = rows, right = rows - lines.len(), score = score, lines = lines, expected = expected)
}

fn of_misses(misses: Vec<Miss>) -> (Vec<Option<usize>>, Vec<Option<Integer>>) {
    misses.into_iter().map(|miss| (miss.line, miss.computed.map(Integer))).unzip()
}
