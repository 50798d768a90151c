//! Running a program on the rows of a task, as they were given.

use num_bigint::BigInt;

use super::{Example, Task};
use crate::{Backend, Program, Result, RunOptions, Status};

/// The steps that a program gets on a row that the search did not need it to finish.
const STEPS_PER_ROW: u64 = 1 << 26;
/// A near miss is not worth a long wait.
const STEPS_OF_A_NEAR_MISS: u64 = 1 << 20;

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
    /// What a program gives on each row, in their order. There is nothing where it faults, does not
    /// halt within 2^26 steps, or prints several values.
    pub fn outputs(&self, program: &Program) -> Vec<Option<BigInt>> {
        self.examples.iter().map(|example| example.run(program, STEPS_PER_ROW)).collect()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.examples.len()
    }

    /// The rows on which a program does not give the output or, if there is a check, fails that.
    pub fn misses(&self, program: &Program) -> Result<Vec<Miss>> {
        let word = program.machine().word();
        let conditions = self.requirements.compile(&self.column_names(), word)?;
        let is_right = |example: &Example, computed: &BigInt| match &conditions {
            Some(conditions) => example.columns(conditions).is_none_or(|columns| {
                let columns: Option<Vec<_>> = columns.iter().map(|value| word.encode(value)).collect();
                columns
                    .zip(word.encode(computed))
                    .is_some_and(|(columns, out)| conditions.passes(word, &columns, out))
            }),
            None => example.accepts(computed),
        };
        Ok(self.wrong_rows(program, STEPS_PER_ROW, is_right).collect())
    }

    /// The rows whose outputs a program does not give, unless they have more than so many different inputs.
    pub(crate) fn few_misses(&self, program: &Program, most: usize) -> Option<Vec<Miss>> {
        let (mut misses, mut different) = (Vec::<Miss>::new(), 0);
        for miss in self
            .wrong_rows(program, STEPS_OF_A_NEAR_MISS, Example::accepts)
            .filter(|miss| miss.given.is_some())
        {
            different += usize::from(misses.iter().all(|earlier| earlier.inputs != miss.inputs));
            misses.push(Some(miss).filter(|_| different <= most)?);
        }
        Some(misses)
    }

    fn wrong_rows(
        &self,
        program: &Program,
        steps: u64,
        is_right: impl Fn(&Example, &BigInt) -> bool,
    ) -> impl Iterator<Item = Miss> {
        self.examples.iter().enumerate().filter_map(move |(row, example)| {
            let (computed, given) = (example.run(program, steps), example.output.first().cloned());
            let is_wrong = computed.as_ref().is_none_or(|computed| !is_right(example, computed));
            is_wrong.then(|| Miss {
                row,
                line: example.line,
                inputs: example.inputs.clone(),
                given,
                computed,
            })
        })
    }
}

impl Example {
    fn accepts(&self, computed: &BigInt) -> bool {
        self.output.first().is_none_or(|output| output == computed)
    }

    fn run(&self, program: &Program, max_steps: u64) -> Option<BigInt> {
        let options = RunOptions { backend: Backend::Interpreter, max_steps, ..RunOptions::default() };
        let mut outcomes = [Program::run, Program::run_big]
            .into_iter()
            .filter_map(|run| run(program, &self.inputs, &options).ok());
        let outcome = outcomes.find(|outcome| outcome.status != Status::Fault)?;
        <[_; 1]>::try_from(outcome.output)
            .ok()
            .filter(|_| outcome.status == Status::Halted)
            .map(|[value]| value)
    }
}
