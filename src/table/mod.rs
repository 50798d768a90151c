//! Tables of examples, as people save or type them.
//!
//! Above the rows there may be titles and a header. A line is passed over only if it cannot be a
//! row with a mistake in it; any other is read as a row, and so is either used or refused.

mod cell;
mod collection;
mod records;
mod terms;

use num_bigint::BigInt;
use rustc_hash::FxHashSet;

use self::cell::{is_number, quoted, starts_as_number};
pub use self::collection::Collection;
use self::records::Record;
pub use self::terms::{Terms, parse_strings, parse_symbols};
use crate::error::refuse;
use crate::{Error, Result};

const INPUT_NAMES: [&str; 6] = ["x", "y", "z", "w", "u", "v"];
/// What pandas and people call a first column that only numbers the rows.
const INDEX_NAMES: [&str; 3] = ["", "Unnamed: 0", "#"];
const TITLE_HINT: &str = "if it is a title, start it with `#`";

/// Named columns of integers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Table {
    /// Their names; without a header, `x y z w u v x7 x8` and so on.
    pub columns: Vec<String>,
    /// The rows, in the order of the file.
    pub rows: Vec<Row>,
}

/// One line of a table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// The line of the file, counted from 1.
    pub line: usize,
    /// One for each column. A `?` is none.
    pub cells: Vec<Option<BigInt>>,
}

/// A column of the file that holds values.
struct Column {
    position: usize,
    name: String,
}

impl Table {
    /// Reads integers set apart by commas, semicolons, tabs or spaces, with or without a header.
    /// Errors name the line; the caller adds the file.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let (records, above) = records::split(&text)?;
        let (header, rows) = find_header(&records, above)?;
        let Some(first) = rows.first() else {
            let error = Error::input("the table has no rows of numbers");
            return Err(error.at_line(records.last().map_or(1, |record| record.line)));
        };
        let model = header.unwrap_or(first);
        let mut columns = match header {
            Some(header) => named_columns(header, first).map_err(|error| error.at_line(header.line))?,
            None => default_columns(first),
        };
        let read = |record: &Record| {
            read_row(record, &columns, model).map_err(|error| match error {
                Error::Input { cause, .. } if record.line == model.line && above > 0 => {
                    Error::input(format!("{cause}; a header holds no numbers, and {TITLE_HINT}"))
                }
                error => error,
            })
        };
        let mut rows: Vec<Row> = rows
            .iter()
            .map(|record| read(record).map_err(|error| error.at_line(record.line)))
            .collect::<Result<_>>()?;
        if columns.len() > 1 && INDEX_NAMES.contains(&columns[0].name.as_str()) {
            drop_index(&mut rows)?;
            columns.remove(0);
        }
        Ok(Self { columns: columns.into_iter().map(|column| column.name).collect(), rows })
    }

    /// The place of the column of a name.
    pub(crate) fn column(&self, name: &str) -> Result<usize> {
        match self.columns.iter().position(|own| own == name) {
            Some(place) => Ok(place),
            None => {
                refuse!("there is no column {}; the columns are {}", quoted(name), self.columns.join(", "))
            }
        }
    }
}

/// What a column is called if nothing names it.
pub(crate) fn default_name(column: usize) -> String {
    INPUT_NAMES.get(column).map_or_else(|| format!("x{}", column + 1), |&name| name.to_owned())
}

/// The header, if it is among the first `above` records, and the rows.
fn find_header<'a>(
    records: &'a [Record<'a>],
    above: usize,
) -> Result<(Option<&'a Record<'a>>, &'a [Record<'a>])> {
    let has_number = |record: &Record| record.filled().any(|(_, cell)| is_number(cell));
    let has_one_column = records.get(above).is_some_and(|first| first.cells.len() == 1);
    let names_columns = |record: &Record| {
        (record.cells.len() > 1 || has_one_column && !starts_as_number(record.text)) && !has_number(record)
    };
    let Some(position) = records[..above].iter().rposition(names_columns) else {
        let is_title = |record: &&Record| !has_number(record) && is_prose(record.text);
        return Ok((None, &records[records[..above].iter().take_while(is_title).count()..]));
    };
    let header = &records[position];
    let rival = records[..position].iter().rfind(|title| {
        title.width() == header.width() && (title.line + 1 == header.line || is_number(&title.cells[0]))
    });
    if let Some(rival) = rival {
        let (rival, text, line) = (rival.line, quoted(header.text), header.line);
        let cause =
            format!("{text} is not a row of integers, or line {rival} is not the header; {TITLE_HINT}");
        return Err(Error::input(cause).at_line(line));
    }
    Ok((Some(header), &records[position + 1..]))
}

/// Whether the text is more than digits with a wrong key between them.
fn is_prose(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| word.chars().count() > 1)
        || !text.contains(|c: char| c.is_ascii_digit())
}

fn named_columns(header: &Record, first: &Record) -> Result<Vec<Column>> {
    let has_index = header.cells[0].is_empty() && !first.cells[0].is_empty();
    let mut seen = FxHashSet::default();
    let mut columns = Vec::new();
    for (position, name) in has_index.then_some((0, "")).into_iter().chain(header.filled()) {
        // A spreadsheet may wrap a name over lines.
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        if !seen.insert(name.clone()) {
            refuse!("two columns are named {}", quoted(&name));
        }
        columns.push(Column { position, name });
    }
    Ok(columns)
}

fn default_columns(first: &Record) -> Vec<Column> {
    first
        .filled()
        .enumerate()
        .map(|(number, (position, _))| Column { position, name: default_name(number) })
        .collect()
}

/// `model` is the record that the columns were taken from.
fn read_row(record: &Record, columns: &[Column], model: &Record) -> Result<Row> {
    let ragged = || {
        let (text, has, line, needs) = (quoted(record.text), record.width(), model.line, columns.len());
        format!("{text} has {has} value(s), but line {line} has {needs} column(s)")
    };
    if record.width() > columns.len() {
        refuse!("{}", ragged());
    }
    let mut cells = Vec::with_capacity(columns.len());
    for Column { position, .. } in columns {
        match record.cells.get(*position).map(String::as_str) {
            None if !record.text.ends_with([',', ';']) => refuse!("{}", ragged()),
            None | Some("") => {
                refuse!("{} has an empty cell in column {}", quoted(record.text), position + 1)
            }
            Some("?") => cells.push(None),
            Some(cell) => cells.push(Some(cell::value(cell)?)),
        }
    }
    Ok(Row { line: record.line, cells })
}

/// Removes the first column, which must count the rows from 0 or 1: anything else may be data.
fn drop_index(rows: &mut [Row]) -> Result<()> {
    let start = usize::from(rows[0].cells[0] == Some(1.into()));
    for (number, row) in (start..).zip(rows) {
        let index = row.cells.remove(0);
        if index != Some(number.into()) {
            let cause = format!(
                "the first column has no name, and {} is not the number of its row; name the column or remove it",
                quoted(&index.map_or("?".into(), |index| index.to_string()))
            );
            return Err(Error::input(cause).at_line(row.line));
        }
    }
    Ok(())
}
