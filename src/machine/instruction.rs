//! What an instruction does. Everything downstream keys on this, never on names.

use super::{MAX_INPUTS, Op};

/// The most steps that an instruction takes beyond its one, so that no counter can overflow.
pub(crate) const MAX_EXTRA_STEPS: u64 = 1 << 32;

/// A value that an instruction computes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Expr {
    /// A word.
    Const(u64),
    /// One of the values that the instruction pops; 0 is the deepest.
    Popped(usize),
    /// One of the case's inputs.
    Input(usize),
    /// The input of any number, or 0 if there is none. It is not in a register, so the host is asked.
    InputAt(Box<Expr>),
    /// The pass, from 1, of an enclosing counted loop; 0 is the innermost.
    Index(usize),
    /// The tape cell under the head.
    Cell,
    /// The value that this instruction takes from the input stream, before it does anything else.
    Read,
    /// The result of this instruction's [`Action::Call`].
    Reply,
    Binary(Op, Box<[Expr; 2]>),
    /// The second if the first is not zero, else the third. Only the chosen one can fault.
    Select(Box<[Expr; 3]>),
}

impl Expr {
    pub(crate) fn binary(op: Op, a: Self, b: Self) -> Self {
        Self::Binary(op, Box::new([a, b]))
    }

    pub(crate) fn select(condition: Self, yes: Self, no: Self) -> Self {
        Self::Select(Box::new([condition, yes, no]))
    }

    /// An expression that is 1 wherever this one is not zero, and 0 elsewhere.
    pub(crate) fn truth(self) -> Self {
        if self.is_truth() { self } else { Self::binary(Op::Ne, self, Self::Const(0)) }
    }

    fn is_truth(&self) -> bool {
        match self {
            Self::Select(parts) => parts[1].is_truth() && parts[2].is_truth(),
            other => matches!(other, Self::Const(0 | 1) | Self::Binary(Op::Eq | Op::Ne | Op::Lt | Op::Le, _)),
        }
    }

    /// The operand, if this is `max(a, 0 - a)`, which is how `abs(a)` is held.
    pub(crate) fn as_abs(&self) -> Option<&Self> {
        let Self::Binary(Op::Max, parts) = self else { return None };
        let [value, Self::Binary(Op::Sub, negated)] = &**parts else { return None };
        (negated[0] == Self::Const(0) && negated[1] == *value).then_some(value)
    }

    /// Whether `test` holds for this expression or any part of it.
    pub(crate) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::InputAt(number) => number.any(test),
                Self::Binary(_, parts) => parts.iter().any(|part| part.any(test)),
                Self::Select(parts) => parts.iter().any(|part| part.any(test)),
                _ => false,
            }
    }
}

/// A change to something other than the stack.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Action {
    /// Faults unless the value is non-zero.
    Require(Expr),
    SetCell(Expr),
    /// Moves the head; leaving the tape is a fault.
    Move(i32),
    Print(Expr),
    /// Calls the host's function of this number on all that the instruction pops. The call may take
    /// extra steps, fault, or end the run as solved.
    Call(u8),
}

/// Where execution goes after an instruction's other effects.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Control {
    Next,
    /// Opens a loop of so many passes, none if the count is negative.
    Repeat(Expr),
    /// Opens a loop that runs while the condition is not zero. The opener leaves the stack as it
    /// is, and the closer tests the same condition on the stack and tape of that moment.
    While(Expr),
    Close,
    Halt,
}

/// One behaviour of an instruction: pop, act, push, take any extra steps, then transfer control.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Effect {
    pub pops: usize,
    pub actions: Vec<Action>,
    pub pushes: Vec<Expr>,
    /// The steps beyond the instruction's one, counted as 0 to [`MAX_EXTRA_STEPS`].
    pub steps: Option<Expr>,
    pub control: Control,
}

impl Effect {
    /// The effect of a literal.
    pub(crate) fn constant(bits: u64) -> Self {
        Self {
            pops: 0,
            actions: Vec::new(),
            pushes: vec![Expr::Const(bits)],
            steps: None,
            control: Control::Next,
        }
    }

