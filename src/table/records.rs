//! Cutting a table's text into lines and cells.

use super::cell::{is_number, starts_as_number};
use crate::{Error, Result};

/// How many lines have a say in what the delimiter is.
const VOTERS: usize = 25;
/// What spreadsheets write in place of a value. These start with `#`, but are no comments.
const FAILED_CELLS: [&str; 9] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!", "#SPILL!", "#ERROR!"];

/// A line that holds something.
pub(super) struct Record<'a> {
    pub line: usize,
    pub text: &'a str,
    /// Trimmed, and without the empty ones at the end.
    pub cells: Vec<String>,
}

impl Record<'_> {
    /// The cells that are not empty, each with its column.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(String::as_str).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    pub fn width(&self) -> usize {
        self.filled().count()
    }
}

/// The records of a text whose lines end in `\n`, and how many come before the first that is mostly numbers.
pub(super) fn split(text: &str) -> Result<(Vec<Record<'_>>, usize)> {
    let mut lines: Vec<_> =
        (1..).zip(text.lines().map(without_comment)).filter(|(_, text)| !trim(text).is_empty()).collect();
    let declared = lines.first().and_then(|&(_, text)| declared_delimiter(text));
    lines.drain(..usize::from(declared.is_some()));
    let (head, body) =
        lines.split_at(lines.iter().position(|(_, text)| is_mostly_numbers(text)).unwrap_or(lines.len()));
    let delimiter = declared.unwrap_or_else(|| usual_delimiter(if body.is_empty() { head } else { body }));
    // Read apart, so that a stray quote in a title cannot swallow rows.
    let (mut records, rows) = (read(head, delimiter)?, read(body, delimiter)?);
    if let (b' ', Some(header), Some(row)) = (delimiter, records.last_mut(), rows.first()) {
        // Where columns are lined up, a single space is part of a name.
        let names: Vec<_> = header.text.split("  ").map(trim).filter(|name| !name.is_empty()).collect();
        if names.len() == row.width() {
            header.cells = names.into_iter().map(str::to_owned).collect();
        }
    }
    let above = records.len();
    records.extend(rows);
    Ok((records, above))
}

fn read<'a>(lines: &[(usize, &'a str)], delimiter: u8) -> Result<Vec<Record<'a>>> {
    let joined = lines.iter().map(|&(_, text)| text).collect::<Vec<_>>().join("\n");
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(joined.as_bytes());
    let mut records = Vec::new();
    let mut fields = csv::StringRecord::new();
    while let Some(&(line, text)) = lines.get(reader.position().line() as usize - 1)
        && reader.read_record(&mut fields).map_err(|error| Error::input(error).at_line(line))?
    {
        let cells = fields.iter().map(trim).filter(|cell| delimiter != b' ' || !cell.is_empty());
        let mut cells: Vec<String> = cells.map(|cell| unquote(cell).to_owned()).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if !cells.is_empty() {
            records.push(Record { line, text: trim(text), cells });
        }
    }
    Ok(records)
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'))
}

/// The `csv` crate leaves the quotes on a cell that has a space before them.
fn unquote(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, trim)
}

/// A comment takes a whole line, or follows a row after a space.
fn without_comment(line: &str) -> &str {
    let Some((before, comment)) = line.find('#').map(|start| line.split_at(start)) else { return line };
    // `#` alone names a column of row numbers, and `####` is a number too wide for its column.
    let is_cell = FAILED_CELLS.iter().chain(&["#,", "#;", "#\t"]).any(|cell| comment.starts_with(cell))
        || comment.starts_with("##") && comment.trim_start_matches('#').starts_with([',', ';', '\t']);
    let follows_row = before.ends_with(char::is_whitespace) && is_mostly_numbers(before);
    if !is_cell && (trim(before).is_empty() || follows_row) { before } else { line }
}

/// Whether a line is meant as a row, whatever its delimiter and even if it has a typo.
fn is_mostly_numbers(line: &str) -> bool {
    let words: Vec<_> =
        line.split([',', ';', '"', ' ', '\t']).map(trim).filter(|word| !word.is_empty()).collect();
    2 * words.iter().filter(|word| is_number(word)).count() > words.len()
        || words.len() > 1 && words.iter().all(|word| starts_as_number(word))
}

/// Excel's `sep=;`.
fn declared_delimiter(line: &str) -> Option<u8> {
    match line.trim_start_matches('"').split_at_checked(4)? {
        (key, rest) if key.eq_ignore_ascii_case("sep=") => rest.bytes().next().filter(u8::is_ascii),
        _ => None,
    }
}

/// The delimiter of most lines, so that a line with another one gets the blame.
fn usual_delimiter(lines: &[(usize, &str)]) -> u8 {
    let votes: Vec<u8> = lines.iter().take(VOTERS).filter_map(|&(_, text)| delimiter_of(text)).collect();
    let support = |delimiter: &u8| votes.iter().filter(|&vote| vote == delimiter).count();
    votes.iter().copied().rev().max_by_key(support).unwrap_or(b',')
}

/// Commas can be part of a number, so they count only where nothing else sets cells apart.
fn delimiter_of(line: &str) -> Option<u8> {
    let unquoted = trim(line).split('"').step_by(2).collect::<Vec<_>>().join("_");
    let padding_removed = unquoted.split(',').map(trim).collect::<Vec<_>>().join(",");
    b";\t, ".iter().copied().find(|delimiter| padding_removed.as_bytes().contains(delimiter))
}
