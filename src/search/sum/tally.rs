//! Where the mass of all programs has gone.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigUint;
use num_rational::Ratio;

use super::mass::{Mass, Sum};
use crate::machine::Token;
use crate::search::path::Path;

/// The mass of some prefixes, and the likeliest of them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Share {
    pub sum: Sum,
    likeliest: BTreeSet<Listed>,
}

#[derive(Debug, Clone)]
struct Listed(Mass, Vec<Token>);

impl Listed {
    fn key(&self) -> ((u32, u64), &[Token]) {
        (self.0.rank(), &self.1)
    }
}

impl Ord for Listed {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Listed {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Listed {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Listed {}

impl Share {
    /// Adds the mass of a path, and lists that if it is among the `listed` likeliest.
    #[inline]
    pub(super) fn add(&mut self, mass: &Mass, path: &Path, listed: usize) {
        self.sum.add(mass);
        if self.likeliest.len() < listed
            || self.likeliest.last().is_some_and(|last| mass.rank() <= last.0.rank())
        {
            self.list(Listed(mass.clone(), path.tokens()), listed);
        }
    }

    fn list(&mut self, entry: Listed, listed: usize) {
        self.likeliest.insert(entry);
        if self.likeliest.len() > listed {
            self.likeliest.pop_last();
        }
    }

    fn absorb(&mut self, other: Self, listed: usize) {
        self.sum.absorb(&other.sum);
        other.likeliest.into_iter().for_each(|entry| self.list(entry, listed));
    }

    /// Each with the mass of all that were merged into it, likeliest first.
    pub fn prefixes(&self) -> impl Iterator<Item = (&[Token], Ratio<BigUint>)> {
        self.likeliest.iter().map(|Listed(mass, tokens)| (&tokens[..], mass.fraction()))
    }
}

/// The outcome of a sweep. Mass that is in none of these prints something else.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tally {
    /// The shortest prefixes that print the given part of the string, and those that print all of it.
    pub given: Sum,
    pub whole: Share,
    /// Of the latter, those that go on with each sequel. One that is short is all that they print.
    pub sequels: BTreeMap<Vec<u64>, Share>,
    /// Right so far but not followed further: within the given part, within the rest, and after it.
    pub undecided: [Sum; 3],
    /// Whether a later phase would decide more.
    pub(super) may_improve: bool,
    pub(super) visits: u64,
}

impl Tally {
    #[inline]
    pub(super) fn add_sequel(&mut self, sequel: &[u64], mass: &Mass, path: &Path) {
        if let Some(share) = self.sequels.get_mut(sequel) {
            share.add(mass, path, 1);
        } else {
            self.sequels.entry(sequel.to_vec()).or_default().add(mass, path, 1);
        }
    }

    pub(super) fn absorb(&mut self, other: Self, listed: usize) {
        self.given.absorb(&other.given);
        self.whole.absorb(other.whole, listed);
        for (sequel, share) in other.sequels {
            self.sequels.entry(sequel).or_default().absorb(share, 1);
        }
        self.undecided.iter_mut().zip(&other.undecided).for_each(|(own, other)| own.absorb(other));
        self.may_improve |= other.may_improve;
        self.visits += other.visits;
    }

    pub(super) fn is_decided(&self) -> bool {
        self.undecided.iter().all(Sum::is_zero)
    }

    pub(super) fn is_rounded(&self) -> bool {
        let sequels = self.sequels.values().map(|share| &share.sum);
        sequels.chain([&self.given, &self.whole.sum]).any(Sum::is_rounded)
    }
}
