//! From records to the rows of a table.

use num_bigint::BigInt;

use super::header::TITLE_HINT;
use super::records::Record;
use super::{Row, Table, cell};
use crate::error::{quoted, refuse};
use crate::{Error, Result};

const MAX_CELLS: usize = 1 << 22;
/// What pandas and people call a first column that only numbers the rows.
const INDEX_NAMES: [&str; 3] = ["", "Unnamed: 0", "#"];

pub(super) struct Builder {
    columns: Vec<Column>,
    rows: Vec<Row>,
    /// The line that the columns were taken from.
    model: usize,
}

#[derive(Default)]
struct Column {
    name: String,
    /// Its place in a record.
    position: usize,
    has_integer: bool,
    refusal: Option<Error>,
    /// The first row that ends before it. That is a mistake unless it holds no integers, like a
    /// column of notes: if a value was left out, there is no telling which.
    short_row: Option<Error>,
}

impl Builder {
    pub fn new(names: Vec<(usize, String)>, model: usize) -> Self {
        let column = |(position, name)| Column { name, position, ..Column::default() };
        Self { columns: names.into_iter().map(column).collect(), rows: Vec::new(), model }
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        let (needs, model) = (self.columns.len(), self.model);
        if (self.rows.len() + 1) * needs > MAX_CELLS {
            refuse!("a table has at most {MAX_CELLS} cells");
        }
        let ragged = || {
            let (text, has) = (quoted(record.text), record.width());
            Error::input(format!("{text} has {has} value(s), but line {model} has {needs} column(s)"))
        };
        if record.width() > needs {
            return Err(ragged());
        }
        let read = |position| match record.cells.get(position).map_or("", String::as_str) {
            "" if position >= record.length => Err(ragged()),
            "" => refuse!("{} has an empty cell in column {}", quoted(record.text), position + 1),
            text => cell::value_or_any(text).map_err(|error| {
                let may_be_title = record.line == model && !cell::starts_as_number(text);
                if may_be_title {
                    Error::input(format!("{error}; a header holds no numbers, and {TITLE_HINT}"))
                } else {
                    error
                }
            }),
        };
        let values: Vec<_> = self.columns.iter().map(|column| read(column.position)).collect();
        let is_filled =
            |column: &&Column| record.cells.get(column.position).is_some_and(|cell| !cell.is_empty());
        // With a value outside the columns, or none that can be read, no choice of columns could use the row.
        if self.columns.iter().filter(is_filled).count() < record.width() || values.iter().all(Result::is_err)
        {
            return values.into_iter().try_for_each(|value| value.map(drop));
        }
        let cells = self.columns.iter_mut().zip(values).map(|(column, value)| column.note(value, record));
        self.rows.push(Row { line: record.line, cells: cells.collect() });
        Ok(())
    }

    pub fn finish(mut self) -> Result<Table> {
        let short_rows =
            self.columns.iter().filter(|column| column.has_integer).flat_map(|column| &column.short_row);
        if let Some(error) = short_rows.min_by_key(|error| error.line()) {
            return Err(error.clone());
        }
        if self.columns.len() > 1 && INDEX_NAMES.contains(&self.columns[0].name.as_str()) {
            self.drop_index();
        }
        let (columns, refusals) =
            self.columns.into_iter().map(|column| (column.name, column.refusal)).unzip();
        Ok(Table { columns, refusals, rows: self.rows })
    }

    /// Removes the first column if it labels the rows, or counts them from 0 or 1. Anything else may be data.
    fn drop_index(&mut self) {
        let start = usize::from(self.rows[0].cells[0] == Some(1.into()));
        let odd = self.rows.iter().zip(start..).find(|(row, number)| row.cells[0] != Some((*number).into()));
        if let Some((row, _)) = odd.filter(|_| self.columns[0].has_integer) {
            let index = quoted(&row.cells[0].as_ref().map_or("?".into(), BigInt::to_string));
            let cause = format!(
                "the first column has no name, and {index} is not the number of its row; name the column or remove it"
            );
            self.columns[0].refusal.get_or_insert(Error::input(cause).at_line(row.line));
        } else {
            self.columns.remove(0);
            self.rows.iter_mut().for_each(|row| _ = row.cells.remove(0));
        }
    }
}

impl Column {
    /// The cell for a value that was read from `record`.
    fn note(&mut self, value: Result<Option<BigInt>>, record: &Record) -> Option<BigInt> {
        let cell = value.unwrap_or_else(|error| {
            let error = error.at_line(record.line);
            if self.position >= record.length {
                self.short_row.get_or_insert_with(|| error.clone());
            }
            self.refusal.get_or_insert(error);
            None
        });
        self.has_integer |= cell.is_some();
        cell
    }
}
