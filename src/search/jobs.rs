//! The pieces of a sweep: which shard owns a subtree, and which subtrees a walk has left.

use std::time::{Duration, Instant};

use super::grammar::{Edge, Need};
use super::path::Path;
use super::sweep::Sweep;
use super::walk::Walk;
use crate::checkpoint::Prefix;
use crate::hash::mix;
use crate::prior::{BIT, Cost};

/// A walk notes where it stands this often, and to this depth.
const NOTE_PERIOD: Duration = Duration::from_millis(100);
const NOTED_DEPTH: usize = 64;

/// A subtree that any thread can walk.
pub(super) struct Job {
    pub edges: Vec<Edge>,
    pub need: Need,
    pub cost: Cost,
}

impl Job {
    pub fn prefix(&self) -> Prefix {
        self.edges.iter().map(|edge| edge.instruction).collect()
    }
}

/// Where in the checkpoint a walk notes what is left of its job.
pub(super) struct Bookmark {
    pub job: usize,
    /// The length of the job's prefix.
    pub base: usize,
    pub noted: Instant,
}

/// Every shard walks the prefixes up to this cost, and the subtrees below those are dealt out. The
/// dearer it is, the more is walked twice, but the more equal states are seen and the finer the deal.
pub(super) fn shared_cost(phase: u32) -> Cost {
    phase * BIT / 20 * 9
}

impl Sweep<'_> {
    /// The job of a prefix, unless that is pruned or beyond the phase.
    pub(super) fn job(&self, prefix: &[u8]) -> Option<Job> {
        let (mut node, mut job) =
            (self.grammar.node(0), Job { edges: Vec::new(), need: Need::Nothing, cost: 0 });
        for &instruction in prefix {
            let edge = node.edge(instruction).filter(|edge| job.cost + edge.bound <= self.phase_cost())?;
            job.edges.push(*edge);
            (job.cost, node) = (job.cost + edge.cost, self.grammar.node(edge.to));
        }
        Some(job).filter(|_| prefix.len() <= self.problem.max_length)
    }

    /// Whether another shard has the subtree after the first `length` instructions of a path and an edge.
    #[inline]
    pub(super) fn is_foreign(&self, path: &Path, length: usize, edge: &Edge) -> bool {
        let cost = path.level(length).rank.cost;
        let hash =
            || path.edges(0, length).chain([edge]).fold(0, |hash, edge| mix(hash, edge.instruction.into()));
        cost + edge.cost > self.shared_cost && cost <= self.shared_cost && !self.shard.owns(hash())
    }
}

impl Walk<'_> {
    /// Notes that all before the path is done, if it is time to.
    pub(super) fn note_place(&mut self) {
        let Some(bookmark) =
            self.bookmark.as_mut().filter(|bookmark| bookmark.noted.elapsed() >= NOTE_PERIOD)
        else {
            return;
        };
        let (sweep, path) = (self.sweep, &self.worker.path);
        let depth = path.length().min(NOTED_DEPTH.max(bookmark.base));
        let prefix = |length, last: Option<&Edge>| {
            path.edges(0, length).chain(last).map(|edge| edge.instruction).collect()
        };
        let mut left = vec![prefix(depth, None)];
        for level in (bookmark.base..depth).rev() {
            let (cost, taken) = (path.level(level).rank.cost, path.level(level + 1).edge.instruction);
            let later = path
                .node(sweep.grammar, level)
                .edges
                .iter()
                .skip_while(|edge| edge.instruction != taken)
                .skip(1);
            let later = later.filter(|edge| {
                cost + edge.bound <= sweep.phase_cost() && !sweep.is_foreign(path, level, edge)
            });
            left.extend(later.map(|edge| prefix(level, Some(edge))));
        }
        sweep.note_left(bookmark.job, left);
        bookmark.noted = Instant::now();
    }
}
