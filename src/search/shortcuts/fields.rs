//! Goals that only move the bits of the inputs about: packing, unpacking, swapping and rotating.

use std::cmp::Reverse;

use super::sample::Sample;
use super::writer::{Words, Writer};
use crate::machine::{Expr, Op};

/// The union of shifted and masked inputs, and a constant, that gives the goal.
pub(super) fn fields(writer: Writer, sample: &Sample) -> Option<Words> {
    let (word, goal) = (sample.word, sample.rows(&sample.goal));
    let always = goal.iter().fold(word.mask(), |all, bits| all & bits);
    let mut wanted = goal.iter().fold(0, |any, bits| any | bits) & !always;
    let (top, rest) = (u64::from(word.bits()), &mut Vec::new());
    for (number, input) in sample.inputs.iter().enumerate() {
        for (op, distance) in
            (0..top).map(|distance| (Op::Shr, distance)).chain((1..top).map(|distance| (Op::Shl, distance)))
        {
            let shifted = sample.rows(input).iter().map(|&bits| word.apply(op, bits, distance));
            let (right, set) = shifted
                .zip(goal)
                .fold((word.mask(), 0), |(right, set), (bits, goal)| (right & !(bits ^ goal), set | bits));
            rest.push((number, op, distance, right & set, set));
        }
    }
    let mut parts = Vec::new();
    while wanted != 0 {
        // The source that supplies the most bits is the least likely to agree by chance.
        let &(number, op, distance, right, set) = rest
            .iter()
            .min_by_key(|source| Reverse((source.3 & wanted).count_ones()))
            .filter(|source| source.3 & wanted != 0)?;
        let input = writer.leaf(Expr::Input(number))?;
        let shifted = if distance == 0 { input } else { writer.binary(op, input, writer.word(distance)?)? };
        parts.push(if set == right {
            shifted
        } else {
            writer.binary(Op::And, shifted, writer.word(right)?)?
        });
        wanted &= !right;
    }
    if always != 0 {
        parts.push(writer.word(always)?);
    }
    let mut parts = parts.into_iter();
    parts.next().and_then(|first| parts.try_fold(first, |union, part| writer.binary(Op::Or, union, part)))
}
