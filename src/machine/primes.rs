//! Small primes, and factoring by them. The tables are built on first use and never change.

use std::sync::LazyLock;

use super::Word;

/// Numbers below this are looked up.
const SIEVED: u32 = 1 << 20;
/// Numbers below this can be factored.
pub(super) const FACTORED: i64 = 1 << 24;

/// The least factor of each odd number below [`SIEVED`], at half the number. It is 0 for a prime.
static LEAST_FACTORS: LazyLock<Vec<u16>> = LazyLock::new(|| {
    let mut factors = vec![0; SIEVED as usize / 2];
    let is_prime = |&odd: &usize| (3..=odd.isqrt()).all(|divisor| !odd.is_multiple_of(divisor));
    // The least factor writes last, so no entry needs a test.
    for prime in (3..SIEVED.isqrt() as usize).step_by(2).rev().filter(is_prime) {
        factors[prime * prime / 2..].iter_mut().step_by(prime).for_each(|factor| *factor = prime as u16);
    }
    factors
});

/// The primes below [`SIEVED`].
static PRIMES: LazyLock<Vec<u32>> = LazyLock::new(|| std::iter::once(2).chain(odd_primes()).collect());

/// Enough odd primes to factor any number below [`FACTORED`].
static TRIALS: LazyLock<Vec<Trial>> = LazyLock::new(|| {
    let word = Word::unsigned(u32::MAX.into());
    let trial =
        |prime: u32| Trial { prime, inverse: word.inverse(prime.into()) as u32, most: u32::MAX / prime };
    odd_primes().take_while(|&prime| i64::from(prime) < FACTORED.isqrt()).map(trial).collect()
});

/// Tests divisibility without dividing: a multiple of the prime, times its inverse, is the quotient.
struct Trial {
    prime: u32,
    inverse: u32,
    /// The largest quotient.
    most: u32,
}

fn odd_primes() -> impl Iterator<Item = u32> {
    (1..).step_by(2).zip(&*LEAST_FACTORS).skip(1).filter(|&(_, &factor)| factor == 0).map(|(odd, _)| odd)
}

/// The prime of that number, counting from 1, if it is below [`SIEVED`].
pub(super) fn nth(number: usize) -> Option<u32> {
    PRIMES.get(number.checked_sub(1)?).copied()
}

/// The least prime that divides `n`, which is at least 2 and below [`FACTORED`].
#[inline]
pub(super) fn least_factor(n: u32) -> u32 {
    if n.is_multiple_of(2) {
        2
    } else if let Some(&factor) = LEAST_FACTORS.get(n as usize / 2) {
        if factor == 0 { n } else { factor.into() }
    } else {
        TRIALS.iter().find(|trial| n.wrapping_mul(trial.inverse) <= trial.most).map_or(n, |trial| trial.prime)
    }
}

/// The primes that divide `n`, each with its exponent. `n` is at least 1 and below [`FACTORED`].
#[inline]
pub(super) fn powers(mut n: u32) -> impl Iterator<Item = (u32, u32)> {
    std::iter::from_fn(move || {
        let (prime, mut exponent) = ((n > 1).then(|| least_factor(n))?, 0);
        while n.is_multiple_of(prime) {
            (n, exponent) = (n / prime, exponent + 1);
        }
        Some((prime, exponent))
    })
}
