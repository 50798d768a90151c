//! Enumerating the suffixes of a batch, cheapest first, and lowering them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::{Batch, Candidate, GRAIN, Lanes};
use crate::backend::columns::ENDED;
use crate::backend::kernel::{FIRST_RESULT, FIRST_VALUE, Kernel, MAX_LANES, MAX_TEMPORARIES, STRIDE, column};
use crate::hash::mix;
use crate::ir::{self, Emitter, Graph, Reg, Segment, slot};
use crate::machine::{Control, Expr};
use crate::prior::Cost;
use crate::search::fusion;
use crate::search::grammar::{Edge, Node};
use crate::search::rank::Rank;
use crate::search::sweep::Sweep;

/// A suffix, complete or not.
struct Word<'a> {
    node: &'a Node,
    rank: Rank,
    /// The effect of the instructions since the closer, or of all if there is none.
    segment: Segment,
    /// The tail that the closer ended, as an index into the builder's tails.
    tail: Option<usize>,
}

struct Builder<'a> {
    sweep: &'a Sweep<'a>,
    graph: Graph,
    words: Vec<Word<'a>>,
    tree: Vec<(u32, u8)>,
    /// The next edge of each word that has one left, by the least cost of a suffix through it.
    queue: BinaryHeap<Reverse<(Cost, u64, u32, usize)>>,
    /// The best word for each symbolic state, and the best candidate for each result.
    best: FxHashMap<u64, Rank>,
    /// The stack that each tail leaves.
    tails: Vec<Segment>,
    /// The complete words.
    candidates: Vec<u32>,
}

pub(super) fn build(sweep: &Sweep, node: &Node, capacity: usize) -> Batch {
    let mut graph = Graph::new(sweep.problem.machine.word());
    let segment = entry(sweep, node, &mut graph);
    let mut builder = Builder {
        sweep,
        graph,
        words: Vec::new(),
        tree: Vec::new(),
        queue: BinaryHeap::new(),
        best: FxHashMap::default(),
        tails: Vec::new(),
        candidates: Vec::new(),
    };
    builder.add(Word { node, rank: Rank::default(), segment, tail: None }, (0, 0));
    let horizon = sweep.grammar.limit - node.cheapest;
    let reach = builder.enumerate(capacity, horizon);
    builder.lower(node, reach, reach == horizon)
}

/// The stack at a node. If its last instruction pushed a constant, an input or a copy, that is known.
fn entry(sweep: &Sweep, node: &Node, graph: &mut Graph) -> Segment {
    let shape = sweep.grammar.shape(node);
    let mut segment = Segment::at(graph, shape);
    let last = node.last().map(|token| sweep.problem.machine.effect(token, shape.in_loop()));
    let Some(effect) =
        last.filter(|effect| effect.control == Control::Next && sweep.problem.traits.plain_everywhere)
    else {
        return segment;
    };
    let mut after = Segment::new(graph, shape.depth() + effect.pops - effect.pushes.len(), shape.counted());
    after.execute(graph, &effect);
    for (depth, &value) in after.stack.iter().enumerate() {
        let first = after.stack.iter().position(|&other| other == value).unwrap_or(depth);
        segment.stack[depth] = match graph.node(value) {
            ir::Node::Const(_) => value,
            ir::Node::Register(reg) if reg < slot(0) => value,
            _ => segment.stack[first],
        };
    }
    segment
}

impl<'a> Builder<'a> {
    /// Returns the reach.
    fn enumerate(&mut self, capacity: usize, horizon: Cost) -> Cost {
        while let Some(Reverse((bound, _, parent, number))) =
            self.queue.pop().filter(|Reverse(next)| next.0 <= horizon)
        {
            let full = self.candidates.len() == capacity
                || self.tails.len() == MAX_LANES
                || self.words.len() > 16 * capacity
                || self.graph.len() > MAX_TEMPORARIES / 2;
            let edge = &self.words[parent as usize].node.edges[number];
            if full {
                return bound.saturating_sub(1);
            }
            self.enqueue(parent, number + 1);
            self.extend(parent, edge);
        }
        horizon
    }

    fn enqueue(&mut self, word: u32, first: usize) {
        let Word { node, rank, .. } = self.words[word as usize];
        if let Some((number, edge)) =
            node.edges.iter().enumerate().skip(first).find(|(_, edge)| !edge.kind.opens)
        {
            let order = rank.then(self.sweep.problem, edge.instruction, edge.cost).order;
            self.queue.push(Reverse((rank.cost + edge.bound, order, word, number)));
        }
    }

