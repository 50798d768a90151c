//! `predict`, `probability`, `complexity` and `sample`

use std::path::{Path, PathBuf};

use levin_jit::{
    BigInt, Bounds, Continuation, Contribution, Error, Query, Sample, Sampling, Terms, files, parse_integer,
    parse_symbols,
};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};

use crate::errors::Result;
use crate::fields::{Fields, each, fields, with_effort};
use crate::integer::{self, Integer};
use crate::keyword::natural;
use crate::machine::Machine;
use crate::program::Program;
use crate::settings::Settings;

/// Reads a text that spells integers, the path of a file that does, or an iterable of them.
fn read(values: &Bound<PyAny>, parse: impl Fn(&str) -> levin_jit::Result<Terms>) -> Result<Terms> {
    if let Ok(text) = values.cast::<PyString>() {
        let text = text.to_str()?;
        Ok(parse(text).map_err(|error| {
            if Path::new(text).is_file() {
                Error::input("a `str` spells the values; give a file as a `pathlib.Path`")
            } else {
                error
            }
        })?)
    } else if values.hasattr("__fspath__")? {
        let path: PathBuf = values.extract()?;
        Ok(parse(&files::read(&path)?).map_err(|error| error.in_file(path.display()))?)
    } else {
        Ok(integer::all(values)?.into_iter().collect())
    }
}

fn symbols(values: &Bound<PyAny>) -> Result<Terms> {
    read(values, |text| parse_symbols(text).map(Terms::from_iter))
}

#[pyfunction]
pub fn predict<'py>(
    terms: &Bound<PyAny>,
    next: Bound<PyAny>,
    machine: &Machine,
    keywords: &Bound<'py, PyDict>,
) -> Result<Fields<'py>> {
    let (py, Settings { machine, options, interrupt }) = (keywords.py(), Settings::new(machine, keywords)?);
    let next = usize::try_from(natural("next", next)?).unwrap_or(usize::MAX);
    let terms = if machine.prints() { symbols(terms) } else { read(terms, Terms::parse) }?;
    let forecast = interrupt.run(py, || levin_jit::predict(&machine, &terms, next, &options))?;
    let predictions = each(forecast.continuations, |next| of_continuation(py, next, &terms.values))?;
    Ok(with_effort(
        fields!(py, predictions = predictions, no_pattern = forecast.no_pattern)?,
        forecast.effort,
    )?)
}

fn of_continuation<'py>(py: Python<'py>, next: Continuation, given: &[BigInt]) -> PyResult<Fields<'py>> {
    let rule = next.rule.as_ref();
    let exceptions = each(rule.iter().flat_map(|rule| rule.exceptions.clone()), |(place, term)| {
        fields!(py, place = place, given = Integer(given[place].clone()), expected = Integer(term))
    });
    fields!(
        py,
        terms = integer::wrap(next.terms),
        probability = next.probability,
        program = rule.map(|rule| &rule.program),
        readable = rule.map(|rule| &rule.readable),
        offset = rule.map(|rule| rule.offset),
        starts = rule.map(|rule| integer::wrap(rule.starts.clone())),
        bits = rule.map(|rule| rule.bits),
        exceptions = exceptions?,
        bounds = next.bounds.map(|bounds| of_bounds(py, bounds)).transpose()?,
    )
}

