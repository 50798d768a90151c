//! The value of one cell.

use num_bigint::BigInt;

use crate::error::{quoted, refuse};
use crate::machine::read_integer;
use crate::{Result, parse_integer};

/// A float holds every integer of this many bits, and only some longer ones.
const FLOAT_BITS: u64 = 53;
const SIGNS: [char; 3] = ['+', '-', '\u{2212}'];

/// The integer in a cell, or why there is none.
pub(super) fn value(cell: &str) -> Result<BigInt> {
    if let Some(value) = read_integer(cell)?.or_else(|| truth(cell).map(BigInt::from)) {
        return Ok(value);
    }
    if is_grouped(cell) {
        refuse!("{} has a thousands separator or a decimal mark; write plain digits", quoted(cell));
    }
    let Some(Decimal { whole, fraction, exponent }) = Decimal::parse(cell) else {
        if ["->", "=>", "\u{2192}"].iter().any(|arrow| cell.contains(arrow)) {
            refuse!(
                "{} holds an arrow, and in a file a comma or a space sets the output apart",
                quoted(cell)
            );
        }
        refuse!("{} is not an integer", quoted(cell));
    };
    if exponent < 0 || fraction.bytes().skip(exponent as usize).any(|digit| digit != b'0') {
        refuse!("{} is not a whole number", quoted(cell));
    }
    let digits = fraction.get(..exponent as usize);
    match digits.and_then(|digits| parse_integer(&format!("{whole}{digits}"))) {
        Some(value) if value.bits() <= FLOAT_BITS => Ok(value),
        _ => refuse!("{} may have been rounded; write it as an integer, with all its digits", quoted(cell)),
    }
}

/// Like [`value`], where `?` stands for any.
pub(super) fn value_or_any(cell: &str) -> Result<Option<BigInt>> {
    (cell != "?").then(|| value(cell)).transpose()
}

/// Whether the text is a number of any kind, and so no name.
pub(super) fn is_number(text: &str) -> bool {
    is_grouped(text) || Decimal::parse(text).is_some() || value_or_any(text).is_ok()
}

/// Whether the text holds one number, perhaps with a unit, as `$5` and `2.5 kg` do and a date does not.
pub(super) fn is_quantity(text: &str) -> bool {
    text.contains(|c: char| c.is_numeric() && !c.is_ascii())
        || is_number(text.trim_matches(|c: char| !c.is_ascii_digit()))
}

/// Whether the text starts as a number does.
pub(super) fn starts_as_number(text: &str) -> bool {
    text.trim_start_matches(SIGNS).starts_with(|c: char| c.is_ascii_digit())
}

fn truth(cell: &str) -> Option<usize> {
    ["false", "true"].iter().position(|word| cell.eq_ignore_ascii_case(word))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `1,000` and `1.000` each mean a thousand in some countries and one in others.
pub(super) fn is_grouped(cell: &str) -> bool {
    let mut groups = cell.trim_start_matches(SIGNS).split([',', '.', '\'', ' ', '\u{a0}', '\u{202f}']);
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && groups.clone().next().is_some()
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// Whether commas in what may be a list can only be thousands separators, as in `1,000`.
pub(super) fn has_thousands(text: &str) -> bool {
    is_grouped(text) && text.contains(",0")
}

/// Two neighbours in a line of commas that look like one number, as `1` and `024` do.
pub(super) fn split_thousands(line: &str) -> Option<String> {
    let neighbours = line.split(',').zip(line.split(',').skip(1));
    let suspects = neighbours.filter(|(_, group)| group.len() == 3 && group.starts_with('0'));
    suspects
        .map(|(before, group)| format!("{},{group}", before.rsplit(' ').next().unwrap_or(before)))
        .find(|number| has_thousands(number))
}

/// A number as programs print floats: `5.0`, `5,0` or `5.00e+00`.
struct Decimal<'a> {
    /// With its sign.
    whole: &'a str,
    fraction: &'a str,
    exponent: i32,
}

impl<'a> Decimal<'a> {
    fn parse(cell: &'a str) -> Option<Self> {
        let (mantissa, exponent) = cell.split_once(['e', 'E']).unwrap_or((cell, "0"));
        let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
        let unsigned = whole.strip_prefix(SIGNS).unwrap_or(whole);
        (is_digits(unsigned) && is_digits(fraction) && unsigned.len() + fraction.len() > 0).then_some(Self {
            whole,
            fraction,
            exponent: exponent.parse().ok()?,
        })
    }
}
