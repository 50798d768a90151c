//! Holding a program to every term of a sequence.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::Match;
use super::index::{Entry, WINDOW};
use crate::induction::judge::{Judge, Trial};
use crate::induction::relation::integer_bits;
use crate::induction::speller::Speller;
use crate::machine::Op;
use crate::search::{Limits, Words, Writer, spelled_bits};
use crate::{Collection, Machine, Options, Program};

/// A program must be so many bits shorter than the terms, for a match to be no luck.
const MARGIN: f64 = 10.0;
/// The steps that a program gets for one term.
const STEPS: u64 = 1 << 20;

pub(super) struct Matcher {
    pub machine: Arc<Machine>,
    pub collection: Collection,
    pub limits: Limits,
    max_length: usize,
    is_matched: Vec<AtomicBool>,
}

/// A program, and its outputs from the index 0 on, as far as they have been needed.
pub(super) struct Suspect<'a> {
    words: Words,
    bits: f64,
    trial: Trial,
    judge: Judge<'a>,
    outputs: Vec<Option<Option<BigInt>>>,
}

impl Suspect<'_> {
    /// Its outputs on the window, if they are all words.
    pub fn window(&mut self) -> Option<Vec<i64>> {
        WINDOW.iter().map(|&index| i64::try_from(self.output(index)?).ok()).collect()
    }
    fn output(&mut self, index: usize) -> Option<&BigInt> {
        self.outputs.resize(self.outputs.len().max(index + 1), None);
        self.outputs[index].get_or_insert_with(|| self.judge.at_index(&self.trial, index)).as_ref()
    }
}

/// `term = (scale * output + shift) / divisor`.
struct Map {
    scale: BigInt,
    shift: BigInt,
    divisor: BigInt,
}

impl Map {
    fn identity() -> Self {
        Self { scale: BigInt::one(), shift: BigInt::ZERO, divisor: BigInt::one() }
    }

    /// The map through two pairs of an output and a term.
    fn through((a, p): (&BigInt, &BigInt), (b, q): (&BigInt, &BigInt)) -> Self {
        let common = (q - p).gcd(&(b - a)) * (b - a).signum();
        let (scale, divisor) = ((q - p) / &common, (b - a) / common);
        Self { shift: p * &divisor - &scale * a, scale, divisor }
    }

    fn is_identity(&self) -> bool {
        self.scale.is_one() && self.shift.is_zero() && self.divisor.is_one()
    }
}

impl Matcher {
    pub fn new(machine: &Machine, collection: &Collection, options: &Options) -> Self {
        let is_matched = (0..collection.count()).map(|_| false.into()).collect();
        Self {
            machine: Arc::new(machine.clone()),
            collection: collection.clone(),
            limits: Limits::new(options),
            max_length: options.max_length,
            is_matched,
        }
    }

    pub fn is_matched(&self, sequence: usize) -> bool {
        self.is_matched[sequence].load(Relaxed)
    }

    /// Returns whether it was not matched before.
    pub fn mark(&self, sequence: usize) -> bool {
        !self.is_matched[sequence].swap(true, Relaxed)
    }

    pub fn is_done(&self) -> bool {
        (0..self.is_matched.len()).all(|sequence| self.is_matched(sequence))
    }

    /// `bits` are what it takes to describe the program.
    pub fn suspect(&self, words: Words, bits: f64) -> Suspect<'_> {
        let trial = Trial::new(&Program::new(self.machine.clone(), words.clone()), 0, STEPS);
        Suspect {
            words,
            bits,
            trial,
            judge: Judge::new(&self.machine, &[], &self.limits),
            outputs: Vec::new(),
        }
    }

    /// Tries a program on those sequences of a bucket that are not matched yet.
    pub fn try_on(&self, suspect: &mut Suspect, window: &[i64], entries: &[Entry]) -> Vec<Match> {
        let Some(other) = window.iter().position(|&output| output != window[0]) else { return Vec::new() };
        let open = entries.iter().map(|&(sequence, offset)| (sequence as usize, usize::from(offset)));
        let open = open
            .filter(|&(sequence, _)| !self.is_matched(sequence))
            .take_while(|_| self.limits.ending().is_none());
        let matches = open.filter_map(|(sequence, offset)| {
            let [(a, p), (b, q)] = [0, other].map(|place| {
                (BigInt::from(window[place]), self.collection.terms(sequence).nth(WINDOW[place] - offset))
            });
            self.settle(suspect, sequence, offset, &Map::through((&a, &p?), (&b, &q?)), false)
        });
        matches.collect()
    }

    /// Tries a program that was solved for one sequence.
    pub fn confirm(&self, suspect: &mut Suspect, sequence: usize, offset: usize) -> Option<Match> {
        self.settle(suspect, sequence, offset, &Map::identity(), true)
    }

    fn settle(
        &self,
        suspect: &mut Suspect,
        sequence: usize,
        offset: usize,
        map: &Map,
        solved: bool,
    ) -> Option<Match> {
        let (exact, mut terms) = (map.is_identity(), Vec::new());
        for (term, index) in self.collection.terms(sequence).zip(offset..) {
            let is_right = |output: &BigInt| {
                if exact { *output == term } else { &map.scale * output + &map.shift == &term * &map.divisor }
            };
            if !suspect.output(index).is_some_and(is_right) {
                return None;
            }
            terms.push(term);
        }
        let bits = suspect.bits
            + if exact { 0.0 } else { [&map.scale, &map.shift, &map.divisor].map(integer_bits).iter().sum() };
        // The code by frequencies is for terms that are nearly all the same, where the other wastes bits.
        let mut speller = Speller::default();
        let is_paid_for = terms.iter().any(|term| speller.add(term) >= bits + MARGIN)
            && spelled_bits(&terms) >= bits + MARGIN;
        let writer = Writer(&self.machine);
        let sum = writer.sum([(map.scale.clone(), Some(suspect.words.clone())), (map.shift.clone(), None)]);
        let words = writer
            .scaled(Op::Div, sum?, &map.divisor)
            .filter(|words| is_paid_for && words.len() <= self.max_length)?;
        let (id, program) =
            (self.collection.name(sequence).into(), Program::new(self.machine.clone(), writer.tidy(words)));
        Some(Match { sequence, id, program, offset: offset as i32, exact, solved, bits })
    }
}
