//! The nodes and edges of the grammar, as walks see them.

use crate::machine::Token;
use crate::prior::{Cost, PriorState};
use crate::search::batch::Batches;

/// The root is node 0.
pub type NodeId = u32;

/// What the rest of a program must contain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Nothing,
    /// An opener, because a batch has tried every rest without one.
    Loop,
    /// An instruction that prints.
    Print,
}

impl Need {
    pub(super) const ALL: [Self; 3] = [Self::Nothing, Self::Loop, Self::Print];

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
pub struct Kind {
    pub opens: bool,
    pub closes: bool,
    pub jumps: bool,
    pub prints: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Edge {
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
pub(super) struct Context {
    pub shape: u32,
    pub prior: PriorState,
    /// The last instruction, if it is worth a node of its own: to rule out redundant pairs, or
    /// because it often pushes a value that kernels can then take as known.
    pub last: Option<u8>,
    /// Whether it opened a loop.
    pub opened: bool,
    /// The opener of the loop that the last instruction closed.
    pub closed: Option<Token>,
    /// Whether the prefix differs from its mirror image, if that counts.
    pub lopsided: bool,
}

pub struct Node {
    pub(super) context: Context,
    /// Equal for nodes whose futures are well formed alike and cost the same.
    pub future: u64,
    pub depth: u8,
    pub nesting: u16,
    /// Whether a program may end here.
    pub complete: bool,
    /// The cost of the cheapest prefix that leads here.
    pub cheapest: Cost,
    /// For each [`Need`], the least cost of the rest of a program.
    pub(super) rest: [Cost; 3],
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