    fn extend(&mut self, parent: u32, edge: &Edge) {
        let (grammar, before) = (self.sweep.grammar, &self.words[parent as usize]);
        let rank = before.rank.then(self.sweep.problem, edge.instruction, edge.cost);
        let mut word =
            Word { node: grammar.node(edge.to), rank, segment: before.segment.clone(), tail: before.tail };
        word.segment.execute(&mut self.graph, grammar.effect(before.node, edge));
        if self.is_beaten(word.node.future, &word) {
            return;
        }
        if edge.kind.closes {
            word.tail = Some(self.tails.len());
            self.tails.push(std::mem::replace(
                &mut word.segment,
                Segment::at(&mut self.graph, grammar.shape(word.node)),
            ));
        }
        self.add(word, (parent, edge.instruction));
    }

    fn add(&mut self, word: Word<'a>, link: (u32, u8)) {
        let number = self.words.len() as u32;
        // A complete program has no future, so it can lose to one that ends in another state of the prior.
        if word.node.complete && !self.is_beaten(0, &word) {
            self.candidates.push(number);
        }
        self.words.push(word);
        self.tree.push(link);
        self.enqueue(number, 0);
    }

    fn is_beaten(&mut self, future: u64, word: &Word) -> bool {
        // The closer itself is compared by its tail, and what follows it within that tail's lane.
        let key = mix(
            mix(future, word.tail.map_or(0, |tail| tail as u64 + 1)),
            word.segment.fingerprint(&self.graph),
        );
        match self.best.get(&key) {
            Some(best) => self.sweep.prunes && best.beats(word.rank),
            None => {
                if word.segment.is_lean(&self.graph) {
                    self.best.insert(key, word.rank);
                }
                false
            }
        }
    }

    fn lower(mut self, node: &Node, mut reach: Cost, provisional: bool) -> Batch {
        let shape = self.sweep.grammar.shape(node);
        let stacks = if shape.loops.first().is_some_and(|open| !open.counted) { ENDED } else { 0 };
        let results: Vec<_> = match self.sweep.problem.goal.as_ref().map(|goal| &goal.fusion) {
            Some(fusion) => [(&fusion.verdict, FIRST_RESULT), (&fusion.value, FIRST_VALUE)]
                .into_iter()
                .filter_map(|(expr, first)| Some((expr.as_ref()?, first)))
                .collect(),
            None => vec![(&Expr::Popped(0), FIRST_RESULT)],
        };
        let mut endings = Emitter::default();
        let (mut ends, mut costs, mut candidates) = (vec![0], Vec::new(), Vec::new());
        // Lanes are numbered as they first appear, so any first few candidates use the first few lanes.
        let (mut lane_of, mut lanes) = (vec![None; self.tails.len()], Vec::new());
        for &number in &self.candidates {
            let word = &self.words[number as usize];
            if endings.temporaries() > MAX_TEMPORARIES - 1024 {
                reach = reach.min(word.rank.cost - 1);
            }
            if word.rank.cost > reach {
                break;
            }
            let lane = word.tail.map_or(0, |tail| {
                *lane_of[tail].get_or_insert_with(|| {
                    lanes.push((word.rank.cost, &self.tails[tail]));
                    lanes.len() as Reg - 1
                })
            });
            if shape.in_loop() {
                endings.locate_stack(column(stacks) + lane, STRIDE);
            }
            for &(expr, first) in &results {
                let result = fusion::node(&mut self.graph, expr, word.segment.stack[0]);
                endings.value_in(&self.graph, result, first + costs.len() as Reg);
            }
            ends.push(endings.code.end().pc);
            costs.push(word.rank.cost);
            candidates.push(Candidate { word: number, lane, lanes_so_far: lanes.len() as u16 });
        }
        let grains = costs.last().map_or(0, |dearest| dearest / GRAIN);
        let counts =
            (1..=grains).map(|grain| costs.partition_point(|&cost| cost < grain * GRAIN) as u16).collect();
        let lanes =
            shape.in_loop().then(|| Lanes::new(&mut self.graph, &self.sweep.problem.machine, shape, &lanes));
        Batch {
            reach,
            provisional,
            counts,
            candidates,
            words: self.tree,
            endings: Kernel::new(endings.code, ends),
            lanes,
        }
    }
}
