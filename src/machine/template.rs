//! Expressions with holes for constants.

use super::{Expr, Op, Word};

/// Its popped values are the inputs, and then the holes.
#[derive(Debug, Clone)]
pub(crate) struct Template {
    pub expression: Expr,
    pub holes: Vec<Hole>,
}

/// The least and the greatest constant for a hole.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hole {
    pub low: i128,
    pub high: i128,
    /// Whether all count as equally cheap, as in a range that the user gave.
    pub is_flat: bool,
}

impl Template {
    /// A hole that is the count of a shift takes only the counts that make a difference.
    pub(super) fn new(expression: Expr, mut holes: Vec<Hole>, inputs: usize, word: Word) -> Self {
        for (hole, place) in holes.iter_mut().zip(inputs..).filter(|(hole, _)| !hole.is_flat) {
            let shifts_by_it = |part: &Expr| matches!(part, Expr::Binary(Op::Shl | Op::Shr | Op::Sar, parts) if parts[1] == Expr::Popped(place));
            if expression.any(&shifts_by_it) {
                (hole.low, hole.high) = (0, i128::from(word.bits()) - 1);
            }
        }
        Self { expression, holes }
    }

    pub fn evaluate(&self, word: Word, inputs: &[u64], values: &[u64]) -> Option<u64> {
        self.expression.evaluate(word, &|place| {
            inputs.get(place).copied().unwrap_or_else(|| values[place - inputs.len()])
        })
    }
}
