//! The terms of a sequence as people paste them, OEIS b-files, and strings of symbols.

use num_bigint::BigInt;

use super::cell;
use crate::error::refuse;
use crate::{Error, Result};

/// The most terms in one sequence.
const MAX_TERMS: usize = 1_000_000;
const BRACKETS: [char; 8] = ['[', ']', '{', '}', '(', ')', '"', '\''];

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

/// A line without its comment, and its number.
type Line<'a> = (&'a str, usize);

impl Terms {
    /// Reads terms with commas or spaces between them, perhaps in brackets, after an A-number or before
    /// an ellipsis. Two or more lines that each hold an index and a term are a b-file. `#` starts a comment.
    pub fn parse(text: &str) -> Result<Self> {
        let lines = lines(text);
        let is_header = |(line, _): &Line| {
            line.starts_with(char::is_alphabetic) && !line.contains(|c: char| c.is_ascii_digit())
        };
        let rows = &lines[usize::from(lines.first().is_some_and(is_header))..];
        let terms = match rows {
            [first, second, ..] if pair(first.0).and(pair(second.0)).is_some() => indexed(rows)?,
            _ => pasted(if rows.is_empty() { &lines } else { rows })?,
        };
        match terms.values.len() {
            0 => refuse!("there are no terms"),
            count if count > MAX_TERMS => refuse!("there are {count} terms, and the most is {MAX_TERMS}"),
            _ => Ok(terms),
        }
    }
}

/// Reads a string of symbols: digits, or else integers with commas between them as in `10,200,3`.
pub fn parse_symbols(text: &str) -> Result<Vec<BigInt>> {
    let lines = lines(text);
    let items = lines.iter().flat_map(|(line, _)| {
        line.split(|c: char| c.is_whitespace() || ",;".contains(c) || BRACKETS.contains(&c))
    });
    let items: Vec<_> = items.map(without_ellipsis).filter(|item| !item.is_empty()).collect();
    let has_commas = lines.iter().any(|(line, _)| line.contains([',', ';']));
    let is_run = |item: &&&str| item.len() > 1 && item.bytes().all(|byte| byte.is_ascii_digit());
    match items.iter().filter(is_run).find(|run| !has_commas || run.starts_with('0')) {
        Some(run) if items.len() == 1 => Ok(run.bytes().map(|digit| (digit - b'0').into()).collect()),
        Some(run) => refuse!(
            "{} could be one symbol or several; write all digits in one run, or put commas between all symbols",
            cell::quoted(run)
        ),
        None => Ok(pasted(&lines)?.values),
    }
}

/// Reads one string from each line, as [`parse_symbols`] does. Returns each with its line and its text.
pub fn parse_strings(text: &str) -> Result<Vec<(usize, &str, Vec<BigInt>)>> {
    let string =
        |(line, number)| Ok((number, line, parse_symbols(line).map_err(|error| error.at_line(number))?));
    lines(text).into_iter().map(string).collect()
}

/// Those that hold more than a comment, however they end.
pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).zip(1..);
    let lines = lines.map(|(line, number)| (line.split('#').next().unwrap_or_default().trim(), number));
    lines.filter(|(line, _)| !line.is_empty()).collect()
}

/// The index and the term, if the line has the looks of a b-file's.
fn pair(line: &str) -> Option<[&str; 2]> {
    let mut items =
        line.split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter(|item| !item.is_empty());
    let pair = [items.next()?, items.next()?];
    (items.next().is_none() && !line.contains(BRACKETS) && !line.ends_with(',')).then_some(pair)
}

fn indexed(rows: &[Line]) -> Result<Terms> {
    let mut terms = Terms::default();
    for &(line, number) in rows {
        let mut add = || {
            let Some([index, term]) = pair(line) else {
                refuse!(
                    "the lines before hold an index and a term each, and {} does not",
                    cell::quoted(line)
                );
            };
            let Ok(index) = i32::try_from(cell::value(index)?) else {
                refuse!("the index {} is too large", cell::quoted(index));
            };
            let expected = i64::from(*terms.offset.get_or_insert(index)) + terms.values.len() as i64;
            if i64::from(index) != expected {
                refuse!(
                    "each line holds an index and a term, so the index here must be {expected} and not {index}"
                );
            }
            terms.values.push(cell::value(term)?);
            Ok(())
        };
        add().map_err(|error| error.at_line(number))?;
    }
    Ok(terms)
}

fn pasted(lines: &[Line]) -> Result<Terms> {
    let mut values = Vec::new();
    for (place, &(line, number)) in lines.iter().enumerate() {
        let mut line = line.trim_matches(|c: char| c.is_whitespace() || BRACKETS.contains(&c) || c == ',');
        if place == 0 {
            line = without_a_number(line);
        }
        if lines[place + 1..].iter().all(|(later, _)| later.trim_matches(BRACKETS).is_empty()) {
            line = without_ellipsis(line);
        }
        let line =
            line.trim_matches(|c: char| c.is_whitespace() || BRACKETS.contains(&c) || c == ',' || c == ';');
        read_line(line, &mut values)
            .map_err(|error| if lines.len() > 1 { error.at_line(number) } else { error })?;
    }
    Ok(Terms { values, offset: None })
}

fn read_line(line: &str, values: &mut Vec<BigInt>) -> Result<()> {
    let chunks = || line.split(|c: char| c.is_whitespace() || c == ';').map(|chunk| chunk.trim_matches(','));
    // Where spaces set terms apart, a comma between digits is something else.
    let grouped = chunks().find(|chunk| chunk.contains(',') && cell::is_grouped(chunk));
    if let Some(grouped) = grouped.filter(|&chunk| chunk != line || chunk.contains(",0")) {
        return cell::value(grouped).map(drop);
    }
    for field in line.split([',', ';']).filter(|_| !line.is_empty()) {
        if field.trim().is_empty() {
            refuse!("a term is missing between two commas");
        }
        for item in field.split_whitespace().map(|item| item.trim_matches(['"', '\''])) {
            if without_ellipsis(item) != item {
                return Err(Error::input(format!("{} leaves terms out; give them all", cell::quoted(item))));
            }
            values.push(cell::value(item)?);
        }
    }
    Ok(())
}

fn without_ellipsis(text: &str) -> &str {
    let rest = text.trim_end_matches(['.', '\u{2026}', '?']);
    if &text[rest.len()..] == "." { text } else { rest }
}

/// Drops the name that starts a line of the OEIS, such as `A000045`.
fn without_a_number(line: &str) -> &str {
    let rest = line.strip_prefix('A').unwrap_or(line).trim_start_matches(|c: char| c.is_ascii_digit());
    if line.starts_with('A') && line.len() - rest.len() > 6 { rest.trim_start_matches(':') } else { line }
}
