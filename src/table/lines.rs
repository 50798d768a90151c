//! The lines of a text, without comments. Every kind of data file has the same ones.

use super::cell::is_number;
use crate::{Error, Result};

/// A search takes over a kilobyte for each row, and the largest table is to fit in a gigabyte.
const MAX_LINES: usize = 1 << 18;
/// What spreadsheets write in place of a value. These start with `#`, but are no comments.
const FAILED_CELLS: [&str; 9] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!", "#SPILL!", "#ERROR!"];

/// A line that holds more than a comment.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    /// Not trimmed, since a tab at either end may stand for an empty cell.
    pub text: &'a str,
}

/// The lines, however they end. What starts with one of `cells` is no comment.
pub(super) fn lines<'a>(text: &'a str, cells: &[&str]) -> impl Iterator<Item = Line<'a>> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    let lines = lines.zip(1..).map(|(text, number)| Line { number, text: without_comment(text, cells) });
    lines.filter(|line| !trim(line.text).is_empty() && !is_markup(line.text))
}

/// Text that is pasted from Markdown may bring a fence along, or the rule under a table's header.
fn is_markup(line: &str) -> bool {
    line.starts_with("```")
        || line.starts_with('|') && line.contains("--") && line.chars().all(|c| "|-: ".contains(c))
}

/// All of the [`lines`], unless they are too many.
pub(super) fn collect<'a>(text: &'a str, cells: &[&str]) -> Result<Vec<Line<'a>>> {
    let lines: Vec<_> = lines(text, cells).take(MAX_LINES + 1).collect();
    match lines.get(MAX_LINES) {
        Some(line) => Err(Error::input(format!("a file has at most {MAX_LINES} rows")).at_line(line.number)),
        None => Ok(lines),
    }
}

pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'))
}

/// The runs of characters between any delimiters and quotes.
pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split([',', ';', '|', '"', ' ', '\t']).map(trim).filter(|word| !word.is_empty())
}

/// A comment takes a whole line, or follows a value. A `#` in a name or a note is none.
fn without_comment<'a>(line: &'a str, cells: &[&str]) -> &'a str {
    let Some((before, comment)) = line.find('#').map(|start| line.split_at(start)) else { return line };
    let is_cell = FAILED_CELLS.iter().chain(cells).any(|cell| comment.starts_with(cell))
        // `####` is a number that was too wide for its column.
        || comment.starts_with("##") && comment.trim_start_matches('#').starts_with([',', ';', '\t'])
        || before.ends_with([',', ';']) && !comment.starts_with("# ")
        || before.matches('"').count() % 2 == 1;
    let follows_text =
        words(before).next_back().is_some_and(|word| word.contains(char::is_alphabetic) && !is_number(word));
    if is_cell || follows_text { line } else { before }
}
