//! The fallback: terms spelled out one by one, in a code that adapts to their sizes and learns no more.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use rustc_hash::FxHashMap;

/// The most that a code relies on what it has seen before. So no term is free, and even a constant
/// sequence is evidence for a program.
const TRUST: f64 = 0.7;
/// A guess looks at this many of the latest terms, and matches at most so many in a row.
const RECENT: usize = 64;
const CONTEXT: usize = 6;

/// The even mixture of a code for the terms and one for their differences.
#[derive(Clone, Default)]
pub(super) struct Speller {
    last: BigInt,
    values: Sizes,
    differences: Sizes,
    /// How often each term has come up.
    seen: FxHashMap<BigInt, f64>,
    bits: [f64; 2],
}

/// A code for integers that learns their lengths and signs.
#[derive(Clone, Default)]
struct Sizes {
    count: f64,
    last_length: u64,
    lengths: FxHashMap<u64, f64>,
    /// How many were positive, and how many negative.
    signs: [f64; 2],
}

impl Sizes {
    fn bits(&mut self, value: &BigInt) -> f64 {
        let length = value.bits();
        let jump = length.abs_diff(self.last_length) as f64;
        // The first length has only one way to go, and later ones have two.
        let sides = if jump == 0.0 || self.last_length == 0 { 1.0 } else { 2.0 };
        let near = 2.0 / ((jump + 2.0) * (jump + 3.0) * sides);
        let (same, trust) =
            (self.lengths.entry(length).or_default(), TRUST.min(self.count / (self.count + 4.0)));
        let mut bits = -(trust * *same / self.count.max(1.0) + (1.0 - trust) * near).log2();
        (*same, self.count, self.last_length) = (*same + 1.0, self.count + 1.0, length);
        if !value.is_zero() {
            let (total, sign) = (self.signs[0] + self.signs[1], usize::from(value.is_negative()));
            bits += (length - 1) as f64 - ((self.signs[sign] + [0.8, 0.2][sign]) / (total + 1.0)).log2();
            self.signs[sign] += 1.0;
        }
        bits
    }
}

impl Speller {
    /// Spells one more term. Returns the bits of all so far.
    pub fn add(&mut self, term: &BigInt) -> f64 {
        let (count, distinct) = (self.values.count, self.seen.len() as f64);
        let trust = TRUST.min((count - distinct + 0.5) / (count + 2.0)) * f64::from(u8::from(count > 0.0));
        let same = self.seen.entry(term.clone()).or_default();
        let afresh = self.values.bits(term) - (1.0 - trust).log2();
        self.bits[0] += either([afresh, -(trust * *same / count.max(1.0)).log2()]);
        self.bits[1] += self.differences.bits(&(term - &self.last));
        (*same, self.last) = (*same + 1.0, term.clone());
        either(self.bits) + 1.0
    }

    /// What came after the earlier stretches that are most like the latest, of terms or of differences.
    pub fn guess(&self, terms: &[BigInt], count: usize) -> Vec<BigInt> {
        let (terms, by_differences) =
            (&terms[terms.len().saturating_sub(RECENT)..], self.bits[1] < self.bits[0] && terms.len() > 1);
        let mut series =
            if by_differences { terms.array_windows().map(|[a, b]| b - a).collect() } else { terms.to_vec() };
        let mut last = self.last.clone();
        let mut step = || {
            let recent = &series[series.len().saturating_sub(RECENT)..];
            let mut votes = FxHashMap::<&BigInt, (u64, usize)>::default();
            for (place, follower) in recent.iter().enumerate() {
                let alike = recent[..place]
                    .iter()
                    .rev()
                    .zip(recent.iter().rev())
                    .take(CONTEXT)
                    .take_while(|(a, b)| a == b);
                let vote = votes.entry(follower).or_default();
                *vote = (vote.0 + 3u64.pow(alike.count() as u32) * (place as u64 + 8), place);
            }
            let next = votes
                .into_iter()
                .max_by_key(|&(_, vote)| vote)
                .map_or(BigInt::ZERO, |(value, _)| value.clone());
            last = if by_differences { &last + &next } else { next.clone() };
            series.push(next);
            last.clone()
        };
        (0..count).map(|_| step()).collect()
    }
}

/// The bits of a thing that can be described in either of two ways.
fn either([a, b]: [f64; 2]) -> f64 {
    a.min(b) - (1.0 + (-(a - b).abs()).exp2()).log2()
}
