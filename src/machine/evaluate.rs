//! Expressions over named values alone, such as checks and scores: their values, and bounds on those.

use super::{Expr, Op, Word};

impl Expr {
    /// The value, given that of each popped one, unless it faults.
    pub(crate) fn evaluate(&self, word: Word, popped: &impl Fn(usize) -> u64) -> Option<u64> {
        match self {
            Self::Const(bits) => Some(*bits),
            Self::Popped(place) => Some(popped(*place)),
            Self::Binary(op, parts) => {
                word.checked(*op, parts[0].evaluate(word, popped)?, parts[1].evaluate(word, popped)?)
            }
            Self::Select(parts) => {
                parts[if parts[0].evaluate(word, popped)? != 0 { 1 } else { 2 }].evaluate(word, popped)
            }
            _ => None,
        }
    }

    /// No value is below the first or above the second, given the popped values that are known.
    pub(crate) fn range(&self, word: Word, popped: &impl Fn(usize) -> Option<u64>) -> (i128, i128) {
        let whole = word.range();
        let point = |bits| (word.decode(bits), word.decode(bits));
        let (low, high) = match self {
            Self::Const(bits) => point(*bits),
            Self::Popped(place) => popped(*place).map_or(whole, point),
            Self::Select(parts) => {
                let (yes, no) = (parts[1].range(word, popped), parts[2].range(word, popped));
                (yes.0.min(no.0), yes.1.max(no.1))
            }
            Self::Binary(op, parts) => {
                let [a, b] = parts.each_ref().map(|part| part.range(word, popped));
                let products = [a.0, a.1].map(|a| [b.0, b.1].map(|b| a.saturating_mul(b))).concat();
                let is_square =
                    *op == Op::Mul && parts[0] == parts[1] || *op == Op::Pow && b.0 == b.1 && b.0 % 2 == 0;
                match op {
                    _ if a.0 == a.1 && b.0 == b.1 => point(word.apply(*op, a.0 as u64, b.0 as u64)),
                    _ if is_square || self.as_abs().is_some() => (0, whole.1),
                    Op::Add => (a.0 + b.0, a.1 + b.1),
                    Op::Sub => (a.0 - b.1, a.1 - b.0),
                    Op::Mul => products.iter().fold((i128::MAX, i128::MIN), |(low, high), &product| {
                        (low.min(product), high.max(product))
                    }),
                    Op::Div if b.0 > 0 => (a.0.min(0), a.1.max(0)),
                    Op::Shr => (a.0.min(0), a.1.max(0)),
                    Op::Mod if b.0 > 0 => (0, b.1 - 1),
                    Op::And if a.0 >= 0 || b.0 >= 0 => (0, if a.0 >= 0 { a.1 } else { b.1 }),
                    Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::IsPrime => (0, 1),
                    Op::Min => (a.0.min(b.0), a.1.min(b.1)),
                    Op::Max => (a.0.max(b.0), a.1.max(b.1)),
                    _ => whole,
                }
            }
            _ => whole,
        };
        // Beyond a signed word is a fault, and beyond an unsigned one is anywhere in it.
        let wraps = !word.is_signed() && (low < 0 || high > whole.1);
        if wraps { whole } else { (low.clamp(whole.0, whole.1), high.clamp(whole.0, whole.1)) }
    }
}
