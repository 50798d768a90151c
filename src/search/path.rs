//! The prefix that a walk stands on.

use super::grammar::{Edge, Grammar, Node, NodeId};
use super::problem::Problem;
use super::rank::Rank;
use crate::machine::Token;
use crate::prior::Cost;

/// One prefix of the path. Level n has n instructions.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Level {
    /// The last instruction, and the node that it leads to.
    pub edge: Edge,
    pub rank: Rank,
    /// The level of the innermost open loop's opener, or 0.
    pub opener: usize,
    /// The level of the last instruction that can jump, or 0.
    pub anchor: usize,
    /// The rank of the instructions since then.
    pub since_anchor: Rank,
    /// Whether an open loop holds an instruction that prints.
    pub may_print_again: bool,
    /// No two prefixes share one, so it shows whether what was computed for a level still holds.
    pub stamp: u64,
}

pub(super) struct Path {
    levels: Vec<Level>,
    stamps: u64,
}

impl Path {
    pub fn new() -> Self {
        Self { levels: vec![Level::default()], stamps: 0 }
    }

    /// The number of instructions.
    #[inline]
    pub fn length(&self) -> usize {
        self.levels.len() - 1
    }

    #[inline]
    pub fn level(&self, level: usize) -> &Level {
        &self.levels[level]
    }

    #[inline]
    pub fn top(&self) -> &Level {
        &self.levels[self.length()]
    }

    #[inline]
    pub fn cost(&self) -> Cost {
        self.top().rank.cost
    }

    #[inline]
    pub fn node_id(&self, level: usize) -> NodeId {
        self.levels[level].edge.to
    }

    #[inline]
    pub fn node<'a>(&self, grammar: &'a Grammar, level: usize) -> &'a Node {
        grammar.node(self.node_id(level))
    }

    #[inline]
    pub fn push(&mut self, problem: &Problem, edge: &Edge) {
        let (top, level) = (self.top(), self.levels.len());
        let opener = match edge.kind {
            kind if kind.opens => level,
            kind if kind.closes => self.levels[top.opener - 1].opener,
            _ => top.opener,
        };
        let then = |rank: Rank| rank.then(problem, edge.instruction, edge.cost);
        let (anchor, since_anchor) =
            if edge.kind.jumps { (level, Rank::default()) } else { (top.anchor, then(top.since_anchor)) };
        let may_print_again = opener > 0 && (top.may_print_again || edge.kind.prints);
        let level = Level {
            edge: *edge,
            rank: then(top.rank),
            opener,
            anchor,
            since_anchor,
            may_print_again,
            stamp: self.stamps + 1,
        };
        self.stamps += 1;
        self.levels.push(level);
    }

    /// Gives the path the cost that its budget is to follow from.
    #[inline]
    pub fn reprice(&mut self, cost: Cost) {
        let length = self.length();
        self.levels[length].rank.cost = cost;
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.levels.truncate(length + 1);
    }

    /// The instructions that lead from one level to another.
    pub fn edges(&self, from: usize, to: usize) -> impl Iterator<Item = &Edge> {
        self.levels[from + 1..=to].iter().map(|level| &level.edge)
    }

    pub fn tokens(&self) -> Vec<Token> {
        self.edges(0, self.length()).map(Edge::token).collect()
    }
}
