//! The number-theoretic functions on big integers. `None` is a fault.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::Integers;
use crate::machine::{Op, Word};

/// Gives up early on a result that would be far beyond the size cap.
pub(super) fn pow(base: &BigInt, exponent: &BigInt) -> Option<BigInt> {
    if base.bits() <= 1 && exponent.is_positive() {
        return Some(if exponent.is_odd() { base.clone() } else { base.abs() });
    }
    let exponent = exponent.to_u32()?;
    (base.bits().saturating_sub(1).saturating_mul(exponent.into()) <= Integers::MAX_BITS)
        .then(|| base.pow(exponent))
}

pub(super) fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let (small, large) = if a.bits() < b.bits() { (a, b) } else { (b, a) };
    if small.is_zero() { large.abs() } else { small.gcd(&(large % small)) }
}

pub(super) fn binomial(n: &BigInt, k: &BigInt) -> Option<BigInt> {
    if n.is_negative() {
        return None;
    } else if k.is_negative() || k > n {
        return Some(BigInt::zero());
    }
    // Each round at least doubles the result.
    let rounds = k.min(&(n - k)).to_u64().filter(|&rounds| rounds <= Integers::MAX_BITS)?;
    (0..rounds).try_fold(BigInt::one(), |value, taken| {
        Some(value * (n - taken) / (taken + 1)).filter(|value| value.bits() <= Integers::MAX_BITS)
    })
}

/// A function of one operand that treats all values beyond the word as it does the word's ends.
pub(super) fn on_word(op: Op, a: &BigInt) -> Option<BigInt> {
    let nearest = a.to_i64().unwrap_or(if a.is_negative() { i64::MIN } else { i64::MAX });
    Word::I64.checked(op, nearest.cast_unsigned(), 0).map(|bits| bits.cast_signed().into())
}
