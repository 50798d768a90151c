//! The data that users bring, as they save or type it: tables, terms, strings and collections.

mod builder;
mod cell;
mod collection;
mod header;
mod inline;
mod lines;
mod records;
mod symbols;
mod terms;

use num_bigint::BigInt;

use self::builder::Builder;
pub use self::collection::Collection;
use self::lines::Line;
pub use self::symbols::{parse_strings, parse_symbols};
pub use self::terms::Terms;
use crate::error::{abridged, quoted, refuse};
use crate::{Error, Result};

const INPUT_NAMES: [&str; 6] = ["x", "y", "z", "w", "u", "v"];
/// The most names of columns in a message.
const MAX_LISTED: usize = 20;
/// A header may start with `#`, as the name of a column of row numbers.
const NUMBER_SIGNS: [&str; 3] = ["#,", "#;", "#\t"];

/// Named columns of integers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Table {
    /// Their names; without a header, `x y z w u v x7 x8` and so on.
    pub columns: Vec<String>,
    /// For each column, why it cannot be used if it cannot: its first cell that is no integer.
    pub refusals: Vec<Option<Error>>,
    /// The names of the file's columns of labels, which are not among those. One of row numbers has an empty name.
    pub left_out: Vec<String>,
    /// The rows, in the order of the file.
    pub rows: Vec<Row>,
}

/// One line of a table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// The line of the file, counted from 1.
    pub line: usize,
    /// One for each column. A `?` is none, and so is what its column is [refused](Table::refusals) for.
    pub cells: Vec<Option<BigInt>>,
}

impl Table {
    /// Rows of equal length, under the default names. Each row's `line` is its number among them.
    pub fn new(rows: impl IntoIterator<Item = Vec<Option<BigInt>>>) -> Result<Self> {
        let rows: Vec<_> = rows.into_iter().zip(1..).map(|(cells, line)| Row { line, cells }).collect();
        let Some(width) = rows.first().map(|row| row.cells.len()) else { refuse!("there are no examples") };
        if let Some(Row { line, cells }) = rows.iter().find(|row| row.cells.len() != width) {
            refuse!("example {line} has {} value(s), but the first has {width}", cells.len());
        }
        Ok(Self {
            columns: (0..width).map(default_name).collect(),
            refusals: vec![None; width],
            left_out: Vec::new(),
            rows,
        })
    }

    /// Reads cells set apart by commas, semicolons, tabs or spaces, with or without a header. Named columns
    /// of labels and notes are left out, and any other cell that is no integer is an error only once a
    /// task uses its column. Errors name the line, and not the file.
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_lines(&lines::collect(text, &NUMBER_SIGNS)?)
    }

    fn from_lines(lines: &[Line]) -> Result<Self> {
        let [head, mut body] = records::split(lines)?;
        let (mut head, first) = (head.collect::<Result<Vec<_>>>()?, body.next().transpose()?);
        if let (b' ', Some(first)) = (body.delimiter, &first) {
            header::realign(&mut head, first);
        }
        let header = header::take(&mut head, first.as_ref())?;
        head.extend(first);
        let Some(first) = head.first() else {
            let error = Error::input("the table has no rows of numbers");
            return Err(error.at_line(header.map_or(1, |header| header.line)));
        };
        let has_header = header.is_some();
        let mut builder = match header {
            Some(header) => Builder::new(header::names(&header, first)?, header.line),
            None => {
                let positions = first.filled().map(|(position, _)| position);
                Builder::new(positions.zip((0..).map(default_name)).collect(), first.line)
            }
        };
        // A header says how many columns there are.
        let may_split_numbers = !has_header && body.delimiter == b',';
        for record in head.into_iter().map(Ok).chain(body) {
            let record = record?;
            if let Some(number) = may_split_numbers.then(|| cell::split_thousands(record.text)).flatten() {
                let cause = format!(
                    "{} may have a thousands separator; write plain digits, or add a header if it is two values",
                    quoted(&number)
                );
                return Err(Error::input(cause).at_line(record.line));
            }
            builder.add(&record).map_err(|error| error.at_line(record.line))?;
        }
        builder.finish(has_header)
    }

    /// If this table has no names of its own, and as many columns as `other`, it takes those of `other`.
    #[must_use]
    pub fn named_like(self, other: &Self) -> Self {
        let has_defaults = self.columns.iter().cloned().eq((0..other.columns.len()).map(default_name));
        // A header may hold the default names too, in another order.
        let is_unnamed = has_defaults && !other.columns.iter().all(|name| self.columns.contains(name));
        if is_unnamed { Self { columns: other.columns.clone(), ..self } } else { self }
    }

    /// The place of the column of a name.
    pub(crate) fn column(&self, name: &str) -> Result<usize> {
        match self.columns.iter().position(|own| own == name) {
            Some(place) => Ok(place),
            None => {
                let columns: Vec<_> = self.columns.iter().take(MAX_LISTED).map(|own| abridged(own)).collect();
                let more = if self.columns.len() > MAX_LISTED { ", ..." } else { "" };
                refuse!(
                    "there is no column {} of numbers; the columns are {}{more}",
                    quoted(name),
                    columns.join(", ")
                )
            }
        }
    }

    /// Names the first cell in some columns that is no integer.
    pub(crate) fn check(&self, columns: impl IntoIterator<Item = usize>) -> Result<()> {
        let refusals = columns.into_iter().filter_map(|column| self.refusals.get(column)?.as_ref());
        refusals.min_by_key(|error| error.line()).map_or(Ok(()), |error| Err(error.clone()))
    }
}

/// What a column is called if nothing names it.
pub(crate) fn default_name(column: usize) -> String {
    INPUT_NAMES.get(column).map_or_else(|| format!("x{}", column + 1), |&name| name.to_owned())
}