#[pyfunction]
pub fn probability<'py>(
    string: &Bound<PyAny>,
    given: &Bound<PyAny>,
    explain: Option<Bound<PyAny>>,
    machine: &Machine,
    keywords: &Bound<'py, PyDict>,
) -> Result<Fields<'py>> {
    let (py, Settings { machine, options, interrupt }) = (keywords.py(), Settings::new(machine, keywords)?);
    let explain = explain.map(|count| natural("explain", count)).transpose()?;
    let query = Query {
        string: symbols(string)?.values,
        given: symbols(given)?.values,
        explain: explain.map(|count| usize::try_from(count).unwrap_or(usize::MAX)),
    };
    let estimate = interrupt.run(py, || levin_jit::probability(&machine, &query, &options))?;
    let programs = each(estimate.programs, |Contribution { program, probability, share }| {
        fields!(py, program = program, probability = probability.to_f64(), share = share)
    });
    let fields = fields!(
        py,
        bounds = of_bounds(py, estimate.probability)?,
        ends = estimate.ends.map(|bounds| of_bounds(py, bounds)).transpose()?,
        ends_here = estimate.ends_here.map(|bounds| of_bounds(py, bounds)).transpose()?,
        programs = programs?,
    )?;
    Ok(with_effort(fields, estimate.effort)?)
}

fn of_bounds(py: Python, bounds: Bounds) -> PyResult<Fields> {
    // Python refuses to read an integer of more than 4,300 digits, so the parts go as integers.
    let exact = bounds.exact().map(|exact| {
        let parts = integer::wrap(exact.to_string().split('/').filter_map(parse_integer));
        py.import("fractions")?.call_method1("Fraction", PyTuple::new(py, parts)?)
    });
    let [lower, upper] = bounds.decimals(17).map(|decimal| decimal.parse::<f64>().expect("it is a number"));
    fields!(
        py,
        lower = lower,
        upper = upper,
        exact = exact.transpose()?,
        log2_lower = bounds.lower.log2(),
        log2_upper = bounds.upper.log2(),
    )
}

#[pyfunction]
pub fn complexity<'py>(
    string: &Bound<PyAny>,
    prefix: bool,
    machine: &Machine,
    keywords: &Bound<'py, PyDict>,
) -> Result<Fields<'py>> {
    let (py, Settings { machine, options, interrupt }) = (keywords.py(), Settings::new(machine, keywords)?);
    let string = symbols(string)?.values;
    let answer = interrupt.run(py, || levin_jit::complexity(&machine, &string, prefix, &options))?;
    let fields = fields!(
        py,
        string = integer::wrap(string),
        kt = answer.kt,
        proved = answer.proved,
        lower_bound = answer.lower_bound,
        program = Program(answer.program.clone()),
        length = answer.program.length(),
        bits = answer.bits,
        steps = answer.steps,
    )?;
    Ok(with_effort(fields, answer.effort)?)
}

/// Returns what `make(program, output, status, steps)` gives for each sample.
#[pyfunction]
pub fn sample<'py>(
    count: Bound<PyAny>,
    seed: Bound<PyAny>,
    max_steps: Bound<PyAny>,
    make: Py<PyAny>,
    machine: &Machine,
    keywords: &Bound<'py, PyDict>,
) -> Result<Bound<'py, PyList>> {
    /// So many samples become Python's at a time, so that they are not all held twice.
    const BATCH: usize = 1 << 14;
    let (py, Settings { machine, options, interrupt }) = (keywords.py(), Settings::new(machine, keywords)?);
    let sampling = Sampling {
        count: natural("count", count)?,
        seed: natural("seed", seed)?,
        max_steps: natural("max_steps", max_steps)?,
    };
    let (samples, mut batch) = (PyList::empty(py).unbind(), Vec::new());
    let hand_over = |py: Python, batch: &mut Vec<Sample>| {
        batch.drain(..).try_for_each(|Sample { program, output, status, steps }| {
            let output = integer::wrap(output.into_iter().map(BigInt::from));
            samples
                .bind(py)
                .append(make.call1(py, (program, output, PyString::intern(py, status.name()), steps))?)
        })
    };
    interrupt.run(py, || {
        levin_jit::sample(&machine, sampling, &options, |sample| {
            batch.push(sample);
            batch.len() < BATCH || interrupt.attach(|py| hand_over(py, &mut batch)).is_some()
        })
    })?;
    hand_over(py, &mut batch)?;
    Ok(samples.into_bound(py))
}
