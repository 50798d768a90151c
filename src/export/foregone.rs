//! Operations whose outcome is a foregone conclusion, such as `x / 0` or an unsigned `x < 0`.
//!
//! Compilers refuse them or warn, even in code that never runs, and how much algebra they do to find
//! them varies. So they are found by trying values: a false alarm costs a needless call, no more.

use super::tree::{self, Function, Operation, Term};
use crate::hash::mix;
use crate::machine::Word;

const TRIALS: u64 = 512;

/// Makes the operands opaque in each operation that always faults and each comparison that never varies.
pub(super) fn hide(mut function: Function) -> Function {
    let word = function.word;
    tree::rewrite(&mut function.body, &mut |statement| {
        statement.rewrite(&mut |term| {
            if is_foregone(term, word)
                && let Term::Apply(operation, operands) = term
                && *operation != Operation::Select
            {
                for operand in operands {
                    *operand = operand.opaque();
                }
            }
        });
    });
    function
}

fn is_foregone(term: &Term, word: Word) -> bool {
    let leaves: Vec<_> = term.parts().filter(|part| part.operands().is_empty()).collect();
    // Comparisons turn at the ends of the word and near the term's own constants.
    let mut landmarks = vec![0, word.mask() / 2];
    landmarks.extend(leaves.iter().filter_map(|leaf| leaf.evaluate(word, &|_| None)));
    let mut outcomes = (0..TRIALS).filter_map(|trial| {
        term.evaluate(word, &|leaf| {
            let position = leaves.iter().position(|&known| known == leaf)?;
            Some(sample(mix(mix(1, trial), position as u64), &landmarks) & word.mask())
        })
    });
    outcomes.next().is_none_or(|first| term.is_comparison() && outcomes.all(|outcome| outcome == first))
}

/// A small number, a number of any size, or one that is at most 1 away from a landmark.
fn sample(seed: u64, landmarks: &[u64]) -> u64 {
    let below = |draw, bound: u64| (mix(seed, draw) >> 32) % bound;
    match below(1, 4) {
        0 => below(2, 64),
        1 => mix(seed, 2) >> below(3, 64),
        _ => landmarks[below(2, landmarks.len() as u64) as usize].wrapping_add(below(3, 3)).wrapping_sub(1),
    }
}
