//! Solutions, and their order.

use std::cmp::Ordering;

use crate::machine::Token;
use crate::prior::Probability;

/// Which of the solutions in a phase a search is after.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    /// The likeliest one of the earliest phase.
    First,
    LeastKt,
    /// All that are within so many bits of the likeliest, unless they are pruned.
    Within(f64),
    /// The one with the least score, and of those the first.
    BestScore,
    /// Every one that is not pruned. The observer is shown each, and none is kept.
    Each,
    /// Every one, even if it is the same as another on all cases.
    Rivals,
}

/// A program that solves the task.
#[derive(Debug, Clone)]
pub(crate) struct Hit {
    pub tokens: Vec<Token>,
    pub probability: Probability,
    /// The first phase in which it does.
    pub phase: u32,
    /// The most that it takes on any case.
    pub steps: u64,
    /// The first case on which it has too few steps in the phase before, or else 0.
    pub slowest_case: usize,
    /// The less the better. It is 0 if the task has no score.
    pub score: i128,
}

impl Hit {
    pub fn kt(&self) -> f64 {
        self.probability.bits() + (self.steps.max(1) as f64).log2()
    }
    /// The order of answers: earlier phases first, then likelier programs, then the machine's order.
    pub fn compare(&self, other: &Self, wanted: Wanted) -> Ordering {
        let per_step = |hit: &Self| {
            let mut probability = hit.probability.clone();
            probability.scale(1, hit.steps.max(1), 0);
            probability
        };
        match wanted {
            Wanted::First | Wanted::BestScore => (self.score, self.phase).cmp(&(other.score, other.phase)),
            Wanted::LeastKt => per_step(other).compare(&per_step(self)),
            _ => Ordering::Equal,
        }
        .then_with(|| other.probability.compare(&self.probability))
        .then_with(|| self.tokens.cmp(&other.tokens))
    }
}
