//! Turning symbolic values into register operations.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Code, Event, Excursion, FIRST_TEMPORARY, Graph, Inst, Node, NodeId, Reg, Segment, slot};

/// Appends operations to some code, computing each node once.
#[derive(Debug, Default)]
pub(crate) struct Emitter {
    pub code: Code,
    /// Where the bottom of the stack is, and how far apart its places are, if not at [`slot`].
    stack: Option<(Reg, Reg)>,
    computed: FxHashMap<(Option<(Reg, Reg)>, NodeId), Reg>,
    temporaries: Reg,
    /// The first operation since the last `forget`.
    start: usize,
    position: u32,
}

impl Emitter {
    /// Drops the values computed so far, and frees their registers.
    pub fn forget(&mut self) {
        self.computed.clear();
        self.temporaries = 0;
        self.start = self.code.insts.len();
    }

    /// Finds place `n` of the stack in register `bottom + n * stride` from now on.
    pub fn locate_stack(&mut self, bottom: Reg, stride: Reg) {
        self.stack = Some((bottom, stride));
    }

    /// The number of temporary registers in use.
    pub fn temporaries(&self) -> usize {
        self.temporaries.into()
    }

    /// The register of a place on the stack.
    pub fn slot(&self, depth: usize) -> Reg {
        self.stack.map_or(slot(depth), |(bottom, stride)| bottom + stride * depth as Reg)
    }

    /// A register that holds the value.
    pub fn value(&mut self, graph: &Graph, id: NodeId) -> Reg {
        self.compute(graph, id, None)
    }

    /// Puts the value in a register that nothing else writes.
    pub fn value_in(&mut self, graph: &Graph, id: NodeId, to: Reg) {
        let from = self.compute(graph, id, Some(to));
        if from != to {
            self.push(Inst::Copy { to, from });
        }
    }

    /// Sets registers as if all at once, so that each value is that of the state before.
    pub fn assign(&mut self, graph: &Graph, assignments: impl IntoIterator<Item = (Reg, NodeId)>) {
        let mut constants = SmallVec::<[Inst; 4]>::new();
        let mut moves = SmallVec::<[(Reg, Reg); 8]>::new();
        for (to, id) in assignments {
            match graph.as_constant(id) {
                Some(value) => constants.push(Inst::Const { to, value }),
                None => moves.push((to, self.value(graph, id))),
            }
        }
        moves.retain(|(to, from)| to != from);
        while !moves.is_empty() {
            let Some(ready) = moves.iter().position(|&(to, _)| moves.iter().all(|&(_, from)| from != to))
            else {
                // Only cycles are left.
                let (to, from) = (self.temporary(), moves[0].1);
                self.push(Inst::Copy { to, from });
                moves[0].1 = to;
                continue;
            };
            let (to, from) = moves.swap_remove(ready);
            if moves.iter().any(|&(_, other)| other == from) || !self.redirect(from, to) {
                self.push(Inst::Copy { to, from });
            }
        }
        for inst in constants {
            self.push(inst);
        }
        self.forget();
    }

    /// Performs a segment's events, stores its cells and stack, and sets the `extra` registers.
    /// The head stays where it is.
    pub fn segment(&mut self, graph: &Graph, segment: &Segment, extra: Option<(Reg, NodeId)>) {
        for &(event, position) in &segment.events {
            self.position = position;
            let inst = match event {
                Event::Risk(id) => {
                    self.value(graph, id);
                    continue;
                }
                Event::Require(id) => Inst::Require { value: self.value(graph, id) },
                Event::Print(id) => Inst::Print { value: self.value(graph, id) },
                Event::Read(id) => {
                    let to = self.temporary();
                    self.computed.insert((self.stack, id), to);
                    Inst::Read { to }
                }
                Event::Call(id) => {
                    let Node::Call { number, operands, .. } = graph.node(id) else {
                        unreachable!("it is a call")
                    };
                    let (operands, to) =
                        (operands.map(|operand| self.value(graph, operand)), self.temporary());
                    self.computed.insert((self.stack, id), to);
                    Inst::Call { to, number, operands }
                }
                Event::Reach { offset, guard } => {
                    let guard = guard.map(|id| self.value(graph, id));
                    self.reach(offset, guard);
                    continue;
                }
                Event::Charge { passes, steps } => {
                    Inst::Charge { passes: self.value(graph, passes), steps, counted: steps }
                }
                Event::ExtraSteps(id) => Inst::Charge { passes: self.value(graph, id), steps: 1, counted: 0 },
            };
            self.push(inst);
        }
        let registers: SmallVec<[_; 8]> = segment
            .stack
            .iter()
            .enumerate()
            .map(|(depth, &id)| (self.slot(depth), id))
            .chain(extra)
            .collect();
        if !segment.cells.is_empty() {
            // Every load comes before the first store.
            for &(_, id) in &registers {
                self.value(graph, id);
            }
            let stores: SmallVec<[_; 8]> =
                segment.cells.iter().map(|&(offset, id)| self.store(graph, offset, id)).collect();
            for inst in stores {
                self.push(inst);
            }
        }
        self.assign(graph, registers);
        self.code.length = segment.position;
    }

