//! A few examples typed in one line.

use num_bigint::BigInt;

use super::{Table, cell};
use crate::error::{quoted, refuse};
use crate::{Error, Result};

/// What may stand between the inputs and the output. `=` is last, since others hold it.
const ARROWS: [&str; 7] = ["->", "=>", "==", "\u{2192}", "\u{21a6}", ":", "="];
const OPENERS: [char; 3] = ['(', '[', '{'];
const CLOSERS: [char; 3] = [')', ']', '}'];

impl Table {
    /// Reads a few examples as they are typed on a command line. Each row's `line` is its number among them.
    ///
    /// ```
    /// use levin_jit::Table;
    ///
    /// let table = Table::parse("12,18,6\n7,5,1")?;
    /// assert_eq!(Table::parse_inline(&["12,18 -> 6", "7,5 -> 1"])?, table);
    /// assert_eq!(Table::parse_inline(&["f(12, 18) = 6, f(7, 5) = 1"])?, table);
    /// assert_eq!(Table::parse_inline(&["12,18,6; 7,5,1"])?, table);
    /// # Ok::<(), levin_jit::Error>(())
    /// ```
    pub fn parse_inline(arguments: &[impl AsRef<str>]) -> Result<Self> {
        let arguments: Vec<_> = arguments.iter().map(AsRef::as_ref).collect();
        let text = ARROWS.iter().fold(arguments.join(" "), |text, arrow| text.replace(arrow, " = "));
        let listed = arguments.join(";");
        let grouped = text.split_whitespace().map(|chunk| chunk.trim_matches(|c: char| !c.is_ascii_digit()));
        grouped
            .filter(|chunk| cell::has_thousands(chunk))
            .try_for_each(|chunk| cell::value(chunk).map(drop))?;
        let examples = if text.contains('=') { with_arrows(&text)? } else { without_arrows(&listed) };
        let row = |(values, number): (&Vec<&str>, usize)| {
            cells(values).map_err(|error| {
                Error::input(format!("example {number}, {}: {error}", quoted(&values.join(" "))))
            })
        };
        Self::new(examples.iter().zip(1..).map(row).collect::<Result<Vec<_>>>()?)
    }
}

fn cells(values: &[&str]) -> Result<Vec<Option<BigInt>>> {
    if values.len() < 2 {
        refuse!("an example has inputs and then an output, as in `3=9`, `12,18 -> 6` or `3=?` for any");
    }
    values.iter().map(|text| cell::value_or_any(text)).collect()
}

/// One value follows each arrow, so nothing need set the examples apart.
fn with_arrows(text: &str) -> Result<Vec<Vec<&str>>> {
    let mut examples = Vec::new();
    for part in text.split([';', '\n']) {
        let values: Vec<_> = values(part).collect();
        let mut rest = &values[..];
        while !rest.is_empty() {
            match rest.split_at(rest.iter().position(|&value| value == "=").unwrap_or(rest.len())) {
                (inputs, [_, output, later @ ..]) => {
                    examples.push([inputs, &[output]].concat());
                    rest = later;
                }
                _ => refuse!(
                    "{} has no output; each example has one, after its arrow",
                    quoted(&rest.join(" "))
                ),
            }
        }
    }
    Ok(examples)
}

fn without_arrows(text: &str) -> Vec<Vec<&str>> {
    let parts = text.split(|c| c == ';' || c == '\n' || CLOSERS.contains(&c));
    let examples = parts.flat_map(|part| {
        // In `1,1 2,4` the space sets examples apart, and in `1, 1` it does not.
        let is_list = part.split_whitespace().all(|chunk| values(chunk).count() > 1);
        if is_list { part.split_whitespace().collect() } else { vec![part] }
    });
    examples.map(|example| values(example).collect::<Vec<_>>()).filter(|values| !values.is_empty()).collect()
}

/// The values in a text, without brackets or the name of a function before them.
fn values(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || c == ',' || CLOSERS.contains(&c));
    let pieces = words.flat_map(|word| word.split_inclusive(OPENERS));
    let is_name = |piece: &str| piece.starts_with(char::is_alphabetic) && piece.ends_with(OPENERS);
    let values = pieces.filter(move |piece| !is_name(piece)).map(|piece| piece.trim_end_matches(OPENERS));
    values.filter(|value| !value.is_empty())
}
