//! Probabilities too small for a float, and bounds on them.

use std::fmt::{self, Display};

use num_bigint::BigUint;
use num_rational::Ratio;
use num_traits::{Pow, ToPrimitive, Zero};

/// An exact probability. It displays in lowest terms, as in `9/512`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fraction(pub(super) Ratio<BigUint>);

impl Fraction {
    /// The binary logarithm, which is minus infinity for zero.
    pub fn log2(&self) -> f64 {
        let (leading, exponent) = self.split();
        leading.log2() + exponent
    }

    /// About the same value, or zero if it is below some 10^-308.
    pub fn to_f64(&self) -> f64 {
        let (leading, exponent) = self.split();
        leading * exponent.exp2()
    }

    /// The value in decimal, rounded to so many significant digits, as in `0.01758` or `8.71e-603`.
    pub fn decimal(&self, digits: usize) -> String {
        self.rounded(digits, |value| (value + Ratio::new_raw(1u8.into(), 2u8.into())).floor())
    }

    fn rounded(&self, digits: usize, round: fn(&Ratio<BigUint>) -> Ratio<BigUint>) -> String {
        if self.0.is_zero() {
            return "0".into();
        }
        let magnitude = (-self.log2() * std::f64::consts::LOG10_2 - 1e-9).ceil().max(0.0) as usize;
        let places = magnitude + digits.max(1) - 1;
        let scaled = Ratio::new_raw(self.0.numer() * BigUint::from(10u8).pow(places), self.0.denom().clone());
        let figures = round(&scaled).to_integer().to_string();
        let exponent = places + 1 - figures.len();
        let (first, rest) = figures.trim_end_matches('0').split_at(1);
        match exponent {
            1..=4 => format!("0.{}{first}{rest}", "0".repeat(exponent - 1)),
            _ => {
                let (point, power) = (if rest.is_empty() { "" } else { "." }, format!("e-{exponent}"));
                format!("{first}{point}{rest}{}", if exponent == 0 { "" } else { &power })
            }
        }
    }

    /// The value as `leading * 2^exponent`.
    fn split(&self) -> (f64, f64) {
        let [numerator, denominator] = [self.0.numer(), self.0.denom()].map(|part| {
            let dropped = part.bits().saturating_sub(64);
            ((part >> dropped).to_f64().unwrap_or_default(), dropped as f64)
        });
        (numerator.0 / denominator.0, numerator.1 - denominator.1)
    }
}

impl Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.reduced().fmt(f)
    }
}

/// A probability is at least `lower` and at most `upper`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bounds {
    /// The mass that was found.
    pub lower: Fraction,
    /// That, and the mass that is still undecided.
    pub upper: Fraction,
}

impl Bounds {
    /// Both in decimal, each rounded so that it is still a bound, unless they meet.
    pub fn decimals(&self, digits: usize) -> [String; 2] {
        let outwards = || [self.lower.rounded(digits, Ratio::floor), self.upper.rounded(digits, Ratio::ceil)];
        self.exact().map_or_else(outwards, |exact| [exact.decimal(digits), exact.decimal(digits)])
    }

    /// The probability, if the bounds meet.
    pub fn exact(&self) -> Option<&Fraction> {
        (self.lower == self.upper).then_some(&self.lower)
    }
}
