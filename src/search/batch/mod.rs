//! Batches: all cheap ways to end a program from one node, as kernels.
//!
//! Nearly all candidates are leaves of the search tree, and a batch tries thousands in one call.
//! It holds every suffix up to some cost that opens no loop. Outside loops these are *endings*.
//! Inside one, each is a *tail* that closes the body and then an ending; the candidates share the
//! *head* of the body, and each tail has a *lane* in which its loop runs in step with the others.

mod build;
mod lanes;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub(super) use self::lanes::{Entry, Lanes};
use super::grammar::{Need, Node};
use super::sweep::Sweep;
use crate::backend::kernel::{Kernel, MAX_RESULTS};
use crate::prior::{BIT, Cost};

/// The most candidates in each size of batch. Larger kernels would not stay in the processor's caches.
const SIZES: [usize; 4] = [MAX_RESULTS >> 6, MAX_RESULTS >> 4, MAX_RESULTS >> 2, MAX_RESULTS];
/// Missing a batch once costs as much as building it does for this many candidates.
const MISS_COST: u32 = 4;

/// Costs are looked up in a table of this step, since searching them is slower than a small batch.
const GRAIN: Cost = BIT / 32;

pub(super) struct Batch {
    /// No suffix that costs this or less is missing, unless a better one does the same.
    pub reach: Cost,
    /// Whether the grammar ended before the batch was full.
    provisional: bool,
    /// How many candidates cost less than one [`GRAIN`], than two, and so on.
    counts: Vec<u16>,
    /// By rising cost.
    candidates: Vec<Candidate>,
    /// The suffixes, as a tree: each entry is the one before it and an instruction. Entry 0 is empty.
    words: Vec<(u32, u8)>,
    /// Computes the result of each candidate.
    pub endings: Kernel,
    pub lanes: Option<Lanes>,
}

#[derive(Clone, Copy)]
struct Candidate {
    word: u32,
    lane: u16,
    lanes_so_far: u16,
}

impl Batch {
    /// The number of candidates that cost at most `slack`, or a few more.
    #[inline]
    pub fn count(&self, slack: Cost) -> usize {
        self.counts.get((slack / GRAIN) as usize).map_or(self.candidates.len(), |&count| count.into())
    }

    /// The number of lanes that the first `count` candidates use.
    #[inline]
    pub fn lanes_for(&self, count: usize) -> usize {
        self.candidates[count - 1].lanes_so_far.into()
    }

    /// The instructions of a candidate, last first.
    pub fn reversed(&self, candidate: u16) -> impl Iterator<Item = u8> {
        let words = std::iter::successors(Some(self.candidates[usize::from(candidate)].word), |&word| {
            Some(self.words[word as usize].0)
        });
        words.take_while(|&word| word != 0).map(|word| self.words[word as usize].1)
    }

    #[inline]
    pub fn lane(&self, candidate: u16) -> usize {
        self.candidates[usize::from(candidate)].lane.into()
    }

    fn bytes(&self) -> usize {
        let lanes = self.lanes.as_ref().map_or(0, Lanes::bytes);
        size_of::<Self>()
            + size_of_val(&*self.counts)
            + size_of_val(&*self.candidates)
            + size_of_val(&*self.words)
            + self.endings.bytes()
            + lanes
    }
}

/// The batches of one node. They grow with use, so that an easy search builds next to none.
#[derive(Default)]
pub(super) struct Batches {
    sizes: OnceLock<Box<[OnceLock<Batch>; SIZES.len()]>>,
    /// Visits that the next size would probably have served.
    misses: AtomicU32,
}

impl Batches {
    /// The smallest batch that covers `slack`, if there is one or it is time to build one.
    #[inline]
    pub fn covering<'a>(&'a self, sweep: &Sweep, node: &Node, slack: Cost) -> Option<&'a Batch> {
        let mut reach = node.rest(Need::Nothing) + 2 * BIT;
        for (size, &capacity) in SIZES.iter().enumerate() {
            match self.sizes.get().and_then(|sizes| sizes[size].get()) {
                Some(batch) if slack <= batch.reach => return Some(batch),
                Some(batch) if batch.provisional => return None,
                Some(batch) => reach = batch.reach,
                None => {
                    let missed = slack <= reach + sweep.growth;
                    let due = missed && self.misses.fetch_add(1, Relaxed) == capacity as u32 / MISS_COST;
                    return due
                        .then(|| self.build(sweep, node, size))
                        .flatten()
                        .filter(|batch| slack <= batch.reach);
                }
            }
        }
        None
    }

    #[cold]
    fn build(&self, sweep: &Sweep, node: &Node, size: usize) -> Option<&Batch> {
        let room = sweep.batch_room;
        let batch = (room.load(Relaxed) > 0).then(|| build::build(sweep, node, SIZES[size]))?;
        room.update(Relaxed, Relaxed, |room| room.saturating_sub(batch.bytes()));
        self.misses.store(0, Relaxed);
        Some(self.sizes.get_or_init(Box::default)[size].get_or_init(|| batch))
    }

    /// Forgets a batch that a larger grammar would add to. Returns its bytes.
    pub fn drop_provisional(&mut self) -> usize {
        let provisional = self.sizes.get_mut().and_then(|sizes| {
            sizes.iter_mut().find(|size| size.get().is_some_and(|batch| batch.provisional))
        });
        provisional.and_then(OnceLock::take).map_or(0, |batch| batch.bytes())
    }
}
