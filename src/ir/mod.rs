//! The register IR that the interpreter executes and the JIT translates.
//!
//! Instructions are executed symbolically into a [`Graph`], which dissolves stack shuffles and
//! shares subexpressions, and an [`Emitter`] turns what is left into [`Inst`]s.
//!
//! Steps are counted by position: in straight-line code, the steps taken are the instructions
//! passed. Only a jump has to touch the counter, by the length of the loop that it repeats or skips.

mod emit;
mod graph;
mod linear;
mod lower;
mod segment;

pub(crate) use emit::Emitter;
pub(crate) use graph::{Graph, Node, NodeId};
pub(crate) use lower::{lower, lower_one};
pub(crate) use segment::{Event, Segment};

use crate::machine::{MAX_COUNTED, MAX_DEPTH, MAX_INPUTS, MAX_OPERANDS, Op};

/// The number of a register.
pub(crate) type Reg = u16;

/// The register of an input.
pub(crate) const fn input(number: usize) -> Reg {
    number as Reg
}

/// The register of the pass of a counted loop, 0 being the outermost. The next one holds its count.
pub(crate) const fn index(level: usize) -> Reg {
    (MAX_INPUTS + 2 * level) as Reg
}

/// The register of a place on the stack, 0 being the bottom.
pub(crate) const fn slot(depth: usize) -> Reg {
    index(MAX_COUNTED) + depth as Reg
}

/// Registers from here on hold nothing from one run of straight-line code to the next.
pub(crate) const FIRST_TEMPORARY: Reg = slot(MAX_DEPTH);

/// One operation. Tape offsets are relative to the head.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Inst {
    Const {
        to: Reg,
        value: u64,
    },
    Copy {
        to: Reg,
        from: Reg,
    },
    Binary {
        op: Op,
        to: Reg,
        a: Reg,
        b: Reg,
    },
    Immediate {
        op: Op,
        to: Reg,
        a: Reg,
        b: u64,
    },
    Select {
        to: Reg,
        condition: Reg,
        yes: Reg,
        no: Reg,
    },
    /// Faults if the value is zero.
    Require {
        value: Reg,
    },
    Load {
        to: Reg,
        offset: i32,
    },
    Store {
        from: Reg,
        offset: i32,
    },
    /// Adds to a cell of a word that wraps.
    Bump {
        offset: i32,
        by: u64,
    },
    /// Leaves the routine unless both offsets are on the tape, or the `guard` is zero.
    Reach {
        low: i32,
        high: i32,
        guard: Option<Reg>,
    },
    /// Moves the head to a cell that is known to be on the tape.
    Move {
        by: i32,
    },
    Print {
        value: Reg,
    },
    Read {
        to: Reg,
    },
    /// Takes the input of a number from the host.
    InputAt {
        to: Reg,
        number: Reg,
    },
    /// Calls the embedder's function of a number, which may take extra steps and end the run.
    Call {
        to: Reg,
        number: u8,
        operands: [Reg; MAX_OPERANDS],
    },
    /// Accounts for so many passes of `steps` each, of which positions have `counted` some steps
    /// already. The passes are taken as 0 to [`MAX_EXTRA_STEPS`](crate::machine::MAX_EXTRA_STEPS).
    Charge {
        passes: Reg,
        steps: u32,
        counted: u32,
    },
    /// Jumps past a loop of `steps` a pass, unless the test holds.
    Open {
        test: Test,
        after: u32,
        steps: u32,
    },
    /// Jumps back to the body of a loop of `steps` a pass, if the test holds.
    Close {
        test: Test,
        body: u32,
        steps: u32,
    },
    Halt {
        depth: u8,
    },
}

/// Whether a loop makes another pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Test {
    /// If the register is not zero.
    Register(Reg),
    /// If the cell is not zero.
    Cell(i32),
    /// If this [`index`] register is below its count. It is then increased; `Open` starts it at zero.
    Count(Reg),
}

