//! Proving that a run never ends, by watching it come back to a state that it has been in.

use std::cell::Cell;

use crate::backend::Watch;
use crate::ir::{index, slot};
use crate::machine::{Action, Control, Expr, Machine};

/// The state at the start of some pass.
#[derive(Default)]
struct Snapshot {
    body: u32,
    head: usize,
    traffic: u32,
    registers: Vec<u64>,
    tape: Vec<u64>,
}

/// Brent's cycle detection, at the backward jumps of all loops.
pub(super) struct Cycles {
    /// Whether each cell evolves by itself and only cells steer. Then a cell that no loop tests
    /// cannot matter, and the same state further along the tape counts as a repeat.
    cells_steer: bool,
    snapshot: Snapshot,
    /// The cells tested since the snapshot.
    tested: Vec<usize>,
    passes: u32,
}

/// Watches one run. It stops the run only if that would go on silently, or end in a fault.
pub(super) struct Watcher<'a> {
    cycles: &'a mut Cycles,
    traffic: &'a Cell<u32>,
    /// The most values on the stack at any backward jump.
    depth: usize,
}

impl Cycles {
    pub fn new(machine: &Machine) -> Self {
        let cells_steer = !machine.any_effect(|effect| {
            let foreign = |expr: &Expr| expr.any(&|part| matches!(part, Expr::Popped(_) | Expr::Index(_)));
            effect.actions.iter().any(|action| matches!(action, Action::SetCell(value) if foreign(value)))
                || effect.opens() && effect.control != Control::While(Expr::Cell)
        });
        Self { cells_steer, snapshot: Snapshot::default(), tested: Vec::new(), passes: 0 }
    }

    /// `traffic` must change whenever the run prints or reads.
    pub fn watch<'a>(&'a mut self, traffic: &'a Cell<u32>, depth: usize) -> Watcher<'a> {
        (self.passes, self.snapshot.body) = (0, u32::MAX);
        self.tested.clear();
        Watcher { cycles: self, traffic, depth }
    }

    /// Whether the passes since the snapshot will be made again and again.
    fn recurs(&self, registers: &[u64], tape: &[u64], head: usize) -> bool {
        let (then, shift) = (&self.snapshot.tape, head.abs_diff(self.snapshot.head));
        if !self.cells_steer {
            return shift == 0 && registers == self.snapshot.registers && tape == then;
        }
        if !self
            .tested
            .iter()
            .all(|&cell| tape.get((cell + head).wrapping_sub(self.snapshot.head)) == Some(&then[cell]))
        {
            return false;
        }
        // A drifting loop goes on to test cells that it has not yet, so all that lies ahead must match.
        let blank = |cells: &[u64]| cells.iter().all(|&cell| cell == 0);
        match (self.tested.iter().min(), self.tested.iter().max()) {
            (Some(&first), _) if head > self.snapshot.head => {
                then[first..tape.len() - shift] == tape[first + shift..] && blank(&then[tape.len() - shift..])
            }
            (_, Some(&last)) if head < self.snapshot.head => {
                then[shift..=last] == tape[..=last - shift] && blank(&then[..shift])
            }
            _ => true,
        }
    }
}

impl Watch<u64> for Watcher<'_> {
    #[inline]
    fn test(&mut self, cell: usize) {
        let tested = &mut self.cycles.tested;
        if tested.last() != Some(&cell) {
            tested.push(cell);
        }
    }

    #[inline]
    fn call(&mut self) {
        self.traffic.update(|count| count + 1);
    }

    #[inline]
    fn pass(&mut self, body: u32, registers: &[u64], tape: &[u64], head: usize) -> bool {
        let (cycles, traffic) = (&mut *self.cycles, self.traffic.get());
        let registers = &registers[index(0).into()..slot(self.depth).into()];
        if (body, traffic) == (cycles.snapshot.body, cycles.snapshot.traffic)
            && cycles.recurs(registers, tape, head)
        {
            return false;
        }
        cycles.passes += 1;
        if cycles.passes.is_power_of_two() {
            let snapshot = &mut cycles.snapshot;
            (snapshot.body, snapshot.head, snapshot.traffic) = (body, head, traffic);
            if !cycles.cells_steer {
                registers.clone_into(&mut snapshot.registers);
            }
            tape.clone_into(&mut snapshot.tape);
            cycles.tested.clear();
        }
        true
    }
}
