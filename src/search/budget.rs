//! How many steps a program gets on each case.

use crate::backend::MAX_STEPS;
use crate::machine::Word;
use crate::prior::{BIT, Cost, Probability, cost_of};
use crate::task::Case;

/// Inputs up to this size get the steps to count up to them; larger ones, to go through their bits.
const COUNTABLE: u64 = 4096;

/// The rule for one case: the most of `P * Phase / c`, `base`, and `min(ample, base * P * Phase)`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Budget {
    c: u64,
    /// The step floor.
    base: u64,
    /// What a simple loop needs on inputs of this size.
    ample: u64,
    /// With no more slack than this, a program gets just the floor.
    flat: Cost,
}

impl Budget {
    /// The rule for the case at a place in the order. `case` is `None` if it is beyond the word.
    pub fn new(c: u64, min_steps: u64, place: usize, case: Option<&Case>, word: Word) -> Self {
        let magnitude = case.map_or(COUNTABLE, |case| case.magnitude(word));
        let through_bits = |bits: u32| u64::from(bits.div_ceil(4));
        let size =
            if magnitude <= COUNTABLE { magnitude.div_ceil(5) } else { through_bits(magnitude.ilog2() + 1) };
        // A loop over the bits of a word that wraps takes as long on a small input as on a large one.
        let size = if word.is_signed() || case.is_some_and(|case| case.inputs.is_empty()) {
            size
        } else {
            size.max(through_bits(word.bits()))
        };
        let ample = min_steps.saturating_mul(size.max(1 << place.min(6))).min(MAX_STEPS);
        // Every candidate runs on the first case, so there the extra steps go to likelier programs first.
        let base = if place == 0 { min_steps.min(MAX_STEPS) } else { ample };
        let flat = if base == ample { cost_of((c as f64 * base as f64).log2()) } else { 0 };
        Self { c, base, ample, flat }
    }

    /// The same steps for every program in the first phase.
    pub fn fixed(steps: u64) -> Self {
        let steps = steps.min(MAX_STEPS);
        Self { c: u64::MAX, base: steps, ample: steps, flat: Cost::MAX }
    }

    /// The definition.
    pub fn exact(self, probability: &Probability, phase: u32) -> u64 {
        probability.share(phase, 1, self.c).clamp(self.floor(probability, phase), MAX_STEPS)
    }

    /// The same for all cases of a task. They have one `c`, so most need no arithmetic of their own.
    pub fn all_exact(budgets: &[Self], probability: &Probability, phase: u32) -> impl Iterator<Item = u64> {
        let share = probability.share(phase, 1, budgets[0].c);
        budgets.iter().map(move |budget| share.clamp(budget.floor(probability, phase), MAX_STEPS))
    }

    fn floor(self, probability: &Probability, phase: u32) -> u64 {
        if self.base == self.ample {
            return self.base;
        }
        probability.share(phase, self.base, 1).clamp(self.base, self.ample)
    }

    /// No less than the budget of a program that costs `slack` less than the phase allows.
    #[inline]
    pub fn at_most(self, slack: Cost) -> u64 {
        if slack < self.flat {
            return self.base;
        }
        let share = (f64::from(slack) / f64::from(BIT)).exp2() * (1.0 + 1e-9);
        let floor = ((share * self.base as f64) as u64).min(self.ample);
        ((share / self.c as f64) as u64).max(floor).max(self.base)
    }

    /// No more than the slack that a program needs to get so many steps.
    #[inline]
    pub fn slack_for(self, steps: u64) -> Cost {
        if steps <= self.base {
            0
        } else if steps <= self.ample {
            cost_of((steps as f64 / self.base as f64).log2())
        } else {
            cost_of((steps as f64 * self.c as f64).log2())
        }
    }
}
