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
/// Any other column of text at the end of a table may be meant as its output, as with `yes` and `no`.
const NOTE_NAMES: [&str; 5] = ["note", "remark", "comment", "description", "source"];
/// What labels a row that sums up the others.
const SUMMARIES: [&str; 6] = ["total", "grand total", "subtotal", "sum", "mean", "average"];

pub(super) struct Builder {
    columns: Vec<Column>,
    rows: Vec<Row>,
    left_out: Vec<String>,
    /// The line that the columns were taken from.
    model: usize,
}

#[derive(Default)]
struct Column {
    name: String,
    /// Its place in a record.
    position: usize,
    has_integer: bool,
    /// Whether any cell holds a number, even one that is refused.
    has_quantity: bool,
    has_text: bool,
    refusal: Option<Error>,
    /// The first row that ends before it. That is a mistake unless it holds no integers, like a
    /// column of notes: if a value was left out, there is no telling which.
    short_row: Option<Error>,
}

impl Builder {
    pub fn new(names: Vec<(usize, String)>, model: usize) -> Self {
        let column = |(position, name)| Column { name, position, ..Column::default() };
        Self {
            columns: names.into_iter().map(column).collect(),
            rows: Vec::new(),
            left_out: Vec::new(),
            model,
        }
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
        if record.filled().next().is_some_and(|(_, label)| is_among(&SUMMARIES, label)) {
            refuse!("{} sums up other rows; remove it, or start it with `#`", quoted(record.text));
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
            let errors = self.columns.iter().zip(values).filter(|(_, value)| value.is_err());
            let (_, first) =
                errors.min_by_key(|(column, _)| !column.has_integer).expect("a column has no value");
            return first.map(drop);
        }
        let cells = self.columns.iter_mut().zip(values).map(|(column, value)| column.note(value, record));
        self.rows.push(Row { line: record.line, cells: cells.collect() });
        Ok(())
    }

    pub fn finish(mut self, has_header: bool) -> Result<Table> {
        let short_rows =
            self.columns.iter().filter(|column| column.has_integer).flat_map(|column| &column.short_row);
        if let Some(error) = short_rows.min_by_key(|error| error.line()) {
            return Err(error.clone());
        }
        if self.columns.len() > 1 && INDEX_NAMES.contains(&self.columns[0].name.as_str()) {
            self.drop_index();
        }
        if has_header {
            self.drop_text();
        }
        let (columns, refusals) =
            self.columns.into_iter().map(|column| (column.name, column.refusal)).unzip();
        Ok(Table { columns, refusals, left_out: self.left_out, rows: self.rows })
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
            self.retain(|place| place > 0);
            self.left_out.push(String::new());
        }
    }

    /// Removes columns of labels and notes, provided that an input and an output are left.
    fn drop_text(&mut self) {
        let is_note = |column: &Column| !column.has_quantity && is_among(&NOTE_NAMES, &column.name);
        let output = self.columns.iter().rposition(|column| !is_note(column));
        let is_kept = |(place, column): (usize, &Column)| {
            Some(place) == output || column.has_quantity || !column.has_text && !is_note(column)
        };
        let kept: Vec<_> = self.columns.iter().enumerate().map(is_kept).collect();
        if kept.iter().filter(|&&is_kept| is_kept).count() > 1 {
            let labels =
                self.columns.iter().zip(&kept).filter(|&(column, &is_kept)| !is_kept && !is_note(column));
            self.left_out.extend(labels.map(|(column, _)| column.name.clone()));
            self.retain(|place| kept[place]);
        }
    }

    fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        fn retain<T>(items: &mut Vec<T>, is_kept: impl Fn(usize) -> bool) {
            let mut places = 0..;
            items.retain(|_| places.next().is_some_and(&is_kept));
        }
        retain(&mut self.columns, &is_kept);
        self.rows.iter_mut().for_each(|row| retain(&mut row.cells, &is_kept));
    }
}

/// Whether the text is one of some words, in any case, and perhaps as a plural or before a colon.
fn is_among(words: &[&str], text: &str) -> bool {
    let text = text.trim_end_matches([':', 's', 'S']);
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

impl Column {
    /// The cell for a value that was read from `record`.
    fn note(&mut self, value: Result<Option<BigInt>>, record: &Record) -> Option<BigInt> {
        let text = record.cells.get(self.position).map_or("", String::as_str);
        self.has_quantity |= value.is_ok() || cell::is_quantity(text);
        self.has_text |= value.is_err() && !text.is_empty();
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
