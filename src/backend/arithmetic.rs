//! The kinds of arithmetic that the interpreter runs on.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::big;
use crate::machine::{Op, Word};

/// Values and the operations on them.
pub(crate) trait Arithmetic: Copy {
    type Value: Clone + Default + PartialEq;
    /// Steps between two looks at the clock.
    const SLICE: u64 = 1 << 20;

    fn constant(self, bits: u64) -> Self::Value;
    /// `None` is a fault.
    fn binary(self, op: Op, a: &Self::Value, b: &Self::Value) -> Option<Self::Value>;
    /// The value as a number of passes.
    fn passes(self, value: &Self::Value) -> u64;
    /// The value as a place in a list. A negative one is past the end of any.
    fn place(self, value: &Self::Value) -> u64;
}

/// A machine's own words. `SIGNED` repeats what the word says, so that each loop is specialised.
/// Without `FAULTS`, an operation that should fault gives some value instead.
#[derive(Clone, Copy)]
pub(crate) struct Words<const SIGNED: bool, const FAULTS: bool>(pub Word);

impl<const SIGNED: bool, const FAULTS: bool> Arithmetic for Words<SIGNED, FAULTS> {
    type Value = u64;

    #[inline(always)]
    fn constant(self, bits: u64) -> u64 {
        bits
    }

    #[inline(always)]
    fn binary(self, op: Op, &a: &u64, &b: &u64) -> Option<u64> {
        let word = if SIGNED { Word::I64 } else { Word::unsigned(self.0.mask()) };
        if FAULTS { word.checked(op, a, b) } else { Some(word.apply(op, a, b)) }
    }

    #[inline(always)]
    fn passes(self, &value: &u64) -> u64 {
        if SIGNED { value.cast_signed().max(0).cast_unsigned() } else { value }
    }

    #[inline(always)]
    fn place(self, &value: &u64) -> u64 {
        value
    }
}

/// Integers without overflow, in place of a signed word. Growing past [`Self::MAX_BITS`] is a fault.
#[derive(Clone, Copy)]
pub(crate) struct Integers;

impl Integers {
    pub const MAX_BITS: u64 = 1 << 14;
}

impl Arithmetic for Integers {
    type Value = BigInt;
    const SLICE: u64 = 1 << 9;

    fn constant(self, bits: u64) -> BigInt {
        bits.cast_signed().into()
    }

    fn binary(self, op: Op, a: &BigInt, b: &BigInt) -> Option<BigInt> {
        let shift = || (!b.is_negative()).then(|| self.passes(b).min(Self::MAX_BITS + 1));
        let value = match op {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a * b,
            Op::Div | Op::Mod if b.is_zero() => return None,
            Op::Div => a.div_floor(b),
            Op::Mod => a.mod_floor(b),
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Shl => a << shift()?,
            Op::Shr | Op::Sar => a >> shift()?,
            Op::Eq => (a == b).into(),
            Op::Ne => (a != b).into(),
            Op::Lt => (a < b).into(),
            Op::Le => (a <= b).into(),
            Op::Min => a.min(b).clone(),
            Op::Max => a.max(b).clone(),
            Op::Pow => big::pow(a, b)?,
            Op::Gcd => big::gcd(a, b),
            Op::Binomial => big::binomial(a, b)?,
            Op::Sqrt if a.is_negative() => return None,
            Op::Sqrt => a.sqrt(),
            Op::Bits => a.bits().into(),
            Op::Prime | Op::IsPrime | Op::Divisors | Op::Sigma | Op::Totient => big::on_word(op, a)?,
        };
        (value.bits() <= Self::MAX_BITS).then_some(value)
    }

    fn passes(self, value: &BigInt) -> u64 {
        value.to_u64().unwrap_or(if value.is_negative() { 0 } else { u64::MAX })
    }

    fn place(self, value: &BigInt) -> u64 {
        value.to_u64().unwrap_or(u64::MAX)
    }
}
