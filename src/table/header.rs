//! Telling titles, the header and rows apart.
//!
//! A line is passed over only if it cannot be a row with a mistake in it. Any other is read as a row,
//! and so is either used or refused.

use rustc_hash::FxHashSet;

use super::cell::{is_number, starts_as_number};
use super::lines::trim;
use super::records::Record;
use crate::error::quoted;
use crate::{Error, Result};

pub(super) const TITLE_HINT: &str = "if it is a title, start it with `#`";

/// Takes the titles and the header out of the records before `first`, which is surely a row.
pub(super) fn take<'a>(head: &mut Vec<Record<'a>>, first: Option<&Record>) -> Result<Option<Record<'a>>> {
    let has_one_column = first.is_some_and(|first| first.cells.len() == 1);
    let names_columns = |record: &Record| {
        (record.cells.len() > 1 || has_one_column && !starts_as_number(record.text)) && !record.has_number()
    };
    let Some(position) = head.iter().rposition(names_columns) else {
        let titles = head.iter().take_while(|record| !record.has_number() && is_prose(record.text)).count();
        head.drain(..titles);
        return Ok(None);
    };
    let header = &head[position];
    let rival = head[..position].iter().rfind(|title| {
        title.width() == header.width()
            && (title.line + 1 == header.line || is_number(&title.cells[0]) || title.cells == header.cells)
    });
    if let Some(rival) = rival {
        let (rival, text, line) = (rival.line, quoted(header.text), header.line);
        let cause =
            format!("{text} is not a row of integers, or line {rival} is not the header; {TITLE_HINT}");
        return Err(Error::input(cause).at_line(line));
    }
    Ok(head.drain(..=position).next_back())
}

/// Where spaces set cells apart, they also stand within names and titles. A name is known by the
/// wider gaps around it, and a title by having more words than there are columns.
pub(super) fn realign(head: &mut [Record], first: &Record) {
    let Some(last) = head.last_mut() else { return };
    let names: Vec<_> = last.text.split("  ").map(trim).filter(|name| !name.is_empty()).collect();
    if names.len() == first.width() {
        last.cells = names.into_iter().map(str::to_owned).collect();
    } else if names.len() == 1 && last.width() > first.width() && !last.has_number() {
        last.cells = vec![last.text.to_owned()];
    }
}

/// The name of each column, with its position in a record.
pub(super) fn names(header: &Record, first: &Record) -> Result<Vec<(usize, String)>> {
    let has_index = header.cells[0].is_empty() && !first.cells[0].is_empty();
    let mut seen = FxHashSet::default();
    let name = |(position, name): (usize, &str)| {
        // A spreadsheet may wrap a name over lines.
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        if !seen.insert(name.clone()) {
            return Err(Error::input(format!("two columns are named {}", quoted(&name))).at_line(header.line));
        }
        Ok((position, name))
    };
    has_index.then_some((0, "")).into_iter().chain(header.filled()).map(name).collect()
}

/// Whether the text is more than digits with a wrong key between them.
fn is_prose(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| word.chars().count() > 1)
        || !text.contains(|c: char| c.is_ascii_digit())
}
