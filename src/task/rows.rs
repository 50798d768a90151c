//! Running a program on the rows of a task, as they were given.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::{Example, Task, evaluate};
use crate::{Backend, Program, Result, RunOptions, Status};

/// The steps that a program gets on all rows together, and those that each gets even when they are spent.
const STEPS: u64 = 1 << 28;
const LEAST_STEPS: u64 = 1 << 16;

/// How a program does on the rows of a task.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Marks {
    /// The rows that ask anything of it, which one with a `?` does not.
    pub rows: usize,
    /// Those on which it has no output or the wrong one, fails the check, or repeats an output that must be distinct.
    pub misses: Vec<Miss>,
    /// The score over the other rows, if the task has one.
    pub score: Option<i128>,
}

/// A row that a program gets wrong.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Miss {
    /// Its place among the rows, from 0.
    pub row: usize,
    /// Its line, if it is from a table.
    pub line: Option<usize>,
    /// Its inputs.
    pub inputs: Vec<BigInt>,
    /// The output that it has, if it has one.
    pub given: Option<BigInt>,
    /// What the program gives, if anything.
    pub computed: Option<BigInt>,
}

impl Task {
    /// What a program gives on each row, in their order. There is nothing where it faults, prints several
    /// values, or runs out of steps: the rows share 2^28 of them, and after that get 2^16 each.
    pub fn outputs(&self, program: &Program) -> Vec<Option<BigInt>> {
        self.run(program, STEPS).collect()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.examples.len()
    }

    /// Holds a program to the rows' outputs, or to all of the conditions but closures.
    pub fn marks(&self, program: &Program) -> Result<Marks> {
        let word = program.machine().word();
        let conditions = self.conditions(word)?;
        let (mut marks, mut owners) = (Marks::default(), FxHashMap::default());
        for ((row, example), computed) in self.examples.iter().enumerate().zip(self.run(program, STEPS)) {
            let is_right = match &conditions {
                None => example.output.first().map(|output| computed.as_ref() == Some(output)),
                Some(conditions) => example.columns(conditions).map(|columns| {
                    let columns: Option<Vec<_>> = columns.iter().map(|value| word.encode(value)).collect();
                    let Some((columns, out)) =
                        columns.zip(computed.as_ref().and_then(|out| word.encode(out)))
                    else {
                        return false;
                    };
                    let term =
                        conditions.score.as_ref().map(|score| evaluate(&score.term, word, &columns, out));
                    let is_right = conditions.passes(word, &columns, out)
                        && (!conditions.distinct
                            || **owners.entry(out).or_insert(&example.inputs) == example.inputs)
                        && term != Some(None);
                    term.flatten()
                        .filter(|_| is_right)
                        .inspect(|&term| *marks.score.get_or_insert(0) += word.decode(term));
                    is_right
                }),
            };
            marks.rows += usize::from(is_right.is_some());
            marks.misses.extend((is_right == Some(false)).then(|| example.miss(row, computed)));
        }
        Ok(marks)
    }

    /// The rows whose outputs a program does not give, unless they have more than so many different inputs.
    pub(crate) fn few_misses(&self, program: &Program, most: usize) -> Option<Vec<Miss>> {
        let (mut misses, mut different) = (Vec::<Miss>::new(), 0);
        // A near miss is not worth a long wait.
        for ((row, example), computed) in self.examples.iter().enumerate().zip(self.run(program, STEPS >> 6))
        {
            if example.output.first().is_some_and(|output| computed.as_ref() != Some(output)) {
                different += usize::from(misses.iter().all(|earlier| earlier.inputs != example.inputs));
                misses.push((different <= most).then(|| example.miss(row, computed))?);
            }
        }
        Some(misses)
    }

    fn run(&self, program: &Program, mut steps: u64) -> impl Iterator<Item = Option<BigInt>> {
        self.examples.iter().map(move |example| {
            let options = RunOptions {
                backend: Backend::Interpreter,
                max_steps: steps.max(LEAST_STEPS),
                ..RunOptions::default()
            };
            let mut outcomes = [Program::run, Program::run_big]
                .into_iter()
                .filter_map(|run| run(program, &example.inputs, &options).ok());
            let outcome = outcomes.find(|outcome| outcome.status != Status::Fault)?;
            steps = steps.saturating_sub(outcome.steps);
            <[_; 1]>::try_from(outcome.output)
                .ok()
                .filter(|_| outcome.status == Status::Halted)
                .map(|[value]| value)
        })
    }
}

impl Example {
    fn miss(&self, row: usize, computed: Option<BigInt>) -> Miss {
        Miss {
            row,
            line: self.line,
            inputs: self.inputs.clone(),
            given: self.output.first().cloned(),
            computed,
        }
    }
}