    fn store(&mut self, graph: &Graph, offset: i32, id: NodeId) -> Inst {
        match graph.split_offset(id) {
            (base, by) if graph.node(base) == Node::Cell(offset) && !graph.word().is_signed() => {
                Inst::Bump { offset, by }
            }
            _ => Inst::Store { from: self.value(graph, id), offset },
        }
    }

    /// One check serves a whole run of moves.
    fn reach(&mut self, offset: i32, guard: Option<Reg>) {
        match self.code.insts[self.start..].last_mut() {
            Some(Inst::Reach { low, high, guard: same }) if *same == guard => {
                (*low, *high) = (offset.min(*low), offset.max(*high))
            }
            _ => self.push(Inst::Reach { low: offset.min(0), high: offset.max(0), guard }),
        }
        let pc = self.code.insts.len() as u32 - 1;
        self.code.excursions.push(Excursion { pc, offset, position: self.position });
    }

    fn compute(&mut self, graph: &Graph, id: NodeId, target: Option<Reg>) -> Reg {
        if let Node::Register(reg) = graph.node(id) {
            return if (slot(0)..FIRST_TEMPORARY).contains(&reg) {
                self.slot((reg - slot(0)).into())
            } else {
                reg
            };
        }
        if let Some(&reg) = self.computed.get(&(self.stack, id)) {
            return reg;
        }
        let to = target.unwrap_or_else(|| self.temporary());
        let inst = match graph.node(id) {
            Node::Const(value) => Inst::Const { to, value },
            Node::Cell(offset) => Inst::Load { to, offset },
            Node::InputAt(number) => Inst::InputAt { to, number: self.value(graph, number) },
            Node::Binary(op, a, b) => match graph.as_constant(b) {
                Some(b) => Inst::Immediate { op, to, a: self.value(graph, a), b },
                None => Inst::Binary { op, to, a: self.value(graph, a), b: self.value(graph, b) },
            },
            Node::Select(condition, yes, no) => {
                let [condition, yes, no] = [condition, yes, no].map(|operand| self.value(graph, operand));
                Inst::Select { to, condition, yes, no }
            }
            Node::Register(_) | Node::Read(_) | Node::Call { .. } => {
                unreachable!("these are in registers already")
            }
        };
        self.push(inst);
        self.computed.insert((self.stack, id), to);
        to
    }

    /// Makes the operation that wrote the temporary `from` write `to` instead, if no later one notices.
    fn redirect(&mut self, from: Reg, to: Reg) -> bool {
        let is_temporary = (FIRST_TEMPORARY..FIRST_TEMPORARY + self.temporaries).contains(&from);
        for inst in self.code.insts[self.start..].iter_mut().rev().take_while(|_| is_temporary) {
            if let Some(result) = inst.result().filter(|result| **result == from) {
                *result = to;
                return true;
            }
            if inst.reads(from) || inst.reads(to) {
                break;
            }
        }
        false
    }

    fn temporary(&mut self) -> Reg {
        self.temporaries += 1;
        FIRST_TEMPORARY + self.temporaries - 1
    }

    fn push(&mut self, inst: Inst) {
        self.code.push(inst, self.position);
    }
}
