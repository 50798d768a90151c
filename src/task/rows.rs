//! Running a program on the rows of a task, as they were given.

use std::time::Instant;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::{Example, Task, evaluate};
use crate::{Function, Program, Result, RunOptions, Status};

/// The steps that a program gets on all rows together, and those that each gets even when they are spent.
const STEPS: u64 = 1 << 28;
const LEAST_STEPS: u64 = 1 << 16;

/// What a program may spend on the rows.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub shared: u64,
    /// A time after which each row gets just so many steps.
    pub hurry: Option<(Instant, u64)>,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { shared: STEPS, hurry: None }
    }
}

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
        self.outputs_within(program, Allowance::default())
    }

    pub(crate) fn outputs_within(&self, program: &Program, allowance: Allowance) -> Vec<Option<BigInt>> {
        self.run(program, allowance).collect()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.examples.len()
    }

    /// Holds a program to the rows' outputs, or to all of the conditions but closures.
    pub fn marks(&self, program: &Program) -> Result<Marks> {
        self.marks_within(program, Allowance::default())
    }

    pub(crate) fn marks_within(&self, program: &Program, allowance: Allowance) -> Result<Marks> {
        let word = program.machine().word();
        let conditions = self.conditions(word)?;
        let (mut marks, mut owners) = (Marks::default(), FxHashMap::default());
        for ((row, example), computed) in self.examples.iter().enumerate().zip(self.run(program, allowance)) {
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
        let allowance = Allowance { shared: STEPS >> 6, ..Allowance::default() };
        for ((row, example), computed) in self.examples.iter().enumerate().zip(self.run(program, allowance)) {
            if example.output.first().is_some_and(|output| computed.as_ref() != Some(output)) {
                different += usize::from(misses.iter().all(|earlier| earlier.inputs != example.inputs));
                misses.push((different <= most).then(|| example.miss(row, computed))?);
            }
        }
        Some(misses)
    }

    fn run(&self, program: &Program, mut allowance: Allowance) -> impl Iterator<Item = Option<BigInt>> {
        let mut function = Function::new(program, &RunOptions::default());
        self.examples.iter().map(move |example| {
            let hurry = allowance.hurry.filter(|&(deadline, _)| Instant::now() >= deadline);
            let max_steps = hurry.map_or(allowance.shared.max(LEAST_STEPS), |(_, steps)| steps);
            function.limit_steps(max_steps);
            let on_words =
                function.run(&example.inputs).ok().filter(|outcome| outcome.status != Status::Fault);
            let outcome = on_words.or_else(|| {
                program.run_big(&example.inputs, &RunOptions { max_steps, ..RunOptions::default() }).ok()
            })?;
            allowance.shared = allowance.shared.saturating_sub(outcome.steps);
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
