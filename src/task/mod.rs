//! Tasks: what counts as a solution.

mod cases;
mod columns;
mod conditions;
mod identity;
mod order;
mod rows;

use std::sync::Arc;

use num_bigint::BigInt;

pub(crate) use self::cases::{Case, Cases, Values};
pub use self::conditions::Steps;
use self::conditions::{Closures, Requirements};
pub(crate) use self::conditions::{Conditions, Score, evaluate};
pub(crate) use self::rows::Allowance;
pub use self::rows::{Marks, Miss};
use crate::Error;
use crate::table::default_name;

/// What a program must do: give certain outputs, or outputs that meet some conditions.
///
/// Once a task has a condition, that stands in for its outputs, which become a column like any other.
/// If it has outputs and no expression reads them, a search refuses it.
///
/// ```
/// use levin_jit::{Machine, Options, Search, Task};
///
/// let task = Task::inputs([[10], [17], [50], [99], [200]]).with_columns(["n"]).check("out > n && out % 8 == 0 && out - n <= 8");
/// let report = Search::new(&Machine::built_in("int")?, &task, Options::default())?.run()?;
/// assert_eq!(report.solution.unwrap().program.run(&[1000.into()], &Default::default())?.output, [1008.into()]);
/// # Ok::<(), levin_jit::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Task {
    examples: Arc<[Example]>,
    /// Whether output beyond the wanted values, and whatever else follows them, is ignored.
    prefix: bool,
    /// Whether the host says when a case is solved. The examples then have no output.
    goal: bool,
    name: Option<String>,
    /// The names of the inputs, and then of the columns that programs do not see.
    columns: Vec<String>,
    /// Those that are not all integers, by their place among them.
    refusals: Vec<(usize, Error)>,
    /// The place of the outputs among the columns that programs do not see, if conditions must read them.
    outputs_place: Option<usize>,
    requirements: Requirements,
    template: Option<String>,
    is_whole_domain: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Example {
    pub inputs: Vec<BigInt>,
    /// It is empty if any output will do.
    pub output: Vec<BigInt>,
    /// The columns that programs do not see. A `?` is none.
    hidden: Vec<Option<BigInt>>,
    line: Option<usize>,
}

impl Task {
    /// Map each list of inputs to its output.
    pub fn examples<T: Into<BigInt>>(
        rows: impl IntoIterator<Item = (impl IntoIterator<Item = T>, T)>,
    ) -> Self {
        let example = |(inputs, output): (_, T)| {
            let output = output.into();
            Example {
                inputs: integers(inputs),
                output: vec![output.clone()],
                hidden: vec![Some(output)],
                line: None,
            }
        };
        Self { examples: rows.into_iter().map(example).collect(), outputs_place: Some(0), ..Self::default() }
    }

    /// Rows of inputs, to which a condition is to be added.
    pub fn inputs(rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<BigInt>>>) -> Self {
        let example = |inputs| Example { inputs: integers(inputs), ..Example::default() };
        Self { examples: rows.into_iter().map(example).collect(), ..Self::default() }
    }

    /// Print these values and halt.
    pub fn output(values: impl IntoIterator<Item = impl Into<BigInt>>) -> Self {
        Self {
            examples: [Example { output: integers(values), ..Example::default() }].into(),
            ..Self::default()
        }
    }

    /// Print these values first.
    pub fn prefix(values: impl IntoIterator<Item = impl Into<BigInt>>) -> Self {
        Self { prefix: true, ..Self::output(values) }
    }

    /// On each list of inputs, get a call of the machine's [`Host`](crate::Host) to reply
    /// [`solved`](crate::Reply::solved). The output does not matter.
    pub fn goal(rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<BigInt>>>) -> Self {
        Self { goal: true, ..Self::inputs(rows) }
    }

    /// Gives errors about the task the name of its file.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Names the inputs and then any output, for expressions. By default they are `x y z` and so on.
    #[must_use]
    pub fn with_columns(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// An expression over the columns and `out`, as in machine files, that must not be zero on any row.
    #[must_use]
    pub fn check(mut self, expression: impl Into<String>) -> Self {
        self.requirements.check = Some(expression.into());
        self
    }

    /// No two rows may have the same output.
    #[must_use]
    pub fn distinct(mut self) -> Self {
        self.requirements.distinct = true;
        self
    }

    /// The sum of an expression over the rows is to be as large as it can. The search then goes on
    /// until a limit ends it, or the sum cannot be bettered.
    #[must_use]
    pub fn maximize(mut self, expression: impl Into<String>) -> Self {
        self.requirements.score = Some((-1, expression.into()));
        self
    }

    /// Like [`maximize`](Self::maximize), for as small a sum.
    #[must_use]
    pub fn minimize(mut self, expression: impl Into<String>) -> Self {
        self.requirements.score = Some((1, expression.into()));
        self
    }

    /// A test of each row's inputs and output. What it spends counts among the program's steps on the row.
    ///
    /// A closure is called from any thread and on any output, even one that no program gives, and must
    /// give the same answer each time. Values are words: one of 2^63 or more comes as a negative number.
    #[must_use]
    pub fn check_each(
        mut self,
        test: impl Fn(&[i64], i64, &mut Steps) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.requirements.closures = Closures { each: Some(Arc::new(test)), ..self.requirements.closures };
        self
    }

    /// Like [`check_each`](Self::check_each), for the outputs of all rows at once, in their order.
    /// What it spends counts on the row that is run last, which has the highest step floor.
    #[must_use]
    pub fn check_all(mut self, test: impl Fn(&[i64], &mut Steps) -> bool + Send + Sync + 'static) -> Self {
        self.requirements.closures = Closures { all: Some(Arc::new(test)), ..self.requirements.closures };
        self
    }

    /// The answer is to be this expression over the inputs, with a constant for each `?`. Constants are
    /// tried in the order of their lengths, or in that of a range such as `?[1..255]`.
    #[must_use]
    pub fn template(self, expression: impl Into<String>) -> Self {
        Self { template: Some(expression.into()), ..self }
    }

    /// No other inputs will ever come, so a program that fits by luck is as good as any.
    #[must_use]
    pub fn whole_domain(self) -> Self {
        Self { is_whole_domain: true, ..self }
    }

    /// The names of the inputs.
    pub fn input_names(&self) -> Vec<String> {
        (0..self.examples.first().map_or(0, |example| example.inputs.len()))
            .map(|column| self.column_name(column))
            .collect()
    }

    /// The names of all columns.
    fn column_names(&self) -> Vec<String> {
        let count = self.examples.first().map_or(0, |example| example.inputs.len() + example.hidden.len());
        (0..count).map(|column| self.column_name(column)).collect()
    }

    fn column_name(&self, column: usize) -> String {
        self.columns.get(column).cloned().unwrap_or_else(|| default_name(column))
    }
}

fn integers(values: impl IntoIterator<Item = impl Into<BigInt>>) -> Vec<BigInt> {
    values.into_iter().map(Into::into).collect()
}
