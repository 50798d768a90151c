//! Adapting a prior to solutions as they are found.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::corpus::{Corpus, blend, normalised, smoothed};
use super::{Model, Prior, Situation, Weights};
use crate::error::refuse;
use crate::machine::{Machine, Token};
use crate::{Program, Result};

/// The counts that the starting prior is worth in each context: if it has contexts, and if not.
const INFORMED: f64 = 40.0;
const UNINFORMED: f64 = 6.0;
/// The share of each row that stays as it started, so that programs unlike the solutions stay in reach.
const KEPT: f64 = 0.05;
/// The bits that a last instruction must save to get a row of its own.
const LEAST_GAIN: f64 = 8.0;

/// How a prior follows the solutions. Under neither does a probability ever reach zero.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Adaptation {
    /// An instruction gets likelier where it was used: in the same part of a program, on a stack as
    /// deep, and after the same instruction. It gets somewhat likelier everywhere else too.
    #[default]
    Contexts,
    /// Wiering and Schmidhuber's rule. At each address of a solution, its instruction gets
    /// `P += rate * (1 - P)` and the others `P *= 1 - rate`.
    Addresses {
        /// Above 0 and below 1. They found 0.05 best.
        rate: f64,
    },
}

pub(crate) struct Learner {
    adaptation: Adaptation,
    start: Model,
    corpus: Corpus,
    /// Under the address rule: the shares at each address that a solution has reached.
    addresses: Vec<Vec<f64>>,
}

impl Learner {
    /// Starts from a prior that the user gave, or else from the machine's own.
    pub fn new(machine: &Machine, prior: Option<&Prior>, adaptation: Adaptation) -> Result<Self> {
        if matches!(adaptation, Adaptation::Addresses { rate } if !(rate > 0.0 && rate < 1.0)) {
            refuse!("the rate of learning must be above 0 and below 1");
        }
        let start = Model::for_search(prior, Arc::new(machine.clone()))?;
        let mut corpus = Corpus::new(machine);
        if !start.has_contexts() {
            corpus.anticipate();
        }
        Ok(Self { adaptation, start, corpus, addresses: Vec::new() })
    }

    pub fn add(&mut self, solution: &Program) {
        self.corpus.add(solution);
        let Adaptation::Addresses { rate } = self.adaptation else { return };
        for (address, &token) in solution.tokens().iter().enumerate() {
            if address == self.addresses.len() {
                self.addresses.push(self.shares(self.start.row_at(address)));
            }
            let used = self.corpus.column(solution.machine(), token);
            for (column, share) in self.addresses[address].iter_mut().enumerate() {
                *share += rate * (f64::from(u8::from(Some(column) == used)) - *share);
            }
        }
    }

    /// The prior as it stands.
    pub fn prior(&self) -> Prior {
        let mut weights = Weights::empty(&self.corpus.machine, self.corpus.names.clone());
        if self.adaptation == Adaptation::Contexts {
            self.add_contexts(&mut weights);
        } else {
            // The last row serves all later addresses, so it is one that no solution has reached.
            let later = self.addresses.len()..self.start.addresses().max(self.addresses.len() + 1);
            let later = later.map(|address| self.shares(self.start.row_at(address)));
            self.addresses.iter().cloned().chain(later).for_each(|row| weights.add(None, &row));
        }
        weights.into()
    }

