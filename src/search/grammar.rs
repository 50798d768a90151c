//! The graph of well-formed programs: each path from the root is a prefix, with its cost.
//!
//! It is grown between sweeps, as far as the phase needs, and only read during one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::batch::Batches;
use super::limits::Limits;
use super::problem::Problem;
use super::unwinding::Unwinding;
use super::words::{RedundantPairs, is_bare_while, is_pointless};
use crate::hash::mix;
use crate::ir::{Code, lower_one};
use crate::machine::{Control, Effect, Machine, Shape, Token};
use crate::prior::{BIT, Cost, PriorState, UNREACHABLE};

/// The root is node 0.
pub(super) type NodeId = u32;

/// An instruction that costs no more than this is common.
const TELLING: Cost = 4 * BIT;

/// What the rest of a program must contain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Nothing,
    /// An opener, because a batch has tried every rest without one.
    Loop,
    /// An instruction that prints.
    Print,
}

impl Need {
    const ALL: [Self; 3] = [Self::Nothing, Self::Loop, Self::Print];

    /// What is still needed after an edge.
    #[inline]
    pub fn after(self, edge: &Edge) -> Self {
        match self {
            Self::Loop if edge.kind.opens => Self::Nothing,
            Self::Print if edge.kind.prints => Self::Nothing,
            need => need,
        }
    }
}

/// What the search needs to know of an instruction at a glance.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Kind {
    pub opens: bool,
    pub closes: bool,
    pub jumps: bool,
    pub prints: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Edge {
    pub instruction: u8,
    pub kind: Kind,
    pub to: NodeId,
    pub cost: Cost,
    /// The least cost of this instruction and the rest of a program.
    pub bound: Cost,
}

impl Edge {
    pub fn token(&self) -> Token {
        Token::Instruction(self.instruction)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    shape: u32,
    prior: PriorState,
    /// The last instruction, if it is worth a node of its own: to rule out redundant pairs, or
    /// because it often pushes a value that kernels can then take as known.
    last: Option<u8>,
    /// Whether it opened a loop.
    opened: bool,
    /// The opener of the loop that the last instruction closed.
    closed: Option<Token>,
    /// Whether the prefix differs from its mirror image, if that counts.
    lopsided: bool,
}

pub(super) struct Node {
    context: Context,
    /// Equal for nodes whose futures are well formed alike and cost the same.
    pub future: u64,
    pub depth: u8,
    pub nesting: u16,
    /// Whether a program may end here.
    pub complete: bool,
    /// The cost of the cheapest prefix that leads here.
    pub cheapest: Cost,
    /// For each [`Need`], the least cost of the rest of a program.
    rest: [Cost; 3],
    /// Whether its edges are known yet.
    pub is_expanded: bool,
    /// By rising bound.
    pub edges: Vec<Edge>,
    pub batches: Batches,
}

impl Node {
    #[inline]
    pub fn rest(&self, need: Need) -> Cost {
        self.rest[need as usize]
    }

    /// The edge of an instruction that may follow.
    #[inline]
    pub fn edge(&self, instruction: u8) -> Option<&Edge> {
        let is_wanted = |edge: &&Edge| edge.instruction == instruction;
        // Under a uniform prior, its place is likely to be its number.
        self.edges
            .get(usize::from(instruction))
            .filter(is_wanted)
            .or_else(|| self.edges.iter().find(is_wanted))
    }

    pub fn prior(&self) -> PriorState {
        self.context.prior
    }

    pub fn last(&self) -> Option<Token> {
        self.context.last.map(Token::Instruction)
    }
}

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

    /// Adds the programs that cost up to `limit`. Returns false if the limits or `memory` forbid it.
    pub fn grow(&mut self, limit: Cost, memory: usize, limits: &Limits) -> bool {
        self.limit = limit;
        while let Some(&Reverse((bound, id))) =
            self.frontier.peek().filter(|Reverse((bound, _))| *bound <= limit)
        {
            if id % 1024 == 0 && (limits.are_reached() || self.bytes() > memory) {
                return false;
            }
            self.frontier.pop();
            if bound == self.least_through(id) {
                self.expand(id);
            }
        }
        if self.unwinding.is_some() {
            self.bound_rests();
        }
        true
    }

    /// About the memory that it takes, with the slack of its lists and tables but without batches.
    pub fn bytes(&self) -> usize {
        self.listed_bytes + 3 * (self.nodes.len() * size_of::<Node>() + self.sites.len() * size_of::<Site>())
    }

    /// Forgets the batches that were cut short by the grammar's former limit. Returns their bytes.
    pub fn drop_provisional_batches(&mut self) -> usize {
        self.nodes.iter_mut().map(|node| node.batches.drop_provisional()).sum()
    }

    /// A lower bound on the cost of a program through a node.
    fn least_through(&self, id: NodeId) -> Cost {
        let node = self.node(id);
        let rest = self.unwinding.as_ref().map_or(0, |unwinding| unwinding.least(node.depth, node.nesting));
        rest.saturating_add(node.cheapest)
    }

    fn site(&mut self, shape: Shape) -> u32 {
        *self.site_ids.entry(shape).or_insert_with_key(|shape| {
            self.listed_bytes += 2 * size_of_val(&*shape.loops);
            self.sites.push(Site { shape: shape.clone(), moves: Vec::new(), code: Vec::new() });
            self.sites.len() as u32 - 1
        })
    }

