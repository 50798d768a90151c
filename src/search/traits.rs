//! Facts about a machine that decide which techniques apply. They follow from what instructions do.

use crate::machine::{Action, Control, Effect, Machine, Tape};

/// A tape is as good as endless if it reaches this far on both sides.
const LONG_REACH: usize = 1 << 14;

#[derive(Debug, Clone)]
pub(super) struct Traits {
    /// Whether instructions touch only the stack, so that a result is a function of it.
    pub pure: bool,
    /// Whether no instruction behaves differently inside a loop.
    pub plain_everywhere: bool,
    /// Whether anything can be left on the stack.
    pub has_stack: bool,
    /// Whether closers leave the stack alone, so that any of them can end an empty body.
    pub has_bare_closer: bool,
    /// For a long tape, one that reaches twice as far on both sides. A walk that uses it may take
    /// programs as equal that do the same on another part of the tape, or mirrored: whatever fits the
    /// real tape then fits this one. The definition catches an answer that does not fit the real tape.
    pub roomy_tape: Option<Tape>,
    /// If the tape is long and every instruction has a mirror image: that of each.
    pub mirror: Option<Vec<u8>>,
}

impl Traits {
    pub fn of(machine: &Machine) -> Self {
        let has_stack = machine.any_effect(|effect| !effect.pushes.is_empty());
        let long_tape = machine.tape.filter(|tape| tape.start.min(tape.cells - tape.start) >= LONG_REACH);
        let image = |of: usize| {
            let images = || machine.instructions[of].effects().map(mirrored);
            let mut matches = machine
                .instructions
                .iter()
                .enumerate()
                .filter(|(_, other)| other.effects().cloned().eq(images()));
            matches.next().filter(|_| matches.next().is_none()).map(|(index, _)| index as u8)
        };
        Self {
            pure: has_stack
                && !machine.prints
                && !machine.has_host()
                && !machine.any_effect(|effect| !effect.is_pure()),
            plain_everywhere: machine.instructions.iter().all(|instruction| instruction.in_loop.is_none()),
            has_stack,
            has_bare_closer: !machine.any_effect(|effect| {
                effect.control == Control::Close && (effect.pops > 0 || !effect.pushes.is_empty())
            }),
            roomy_tape: long_tape.map(|tape| {
                let reach = 2 * tape.start.max(tape.cells - tape.start);
                Tape { cells: 2 * reach + 1, start: reach }
            }),
            mirror: long_tape.and_then(|_| (0..machine.instructions.len()).map(image).collect()),
        }
    }
}

fn mirrored(effect: &Effect) -> Effect {
    let mut image = effect.clone();
    for action in &mut image.actions {
        if let Action::Move(by) = action {
            *by = -*by;
        }
    }
    image
}
