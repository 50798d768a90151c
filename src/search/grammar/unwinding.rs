//! What it must cost to end a program: its loops must be closed, and its stack brought down.

use crate::machine::{Control, MAX_DEPTH};
use crate::prior::{Cost, UNREACHABLE};
use crate::search::problem::Problem;

/// A bound that needs no grammar, and so keeps the grammar from growing where no program can end.
pub(super) struct Unwinding {
    closer: Cost,
    /// For each depth of the stack, with closers taken to be free.
    stack: [Cost; MAX_DEPTH + 1],
}

impl Unwinding {
    pub fn new(problem: &Problem) -> Self {
        let (mut closer, mut moves) = (UNREACHABLE, Vec::new());
        for depth in 0..=MAX_DEPTH {
            for (instruction, cost) in
                problem.machine.instructions.iter().zip(problem.model.least_costs(depth))
            {
                for effect in instruction.effects().filter(|effect| effect.pops <= depth) {
                    let closes = effect.control == Control::Close;
                    closer = if closes { closer.min(cost) } else { closer };
                    moves.push((
                        depth,
                        depth - effect.pops + effect.pushes.len(),
                        if closes { 0 } else { cost },
                    ));
                }
            }
        }
        let mut stack = std::array::from_fn(|depth| if depth <= 1 { 0 } else { UNREACHABLE });
        while let Some(&(from, to, cost)) =
            moves.iter().find(|&&(from, to, cost)| to <= MAX_DEPTH && stack[to] + cost < stack[from])
        {
            stack[from] = stack[to] + cost;
        }
        Self { closer, stack }
    }

    pub fn least(&self, depth: u8, nesting: u16) -> Cost {
        self.closer.saturating_mul(nesting.into()).saturating_add(self.stack[usize::from(depth)])
    }
}
