//! The number-theoretic functions on signed words. Both backends call these very functions.
//!
//! Kernels run them on any values at all and count no steps, so each is quick whatever it is given.

use num_integer::Integer;

use super::Op;
use super::primes::{self, FACTORED};

/// What a function returns for a fault. So this word is never a result, and counts as an overflow.
pub(crate) const FAULT: i64 = i64::MIN;

/// A function of one operand ignores its second. None panics.
pub(crate) type Function = extern "C" fn(i64, i64) -> i64;

/// Each function's name in machine files, and its number of operands.
const SIGNATURES: [(Op, &str, usize); 10] = [
    (Op::Pow, "pow", 2),
    (Op::Gcd, "gcd", 2),
    (Op::Binomial, "binomial", 2),
    (Op::Sqrt, "sqrt", 1),
    (Op::Bits, "bits", 1),
    (Op::Prime, "prime", 1),
    (Op::IsPrime, "is_prime", 1),
    (Op::Divisors, "divisors", 1),
    (Op::Sigma, "sigma", 1),
    (Op::Totient, "totient", 1),
];

impl Op {
    /// The function that does the operation, if it is one of these.
    #[inline(always)]
    pub(crate) fn function(self) -> Option<Function> {
        Some(match self {
            Self::Pow => pow,
            Self::Gcd => gcd,
            Self::Binomial => binomial,
            Self::Sqrt => sqrt,
            Self::Bits => bits,
            Self::Prime => prime,
            Self::IsPrime => is_prime,
            Self::Divisors => divisors,
            Self::Sigma => sigma,
            Self::Totient => totient,
            _ => return None,
        })
    }

    pub(super) fn function_named(name: &str) -> Option<Self> {
        SIGNATURES.iter().find(|signature| signature.1 == name).map(|signature| signature.0)
    }

    pub(crate) fn function_name(self) -> Option<&'static str> {
        SIGNATURES.iter().find(|signature| signature.0 == self).map(|signature| signature.1)
    }

    /// The number of operands that matter. The right one of a function of one is zero.
    pub(crate) fn arity(self) -> usize {
        SIGNATURES.iter().find(|signature| signature.0 == self).map_or(2, |signature| signature.2)
    }
}

#[inline(never)]
extern "C" fn pow(base: i64, exponent: i64) -> i64 {
    // Only 0, 1 and -1 have higher powers, and those depend on the parity alone.
    let exponent = u32::try_from(exponent.min(64 + (exponent & 1))).ok();
    exponent.and_then(|exponent| base.checked_pow(exponent)).unwrap_or(FAULT)
}

#[inline(never)]
extern "C" fn gcd(a: i64, b: i64) -> i64 {
    let (a, b) = (a.unsigned_abs(), b.unsigned_abs());
    let (small, large) = (a.min(b), a.max(b));
    // The binary method takes a round for each bit of the larger number, which one division saves.
    let divisor = large.checked_rem(small).map_or(large, |rest| small.gcd(&rest));
    divisor.try_into().unwrap_or(FAULT)
}

#[inline(never)]
extern "C" fn binomial(n: i64, k: i64) -> i64 {
    if n < 0 {
        return FAULT;
    } else if !(0..=n).contains(&k) {
        return 0;
    }
    // The values rise towards the middle of the row, and overflow within 34 rounds.
    let next = |value: i64, taken: i64| {
        let product = u128::from(value.cast_unsigned()) * u128::from((n - taken).cast_unsigned());
        (product / u128::from(taken.cast_unsigned() + 1)).try_into().ok()
    };
    (0..k.min(n - k)).try_fold(1, next).unwrap_or(FAULT)
}

#[inline(never)]
extern "C" fn sqrt(a: i64, _: i64) -> i64 {
    a.checked_isqrt().unwrap_or(FAULT)
}

#[inline(never)]
extern "C" fn bits(a: i64, _: i64) -> i64 {
    (u64::BITS - a.unsigned_abs().leading_zeros()).into()
}

#[inline(never)]
extern "C" fn prime(n: i64, _: i64) -> i64 {
    usize::try_from(n).ok().and_then(primes::nth).map_or(FAULT, i64::from)
}

#[inline(never)]
extern "C" fn is_prime(n: i64, _: i64) -> i64 {
    match n {
        ..2 => 0,
        2..FACTORED => (primes::least_factor(n as u32) == n as u32).into(),
        _ => FAULT,
    }
}

#[inline(never)]
extern "C" fn divisors(n: i64, _: i64) -> i64 {
    multiplicative(n, |_, exponent| i64::from(exponent) + 1)
}

#[inline(never)]
extern "C" fn sigma(n: i64, _: i64) -> i64 {
    multiplicative(n, |prime, exponent| (0..exponent).fold(1, |sum, _| sum * prime + 1))
}

#[inline(never)]
extern "C" fn totient(n: i64, _: i64) -> i64 {
    multiplicative(n, |prime, exponent| (prime - 1) * prime.pow(exponent - 1))
}

/// A function that is the product of its values on the prime powers of `n`.
#[inline(always)]
fn multiplicative(n: i64, on_power: impl Fn(i64, u32) -> i64) -> i64 {
    if !(1..FACTORED).contains(&n) {
        return FAULT;
    }
    primes::powers(n as u32).map(|(prime, exponent)| on_power(prime.into(), exponent)).product()
}
