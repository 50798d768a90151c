//! When one word stays ahead of another under every continuation.

use super::problem::Problem;
use crate::prior::{Cost, ROUNDING};

/// The standing of a word among those that start and end in the same states of the prior.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub cost: Cost,
    pub length: u32,
    /// The first instructions, packed so that words of one length compare as in the machine's order.
    /// It stays zero unless the prior is uniform: under any other, equal costs are no proof of a tie.
    pub order: u64,
}

impl Rank {
    /// The rank of the word with one more instruction.
    #[inline]
    pub fn then(self, problem: &Problem, instruction: u8, cost: Cost) -> Self {
        let width = problem.machine.instructions.len().ilog2() + 1;
        let shift = u64::BITS.checked_sub((self.length + 1) * width).filter(|_| problem.model.is_uniform());
        let order = self.order | shift.map_or(0, |shift| u64::from(instruction) << shift);
        Self { cost: self.cost + cost, length: self.length + 1, order }
    }

    /// Whether this word is no longer than the other, and for certain comes first among answers.
    #[inline]
    pub fn beats(self, other: Self) -> bool {
        self.length <= other.length
            && (self.cost + ROUNDING * self.length < other.cost
                || self.length == other.length && self.order < other.order)
    }
}
