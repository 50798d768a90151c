//! Values in a normal form: two computations that get the same node are equal on every input.

use rustc_hash::FxHashMap;

use super::Reg;
use crate::hash::mix;
use crate::machine::{Expr, MAX_OPERANDS, Op, Word};

/// The index of a node in its graph. Operands have lower ones than their users.
pub(crate) type NodeId = u32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Const(u64),
    /// What a register holds at the start of the segment.
    Register(Reg),
    /// What a cell holds at the start of the segment.
    Cell(i32),
    /// The value that the segment reads after so many others.
    Read(u32),
    InputAt(NodeId),
    /// The result of the call that the segment makes after so many others.
    Call {
        earlier: u16,
        number: u8,
        operands: [NodeId; MAX_OPERANDS],
    },
    Binary(Op, NodeId, NodeId),
    Select(NodeId, NodeId, NodeId),
}

/// A set of shared nodes. No rewrite here adds or removes a fault.
#[derive(Debug, Clone)]
pub(crate) struct Graph {
    word: Word,
    /// Each node with a hash of its structure, which is the same in every graph.
    nodes: Vec<(Node, u64)>,
    known: FxHashMap<Node, NodeId>,
}

impl Graph {
    pub fn new(word: Word) -> Self {
        Self { word, nodes: Vec::new(), known: FxHashMap::default() }
    }

