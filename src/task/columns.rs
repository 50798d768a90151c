//! Tasks from the columns of a table.

use super::{Conditions, Example, Task};
use crate::error::{quoted, refuse};
use crate::{Error, Result, Row, Table, Word};

impl Task {
    /// Map some columns of a table to a target, if there is one. Conditions see every column.
    /// A column that is not used may hold anything.
    pub fn from_table(table: &Table, inputs: &[impl AsRef<str>], target: Option<&str>) -> Result<Self> {
        let inputs = inputs.iter().map(|name| table.column(name.as_ref())).collect::<Result<Vec<_>>>()?;
        let target = target.map(|name| table.column(name)).transpose()?;
        if let Some((_, &twice)) = inputs
            .iter()
            .enumerate()
            .find(|&(place, &column)| inputs[..place].contains(&column) || target == Some(column))
        {
            refuse!(
                "the column `{}` cannot be an input twice, or both an input and a target",
                table.columns[twice]
            );
        }
        if inputs.is_empty() {
            let cause = "the table has only one column, or no other is an input; a table has input columns, then the output column";
            let hint = if table.left_out.is_empty() {
                ""
            } else {
                ", and a first column without a name only numbers the rows"
            };
            return Err(
                Error::input(format!("{cause}{hint}")).at_line(table.rows.first().map_or(1, |row| row.line))
            );
        }
        check_used(table, inputs.iter().copied().chain(target))?;
        let hidden: Vec<_> = (0..table.columns.len()).filter(|column| !inputs.contains(column)).collect();
        let example = |row: &Row| {
            let known = |&column: &usize| {
                let cause =
                    || format!("`?` stands for any output, and `{}` is an input", table.columns[column]);
                row.cells[column].clone().ok_or_else(|| Error::input(cause()).at_line(row.line))
            };
            Ok(Example {
                inputs: inputs.iter().map(known).collect::<Result<_>>()?,
                output: target.and_then(|column| row.cells[column].clone()).into_iter().collect(),
                hidden: hidden.iter().map(|&column| row.cells[column].clone()).collect(),
                line: Some(row.line),
            })
        };
        let columns = inputs.iter().chain(&hidden).map(|&column| table.columns[column].clone()).collect();
        let refusal = |(place, &column)| Some((place, table.check([column]).err()?));
        Ok(Self {
            refusals: (inputs.len()..).zip(&hidden).filter_map(refusal).collect(),
            examples: table.rows.iter().map(example).collect::<Result<_>>()?,
            outputs_place: hidden.iter().position(|&column| Some(column) == target),
            columns,
            ..Self::default()
        })
    }

    /// A task for each target, with its name. No `targets` means the last column, and no `inputs` all
    /// the others. If conditions are to stand in for the outputs, there is one task and no default
    /// target, and a target is just a column that programs do not see.
    pub fn for_targets(
        table: &Table,
        inputs: &[String],
        targets: &[String],
        conditions_stand_in: bool,
    ) -> Result<Vec<(Option<String>, Self)>> {
        let last = table.columns.last().filter(|_| targets.is_empty() && !conditions_stand_in);
        let targets: Vec<_> = targets.iter().chain(last).collect();
        targets.iter().try_for_each(|target| table.column(target).map(drop))?;
        if let Some(target) = inputs.iter().find(|name| targets.contains(name)) {
            refuse!("`{target}` is a target, so it cannot be an input; name another target");
        }
        let others: Vec<_> = table.columns.iter().filter(|name| !targets.contains(name)).cloned().collect();
        let inputs = if inputs.is_empty() { &others } else { inputs };
        let task = |target: Option<&String>| {
            let task = Self::from_table(table, inputs, target.map(String::as_str))?;
            Ok((
                target.cloned(),
                Self { outputs_place: task.outputs_place.filter(|_| !conditions_stand_in), ..task },
            ))
        };
        match targets[..] {
            [] | [_, _, ..] if conditions_stand_in => Ok(vec![task(None)?]),
            _ => targets.into_iter().map(Some).map(task).collect(),
        }
    }

    /// Refuses conditions that would stand in for outputs without a look at them.
    pub(super) fn check_outputs_are_read(&self, conditions: &Conditions) -> Result<()> {
        let given = self.examples.iter().find(|example| !example.output.is_empty());
        let column = given.zip(self.outputs_place).map(|(example, place)| example.inputs.len() + place);
        if let Some(column) = column.filter(|&column| !conditions.reads(column)) {
            let name = quoted(&self.column_name(column));
            refuse!(
                "a condition stands in for the outputs, and this one ignores them; compare `out` with {name}, or give no outputs"
            );
        }
        Ok(())
    }

    /// The task's conditions, if it has any. They may read no column that is refused.
    pub(super) fn conditions(&self, word: Word) -> Result<Option<Conditions>> {
        let conditions = self.requirements.compile(&self.column_names(), word)?;
        let is_read = |column| conditions.as_ref().is_some_and(|conditions| conditions.reads(column));
        match self.refusals.iter().find(|(column, _)| is_read(*column)) {
            Some((_, refusal)) => Err(refusal.clone()),
            None => Ok(conditions),
        }
    }
}

/// Names the first cell that is no integer, and says how to do without a column that has none.
fn check_used(table: &Table, mut columns: impl Iterator<Item = usize> + Clone) -> Result<()> {
    let Err(mut error) = table.check(columns.clone()) else { return Ok(()) };
    let culprit = columns.find(|&column| table.check([column]).is_err_and(|own| own == error));
    if let Some(column) = culprit.filter(|&column| table.rows.iter().all(|row| row.cells[column].is_none()))
        && let Error::Input { cause, .. } = &mut error
    {
        let name = quoted(&table.columns[column]);
        *cause += &format!("; to leave the column {name} out, name the inputs and the target");
    }
    Err(error)
}

/// The last column is the target, and the others are the inputs.
impl TryFrom<&Table> for Task {
    type Error = Error;

    fn try_from(table: &Table) -> Result<Self> {
        let (inputs, target) = table.columns.split_at(table.columns.len().saturating_sub(1));
        Self::from_table(table, inputs, target.first().map(String::as_str))
    }
}