    fn add_contexts(&self, weights: &mut Weights) {
        let (corpus, width) = (&self.corpus, self.corpus.columns.len());
        let trust = if self.start.has_contexts() { INFORMED } else { UNINFORMED };
        let boosted = |row: &[f64], boosts: &[f64]| {
            normalised(row.iter().zip(boosts).map(|(share, boost)| share * boost))
        };
        // Few solutions say little of any one context. So first, each kind of instruction is boosted
        // by how it fares wherever the stack has the same surplus, and each instruction by how it fares anywhere.
        let kind = |situation: Situation, column: usize| {
            let effect = corpus.machine.effect(corpus.columns[column], situation.surplus().0);
            (
                situation.surplus(),
                effect.pops,
                effect.pushes.len(),
                std::mem::discriminant(&effect.control),
                effect.as_constant().is_some(),
            )
        };
        let kinds = self.surprise(trust / 8.0, kind, |situation, last| self.before(situation, last));
        let by_kind = |situation, row: &[f64]| {
            boosted(row, &(0..width).map(|column| kinds(kind(situation, column))).collect::<Vec<_>>())
        };
        let columns = self.surprise(
            trust / 3.0,
            |_, column| column,
            |situation, last| by_kind(situation, &self.before(situation, last)),
        );
        let boosts: Vec<_> = (0..width).map(columns).collect();

        let anywhere = self.shares(self.start.row_at(0));
        weights.add(None, &blend(&boosted(&anywhere, &boosts), &anywhere, KEPT));
        let known = self.start.contexts().map(|(situation, last)| {
            (situation, last.and_then(|token| corpus.column(&corpus.machine, token)))
        });
        let known: BTreeSet<_> = known.collect();
        for situation in known
            .iter()
            .map(|context| context.0)
            .chain(corpus.situations.keys().copied())
            .collect::<BTreeSet<_>>()
        {
            let own = known
                .iter()
                .filter(|context| context.0 == situation && context.1.is_some())
                .map(|context| context.1);
            let (counts, none) = (corpus.situations.get(&situation), vec![0.0; width]);
            let (own, pooled) = match counts {
                Some(counts) => counts.distinctive(own.collect(), LEAST_GAIN, width),
                None => (own.collect(), none.clone()),
            };
            let before = self.before(situation, None);
            let pooled = smoothed(&pooled, &boosted(&by_kind(situation, &before), &boosts), trust);
            weights.add(Some((situation, None)), &blend(&pooled, &before, KEPT));
            let change: Vec<_> =
                pooled.iter().zip(&before).map(|(now, before)| now / before.max(f64::MIN_POSITIVE)).collect();
            for last in own.into_iter().filter(Option::is_some) {
                let (counts, before) = (
                    counts.and_then(|counts| counts.by_last.get(&last)).unwrap_or(&none),
                    self.before(situation, last),
                );
                weights.add(
                    Some((situation, last)),
                    &blend(&smoothed(counts, &boosted(&before, &change), trust), &before, KEPT),
                );
            }
        }
    }

    /// How many times more often the columns of each key have come up than `expected` has it, if
    /// both are taken to be `doubt` more.
    fn surprise<K: Hash + Eq>(
        &self,
        doubt: f64,
        key: impl Fn(Situation, usize) -> K,
        expected: impl Fn(Situation, Option<usize>) -> Vec<f64>,
    ) -> impl Fn(K) -> f64 {
        let mut sums = FxHashMap::<K, (f64, f64)>::default();
        for (&situation, counts) in &self.corpus.situations {
            for (&last, counts) in &counts.by_last {
                let total: f64 = counts.iter().sum();
                for (column, (count, share)) in counts.iter().zip(expected(situation, last)).enumerate() {
                    let sum = sums.entry(key(situation, column)).or_default();
                    *sum = (sum.0 + count, sum.1 + total * share);
                }
            }
        }
        move |key| sums.get(&key).map_or(1.0, |(seen, expected)| (seen + doubt) / (expected + doubt))
    }

    /// The shares of the starting prior in a context. One without contexts is told what is well formed.
    fn before(&self, situation: Situation, last: Option<usize>) -> Vec<f64> {
        let corpus = &self.corpus;
        let shares = self.shares(self.start.row_in(situation, last.map(|column| corpus.columns[column])));
        let Some(counts) = corpus.situations.get(&situation).filter(|_| !self.start.has_contexts()) else {
            return shares;
        };
        normalised(
            shares
                .iter()
                .zip(&corpus.columns)
                .map(|(&share, &token)| if corpus.may_follow(&counts.shape, token) { share } else { 0.0 }),
        )
    }

    /// The shares of the columns, from the weights of the instructions and then of literals.
    fn shares(&self, weights: &[u64]) -> Vec<f64> {
        let (machine, mut shares) = (&self.corpus.machine, vec![0.0; self.corpus.columns.len()]);
        let tokens = (0..machine.instructions.len() as u8).map(Token::Instruction).chain([Token::Literal(0)]);
        for (column, &weight) in tokens
            .zip(weights)
            .filter_map(|(token, weight)| Some((self.corpus.column(machine, token)?, weight)))
        {
            shares[column] += weight as f64;
        }
        normalised(shares.into_iter())
    }
}