    fn reach(&mut self, context: Context, cost: Cost) -> NodeId {
        let id = *self.node_ids.entry(context).or_insert_with(|| {
            let shape = &self.sites[context.shape as usize].shape;
            self.nodes.push(Node {
                context,
                future: mix(context.shape.into(), context.prior.number()),
                depth: shape.depth() as u8,
                nesting: shape.loops.len() as u16,
                complete: shape.check_end(&self.problem.machine).is_ok(),
                cheapest: UNREACHABLE,
                rest: [if self.unwinding.is_some() { UNREACHABLE } else { 0 }; 3],
                is_expanded: false,
                edges: Vec::new(),
                batches: Batches::default(),
            });
            self.nodes.len() as NodeId - 1
        });
        if cost < self.node(id).cheapest {
            self.nodes[id as usize].cheapest = cost;
            self.frontier.push(Reverse((self.least_through(id), id)));
        }
        id
    }

    fn survey(&mut self, site: usize) {
        let (machine, shape) = (self.machine(), self.sites[site].shape.clone());
        let widest = machine.instructions.iter().flat_map(|instruction| instruction.effects());
        let widest = widest.map(|effect| effect.pops.abs_diff(effect.pushes.len())).max().unwrap_or(0).max(1);
        for (index, instruction) in machine.instructions.iter().enumerate() {
            let (effect, mut next) = (instruction.effect(shape.in_loop()), shape.clone());
            // Loops and values must be put there and taken away again, within the greatest length.
            let fits = next.advance(machine, Token::Instruction(index as u8)).is_ok()
                && (self.unwinding.is_none()
                    || (2 * next.loops.len()).max((2 * next.depth()).saturating_sub(1) / widest)
                        <= self.problem.max_length);
            let kind = Kind {
                opens: effect.opens(),
                closes: effect.control == Control::Close,
                jumps: effect.control != Control::Next,
                prints: effect.prints(),
            };
            let step = fits.then(|| (self.site(next), kind));
            self.sites[site].moves.push(step);
            self.sites[site].code.push(OnceLock::new());
        }
        self.listed_bytes +=
            self.sites[site].moves.capacity() * size_of::<(Option<(u32, Kind)>, OnceLock<Box<Code>>)>();
    }

    /// Gives a node its edges.
    pub fn expand(&mut self, id: NodeId) {
        let (machine, model) = (self.machine(), &self.problem.model);
        let Node { context, cheapest, .. } = *self.node(id);
        let site = context.shape as usize;
        if self.sites[site].moves.is_empty() {
            self.survey(site);
        }
        let mut edges = Vec::new();
        for instruction in 0..machine.instructions.len() as u8 {
            let (token, Site { shape, moves, .. }) = (Token::Instruction(instruction), &self.sites[site]);
            let Some((next, kind)) = moves[usize::from(instruction)] else { continue };
            let (effect, cost) = (machine.effect(token, shape.in_loop()), model.cost(context.prior, token));
            let redundant = self.redundant.as_mut().zip(context.last).is_some_and(|(redundant, last)| {
                // A `while` right after the same one has ended is always skipped.
                let opener = shape.opener(machine).filter(|_| kind.closes && context.opened);
                let skipped = context.closed == Some(token) && is_bare_while(&effect)
                    || opener.is_some_and(|opener| is_pointless(self.problem, &opener, &effect));
                skipped || redundant.contains(self.problem, shape, last, instruction)
            });
            let image = self.mirror.as_ref().map_or(instruction, |mirror| mirror[usize::from(instruction)]);
            if cost < UNREACHABLE && !redundant && (context.lopsided || instruction <= image) {
                let lopsided = context.lopsided || instruction != image;
                let prior = model.next(context.prior, token, &effect, &self.sites[next as usize].shape);
                let closed = shape
                    .loops
                    .last()
                    .filter(|_| kind.closes && self.redundant.is_some())
                    .map(|open| open.opener);
                let last = Some(instruction).filter(|_| {
                    self.redundant.is_some()
                        || self.unwinding.is_some() && effect.pops == 0 && cost <= TELLING && !kind.jumps
                });
                let to = self.reach(
                    Context {
                        shape: next,
                        prior,
                        last,
                        opened: kind.opens && last.is_some(),
                        closed,
                        lopsided,
                    },
                    cheapest.saturating_add(cost).min(UNREACHABLE),
                );
                edges.push(Edge { instruction, kind, to, cost, bound: cost });
            }
        }
        edges.shrink_to_fit();
        edges.sort_by_key(|edge| edge.bound);
        self.listed_bytes += size_of_val(&*edges);
        let node = &mut self.nodes[id as usize];
        (node.edges, node.is_expanded) = (edges, true);
    }

    /// Finds the cheapest ways to end a program. They are short, so a few rounds settle them.
    fn bound_rests(&mut self) {
        let mut rests: Vec<_> = self.nodes.iter().map(|node| node.rest).collect();
        for (rest, node) in
            rests.iter_mut().zip(&self.nodes).filter(|(_, node)| node.complete && node.cheapest <= self.limit)
        {
            debug_assert_eq!(node.nesting, 0);
            rest[Need::Nothing as usize] = 0;
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, node) in self.nodes.iter().enumerate() {
                let mut rest = rests[id];
                for edge in &node.edges {
                    for need in Need::ALL {
                        rest[need as usize] = rest[need as usize]
                            .min(edge.cost + rests[edge.to as usize][need.after(edge) as usize]);
                    }
                }
                changed |= rest != std::mem::replace(&mut rests[id], rest);
            }
        }
        for (node, &rest) in self.nodes.iter_mut().zip(&rests) {
            node.rest = rest;
            for edge in &mut node.edges {
                edge.bound = (edge.cost + rests[edge.to as usize][Need::Nothing as usize]).min(UNREACHABLE);
            }
            node.edges.sort_unstable_by_key(|edge| (edge.bound, edge.instruction));
        }
    }
}
