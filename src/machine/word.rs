//! Words and their arithmetic: the definition that every backend follows.

use std::fmt::{self, Display};

use num_bigint::BigInt;

use super::functions::{FAULT, Function};
use crate::Result;
use crate::error::{abridged, refuse};

/// An operation on two words. Comparisons give 0 or 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Add,
    Sub,
    Mul,
    /// Rounds down.
    Div,
    /// Has the sign of the divisor.
    Mod,
    And,
    Or,
    Xor,
    /// A count of the word's width or more shifts every bit out; so for the other shifts.
    Shl,
    /// Arithmetic on a signed word, logical on an unsigned one.
    Shr,
    /// Arithmetic on any word.
    Sar,
    Eq,
    Ne,
    Lt,
    Le,
    Min,
    Max,
    /// From here on, the [functions](Self::function), which only the signed word has.
    Pow,
    Gcd,
    Binomial,
    Sqrt,
    Bits,
    Prime,
    IsPrime,
    Divisors,
    Sigma,
    Totient,
}

/// Expands to one copy of the body for each operation, with the operation as a constant. That way
/// it is chosen by a single jump, outside any loop in the body. The functions share a copy.
macro_rules! for_op {
    ($op:expr, |$known:ident| $body:expr) => {
        for_op!($op, $known, $body; Add Sub Mul Div Mod And Or Xor Shl Shr Sar Eq Ne Lt Le Min Max)
    };
    ($op:expr, $known:ident, $body:expr; $($each:ident)*) => {
        match $op {
            $(Op::$each => {
                let $known = Op::$each;
                $body
            })*
            $known => $body,
        }
    };
}
pub(crate) use for_op;

impl Op {
    pub(crate) fn commutes(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | And | Or | Xor | Eq | Ne | Min | Max | Gcd)
    }
}

/// The type of a machine's values. Any of them is held in a `u64`, zero-extended if narrower.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Word {
    signed: bool,
    mask: u64,
}

impl Word {
    /// Signed 64-bit integers, on which overflow is a fault.
    pub const I64: Self = Self { signed: true, mask: u64::MAX };

    /// Unsigned words that wrap at `mask`.
    pub(crate) const fn unsigned(mask: u64) -> Self {
        Self { signed: false, mask }
    }

