//! The structured form of a program: statements and terms, with no stack.

use std::collections::{BTreeMap, BTreeSet};

use crate::machine::{Op, Tape, Word};

/// What the code is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Constants stay as the program wrote them, and all that it does to its tape and input shows.
    Reading,
    /// Likewise, with two names for all of the inputs: that of the index, and that of the sequence.
    ReadingSequence,
    /// Only the output matters.
    Running,
}

/// Something that holds state and has a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variable {
    Input(usize),
    Local(usize),
    /// The pass of the counted loop that has so many others around it.
    Index(usize),
    Tape,
    Head,
    /// The inputs that have not been read yet.
    Stream,
}

pub(super) type Variables = BTreeSet<Variable>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Binary(Op),
    /// `Lt` or `Le` with its operands exchanged: `>` or `>=`.
    Mirrored(Op),
    Negate,
    Complement,
    Abs,
    /// A function, with as many operands as it has.
    Function(Op),
    Select,
    /// The first operand is a number, and picks one of the rest, which are the inputs, or else 0.
    Pick,
    /// The term of a sequence that lies so far back.
    Ago,
    /// Its operand, passed through a function that a compiler's warnings do not look into.
    Opaque,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Term {
    Const(u64),
    Variable(Variable),
    Cell,
    /// Takes the next input. It is never part of a larger term, so reads keep their order.
    Read,
    Apply(Operation, Vec<Term>),
}

/// How often a loop goes round.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Passes {
    /// The count is evaluated once.
    Counted {
        index: Variable,
        count: Term,
    },
    While(Term),
    Forever,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Statement {
    /// Declares variables, none of whose values depends on another of them.
    Let(Vec<(Variable, Term)>),
    /// Assigns to all of the variables at once. It stands only at the end of a loop's body.
    Set(Vec<(Variable, Term)>),
    SetCell(Term),
    Move(i64),
    SkipInput,
    Print(Term),
    Require(Term),
    /// Calls the host's function of a number, and declares the result if it is wanted.
    Call {
        number: u8,
        operands: Vec<Term>,
        result: Option<Variable>,
    },
    Loop(Passes, Vec<Statement>),
    /// Has a value if the function has a result.
    Return(Option<Term>),
}

/// One of the host's functions.
pub(super) struct Callee {
    pub name: String,
    pub operands: usize,
    pub has_result: bool,
}

/// A whole program.
pub(super) struct Function {
    pub purpose: Purpose,
    pub word: Word,
    pub tape: Option<Tape>,
    pub prints: bool,
    /// Whether the program can leave a value that is not printed.
    pub has_result: bool,
    pub inputs: usize,
    /// By number, whether the program calls them or not.
    pub callees: BTreeMap<u8, Callee>,
    pub body: Vec<Statement>,
}

impl Term {
    pub fn binary(op: Op, a: Self, b: Self) -> Self {
        Self::Apply(Operation::Binary(op), vec![a, b])
    }

    /// What a `Pick` with these operands gives for a number.
    pub fn pick(operands: &[Self], number: u64) -> &Self {
        usize::try_from(number).ok().and_then(|number| operands[1..].get(number)).unwrap_or(&Self::Const(0))
    }

    pub fn opaque(&self) -> Self {
        Self::Apply(Operation::Opaque, vec![self.clone()])
    }

    pub fn operands(&self) -> &[Self] {
        if let Self::Apply(_, operands) = self { operands } else { &[] }
    }

    pub fn is_comparison(&self) -> bool {
        use Operation::{Binary, Mirrored};
        matches!(self, Self::Apply(Binary(Op::Eq | Op::Ne | Op::Lt | Op::Le) | Mirrored(_), _))
    }

    /// Whether this is a constant that every language can shift a word by.
    pub fn is_plain_shift(&self, word: Word) -> bool {
        matches!(*self, Self::Const(count) if count < word.bits().into())
    }

