//! Growing the grammar, from its cheapest programs on.

use std::cmp::Reverse;
use std::sync::OnceLock;

use super::node::{Context, Edge, Kind, Need, Node, NodeId};
use super::words::{is_bare_while, is_pointless};
use super::{Grammar, Site};
use crate::hash::mix;
use crate::ir::Code;
use crate::machine::{Control, Shape, Token};
use crate::prior::{BIT, Cost, UNREACHABLE};
use crate::search::batch::Batches;
use crate::search::limits::Limits;

/// An instruction that costs no more than this is common.
const TELLING: Cost = 4 * BIT;

impl Grammar<'_> {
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

    /// A lower bound on the cost of a program through a node.
    fn least_through(&self, id: NodeId) -> Cost {
        let node = self.node(id);
        let rest = self.unwinding.as_ref().map_or(0, |unwinding| unwinding.least(node.depth, node.nesting));
        rest.saturating_add(node.cheapest)
    }

    pub(super) fn site(&mut self, shape: Shape) -> u32 {
        *self.site_ids.entry(shape).or_insert_with_key(|shape| {
            self.listed_bytes += 2 * size_of_val(&*shape.loops);
            self.sites.push(Site { shape: shape.clone(), moves: Vec::new(), code: Vec::new() });
            self.sites.len() as u32 - 1
        })
    }

    pub(super) fn reach(&mut self, context: Context, cost: Cost) -> NodeId {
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
