//! The order of cases. Nearly every candidate is run on the first alone, so it sets the speed.

use rustc_hash::FxHashMap;

use super::{Case, Cases, Conditions};
use crate::machine::Word;

/// Checking a candidate on further cases costs as much as this many passes of a loop on the first.
const RECHECK: f64 = 600.0;
/// A check is tried on the outputs that are this close to zero or to an input.
const PROBES: i64 = 32;
/// That is done on so many cases, those with the smallest inputs.
const PROBED_CASES: usize = 1024;

/// Puts cheap and telling cases first, and brings each output once before it repeats any.
pub(super) fn sort(Cases { narrow: cases, conditions, .. }: &mut Cases, word: Word) {
    cases.sort_unstable();
    if conditions.is_some() && cases.len() > PROBED_CASES {
        cases.sort_by_key(|case| passes(case, word).to_bits());
    }
    let cost = |(place, case): (usize, &Case)| {
        let luck = match conditions {
            Some(_) if place >= PROBED_CASES => 1.0,
            Some(conditions) => conditions.luck(case, word),
            None => case.output.first().map_or(0.0, |&output| luck(case, output, word)),
        };
        ((passes(case, word) + RECHECK * luck).to_bits(), place)
    };
    let mut order: Vec<_> = cases.iter().enumerate().map(cost).collect();
    order.sort_unstable();
    let mut seen = FxHashMap::<&[u64], u64>::default();
    for (key, place) in &mut order {
        *key = *seen.entry(&cases[*place].output).and_modify(|count| *count += 1).or_default();
    }
    order.sort_by_key(|&(repeats, _)| repeats);
    *cases = order.into_iter().map(|(_, place)| std::mem::take(&mut cases[place])).collect();
}

/// The passes that a typical loop makes. Beyond some size, a budget ends it anyway.
fn passes(case: &Case, word: Word) -> f64 {
    let magnitude = case.magnitude(word);
    (magnitude.min(48) + u64::from(magnitude.max(1).ilog2())) as f64
}

impl Conditions {
    /// A guess at the bits that it takes to pass the check by luck. Only the first cases of a large table count.
    pub fn bits_of_luck(&self, cases: &[Case], word: Word) -> f64 {
        cases.iter().take(PROBED_CASES).map(|case| self.luck(case, word).recip().log2()).sum()
    }

    /// A guess at the share of wrong programs that pass the check on a case, from the outputs that are common.
    pub fn luck(&self, case: &Case, word: Word) -> f64 {
        if self.check.is_none() {
            return 1.0;
        }
        let around = |&center: &u64| {
            (-PROBES..=PROBES).map(move |away| center.wrapping_add_signed(away) & word.mask())
        };
        let mut probes: Vec<_> = [0].iter().chain(&case.inputs).flat_map(around).collect();
        probes.sort_unstable();
        probes.dedup();
        let weight = |&out: &u64| luck(case, out, word);
        let passing: f64 =
            probes.iter().filter(|&&out| self.passes(word, &case.columns, out)).map(weight).sum();
        (passing / probes.iter().map(weight).sum::<f64>()).max(1.0 / (PROBES * PROBES) as f64)
    }
}

/// A guess at the share of wrong programs that give an output on a case: those are mostly outputs that
/// are small or close to an input, and inputs on which different operations agree.
fn luck(case: &Case, output: u64, word: Word) -> f64 {
    let nearness = |a: u64, b: u64| {
        let distance = (a.wrapping_sub(b) & word.mask()).min(b.wrapping_sub(a) & word.mask()) as f64;
        0.25 / ((1.0 + distance) * (1.0 + distance / 4.0))
    };

    let inputs = case.inputs.iter().enumerate().map(|(number, &input)| {
        let repeated = case.inputs[..number].contains(&input);
        nearness(output, input) / 2.0 + if input <= 2 || repeated { 0.03 } else { 0.0 }
    });
    nearness(output, 0) + inputs.sum::<f64>()
}