impl Inst {
    /// The register that the operation writes.
    pub fn result(&mut self) -> Option<&mut Reg> {
        match self {
            Self::Const { to, .. }
            | Self::Copy { to, .. }
            | Self::Binary { to, .. }
            | Self::Immediate { to, .. }
            | Self::Select { to, .. }
            | Self::Load { to, .. }
            | Self::InputAt { to, .. }
            | Self::Call { to, .. }
            | Self::Read { to } => Some(to),
            _ => None,
        }
    }

    /// Whether an operation other than a jump reads the register.
    pub fn reads(&self, reg: Reg) -> bool {
        match *self {
            Self::Copy { from: a, .. }
            | Self::Immediate { a, .. }
            | Self::Require { value: a }
            | Self::Store { from: a, .. }
            | Self::Reach { guard: Some(a), .. }
            | Self::Print { value: a }
            | Self::InputAt { number: a, .. }
            | Self::Charge { passes: a, .. } => a == reg,
            Self::Binary { a, b, .. } => a == reg || b == reg,
            Self::Select { condition, yes, no, .. } => [condition, yes, no].contains(&reg),
            Self::Call { operands, .. } => operands.contains(&reg),
            _ => false,
        }
    }
}

/// A move that a [`Inst::Reach`] stands for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Excursion {
    pub pc: u32,
    pub offset: i32,
    pub position: u32,
}

/// Operations, and where in the program each comes from.
#[derive(Debug, Clone, Default)]
pub(crate) struct Code {
    pub insts: Vec<Inst>,
    /// For each operation that can end a run, the index of its instruction in the program.
    pub positions: Vec<u32>,
    /// In program order, so that a run that leaves the tape can tell at which step.
    pub excursions: Vec<Excursion>,
    /// The number of instructions that the code stands for.
    pub length: u32,
    /// Whether an operation that should fault gives some value instead, as suits a filter.
    pub ignores_faults: bool,
}

/// A point in [`Code`] between two instructions.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mark {
    pub pc: u32,
    pub position: u32,
}

impl Code {
    pub fn end(&self) -> Mark {
        Mark { pc: self.insts.len() as u32, position: self.length }
    }

    /// The most loops inside one another.
    pub fn nesting(&self) -> i32 {
        let change = |inst: &Inst| {
            i32::from(matches!(inst, Inst::Open { .. })) - i32::from(matches!(inst, Inst::Close { .. }))
        };
        self.insts
            .iter()
            .map(change)
            .fold((0, 0), |(now, most), change| (now + change, most.max(now + change)))
            .1
    }

    #[inline]
    pub fn push(&mut self, inst: Inst, position: u32) {
        self.insts.push(inst);
        self.positions.push(position);
    }

    /// Appends the code of further instructions, whose jumps are still to be linked.
    #[inline]
    pub fn append(&mut self, more: &Self) {
        let end = self.end();
        for (&inst, position) in more.insts.iter().zip(&more.positions) {
            self.push(inst, end.position + position);
        }
        self.excursions.extend(more.excursions.iter().map(|excursion| Excursion {
            pc: end.pc + excursion.pc,
            position: end.position + excursion.position,
            offset: excursion.offset,
        }));
        self.length += more.length;
    }

    /// Pairs the `Close` that ends the code with the `Open` just before `body`.
    pub fn link(&mut self, body: u32) {
        let (open, close) = (body as usize - 1, self.insts.len() - 1);
        let pass = self.positions[close] - self.positions[open];
        let Ok([Inst::Open { after, steps: skipped, .. }, Inst::Close { body: target, steps, .. }]) =
            self.insts.get_disjoint_mut([open, close])
        else {
            unreachable!("a loop is bracketed by its jumps");
        };
        (*after, *skipped, *target, *steps) = (close as u32 + 1, pass, body, pass);
    }

    #[inline]
    pub fn truncate(&mut self, mark: Mark) {
        self.insts.truncate(mark.pc as usize);
        self.positions.truncate(mark.pc as usize);
        while self.excursions.pop_if(|excursion| excursion.pc >= mark.pc).is_some() {}
        self.length = mark.position;
    }
}
