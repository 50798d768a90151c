//! How much a task's outputs say, which is the most that a program can earn by explaining them.

use std::collections::BTreeMap;

use num_bigint::BigInt;

use crate::machine::Word;
use crate::task::Cases;

/// The bits that the outputs take without a program, or a guess at those that it takes to pass a check by luck.
pub(super) fn explained_bits(cases: &Cases, word: Word) -> f64 {
    if let Some(conditions) = &cases.conditions {
        return conditions.bits_of_luck(&cases.narrow, word);
    }
    let narrow =
        cases.narrow.iter().flat_map(|case| &case.output).map(|&bits| BigInt::from(word.decode(bits)));
    spelled_bits(
        &narrow
            .chain(cases.wide.iter().flat_map(|example| example.output.iter().cloned()))
            .collect::<Vec<_>>(),
    )
}

/// The bits of some values one by one, or of each distinct one once and then coded by its frequency, whichever is less.
pub(crate) fn spelled_bits(values: &[BigInt]) -> f64 {
    let mut counts = BTreeMap::<&BigInt, f64>::new();
    for value in values {
        *counts.entry(value).or_default() += 1.0;
    }
    let total: f64 = counts.values().sum();
    // Less than any real code needs, so that the evidence errs on the low side.
    let spelled = |value: &BigInt| (value.bits() + 1) as f64;
    let one_by_one = counts.iter().map(|(value, count)| count * spelled(value)).sum::<f64>();
    let by_frequency =
        counts.iter().map(|(value, count)| spelled(value) + count * (total / count).log2()).sum();
    one_by_one.min(by_frequency)
}
