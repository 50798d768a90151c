//! Integers as they are written in programs, expressions and tables.

use num_bigint::{BigInt, BigUint};
use num_traits::Num;

use crate::Result;
use crate::error::{quoted, refuse};

/// Converting digits takes quadratic time, so longer integers are refused unread.
const MAX_DIGITS: usize = 5000;

/// Reads an integer with an optional sign, in decimal or after `0x` or `0b`. It has up to 5,000 digits.
pub fn parse_integer(text: &str) -> Option<BigInt> {
    read_integer(text).ok().flatten()
}

/// Like [`parse_integer`], but an integer that is too long is an error.
pub(crate) fn read_integer(text: &str) -> Result<Option<BigInt>> {
    if let Ok(small) = text.parse::<i64>() {
        return Ok(Some(small.into()));
    }
    let negative = text.strip_prefix(['-', '\u{2212}']);
    let unsigned = negative.or(text.strip_prefix('+')).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (10, unsigned),
    };
    if !digits.chars().all(|c| c.is_digit(radix)) {
        return Ok(None);
    }
    if digits.len() > MAX_DIGITS {
        refuse!("{} has more than {MAX_DIGITS} digits", quoted(text));
    }
    let magnitude = BigUint::from_str_radix(digits, radix).ok().map(BigInt::from);
    Ok(magnitude.map(|magnitude| if negative.is_some() { -magnitude } else { magnitude }))
}
