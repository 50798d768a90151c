//! The order of cases. Nearly every candidate is run on the first alone, so it sets the speed.

use rustc_hash::FxHashMap;

use super::Case;
use crate::machine::Word;

/// Checking a candidate on further cases costs as much as this many passes of a loop on the first.
const RECHECK: f64 = 600.0;

/// Puts cheap and telling cases first, and brings each output once before it repeats any.
pub(super) fn sort(cases: &mut Vec<Case>, word: Word) {
    cases.sort_by_cached_key(|case| {
        ((passes(case, word) + RECHECK * luck(case, word)).to_bits(), case.clone())
    });
    let mut seen = FxHashMap::<Vec<u64>, usize>::default();
    let repeats =
        |case: Case| (*seen.entry(case.output.clone()).and_modify(|count| *count += 1).or_default(), case);
    let mut ranked: Vec<_> = cases.drain(..).map(repeats).collect();
    ranked.sort_by_key(|&(repeats, _)| repeats);
    cases.extend(ranked.into_iter().map(|(_, case)| case));
}

/// The passes that a typical loop makes. Beyond some size, a budget ends it anyway.
fn passes(case: &Case, word: Word) -> f64 {
    let magnitude = case.magnitude(word);
    (magnitude.min(48) + u64::from(magnitude.max(1).ilog2())) as f64
}

/// A guess at the share of wrong programs that get the case right: those are mostly outputs that
/// are small or close to an input, and inputs on which different operations agree.
fn luck(case: &Case, word: Word) -> f64 {
    let nearness = |a: u64, b: u64| {
        let distance = (a.wrapping_sub(b) & word.mask()).min(b.wrapping_sub(a) & word.mask()) as f64;
        0.25 / ((1.0 + distance) * (1.0 + distance / 4.0))
    };
    let output = case.output[0];
    let inputs = case.inputs.iter().enumerate().map(|(number, &input)| {
        let repeated = case.inputs[..number].contains(&input);
        nearness(output, input) / 2.0 + if input <= 2 || repeated { 0.03 } else { 0.0 }
    });
    nearness(output, 0) + inputs.sum::<f64>()
}
