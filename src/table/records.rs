//! Cutting a table's lines into cells.

use std::io::Cursor;

use super::cell::{is_number, starts_as_number};
use super::lines::{Line, trim, words};
use crate::error::{quoted, refuse};
use crate::{Error, Result};

/// How many lines have a say in the layout of a file.
pub(super) const VOTERS: usize = 25;
const MAX_COLUMNS: usize = 4096;
const MAX_LINE_BYTES: usize = 1 << 20;

/// The cells of a line, or of several if a quoted cell spans them.
#[derive(Clone)]
pub(super) struct Record<'a> {
    pub line: usize,
    pub text: &'a str,
    /// Trimmed, and without the empty ones at the end.
    pub cells: Vec<String>,
    /// The number of cells, with those.
    pub length: usize,
}

impl Record<'_> {
    /// The cells that are not empty, each with its column.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(String::as_str).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    pub fn width(&self) -> usize {
        self.filled().count()
    }

    pub fn has_number(&self) -> bool {
        self.filled().any(|(_, cell)| is_number(cell))
    }
}

/// Reads records one by one, so that a long table is held only once.
pub(super) struct Records<'a> {
    lines: &'a [Line<'a>],
    pub delimiter: u8,
    reader: csv::Reader<Cursor<String>>,
    fields: csv::StringRecord,
}

/// The records before the first line that is surely meant as a row, and the rest. They are read
/// apart, so that a stray quote in a title cannot swallow rows.
pub(super) fn split<'a>(lines: &'a [Line<'a>]) -> Result<[Records<'a>; 2]> {
    if let Some(long) = lines.iter().find(|line| line.text.len() > MAX_LINE_BYTES) {
        let cause = format!("a line of a table has at most {} MiB", MAX_LINE_BYTES >> 20);
        return Err(Error::input(cause).at_line(long.number));
    }
    let declared = lines.first().and_then(|line| declared_delimiter(line.text));
    let lines = &lines[usize::from(declared.is_some())..];
    let (head, body) = lines.split_at(first_row(lines));
    let delimiter = declared.unwrap_or_else(|| usual_delimiter(if body.is_empty() { head } else { body }));
    let is_markdown = declared.is_none() && delimiter == b'|';
    Ok([head, body].map(|lines| Records::new(lines, delimiter, is_markdown)))
}

/// Where the first row starts, which is before its numbers if a quoted cell there spans lines.
fn first_row(lines: &[Line]) -> usize {
    let Some(row) = lines.iter().position(|line| is_row(line.text)) else { return lines.len() };
    let has_lone_quote = |line: &Line| line.text.matches('"').count() % 2 == 1;
    let ends_quote = has_lone_quote(&lines[row])
        && lines[..row].iter().filter(|line| has_lone_quote(line)).count() % 2 == 1;
    lines[..row].iter().rposition(has_lone_quote).filter(|_| ends_quote).unwrap_or(row)
}

impl<'a> Records<'a> {
    fn new(lines: &'a [Line<'a>], delimiter: u8, is_markdown: bool) -> Self {
        let unframed = |text: &'a str| text.strip_prefix('|').filter(|_| is_markdown).unwrap_or(text);
        let text: String = lines.iter().flat_map(|line| [unframed(line.text), "\n"]).collect();
        let text = if delimiter == b' ' { text.replace('\t', " ") } else { text };
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(Cursor::new(text));
        Self { lines, delimiter, reader, fields: csv::StringRecord::new() }
    }

    fn lines_read(&self) -> usize {
        (self.reader.position().line() as usize - 1).min(self.lines.len())
    }

    fn read(&mut self, start: usize) -> Result<Record<'a>> {
        self.reader.read_record(&mut self.fields).map_err(Error::input)?;
        let cells = self.fields.iter().map(trim).filter(|cell| self.delimiter != b' ' || !cell.is_empty());
        let length = cells.clone().count();
        let filled = length - cells.clone().rev().take_while(|cell| unquote(cell).is_empty()).count();
        if filled > MAX_COLUMNS {
            refuse!("a table has at most {MAX_COLUMNS} columns");
        }
        let (spanned, text) = (&self.lines[start..self.lines_read()], trim(self.lines[start].text));
        let is_whole_row = |Line { text, .. }: &&Line| {
            let is_wide = text.split(char::from(self.delimiter)).count() >= length;
            is_wide && words(text).any(is_number) || is_row(text) && !text.contains('"')
        };
        if spanned.len() > 1 && spanned.iter().filter(is_whole_row).count() > 1 {
            refuse!("a quote in {} is not closed before the next row", quoted(text));
        }
        let cells = cells.take(filled).map(|cell| unquote(cell).to_owned()).collect();
        Ok(Record { line: self.lines[start].number, text, cells, length })
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<Record<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let start = self.lines_read();
            let line = self.lines.get(start)?.number;
            match self.read(start) {
                Ok(blank) if blank.cells.is_empty() => {}
                record => return Some(record.map_err(|error| error.at_line(line))),
            }
        }
    }
}

/// The `csv` crate leaves the quotes on a cell that has a space before them.
fn unquote(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, trim)
}

/// Whether a line is meant as a row, whatever its delimiter, and even with a typo or a long note.
fn is_row(line: &str) -> bool {
    let count = words(line).count();
    2 * words(line).filter(|word| is_number(word)).count() > count
        || count > 1 && words(line).all(starts_as_number)
        || line.split([',', ';', '|', '\t']).filter(|cell| is_number(unquote(trim(cell)))).count() > 1
}

/// Excel's `sep=;`.
fn declared_delimiter(line: &str) -> Option<u8> {
    match line.trim_start_matches('"').split_at_checked(4)? {
        (key, rest) if key.eq_ignore_ascii_case("sep=") => rest.bytes().next().filter(u8::is_ascii),
        _ => None,
    }
}

/// The delimiter of most lines, so that a line with another one gets the blame.
fn usual_delimiter(lines: &[Line]) -> u8 {
    let votes: Vec<u8> = lines.iter().take(VOTERS).filter_map(|line| delimiter_of(line.text)).collect();
    let support = |delimiter: &u8| votes.iter().filter(|&vote| vote == delimiter).count();
    match votes.iter().copied().rev().max_by_key(support).unwrap_or(b',') {
        // Typed by hand, then, and a tab is only a wide space.
        b'\t' if votes.contains(&b' ') => b' ',
        delimiter => delimiter,
    }
}

/// Commas can be part of a number, so they count only where nothing else sets cells apart.
fn delimiter_of(line: &str) -> Option<u8> {
    if line.starts_with('|') {
        return Some(b'|');
    }
    let unquoted = trim(line).split('"').step_by(2).collect::<Vec<_>>().join("_");
    let padding_removed = unquoted.split(',').map(trim).collect::<Vec<_>>().join(",");
    b";\t, ".iter().copied().find(|delimiter| padding_removed.as_bytes().contains(delimiter))
}
