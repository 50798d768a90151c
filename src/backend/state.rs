//! The state of a machine between two instructions.

use levin_jit_runtime::{REGISTERS, Registers, TAPE_MARGIN};

use crate::ir::{input, slot};
use crate::machine::{HostState, MAX_INPUTS, Machine, Tape};

/// Registers, tape and counters. It may hold just a window of the tape, outside which all is zero.
#[derive(Debug, Clone)]
pub(crate) struct State<V = u64> {
    pub registers: Box<Registers<V>>,
    /// The window, with a margin of zeros at either end.
    pub(super) cells: Vec<V>,
    /// Indices into `cells`: of the head, and of where it started.
    pub(super) head: usize,
    origin: usize,
    tape: Tape,
    pub steps: u64,
    /// How many values have been printed, and how many read.
    pub printed: usize,
    pub read: usize,
    pub(super) host: Option<HostState>,
}

impl State {
    /// Completes [`new`](Self::new) or [`restart`](Self::restart) for a machine that may have a host.
    /// Such a machine runs on its own words alone.
    pub fn start_host(&mut self, machine: &Machine, inputs: &[u64]) {
        self.host = machine.start_host(inputs);
    }

    /// Two states of one case have the same only if their hosts are sure to go on alike.
    #[inline]
    pub fn host_fingerprint(&self) -> u64 {
        self.host.as_ref().map_or(0, HostState::fingerprint)
    }
}

impl<V: Clone + Default + PartialEq> State<V> {
    /// The start of a run, with `reach` cells of the tape on either side of the head.
    pub fn new(tape: Option<Tape>, reach: usize, inputs: &[V]) -> Self {
        let mut state = Self {
            registers: vec![V::default(); REGISTERS]
                .try_into()
                .unwrap_or_else(|_| unreachable!("the length is right")),
            cells: vec![V::default(); 2 * TAPE_MARGIN + 1],
            head: TAPE_MARGIN,
            origin: TAPE_MARGIN,
            tape: tape.unwrap_or(Tape { cells: 1, start: 0 }),
            steps: 0,
            printed: 0,
            read: 0,
            host: None,
        };
        state.widen(reach);
        state.restart(inputs);
        state
    }

    /// Goes back to the start of a run.
    pub fn restart(&mut self, inputs: &[V]) {
        self.set_inputs(inputs);
        self.cells.fill(V::default());
        (self.head, self.steps, self.printed, self.read) = (self.origin, 0, 0, 0);
        self.host = None;
    }

    #[inline]
    pub fn set_inputs(&mut self, inputs: &[V]) {
        for (number, value) in inputs.iter().take(MAX_INPUTS).enumerate() {
            self.registers[usize::from(input(number))] = value.clone();
        }
    }

    /// Becomes `other`, whose stack is `depth` deep.
    #[inline]
    pub fn copy_from(&mut self, other: &Self, depth: usize) {
        // A copy of a fixed size needs no call.
        const USUAL: usize = slot(8) as usize;
        self.registers[..USUAL].clone_from_slice(&other.registers[..USUAL]);
        if usize::from(slot(depth)) > USUAL {
            self.registers[USUAL..slot(depth).into()]
                .clone_from_slice(&other.registers[USUAL..slot(depth).into()]);
        }
        if self.cells.len() != other.cells.len() {
            self.cells.clone_from(&other.cells);
        } else if let [only] = other.window() {
            self.cells[TAPE_MARGIN].clone_from(only);
        } else {
            self.cells[TAPE_MARGIN..][..other.width()].clone_from_slice(other.window());
        }
        (self.head, self.origin) = (other.head, other.origin);
        (self.steps, self.printed, self.read) = (other.steps, other.printed, other.read);
        if other.host.is_some() {
            self.copy_host(other);
        }
    }

    /// Out of line, so that machines without a host pay for one test alone.
    #[inline(never)]
    fn copy_host(&mut self, other: &Self) {
        self.host.clone_from(&other.host);
    }

    /// Adds up to `more` cells at either end of the window.
    #[inline]
    pub fn widen(&mut self, more: usize) {
        if more == 0 {
            return;
        }
        let left = more.min(self.tape.start - (self.origin - TAPE_MARGIN));
        let right =
            more.min(self.tape.cells - self.width() - (self.tape.start - (self.origin - TAPE_MARGIN)));
        self.cells.splice(0..0, std::iter::repeat_n(V::default(), left));
        self.cells.resize(self.cells.len() + right, V::default());
        self.head += left;
        self.origin += left;
    }

    pub fn stack(&self, depth: usize) -> &[V] {
        &self.registers[slot(0).into()..slot(depth).into()]
    }

    pub fn width(&self) -> usize {
        self.cells.len() - 2 * TAPE_MARGIN
    }

    pub fn window(&self) -> &[V] {
        &self.cells[TAPE_MARGIN..self.cells.len() - TAPE_MARGIN]
    }

    /// The cells that are not zero, each with its distance from where the head started.
    pub fn marks(&self) -> impl Iterator<Item = (isize, &V)> {
        let first = TAPE_MARGIN as isize - self.origin as isize;
        (first..).zip(self.window()).filter(|(_, value)| **value != V::default())
    }

    /// The distance of the head from where it started.
    pub fn displacement(&self) -> isize {
        self.head as isize - self.origin as isize
    }

    /// Whether the cell at an offset from the head is on the machine's tape, in the window or not.
    pub(super) fn exists(&self, offset: i32) -> bool {
        self.tape.start.wrapping_add_signed(self.displacement() + offset as isize) < self.tape.cells
    }
}