    pub fn word(&self) -> Word {
        self.word
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Forgets all but the first `length` nodes.
    pub fn truncate(&mut self, length: usize) {
        for (node, _) in self.nodes.drain(length..) {
            self.known.remove(&node);
        }
    }

    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id as usize].0
    }

    pub fn hash(&self, id: NodeId) -> u64 {
        self.nodes[id as usize].1
    }

    pub fn as_constant(&self, id: NodeId) -> Option<u64> {
        match self.node(id) {
            Node::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// The value as `base + constant`.
    pub fn split_offset(&self, id: NodeId) -> (NodeId, u64) {
        match self.node(id) {
            Node::Binary(Op::Add, base, b) if let Some(offset) = self.as_constant(b) => (base, offset),
            _ => (id, 0),
        }
    }

    /// Whether computing this node itself, given its operands, can fault.
    pub fn may_fault(&self, id: NodeId) -> bool {
        matches!(self.node(id), Node::Binary(op, _, b) if self.word.may_fault(op, self.as_constant(b)))
    }

    /// Whether computing `root` involves computing `part`.
    pub fn contains(&self, root: NodeId, part: NodeId) -> bool {
        root == part
            || root > part
                && match self.node(root) {
                    Node::Binary(_, a, b) => self.contains(a, part) || a != b && self.contains(b, part),
                    Node::Select(a, b, c) => [a, b, c].iter().any(|&operand| self.contains(operand, part)),
                    Node::InputAt(number) => self.contains(number, part),
                    _ => false,
                }
    }

    /// The node as it is given, without rewriting.
    pub fn intern(&mut self, node: Node) -> NodeId {
        if let Some(&id) = self.known.get(&node) {
            return id;
        }
        let hash = match node {
            Node::Const(bits) => mix(1, bits),
            Node::Register(reg) => mix(2, reg.into()),
            Node::Cell(offset) => mix(3, offset as u64),
            Node::Read(earlier) => mix(4, earlier.into()),
            Node::InputAt(number) => mix(0, self.hash(number)),
            Node::Call { earlier, number, operands } => {
                let call = mix(mix(u64::MAX, earlier.into()), number.into());
                operands.iter().fold(call, |hash, &operand| mix(hash, self.hash(operand)))
            }
            Node::Select(a, b, c) => mix(mix(mix(5, self.hash(a)), self.hash(b)), self.hash(c)),
            Node::Binary(op, a, b) => mix(mix(6 + op as u64, self.hash(a)), self.hash(b)),
        };
        let id = self.nodes.len() as NodeId;
        self.nodes.push((node, hash));
        self.known.insert(node, id);
        id
    }

    pub fn constant(&mut self, bits: u64) -> NodeId {
        self.intern(Node::Const(bits))
    }

    pub fn select(&mut self, condition: NodeId, yes: NodeId, no: NodeId) -> NodeId {
        match self.as_constant(condition) {
            Some(0) => no,
            Some(_) => yes,
            None if yes == no => yes,
            None => self.intern(Node::Select(condition, yes, no)),
        }
    }

    pub fn binary(&mut self, op: Op, mut a: NodeId, mut b: NodeId) -> NodeId {
        let rank = |id| (self.as_constant(id).is_some(), self.hash(id));
        if op.commutes() && rank(a) > rank(b) {
            (a, b) = (b, a);
        }
        let simpler = match (self.as_constant(a), self.as_constant(b)) {
            (Some(a), Some(b)) => self.word.checked(op, a, b).map(|bits| self.constant(bits)),
            (_, Some(constant)) => self.with_constant(op, a, constant),
            _ if a == b => self.with_itself(op, a),
            _ => self.undone(op, a, b),
        };
        simpler.unwrap_or_else(|| self.intern(Node::Binary(op, a, b)))
    }

    /// The node for an expression over popped values alone, with no regard for its faults.
    pub fn expression(&mut self, expr: &Expr, popped: &impl Fn(&mut Self, usize) -> NodeId) -> NodeId {
        match expr {
            Expr::Const(bits) => self.constant(*bits),
            Expr::Popped(place) => popped(self, *place),
            Expr::Binary(op, parts) => {
                let [a, b] = parts.each_ref().map(|part| self.expression(part, popped));
                self.binary(*op, a, b)
            }
            Expr::Select(parts) => {
                let [condition, yes, no] = parts.each_ref().map(|part| self.expression(part, popped));
                self.select(condition, yes, no)
            }
            _ => unreachable!("only instructions name anything else"),
        }
    }

    pub fn immediate(&mut self, op: Op, a: NodeId, b: u64) -> NodeId {
        let b = self.constant(b);
        self.binary(op, a, b)
    }

    fn with_constant(&mut self, op: Op, a: NodeId, constant: u64) -> Option<NodeId> {
        use Op::*;
        let wraps = !self.word.is_signed();
        let power = constant.is_power_of_two() && (wraps || constant.cast_signed() > 0);
        Some(match (op, constant) {
            (Add | Sub | Or | Xor | Shl | Shr | Sar, 0) | (Mul | Div, 1) => a,
            (Mul | And, 0) | (Mod, 1) => self.constant(0),
            (Sub, _) if !self.word.faults(Sub, 0, constant) => {
                self.immediate(Add, a, self.word.apply(Sub, 0, constant))
            }
            (Mul, _) if power => self.immediate(Shl, a, constant.ilog2().into()),
            (Div, _) if power => self.immediate(Shr, a, constant.ilog2().into()),
            (Mod, _) if power => self.immediate(And, a, constant - 1),
            // Regrouping a signed sum or product would change where it overflows.
            (Add | Mul, _) if !wraps => return None,
            (Add | Mul | And | Or | Xor | Min | Max, _) => {
                let Node::Binary(inner, base, b) = self.node(a) else { return None };
                let first = self.as_constant(b).filter(|_| inner == op)?;
                self.immediate(op, base, self.word.apply(op, first, constant))
            }
            _ => return None,
        })
    }

    fn with_itself(&mut self, op: Op, a: NodeId) -> Option<NodeId> {
        use Op::*;
        Some(match op {
            And | Or | Min | Max => a,
            Sub | Xor | Ne | Lt => self.constant(0),
            Eq | Le => self.constant(1),
            Add => self.immediate(Shl, a, 1),
            _ => return None,
        })
    }

    /// `a op b`, where it undoes or repeats the operation that made one of the two.
    fn undone(&mut self, op: Op, a: NodeId, b: NodeId) -> Option<NodeId> {
        use Op::*;
        let mut orders = [(a, b), (b, a)].into_iter().take(if op.commutes() { 2 } else { 1 });
        orders.find_map(|(made, operand)| {
            let Node::Binary(inner, p, q) = self.node(made) else { return None };
            let other =
                if q == operand { p } else { Some(q).filter(|_| p == operand && inner.commutes())? };
            match (inner, op) {
                (Add, Sub) | (Sub, Add) | (Xor, Xor) => Some(other),
                (And, And) | (Or, Or) | (Min, Min) | (Max, Max) => Some(made),
                (And, Or) | (Or, And) | (Min, Max) | (Max, Min) => Some(operand),
                _ => None,
            }
        })
    }
}
