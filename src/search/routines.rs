//! One thread's lowered loops. A loop that recurs after other prefixes thus gets hot, and compiled.

use rustc_hash::FxHashMap;

use super::grammar::{Edge, Grammar, NodeId};
use super::path::Path;
use crate::backend::Routine;
use crate::ir::lower;

#[derive(Default)]
pub(super) struct Routines {
    /// By the node before a loop and its instructions: its routine, and the bytes counted for that.
    known: FxHashMap<(NodeId, Vec<u8>), (Routine, usize)>,
    bytes: usize,
}

impl Routines {
    /// The routine for the instructions between two levels. Past `memory`, all others are dropped.
    pub fn get(&mut self, grammar: &Grammar, path: &Path, from: usize, to: usize, memory: usize) -> &Routine {
        if self.bytes > memory {
            *self = Self::default();
        }
        let key = (path.node_id(from), path.edges(from, to).map(|edge| edge.instruction).collect());
        let (routine, counted) = self.known.entry(key).or_insert_with(|| {
            let (machine, before, after) =
                (grammar.machine(), path.node(grammar, from), path.node(grammar, to));
            let effects: Vec<_> =
                machine.effects(path.edges(from, to).map(Edge::token), before.nesting.into()).collect();
            (
                Routine::new(
                    lower(machine.word(), grammar.shape(before), &effects),
                    before.depth.into(),
                    after.depth.into(),
                ),
                0,
            )
        });
        self.bytes += routine.bytes() - std::mem::replace(counted, routine.bytes());
        routine
    }
}
