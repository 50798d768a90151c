//! Probabilities that cannot underflow, and sums of them that do not depend on the order of the terms.

use num_bigint::BigUint;
use num_rational::Ratio;
use num_traits::{One, Zero};

use crate::prior::{Cost, cost_of};

/// Each instruction of a program loses less than 2^-61 of its mass, so a whole one less than this many bits' worth.
const LOSS: u32 = 48;

/// `mantissa / 2^halvings`, rounded down, and if the walk is to be exact, the fraction itself.
#[derive(Debug, Clone)]
pub(super) struct Mass {
    /// Its top bit is set.
    mantissa: u64,
    halvings: u32,
    is_rounded: bool,
    exact: Option<Box<Ratio<BigUint>>>,
}

impl Mass {
    pub fn one(exactly: bool) -> Self {
        Self {
            mantissa: 1 << 63,
            halvings: 63,
            is_rounded: false,
            exact: exactly.then(|| Box::new(Ratio::one())),
        }
    }

    /// The product with `weight / total`, which is not zero.
    #[inline]
    pub fn times(&self, weight: u64, total: u64) -> Self {
        let product = u128::from(self.mantissa) * u128::from(weight);
        // As far up as leaves a quotient of one word, which takes one instruction.
        let shift = product.leading_zeros().cast_signed() - total.leading_zeros().cast_signed() - 1;
        let scaled = if shift >= 0 { product << shift } else { product >> 1 };
        let quotient = scaled / u128::from(total);
        let is_rounded =
            self.is_rounded || quotient * u128::from(total) != scaled || shift < 0 && product & 1 == 1;
        let exact =
            self.exact.as_deref().map(|exact| Box::new(exact * Ratio::new(weight.into(), total.into())));
        Self::normalised(quotient, self.halvings.wrapping_add_signed(shift), is_rounded, exact)
    }

    /// The sum of some masses, of which there is at least one.
    pub fn total<'a>(masses: impl Iterator<Item = &'a Self> + Clone) -> Self {
        const SPARE: u32 = 32;
        let halvings = masses.clone().map(|mass| mass.halvings).min().expect("there is a mass");
        let (mut sum, mut is_rounded) = (0, false);
        for mass in masses.clone() {
            let (wide, shift) = (u128::from(mass.mantissa) << SPARE, mass.halvings - halvings);
            sum += wide.checked_shr(shift).unwrap_or(0);
            is_rounded |= mass.is_rounded || wide.trailing_zeros() < shift;
        }
        let exact = masses.map(|mass| mass.exact.as_deref()).sum::<Option<Ratio<BigUint>>>();
        Self::normalised(sum, halvings + SPARE, is_rounded, exact.map(Box::new))
    }

    #[inline]
    fn normalised(value: u128, halvings: u32, is_rounded: bool, exact: Option<Box<Ratio<BigUint>>>) -> Self {
        let top = value << value.leading_zeros();
        Self {
            mantissa: (top >> 64) as u64,
            halvings: halvings + value.leading_zeros() - 64,
            is_rounded: is_rounded || top as u64 != 0,
            exact,
        }
    }

    pub fn cost(&self) -> Cost {
        cost_of(f64::from(self.halvings) - (self.mantissa as f64).log2())
    }

    /// A key that sorts the larger of two masses first.
    #[inline]
    pub fn rank(&self) -> (u32, u64) {
        (self.halvings, !self.mantissa)
    }

    pub fn fraction(&self) -> Ratio<BigUint> {
        let rounded = || Ratio::new_raw(self.mantissa.into(), BigUint::one() << self.halvings);
        self.exact.as_deref().map_or_else(rounded, Clone::clone)
    }
}

/// A sum of masses.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sum {
    /// The mantissas of each number of halvings.
    bins: Vec<u128>,
    is_rounded: bool,
    exact: Option<Ratio<BigUint>>,
}

impl Sum {
    #[inline]
    pub(super) fn add(&mut self, mass: &Mass) {
        if let Some(exact) = &mass.exact {
            *self.exact.get_or_insert_with(Ratio::zero) += &**exact;
            return;
        }
        let bin = mass.halvings as usize;
        self.bins.resize(self.bins.len().max(bin + 1), 0);
        self.bins[bin] += u128::from(mass.mantissa);
        self.is_rounded |= mass.is_rounded;
    }

    pub fn absorb(&mut self, other: &Self) {
        self.bins.resize(self.bins.len().max(other.bins.len()), 0);
        self.bins.iter_mut().zip(&other.bins).for_each(|(own, other)| *own += other);
        self.is_rounded |= other.is_rounded;
        self.exact = self.exact.take().into_iter().chain(other.exact.clone()).reduce(|a, b| a + b);
    }

    pub fn is_zero(&self) -> bool {
        self.bins.is_empty() && self.exact.is_none()
    }

    pub fn is_rounded(&self) -> bool {
        self.is_rounded
    }

    /// No more than the true sum.
    pub fn lower(&self) -> Ratio<BigUint> {
        self.exact.clone().unwrap_or_else(|| {
            let numerator = self.bins.iter().fold(BigUint::zero(), |sum, &bin| (sum << 1u8) + bin);
            Ratio::new(numerator, BigUint::one() << self.bins.len().saturating_sub(1))
        })
    }

    /// No less than the true sum.
    pub fn upper(&self) -> Ratio<BigUint> {
        let margin = Ratio::new_raw(((1u64 << LOSS) + 1).into(), (1u64 << LOSS).into());
        if self.is_rounded { self.lower() * margin } else { self.lower() }
    }
}
