//! Probabilities: exact for the definition, and as fixed-point costs for the filters.

use std::cmp::Ordering;

use num_bigint::BigUint;

/// The negative binary logarithm of a probability, in units of 1/[`BIT`], rounded down. So a sum
/// of n costs errs in the program's favour, by less than [`ROUNDING`] times n.
pub(crate) type Cost = u32;
pub(crate) const BIT: Cost = 1 << 16;
pub(crate) const ROUNDING: Cost = 2;
/// More than any phase allows, and small enough that two such add up.
pub(crate) const UNREACHABLE: Cost = Cost::MAX / 2;

/// The cost of so many bits.
pub(crate) fn cost_of(bits: f64) -> Cost {
    // The margin is far more than the error of a logarithm.
    ((bits * f64::from(BIT) - 1e-3) as Cost).min(UNREACHABLE)
}

/// A fraction, not in lowest terms.
#[derive(Debug, Clone)]
pub(crate) struct Probability {
    numerator: BigUint,
    denominator: BigUint,
    bits: f64,
}

impl Probability {
    pub fn one() -> Self {
        Self { numerator: 1u8.into(), denominator: 1u8.into(), bits: 0.0 }
    }

    /// Multiplies by `weight / total / 2^halvings`.
    pub fn scale(&mut self, weight: u64, total: u64, halvings: u32) {
        self.numerator *= weight;
        self.denominator *= total;
        self.denominator <<= halvings;
        self.bits += Self::bits_of(weight, total, halvings);
    }

    pub fn bits_of(weight: u64, total: u64, halvings: u32) -> f64 {
        (total as f64 / weight as f64).log2() + f64::from(halvings)
    }

    /// `-log2` of the probability.
    pub fn bits(&self) -> f64 {
        self.bits
    }

    /// `floor(self * 2^phase * multiplier / divisor)`, saturating.
    pub fn share(&self, phase: u32, multiplier: u64, divisor: u64) -> u64 {
        u64::try_from(((&self.numerator * multiplier) << phase) / (&self.denominator * divisor))
            .unwrap_or(u64::MAX)
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        (&self.numerator * &other.denominator).cmp(&(&other.numerator * &self.denominator))
    }
}
