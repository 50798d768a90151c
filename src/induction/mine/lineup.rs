//! The programs of one phase that lead to some sequence.
//!
//! Which spellings a sweep visits depends on its threads, but the likeliest program for any outputs
//! on the window is never pruned. Only that one counts, which makes the matches the same in every run.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Match;
use super::index::Index;
use super::matcher::Matcher;
use crate::machine::Token;
use crate::search::Words;

/// A bucket is closed once a phase has led so many windows to it and matched nothing, because nearly all
/// further ones would be other scales and shifts of those.
const PATIENCE: usize = 12;

pub(super) struct Lineup {
    matcher: Arc<Matcher>,
    index: Arc<Index>,
    /// By the outputs on the window, and whether the bank made it.
    best: Mutex<FxHashMap<(Vec<i64>, bool), Best>>,
}

struct Best {
    bits: f64,
    words: Words,
    /// What it matches in each bucket that it leads to.
    matches: Vec<(u64, Vec<Match>)>,
}

/// What a phase comes to.
#[derive(Default)]
pub(super) struct Verdicts {
    /// The shortest for each sequence, in their order.
    pub matches: Vec<Match>,
    /// The programs of the sweep that gave any of those.
    pub taught: Vec<Words>,
    /// The buckets that are given up, though they have sequences left.
    pub given_up: Vec<u64>,
}

impl Lineup {
    pub fn new(matcher: Arc<Matcher>, index: Arc<Index>) -> Self {
        Self { matcher, index, best: Mutex::default() }
    }

    /// Tries a program on the sequences that it leads to, if it is the best so far for its window.
    /// Returns whether it is.
    pub fn offer(&self, words: &[Token], bits: f64, is_banked: bool) -> bool {
        let (mut suspect, best) = (self.matcher.suspect(words.to_vec(), bits), || {
            self.best.lock().unwrap_or_else(PoisonError::into_inner)
        });
        let Some(key) = suspect.window().map(|window| (window, is_banked)) else { return false };
        let beats =
            |known: Option<&Best>| known.is_none_or(|known| (bits, words) < (known.bits, &known.words[..]));
        if !beats(best().get(&key)) {
            return false;
        }
        let buckets = self.index.lookup(&key.0);
        let matches = buckets
            .map(|(hash, bucket)| (hash, self.matcher.try_on(&mut suspect, &key.0, &bucket.entries)))
            .collect();
        let mut best = best();
        let is_best = beats(best.get(&key));
        if is_best {
            best.insert(key, Best { bits, words: words.to_vec(), matches });
        }
        is_best
    }

    /// Ends the phase: marks its matches, and closes the buckets that have no more to give.
    pub fn close(&self) -> Verdicts {
        let best = std::mem::take(&mut *self.best.lock().unwrap_or_else(PoisonError::into_inner));
        let (mut buckets, mut found) = (FxHashMap::<u64, (usize, bool)>::default(), Vec::new());
        for ((_, is_banked), Best { words, matches, .. }) in &best {
            for (hash, matches) in matches {
                let (windows, has_matched) = buckets.entry(*hash).or_default();
                (*windows, *has_matched) = (*windows + 1, *has_matched || !matches.is_empty());
                found.extend(matches.iter().map(|each| (each, words, *is_banked)));
            }
        }
        found.sort_by_key(|&(each, words, is_banked)| {
            (each.sequence, each.bits.to_bits(), words, each.offset, is_banked)
        });
        let mut verdicts = Verdicts::default();
        for (each, words, is_banked) in
            found.into_iter().filter(|(each, ..)| self.matcher.mark(each.sequence))
        {
            verdicts.matches.push(each.clone());
            // The bank is better at formulas, so the sweep learns from its own programs alone.
            verdicts.taught.extend((!is_banked).then(|| words.clone()));
        }
        verdicts.taught.sort_unstable();
        verdicts.taught.dedup();
        for (hash, (windows, has_matched)) in buckets {
            let is_spent = self
                .index
                .entries(hash)
                .iter()
                .all(|&(sequence, _)| self.matcher.is_matched(sequence as usize));
            let is_given_up = windows >= PATIENCE && !has_matched;
            if is_spent || is_given_up {
                self.index.close(hash);
            }
            verdicts.given_up.extend((is_given_up && !is_spent).then_some(hash));
        }
        verdicts
    }
}
