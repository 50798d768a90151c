//! The graph of well-formed programs: each path from the root is a prefix, with its cost.
//!
//! It is grown between sweeps, as far as the phase needs, and only read during one.

mod growth;
mod node;
mod unwinding;
mod words;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use self::node::{Context, Kind};
pub(super) use self::node::{Edge, Need, Node, NodeId};
use self::unwinding::Unwinding;
use self::words::RedundantPairs;
use super::problem::Problem;
use crate::ir::{Code, lower_one};
use crate::machine::{Control, Effect, Machine, Shape};
use crate::prior::Cost;

/// A shape, and what each instruction does there.
struct Site {
    shape: Shape,
    /// Filled in when a node of this shape is expanded. `None` is ill formed.
    moves: Vec<Option<(u32, Kind)>>,
    code: Vec<OnceLock<Box<Code>>>,
}

pub(super) struct Grammar<'a> {
    problem: &'a Problem,
    nodes: Vec<Node>,
    node_ids: FxHashMap<Context, NodeId>,
    sites: Vec<Site>,
    site_ids: FxHashMap<Shape, u32>,
    /// Nodes without edges yet, by the least cost of a program through them.
    frontier: BinaryHeap<Reverse<(Cost, NodeId)>>,
    /// Of the edges, moves and open loops.
    listed_bytes: usize,
    /// `None` if every prefix counts, whether or not a program could end after it.
    unwinding: Option<Unwinding>,
    redundant: Option<RedundantPairs>,
    /// The mirror image of each instruction, if of two mirrored programs only the first is wanted.
    mirror: Option<Vec<u8>>,
    /// Every program up to this cost is a path, unless it holds a redundant pair.
    pub limit: Cost,
}

impl<'a> Grammar<'a> {
    /// The grammar of whole programs.
    pub fn new(problem: &'a Problem, prune: bool, mirror: Option<Vec<u8>>) -> Self {
        Self {
            unwinding: Some(Unwinding::new(problem)),
            redundant: (prune && problem.model.is_memoryless()).then(RedundantPairs::default),
            mirror: mirror.filter(|_| problem.model.is_uniform()),
            ..Self::of_prefixes(problem)
        }
    }

    /// The grammar of instructions that are drawn on demand, where any prefix may be all that is needed.
    pub fn of_prefixes(problem: &'a Problem) -> Self {
        let mut grammar = Self {
            problem,
            listed_bytes: 0,
            unwinding: None,
            nodes: Vec::new(),
            node_ids: FxHashMap::default(),
            sites: Vec::new(),
            site_ids: FxHashMap::default(),
            frontier: BinaryHeap::new(),
            redundant: None,
            mirror: None,
            limit: 0,
        };
        let shape = grammar.site(Shape::default());
        grammar.reach(
            Context {
                shape,
                prior: problem.model.start(),
                last: None,
                opened: false,
                closed: None,
                lopsided: false,
            },
            0,
        );
        grammar
    }

    pub fn machine(&self) -> &'a Machine {
        &self.problem.machine
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn shape(&self, node: &Node) -> &Shape {
        &self.sites[node.context.shape as usize].shape
    }

    /// Whether an instruction that is drawn outside loops is a closer, and so ends the program.
    pub fn ends_program(&self, instruction: u8) -> bool {
        self.machine().instructions[usize::from(instruction)].effect.control == Control::Close
    }

    /// The weight of all such instructions after a node.
    pub fn closing_weight(&self, node: &Node) -> u64 {
        let weights = self.problem.model.weights(node.prior()).0.iter().zip(0..);
        weights.filter(|&(_, instruction)| self.ends_program(instruction)).map(|(weight, _)| weight).sum()
    }

    /// What an edge's instruction does after a node.
    #[inline]
    pub fn effect(&self, node: &Node, edge: &Edge) -> &'a Effect {
        self.machine().instructions[usize::from(edge.instruction)].effect(node.nesting > 0)
    }

    /// The code of an edge's instruction after a node.
    #[inline]
    pub fn code(&self, node: &Node, edge: &Edge) -> &Code {
        let Site { shape, code, .. } = &self.sites[node.context.shape as usize];
        code[usize::from(edge.instruction)].get_or_init(|| {
            Box::new(lower_one(
                self.machine().word(),
                shape,
                self.effect(node, edge),
                shape.opener(self.machine()).as_deref(),
            ))
        })
    }

    /// About the memory that it takes, with the slack of its lists and tables but without batches.
    pub fn bytes(&self) -> usize {
        self.listed_bytes + 3 * (self.nodes.len() * size_of::<Node>() + self.sites.len() * size_of::<Site>())
    }

    /// Forgets the batches that were cut short by the grammar's former limit. Returns their bytes.
    pub fn drop_provisional_batches(&mut self) -> usize {
        self.nodes.iter_mut().map(|node| node.batches.drop_provisional()).sum()
    }
}
