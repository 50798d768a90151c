//! Tasks: what counts as a solution.

mod cases;
mod order;

use num_bigint::BigInt;

pub(crate) use self::cases::{Case, Cases};
use crate::Table;

/// Outputs that a program must give.
#[derive(Debug, Clone)]
pub struct Task {
    examples: Vec<Example>,
    /// Whether output beyond the wanted values, and whatever else follows them, is ignored.
    prefix: bool,
    name: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Example {
    pub inputs: Vec<BigInt>,
    pub output: Vec<BigInt>,
    line: Option<usize>,
}

impl Task {
    /// Map each list of inputs to its output.
    pub fn examples<T: Into<BigInt>>(
        rows: impl IntoIterator<Item = (impl IntoIterator<Item = T>, T)>,
    ) -> Self {
        let example = |(inputs, output): (_, T)| Example {
            inputs: integers(inputs),
            output: vec![output.into()],
            line: None,
        };
        Self { examples: rows.into_iter().map(example).collect(), prefix: false, name: None }
    }

    /// Print these values and halt.
    pub fn output(values: impl IntoIterator<Item = impl Into<BigInt>>) -> Self {
        Self {
            examples: vec![Example { inputs: Vec::new(), output: integers(values), line: None }],
            prefix: false,
            name: None,
        }
    }

    /// Print these values first.
    pub fn prefix(values: impl IntoIterator<Item = impl Into<BigInt>>) -> Self {
        Self { prefix: true, ..Self::output(values) }
    }

    /// Gives errors about the task the name of its file.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }
}

impl From<Table> for Task {
    fn from(table: Table) -> Self {
        let examples = table.rows.into_iter().map(|row| Example {
            inputs: row.inputs,
            output: vec![row.output],
            line: Some(row.line),
        });
        Self { examples: examples.collect(), prefix: false, name: None }
    }
}

fn integers(values: impl IntoIterator<Item = impl Into<BigInt>>) -> Vec<BigInt> {
    values.into_iter().map(Into::into).collect()
}