    /// The term and all of its parts.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        preorder(std::slice::from_ref(self), Self::operands)
    }

    /// What the term reads, once for each mention.
    pub fn reads(&self) -> impl Iterator<Item = Variable> {
        self.parts().flat_map(|part| match *part {
            Self::Variable(variable) => vec![variable],
            Self::Cell => vec![Variable::Tape, Variable::Head],
            Self::Read => vec![Variable::Stream],
            Self::Const(_) | Self::Apply(..) => Vec::new(),
        })
    }

    /// Lets `change` alter each part, operands first.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Self)) {
        if let Self::Apply(_, operands) = self {
            operands.iter_mut().for_each(|operand| operand.rewrite(change));
        }
        change(self);
    }

    /// The value, given those of the variables and the cell. `None` if one is unknown, or on a fault.
    pub fn evaluate(&self, word: Word, leaf: &impl Fn(&Self) -> Option<u64>) -> Option<u64> {
        let (operation, operands) = match self {
            Self::Const(bits) => return Some(*bits),
            Self::Apply(operation, operands) => (*operation, operands),
            _ => return leaf(self),
        };
        let operand = |position: usize| operands[position].evaluate(word, leaf);
        let apply = |op, a, b| word.checked(op, a, b);
        let first = operand(0)?;
        match operation {
            Operation::Binary(op) => apply(op, first, operand(1)?),
            Operation::Mirrored(op) => apply(op, operand(1)?, first),
            Operation::Negate => apply(Op::Sub, 0, first),
            Operation::Complement => apply(Op::Xor, first, word.mask()),
            Operation::Abs => apply(Op::Max, first, apply(Op::Sub, 0, first)?),
            Operation::Function(op) => apply(op, first, if op.arity() == 2 { operand(1)? } else { 0 }),
            Operation::Select => operand(if first != 0 { 1 } else { 2 }),
            Operation::Pick => Self::pick(operands, first).evaluate(word, leaf),
            Operation::Ago => None,
            Operation::Opaque => Some(first),
        }
    }
}

impl Statement {
    pub fn body(&self) -> &[Self] {
        if let Self::Loop(_, body) = self { body } else { &[] }
    }

    /// The statement's own terms, without those of its body.
    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Self::Let(pairs) | Self::Set(pairs) => pairs.iter().map(|(_, value)| value).collect(),
            Self::SetCell(term) | Self::Print(term) | Self::Require(term) => vec![term],
            Self::Loop(Passes::Counted { count: term, .. } | Passes::While(term), _) => vec![term],
            Self::Call { operands, .. } => operands.iter().collect(),
            Self::Return(term) => term.iter().collect(),
            Self::Move(_) | Self::SkipInput | Self::Loop(Passes::Forever, _) => Vec::new(),
        }
    }

    /// Lets `change` alter each part of the statement's own terms.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Term)) {
        match self {
            Self::Let(pairs) | Self::Set(pairs) => {
                pairs.iter_mut().for_each(|(_, term)| term.rewrite(change))
            }
            Self::SetCell(term)
            | Self::Print(term)
            | Self::Require(term)
            | Self::Return(Some(term))
            | Self::Loop(Passes::Counted { count: term, .. } | Passes::While(term), _) => {
                term.rewrite(change)
            }
            Self::Call { operands, .. } => operands.iter_mut().for_each(|term| term.rewrite(change)),
            Self::Move(_) | Self::SkipInput | Self::Return(None) | Self::Loop(Passes::Forever, _) => {}
        }
    }

    /// What the statement's own terms read, once for each mention.
    pub fn reads(&self) -> impl Iterator<Item = Variable> {
        self.terms().into_iter().flat_map(Term::reads)
    }
}

impl Function {
    /// Every variable that is read. The stream reads all of the inputs.
    pub fn used(&self) -> Variables {
        let mut used = read(&self.body);
        if used.contains(&Variable::Stream) {
            used.extend((0..self.inputs).map(Variable::Input));
        }
        used
    }

    /// Whether any statement prints.
    pub fn has_output(&self) -> bool {
        statements(&self.body).any(|statement| matches!(statement, Statement::Print(_)))
    }
}

/// The statements of a block and of all its loops, in the order of the text.
pub(super) fn statements(block: &[Statement]) -> impl Iterator<Item = &Statement> {
    preorder(block, Statement::body)
}

/// Lets `change` alter each statement of a block and of all its loops.
pub(super) fn rewrite(block: &mut [Statement], change: &mut impl FnMut(&mut Statement)) {
    for statement in block {
        change(statement);
        if let Statement::Loop(_, body) = statement {
            rewrite(body, change);
        }
    }
}

/// The variables that a block reads.
pub(super) fn read(block: &[Statement]) -> Variables {
    statements(block).flat_map(Statement::reads).collect()
}

/// The variables that a block changes, other than by declaring them or by reading input.
pub(super) fn changed(block: &[Statement]) -> Variables {
    statements(block)
        .flat_map(|statement| match statement {
            Statement::Set(pairs) => pairs.iter().map(|&(variable, _)| variable).collect(),
            Statement::SetCell(_) => vec![Variable::Tape],
            Statement::Move(_) => vec![Variable::Head],
            _ => Vec::new(),
        })
        .collect()
}

fn preorder<T>(roots: &[T], children: fn(&T) -> &[T]) -> impl Iterator<Item = &T> {
    let mut waiting: Vec<&T> = roots.iter().rev().collect();
    std::iter::from_fn(move || waiting.pop().inspect(|node| waiting.extend(children(node).iter().rev())))
}
