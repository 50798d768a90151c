//! Symbolic execution of straight-line instructions.

use smallvec::SmallVec;

use super::{Graph, Node, NodeId, index, input, slot};
use crate::hash::mix;
use crate::machine::{Action, Control, Effect, Expr, Op, Shape};

/// Something that a segment does and that can be seen before its end, so that its order matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Event {
    /// Computes a node that may fault.
    Risk(NodeId),
    Require(NodeId),
    Print(NodeId),
    Read(NodeId),
    Call(NodeId),
    /// The head visits a cell that may be off the tape, unless the guard is zero.
    Reach {
        offset: i32,
        guard: Option<NodeId>,
    },
    /// A loop in closed form made so many passes.
    Charge {
        passes: NodeId,
        steps: u32,
    },
    /// An instruction takes so many steps beyond its one.
    ExtraSteps(NodeId),
}

/// The state after some instructions, in terms of the state before them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Segment {
    pub stack: SmallVec<[NodeId; 8]>,
    /// The cells that have changed, by offset.
    pub cells: SmallVec<[(i32, NodeId); 4]>,
    pub head: i32,
    /// The lowest and highest offsets that are known to be on the tape.
    pub safe: (i32, i32),
    /// Each with the position of its instruction.
    pub events: SmallVec<[(Event, u32); 4]>,
    /// The position of the next instruction.
    pub position: u32,
    /// The number of counted loops around the segment.
    pub counted: usize,
}

/// The values that the expressions of one instruction can name.
struct Scope {
    popped: SmallVec<[NodeId; 8]>,
    read: Option<NodeId>,
    reply: Option<NodeId>,
}

impl Segment {
    /// The state before any instruction.
    pub fn new(graph: &mut Graph, depth: usize, counted: usize) -> Self {
        Self {
            stack: (0..depth).map(|depth| graph.intern(Node::Register(slot(depth)))).collect(),
            cells: SmallVec::new(),
            head: 0,
            safe: (0, 0),
            events: SmallVec::new(),
            position: 0,
            counted,
        }
    }

    pub fn at(graph: &mut Graph, shape: &Shape) -> Self {
        Self::new(graph, shape.depth(), shape.counted())
    }

    /// Executes an instruction, all but its jump. Returns the count, if it opens a counted loop.
    pub fn execute(&mut self, graph: &mut Graph, effect: &Effect) -> Option<NodeId> {
        let kept = self.stack.len() - effect.pops;
        let mut scope = Scope { popped: self.stack.drain(kept..).collect(), read: None, reply: None };
        if effect.reads() {
            let earlier = self.events.iter().filter(|(event, _)| matches!(event, Event::Read(_))).count();
            self.record(Event::Read(*scope.read.insert(graph.intern(Node::Read(earlier as u32)))));
        }
        for action in &effect.actions {
            match action {
                Action::Require(value) => {
                    let value = self.evaluate(graph, value, &scope, None);
                    self.record(Event::Require(value));
                }
                Action::Print(value) => {
                    let value = self.evaluate(graph, value, &scope, None);
                    self.record(Event::Print(value));
                }
                Action::SetCell(value) => {
                    let value = self.evaluate(graph, value, &scope, None);
                    self.set_cell(graph, self.head, value);
                }
                Action::Call(number) => scope.reply = Some(self.call(graph, *number, &scope.popped)),
                Action::Move(by) => {
                    self.head += by;
                    if !self.is_safe(self.head) {
                        self.safe = (self.safe.0.min(self.head), self.safe.1.max(self.head));
                        self.record(Event::Reach { offset: self.head, guard: None });
                    }
                }
            }
        }
        for value in &effect.pushes {
            let value = self.evaluate(graph, value, &scope, None);
            self.stack.push(value);
        }
        let count = match &effect.control {
            Control::Repeat(count) => Some(self.evaluate(graph, count, &scope, None)),
            _ => None,
        };
        if let Some(steps) = &effect.steps {
            let steps = self.evaluate(graph, steps, &scope, None);
            if graph.as_constant(steps).is_none_or(|bits| graph.word().decode(bits) > 0) {
                self.record(Event::ExtraSteps(steps));
            }
        }
        self.position += 1;
        count
    }

    /// The condition of a `while` that `opener` opened, as the last instruction executed tests it.
    pub fn condition(&mut self, graph: &mut Graph, opener: &Effect) -> Option<NodeId> {
        let Control::While(condition) = &opener.control else { return None };
        let scope =
            Scope { popped: self.stack[self.stack.len() - opener.pops..].into(), read: None, reply: None };
        let earlier = self.events.len();
        let condition = self.evaluate(graph, condition, &scope, None);
        for (_, position) in &mut self.events[earlier..] {
            *position = position.saturating_sub(1);
        }
        Some(condition)
    }

    /// Whether every place on the stack holds what it started with.
    pub fn keeps_stack(&self, graph: &Graph) -> bool {
        self.stack.iter().enumerate().all(|(depth, &value)| graph.node(value) == Node::Register(slot(depth)))
    }

    /// A hash of the final state and of every event, bar the faults of arithmetic and of the tape,
    /// and extra steps of a known number.
    pub fn fingerprint(&self, graph: &Graph) -> u64 {
        let mut hash = self.stack.iter().fold(self.head as u64, |hash, &value| mix(hash, graph.hash(value)));
        for &(offset, value) in &self.cells {
            hash = mix(mix(hash, offset as u64), graph.hash(value));
        }
        self.events.iter().fold(hash, |hash, &(event, _)| match event {
            Event::Risk(_) | Event::Reach { .. } => hash,
            Event::Require(value) => mix(mix(hash, 1), graph.hash(value)),
            Event::Print(value) => mix(mix(hash, 2), graph.hash(value)),
            Event::Read(_) => mix(hash, 3),
            Event::Call(call) => mix(mix(hash, 5), graph.hash(call)),
            Event::Charge { passes, steps } => mix(mix(hash, steps.into()), graph.hash(passes)),
            Event::ExtraSteps(steps) if graph.as_constant(steps).is_some() => hash,
            Event::ExtraSteps(steps) => mix(mix(hash, 4), graph.hash(steps)),
        })
    }

