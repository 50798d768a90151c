//! The terms of a sequence: pasted as a list, or in columns as in an OEIS b-file.

use num_bigint::BigInt;

use super::lines::{self, Line, trim, words};
use super::records::VOTERS;
use super::{Row, Table, cell};
use crate::error::{quoted, refuse};
use crate::{Error, Result};

/// The most terms or symbols in one file.
const MAX_TERMS: usize = 1 << 20;
pub(super) const BRACKETS: [char; 8] = ['[', ']', '{', '}', '(', ')', '"', '\''];

/// The start of an integer sequence.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Terms {
    /// The terms, in order.
    pub values: Vec<BigInt>,
    /// The index of the first, if it is known.
    pub offset: Option<i32>,
}

impl<T: Into<BigInt>> FromIterator<T> for Terms {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self { values: values.into_iter().map(Into::into).collect(), offset: None }
    }
}

impl Terms {
    /// Reads terms with commas or spaces between them, perhaps in brackets, after an A-number or before
    /// an ellipsis; or else a [`Table`] of one column, or of an index and a term, such as a b-file.
    pub fn parse(text: &str) -> Result<Self> {
        let lines = lines::collect(text, &[])?;
        if is_table(&lines) {
            return Self::from_table(Table::from_lines(&lines)?);
        }
        let is_title = |text: &str| {
            text.starts_with(char::is_alphabetic) && !text.contains(|c: char| c.is_ascii_digit())
        };
        let terms =
            Self::from_iter(pasted(&lines[usize::from(lines.len() > 1 && is_title(trim(lines[0].text)))..])?);
        if terms.values.is_empty() { refuse!("there are no terms") } else { Ok(terms) }
    }

    fn from_table(table: Table) -> Result<Self> {
        let columns = table.columns.len();
        table.check(0..columns)?;
        if columns > 2 {
            let cause = format!(
                "there are {columns} columns, and terms take one, or two with an index; if all are terms, put them on one line"
            );
            return Err(Error::input(cause).at_line(table.rows[0].line));
        }
        let mut terms = Self::default();
        for Row { line, cells } in table.rows {
            terms.push(cells).map_err(|error| error.at_line(line))?;
        }
        Ok(terms)
    }

    /// Adds a row of a term, perhaps after its index.
    fn push(&mut self, cells: Vec<Option<BigInt>>) -> Result<()> {
        let Some(mut values) = cells.into_iter().collect::<Option<Vec<_>>>() else {
            refuse!("`?` leaves a term out; give them all");
        };
        if let [index, _] = &values[..] {
            let Ok(index) = i32::try_from(index) else {
                refuse!("the index {} is too large", quoted(&index.to_string()));
            };
            let expected = i64::from(*self.offset.get_or_insert(index)) + self.values.len() as i64;
            if i64::from(index) != expected {
                refuse!(
                    "each line holds an index and a term, so the index here must be {expected} and not {index}"
                );
            }
        }
        self.values.extend(values.pop());
        Ok(())
    }
}

/// Whether the lines are rows, and not a list that is wrapped. Most lines decide, so that a mistake
/// in one cannot turn the indices of a b-file into terms.
fn is_table(lines: &[Line]) -> bool {
    let starts_row = |text: &&str| words(text).next().is_some_and(cell::starts_as_number);
    let rows: Vec<_> = lines.iter().map(|line| trim(line.text)).filter(starts_row).take(VOTERS).collect();
    let widths: Vec<_> = rows.iter().map(|row| words(row).take(VOTERS).count()).collect();
    let is_usual = |width: &&usize| 2 * widths.iter().filter(|other| other == width).count() > rows.len();
    let Some(&width) = widths.iter().find(is_usual).filter(|_| rows.len() > 1) else { return false };
    let firsts: Vec<_> = rows.iter().filter_map(|row| cell::value(words(row).next()?).ok()).collect();
    let counts_up = 2 * firsts.array_windows().filter(|[a, b]| a + 1 == *b).count() >= rows.len();
    let (first, last) = (trim(lines[0].text), trim(lines[lines.len() - 1].text));
    let is_list = first.starts_with(['[', '{', '(']) || width == 1 && without_ellipsis(last) != last;
    !is_list && (counts_up || width <= 2 && !rows[0].ends_with([',', ';']))
}

/// Reads a list that may be wrapped over lines.
pub(super) fn pasted(lines: &[Line]) -> Result<Vec<BigInt>> {
    let is_gap = |c: char| c.is_whitespace() || c == ',' || c == ';';
    let is_frame = |c: char| is_gap(c) || BRACKETS.contains(&c);
    let last = lines.iter().rposition(|line| !line.text.chars().all(is_frame));
    let mut values = Vec::new();
    for (place, line) in lines.iter().enumerate().take(last.map_or(0, |last| last + 1)) {
        let mut text = line.text;
        // Brackets elsewhere would make pairs or rows, which are no sequence.
        if values.is_empty() {
            text = without_a_number(text.trim_start_matches(is_frame)).trim_start_matches(is_frame);
        }
        if Some(place) == last {
            text = without_ellipsis(text.trim_end_matches(is_frame)).trim_end_matches(is_frame);
        }
        read_line(text.trim_matches(is_gap), &mut values)
            .map_err(|error| if lines.len() > 1 { error.at_line(line.number) } else { error })?;
    }
    Ok(values)
}

fn read_line(line: &str, values: &mut Vec<BigInt>) -> Result<()> {
    let chunks = line.split(|c: char| c.is_whitespace() || c == ';').map(|chunk| chunk.trim_matches(','));
    // Where spaces set terms apart, a comma between digits is something else.
    let mut grouped = chunks.filter(|chunk| chunk.contains(',') && cell::is_grouped(chunk));
    if let Some(grouped) = grouped.find(|&chunk| chunk != line || cell::has_thousands(chunk)) {
        return cell::value(grouped).map(drop);
    }
    for field in line.split([',', ';']).filter(|_| !line.is_empty()) {
        if field.trim().is_empty() {
            refuse!("a term is missing between two commas");
        }
        for item in field.split_whitespace().map(|item| item.trim_matches(['"', '\''])) {
            if without_ellipsis(item) != item {
                refuse!("{} leaves terms out; give them all", quoted(item));
            }
            values.push(cell::value(item)?);
            check_count(values.len())?;
        }
    }
    Ok(())
}

pub(super) fn check_count(terms: usize) -> Result<()> {
    if terms > MAX_TERMS { refuse!("a file has at most {MAX_TERMS} terms or symbols") } else { Ok(()) }
}

pub(super) fn without_ellipsis(text: &str) -> &str {
    let rest = text.trim_end_matches(['.', '\u{2026}', '?']);
    if &text[rest.len()..] == "." { text } else { rest }
}

/// Drops the name that starts a line of the OEIS, such as `A000045`.
fn without_a_number(line: &str) -> &str {
    let rest = line.strip_prefix('A').unwrap_or(line).trim_start_matches(|c: char| c.is_ascii_digit());
    if line.starts_with('A') && line.len() - rest.len() > 6 { rest.trim_start_matches(':') } else { line }
}
