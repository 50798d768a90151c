//! Closed forms of loops that add constants to cells until the one under the head is zero.

use levin_jit_runtime::TAPE_MARGIN;

use super::{Event, Graph, Node, Segment};
use crate::machine::Op;

const MAX_CELLS: usize = 32;

/// One pass of such a loop.
pub(super) struct Linear {
    /// What the pass adds to the cell under the head. It is odd, so the cell does reach zero.
    own: u64,
    /// What it adds to other cells, by offset.
    others: Vec<(i32, u64)>,
    /// The cells that the head visits, each with the position in the pass where it first does.
    visits: Vec<(i32, u32)>,
    steps: u32,
}

impl Segment {
    /// Reads the segment as the body and closer of a `while cell`.
    pub(super) fn as_linear(&self, graph: &Graph) -> Option<Linear> {
        // With a wider word, the steps of one loop could overflow the fuel.
        let simple = graph.word().bits() <= 32
            && self.head == 0
            && self.cells.len() <= MAX_CELLS
            && self.safe.1.max(-self.safe.0) <= TAPE_MARGIN as i32
            && self.keeps_stack(graph);
        let gains = self.cells.iter().map(|&(offset, value)| {
            let (base, gain) = graph.split_offset(value);
            (graph.node(base) == Node::Cell(offset)).then_some((offset, gain))
        });
        let visits = self.events.iter().map(|&(event, position)| match event {
            Event::Reach { offset, .. } => Some((offset, position)),
            _ => None,
        });
        let mut others: Vec<_> = gains.collect::<Option<_>>().filter(|_| simple)?;
        let own = others.remove(others.iter().position(|&(offset, gain)| offset == 0 && gain % 2 == 1)?).1;
        Some(Linear { own, others, visits: visits.collect::<Option<_>>()?, steps: self.position })
    }

    /// Executes all passes of a loop whose opener has been executed.
    pub(super) fn execute_linear(&mut self, graph: &mut Graph, linear: &Linear) {
        let counter = self.cell(graph, self.head);
        let passes = graph.immediate(Op::Mul, counter, graph.word().inverse(linear.own.wrapping_neg()));
        for &(offset, position) in &linear.visits {
            let offset = self.head + offset;
            if !self.is_safe(offset) {
                self.events.push((Event::Reach { offset, guard: Some(passes) }, self.position + position));
            }
        }
        self.record(Event::Charge { passes, steps: linear.steps });
        for &(offset, gain) in &linear.others {
            let (old, gain) = (self.cell(graph, self.head + offset), graph.immediate(Op::Mul, passes, gain));
            let new = graph.binary(Op::Add, old, gain);
            self.set_cell(graph, self.head + offset, new);
        }
        let zero = graph.constant(0);
        self.set_cell(graph, self.head, zero);
        self.position += linear.steps;
    }
}