    /// A hash that is the same only if the faults are too.
    pub fn exact_fingerprint(&self, graph: &Graph) -> u64 {
        self.events.iter().fold(self.fingerprint(graph), |hash, &(event, _)| match event {
            Event::Risk(value) => mix(mix(hash, 1), graph.hash(value)),
            Event::Reach { offset, .. } => mix(mix(hash, 2), offset as u64),
            _ => mix(hash, 3),
        })
    }

    /// Whether this can stand in for any segment of the same fingerprint that is no shorter: it
    /// takes only the risks and extra steps that they all must take, and neither prints nor calls,
    /// which it could do too late.
    pub fn is_lean(&self, graph: &Graph) -> bool {
        let extra_steps = self.events.iter().filter_map(|&(event, _)| match event {
            Event::ExtraSteps(steps) => Some(steps),
            _ => None,
        });
        let cells = self.cells.iter().map(|&(_, value)| value);
        let results = self.stack.iter().copied().chain(cells).chain(extra_steps);
        let touched = || self.cells.iter().map(|&(offset, _)| offset).chain([0, self.head]);
        touched().any(|offset| offset <= self.safe.0)
            && touched().any(|offset| offset >= self.safe.1)
            && self.events.iter().all(|&(event, _)| match event {
                Event::Risk(risk) => results.clone().any(|result| graph.contains(result, risk)),
                Event::Print(_) | Event::Call(_) => false,
                Event::ExtraSteps(steps) => graph.as_constant(steps).is_none(),
                _ => true,
            })
    }

    pub(super) fn is_safe(&self, offset: i32) -> bool {
        (self.safe.0..=self.safe.1).contains(&offset)
    }

    pub(super) fn record(&mut self, event: Event) {
        self.events.push((event, self.position));
    }

    pub(super) fn cell(&self, graph: &mut Graph, offset: i32) -> NodeId {
        match self.cells.iter().find(|cell| cell.0 == offset) {
            Some(&(_, value)) => value,
            None => graph.intern(Node::Cell(offset)),
        }
    }

    pub(super) fn set_cell(&mut self, graph: &Graph, offset: i32, value: NodeId) {
        self.cells.retain(|cell| cell.0 != offset);
        if graph.node(value) != Node::Cell(offset) {
            self.cells.insert(self.cells.partition_point(|cell| cell.0 < offset), (offset, value));
        }
    }

    /// Operands that the function does not take are zero.
    fn call(&mut self, graph: &mut Graph, number: u8, popped: &[NodeId]) -> NodeId {
        let earlier = self.events.iter().filter(|(event, _)| matches!(event, Event::Call(_))).count() as u16;
        let operands =
            std::array::from_fn(|place| popped.get(place).copied().unwrap_or_else(|| graph.constant(0)));
        let call = graph.intern(Node::Call { earlier, number, operands });
        self.record(Event::Call(call));
        call
    }

    /// Where `guard` is zero the value is not used, and must not fault.
    fn evaluate(&mut self, graph: &mut Graph, expr: &Expr, scope: &Scope, guard: Option<NodeId>) -> NodeId {
        match expr {
            Expr::Const(bits) => graph.constant(*bits),
            Expr::Popped(position) => scope.popped[*position],
            Expr::Input(number) => graph.intern(Node::Register(input(*number))),
            Expr::InputAt(number) => {
                let number = self.evaluate(graph, number, scope, guard);
                graph.intern(Node::InputAt(number))
            }
            Expr::Index(outwards) => graph.intern(Node::Register(index(self.counted - 1 - outwards))),
            Expr::Cell => self.cell(graph, self.head),
            Expr::Read => scope.read.expect("an instruction that reads does so first"),
            Expr::Reply => scope.reply.expect("an instruction acts before it pushes"),
            Expr::Binary(op, parts) => {
                let [mut a, mut b] = parts.each_ref().map(|part| self.evaluate(graph, part, scope, guard));
                if let Some(guard) = guard.filter(|_| graph.word().may_fault(*op, graph.as_constant(b))) {
                    // No operation faults on two ones, which spares the IR a branch.
                    let one = graph.constant(1);
                    [a, b] = [a, b].map(|operand| graph.select(guard, operand, one));
                }
                let value = graph.binary(*op, a, b);
                if graph.may_fault(value) && self.events.iter().all(|&(event, _)| event != Event::Risk(value))
                {
                    self.record(Event::Risk(value));
                }
                value
            }
            Expr::Select(parts) => {
                let condition = self.evaluate(graph, &parts[0], scope, guard);
                let [yes, no] = [(&parts[1], Op::Ne), (&parts[2], Op::Eq)].map(|(part, test)| {
                    let guard = part.any(&|expr| matches!(expr, Expr::Binary(..))).then(|| {
                        let (chosen, never) = (graph.immediate(test, condition, 0), graph.constant(0));
                        guard.map_or(chosen, |outer| graph.select(outer, chosen, never))
                    });
                    self.evaluate(graph, part, scope, guard)
                });
                graph.select(condition, yes, no)
            }
        }
    }
}