    pub(crate) fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "i64" => Self::I64,
            "u8" => Self::unsigned(u8::MAX.into()),
            "u16" => Self::unsigned(u16::MAX.into()),
            "u32" => Self::unsigned(u32::MAX.into()),
            "u64" => Self::unsigned(u64::MAX),
            _ => refuse!("unknown word `{name}`; choose i64, u8, u16, u32 or u64"),
        })
    }

    /// Whether the word is signed and faults on overflow, or unsigned and wraps.
    pub fn is_signed(self) -> bool {
        self.signed
    }

    /// The width in bits.
    pub fn bits(self) -> u32 {
        u64::BITS - self.mask.leading_zeros()
    }

    /// The word with all bits set.
    pub(crate) fn mask(self) -> u64 {
        self.mask
    }

    /// The least and the greatest value.
    pub(crate) fn range(self) -> (i128, i128) {
        if self.signed { (i64::MIN.into(), i64::MAX.into()) } else { (0, self.mask.into()) }
    }

    /// The word that stands for `value`, if there is one.
    pub(crate) fn encode(self, value: &BigInt) -> Option<u64> {
        if self.signed {
            i64::try_from(value).ok().map(i64::cast_unsigned)
        } else {
            u64::try_from(value).ok().filter(|&bits| bits <= self.mask)
        }
    }

    /// Like [`encode`](Self::encode), with an error that states the range.
    pub(crate) fn fit(self, value: &BigInt) -> Result<u64> {
        let Some(bits) = self.encode(value) else {
            let range = if self.signed { String::new() } else { format!(" (0 to {})", self.mask) };
            refuse!("{} does not fit the machine's word, {self}{range}", abridged(&value.to_string()));
        };
        Ok(bits)
    }

    /// The integer that a word stands for.
    pub fn decode(self, bits: u64) -> i128 {
        if self.signed { bits.cast_signed().into() } else { bits.into() }
    }

    /// The length of a word's Elias gamma code. Words are numbered 0, -1, 1, -2 and so on, reading
    /// an unsigned one as signed, so that masks such as `0xFFFFFFF0` are short too.
    pub(crate) fn gamma_length(self, bits: u64) -> u32 {
        let negative = bits > self.mask / 2;
        let number = if negative { 2 * u128::from(!bits & self.mask) + 1 } else { 2 * u128::from(bits) };
        2 * (number + 1).ilog2() + 1
    }

    /// The word whose wrapping product with an odd one is 1.
    pub(crate) fn inverse(self, odd: u64) -> u64 {
        // Newton's iteration: `odd` is right in three bits, and each round doubles that.
        (0..5).fold(odd, |x, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x)))) & self.mask
    }

    /// The result of `op`. It is defined even where the operation [`faults`](Self::faults), so
    /// that a kernel can ignore faults and still be compared between backends bit for bit.
    #[inline(always)]
    pub(crate) fn apply(self, op: Op, a: u64, b: u64) -> u64 {
        let (sa, sb) = (a.cast_signed(), b.cast_signed());
        let width = u64::from(self.bits());
        let less = |a: u64, b: u64| if self.signed { a.cast_signed() < b.cast_signed() } else { a < b };
        match op {
            Op::Add => a.wrapping_add(b) & self.mask,
            Op::Sub => a.wrapping_sub(b) & self.mask,
            Op::Mul => a.wrapping_mul(b) & self.mask,
            Op::Div | Op::Mod if b == 0 => 0,
            Op::Div if self.signed => floor_division(sa, sb).0.cast_unsigned(),
            Op::Mod if self.signed => floor_division(sa, sb).1.cast_unsigned(),
            Op::Div => a / b,
            Op::Mod => a % b,
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Shl if b < width => (a << b) & self.mask,
            Op::Shr if !self.signed && b < width => a >> b,
            Op::Shl => 0,
            Op::Shr if !self.signed => 0,
            Op::Shr | Op::Sar => {
                let spare = 64 - width;
                (sa << spare >> spare >> b.min(63)).cast_unsigned() & self.mask
            }
            Op::Eq => (a == b).into(),
            Op::Ne => (a != b).into(),
            Op::Lt => less(a, b).into(),
            Op::Le => (!less(b, a)).into(),
            Op::Min => {
                if less(a, b) {
                    a
                } else {
                    b
                }
            }
            Op::Max => {
                if less(a, b) {
                    b
                } else {
                    a
                }
            }
            _ => self.function(op).expect("only the signed word has functions")(sa, sb).cast_unsigned(),
        }
    }

    /// The result of `op`, unless it faults.
    #[inline(always)]
    pub(crate) fn checked(self, op: Op, a: u64, b: u64) -> Option<u64> {
        if self.function(op).is_some() {
            return Some(self.apply(op, a, b)).filter(|value| value.cast_signed() != FAULT);
        }
        (!self.faults(op, a, b)).then(|| self.apply(op, a, b))
    }

    /// Asking the word keeps calls out of the code for one that wraps.
    #[inline(always)]
    fn function(self, op: Op) -> Option<Function> {
        op.function().filter(|_| self.signed)
    }

    /// Whether `op` divides by zero or, on a signed word, overflows or is given a value outside its domain.
    #[inline(always)]
    pub(crate) fn faults(self, op: Op, a: u64, b: u64) -> bool {
        let (sa, sb) = (a.cast_signed(), b.cast_signed());
        match op {
            Op::Div | Op::Mod if b == 0 => true,
            _ if !self.signed => false,
            Op::Add => sa.checked_add(sb).is_none(),
            Op::Sub => sa.checked_sub(sb).is_none(),
            Op::Mul => sa.checked_mul(sb).is_none(),
            Op::Div => sa == i64::MIN && sb == -1,
            Op::Shl => sb < 0 || self.apply(Op::Sar, self.apply(Op::Shl, a, b), b) != a,
            Op::Shr | Op::Sar => sb < 0,
            _ => op.function().is_some_and(|function| function(sa, sb) == FAULT),
        }
    }

    /// Whether `op` faults on some operands, given the right one if it is known.
    pub(crate) fn may_fault(self, op: Op, right: Option<u64>) -> bool {
        match op {
            Op::Div if self.signed && right == Some(u64::MAX) => true,
            Op::Div | Op::Mod => right.is_none_or(|b| b == 0),
            Op::Add | Op::Sub | Op::Mul | Op::Shl => self.signed,
            Op::Shr | Op::Sar => self.signed && right.is_none_or(|b| b.cast_signed() < 0),
            Op::Bits => false,
            _ => op.function().is_some(),
        }
    }
}

#[inline(always)]
fn floor_division(a: i64, b: i64) -> (i64, i64) {
    let (quotient, remainder) = (a.wrapping_div(b), a.wrapping_rem(b));
    let rounded_up = i64::from((remainder != 0) & (remainder ^ b < 0));
    (quotient - rounded_up, remainder + (b & -rounded_up))
}

impl Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.signed { 'i' } else { 'u' }, self.bits())
    }
}
