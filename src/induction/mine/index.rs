//! Finding the sequences that a candidate's outputs may be, up to scale and shift.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use num_bigint::{BigInt, Sign};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::hash::mix;
use crate::machine::Word;

/// The indices that every candidate is run on. They skip the first, where sequences are most alike,
/// and thin out so that they reach far in few cases. A short sequence is known by the first few.
pub(super) const WINDOW: [usize; 8] = [2, 3, 4, 5, 7, 9, 12, 15];
const SHORT: usize = 6;
/// The indices that a sequence's first term may have.
const OFFSETS: [usize; 3] = [0, 1, 2];
/// Outputs that wrapped are right in their low bits, even once some common zeros are shifted out.
const KEY_BITS: u32 = 44;
const FILTER_BITS_PER_KEY: usize = 16;

/// A sequence by its number, and the index of its first term.
pub(super) type Entry = (u32, u8);

pub(super) struct Bucket {
    pub entries: SmallVec<[Entry; 2]>,
    is_open: AtomicBool,
}

#[derive(Default)]
pub(super) struct Index {
    buckets: FxHashMap<u64, Bucket>,
    /// One bit for each key, which spares most candidates a look at the buckets.
    filter: Vec<u64>,
}

impl Index {
    /// `terms` are the first of the sequence, as far as the window can reach.
    pub fn add(&mut self, sequence: usize, terms: &[BigInt]) {
        let low_bits = |term: &BigInt| {
            let low = term.iter_u64_digits().next().unwrap_or(0).cast_signed();
            if term.sign() == Sign::Minus { low.wrapping_neg() } else { low }
        };
        for offset in OFFSETS {
            let window: SmallVec<[_; WINDOW.len()]> =
                WINDOW.iter().map_while(|index| terms.get(index - offset)).map(low_bits).collect();
            let length = [WINDOW.len(), SHORT].into_iter().find(|&length| length <= window.len());
            if let Some(key) = length.and_then(|length| key(&window[..length])) {
                let fresh = || Bucket { entries: SmallVec::new(), is_open: true.into() };
                self.buckets.entry(key).or_insert_with(fresh).entries.push((sequence as u32, offset as u8));
            }
        }
    }

    /// Makes it ready for lookups.
    pub fn finish(&mut self) {
        self.filter = vec![0; (self.buckets.len() * FILTER_BITS_PER_KEY / 64).next_power_of_two()];
        for &key in self.buckets.keys() {
            let (word, bit) = place(key, self.filter.len());
            self.filter[word] |= bit;
        }
    }

    /// The open buckets that the outputs on the window may belong to, each with its key.
    #[inline]
    pub fn lookup(&self, outputs: &[i64]) -> impl Iterator<Item = (u64, &Bucket)> {
        [key(&outputs[..WINDOW.len()]), key(&outputs[..SHORT])].into_iter().flatten().filter_map(|key| {
            let (word, bit) = place(key, self.filter.len());
            let bucket = (self.filter[word] & bit == bit).then(|| self.buckets.get(&key))??;
            bucket.is_open.load(Relaxed).then_some((key, bucket))
        })
    }

    pub fn entries(&self, key: u64) -> &[Entry] {
        self.buckets.get(&key).map_or(&[], |bucket| &bucket.entries)
    }

    pub fn close(&self, key: u64) {
        self.buckets.get(&key).inspect(|bucket| bucket.is_open.store(false, Relaxed));
    }
}

/// Two bits in one word of the filter.
#[inline]
fn place(key: u64, words: usize) -> (usize, u64) {
    ((key >> 12) as usize & (words - 1), 1 << (key & 63) | 1 << (key >> 6 & 63))
}

/// A hash that scaling and shifting leave alone: that of the differences, divided by the first of them
/// with the fewest factors of two. Modulo a power of two, that takes no division. Constants have none.
#[inline(always)]
fn key(values: &[i64]) -> Option<u64> {
    let differences = || values.array_windows().map(|[a, b]| b.wrapping_sub(*a));
    let lowest = differences().fold(0, |any, difference| any | difference);
    let zeros = (lowest != 0).then(|| lowest.trailing_zeros())?;
    let (mut sum, mut pivot) = (0i64, 1);
    for difference in differences().rev().map(|difference| difference >> zeros) {
        sum = sum.wrapping_mul(0x2545_F491_4F6C_DD1D).wrapping_add(difference);
        pivot = std::hint::select_unpredictable(difference & 1 == 1, difference, pivot);
    }
    let ratio = sum.cast_unsigned().wrapping_mul(Word::I64.inverse(pivot.cast_unsigned()));
    Some(mix(ratio << (64 - KEY_BITS), values.len() as u64))
}
