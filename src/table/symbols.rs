//! Strings of symbols.

use num_bigint::BigInt;

use super::lines::{self, Line, trim};
use super::terms::{BRACKETS, check_count, pasted, without_ellipsis};
use crate::Result;
use crate::error::{quoted, refuse};

/// Reads a string of symbols: digits, or else integers with commas between them as in `10,200,3`.
pub fn parse_symbols(text: &str) -> Result<Vec<BigInt>> {
    symbols(&lines::collect(text, &[])?)
}

/// Reads one string from each line, as [`parse_symbols`] does. Returns each with its line and its text.
pub fn parse_strings(text: &str) -> Result<Vec<(usize, &str, Vec<BigInt>)>> {
    let mut total = 0;
    let string = |line: Line<'_>| {
        let symbols = symbols(&[line])?;
        total += symbols.len();
        check_count(total).map(|()| symbols)
    };
    let lines = lines::collect(text, &[])?;
    let strings = lines.iter().copied().map(string).zip(&lines);
    strings
        .map(|(symbols, line)| {
            Ok((line.number, trim(line.text), symbols.map_err(|error| error.at_line(line.number))?))
        })
        .collect()
}

fn symbols(lines: &[Line]) -> Result<Vec<BigInt>> {
    let items = lines.iter().flat_map(|line| {
        line.text.split(|c: char| c.is_whitespace() || ",;".contains(c) || BRACKETS.contains(&c))
    });
    let items = items.map(without_ellipsis).filter(|item| !item.is_empty());
    let has_commas = lines.iter().any(|line| line.text.contains([',', ';']));
    let is_run = |item: &&str| item.len() > 1 && item.bytes().all(|byte| byte.is_ascii_digit());
    match items.clone().filter(is_run).find(|run| !has_commas || run.starts_with('0')) {
        Some(run) if items.count() == 1 => {
            check_count(run.len())?;
            Ok(run.bytes().map(|digit| (digit - b'0').into()).collect())
        }
        Some(run) => refuse!(
            "{} could be one symbol or several; write all digits in one run, or put commas between all symbols",
            quoted(run)
        ),
        None => pasted(lines),
    }
}