    /// The word pushed, if that is all that the effect does.
    pub(crate) fn as_constant(&self) -> Option<u64> {
        match self.pushes[..] {
            [Expr::Const(bits)] if self.pops == 0 && self.is_plain() && self.steps.is_none() => Some(bits),
            _ => None,
        }
    }

    /// The operation, if applying it to the top two values is all that the effect does.
    pub(crate) fn as_operator(&self) -> Option<Op> {
        let [Expr::Binary(op, parts)] = &self.pushes[..] else { return None };
        (self.pops == 2 && matches!(**parts, [Expr::Popped(0), Expr::Popped(1)]) && self.is_plain())
            .then_some(*op)
    }

    fn is_plain(&self) -> bool {
        self.actions.is_empty() && matches!(self.control, Control::Next)
    }

    /// Whether `test` holds for any part of any of the effect's expressions.
    pub(crate) fn mentions(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let acted = self.actions.iter().filter_map(|action| match action {
            Action::Require(value) | Action::SetCell(value) | Action::Print(value) => Some(value),
            Action::Move(_) | Action::Call(_) => None,
        });
        let tested = match &self.control {
            Control::Repeat(value) | Control::While(value) => Some(value),
            _ => None,
        };
        self.pushes.iter().chain(acted).chain(&self.steps).chain(tested).any(|expr| expr.any(&test))
    }

    /// One more than the number of the last input that the effect names.
    pub(crate) fn inputs(&self) -> usize {
        (0..MAX_INPUTS)
            .rfind(|&number| self.mentions(|expr| *expr == Expr::Input(number)))
            .map_or(0, |last| last + 1)
    }

    /// The number of counted loops that must be around the effect.
    pub(crate) fn indices(&self) -> usize {
        (0..2)
            .rfind(|&outwards| self.mentions(|expr| *expr == Expr::Index(outwards)))
            .map_or(0, |last| last + 1)
    }

    pub(crate) fn opens(&self) -> bool {
        matches!(self.control, Control::Repeat(_) | Control::While(_))
    }

    pub(crate) fn reads(&self) -> bool {
        self.mentions(|expr| *expr == Expr::Read)
    }

    pub(crate) fn picks_input(&self) -> bool {
        self.mentions(|expr| matches!(expr, Expr::InputAt(_)))
    }

    pub(crate) fn prints(&self) -> bool {
        self.actions.iter().any(|action| matches!(action, Action::Print(_)))
    }

    /// The number of the host's function, if the effect calls one.
    pub(crate) fn call(&self) -> Option<u8> {
        self.actions
            .iter()
            .find_map(|action| if let Action::Call(number) = action { Some(*number) } else { None })
    }

    pub(crate) fn uses_tape(&self) -> bool {
        self.mentions(|expr| *expr == Expr::Cell)
            || self.actions.iter().any(|action| matches!(action, Action::SetCell(_) | Action::Move(_)))
    }

    /// Whether the effect touches nothing but the stack and loops.
    pub(crate) fn is_pure(&self) -> bool {
        self.actions.is_empty()
            && self.control != Control::Halt
            && !self.uses_tape()
            && !self.reads()
            && !self.picks_input()
    }
}

/// A named instruction of a machine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Instruction {
    pub name: String,
    pub effect: Effect,
    /// What it does instead inside a loop.
    pub in_loop: Option<Effect>,
}

impl Instruction {
    pub(crate) fn effect(&self, in_loop: bool) -> &Effect {
        self.in_loop.as_ref().filter(|_| in_loop).unwrap_or(&self.effect)
    }

    pub(crate) fn effects(&self) -> impl Iterator<Item = &Effect> {
        std::iter::once(&self.effect).chain(&self.in_loop)
    }

    /// Whether it does nothing but push an input.
    pub(crate) fn is_input(&self) -> bool {
        matches!(self.effect.pushes[..], [Expr::Input(_)]) && self.effect.pops == 0 && self.effect.is_plain()
    }

    pub(crate) fn as_constant(&self) -> Option<u64> {
        self.effect.as_constant().filter(|_| self.in_loop.is_none())
    }
}
