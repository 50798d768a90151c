//! Kernels: straight-line code that evaluates a list of candidates, and the frame that it runs on.
//!
//! A kernel is a filter. It ignores faults and steps, so it may let a wrong candidate through, but
//! a right one always gets its true value.
//!
//! | Registers | Use |
//! |---|---|
//! | from 0 | one state: inputs, loop indices and the stack |
//! | from `FIRST_TEMPORARY` | temporaries |
//! | from [`FIRST_RESULT`] | the result of each candidate |
//! | from [`FIRST_VALUE`] | a second result, for conditions that a comparison cannot test |
//! | from [`FIRST_PARAMETER`] | what the conditions need to know of the case |
//! | from `column(0)` | columns, which hold one value for each lane |

use levin_jit_runtime::{self as runtime, Cursor, FRAME, Host, Return};

use super::State;
use super::arithmetic::Words;
use super::columns::LANE_DEPTH;
use super::interpreter::{Memory, interpret};
use super::jit;
use super::tier::Tier;
use crate::ir::{Code, FIRST_TEMPORARY, Reg, slot};
use crate::machine::Word;

/// Candidates are evaluated in groups of this size, which is also the width of a vector.
pub(crate) const GROUP: usize = 8;
pub(crate) const FIRST_RESULT: Reg = 1 << 14;
pub(crate) const MAX_TEMPORARIES: usize = (FIRST_RESULT - FIRST_TEMPORARY) as usize;
pub(crate) const MAX_RESULTS: usize = 1 << 11;
pub(crate) const MAX_LANES: usize = 1 << 10;
/// The distance between two columns. The odd group keeps them out of each other's cache sets.
pub(crate) const STRIDE: Reg = (MAX_LANES + GROUP) as Reg;
pub(crate) const FIRST_VALUE: Reg = FIRST_RESULT + MAX_RESULTS as Reg;
pub(crate) const FIRST_PARAMETER: Reg = FIRST_VALUE + MAX_RESULTS as Reg;
/// A check and a score have fewer parts than this.
const MAX_PARAMETERS: Reg = 256;
const FIRST_COLUMN: Reg = FIRST_PARAMETER + MAX_PARAMETERS;
pub(super) const COLUMNS: usize = (FRAME - FIRST_COLUMN as usize) / STRIDE as usize;

/// The register of lane 0 of a column.
pub(crate) const fn column(number: usize) -> Reg {
    FIRST_COLUMN + STRIDE * number as Reg
}

/// One thread's registers for kernels.
#[repr(C, align(64))]
pub(crate) struct Frame {
    pub registers: runtime::Frame,
    /// Compiled runs since one was last replayed on the interpreter.
    pub(super) unchecked: u32,
}

impl Frame {
    pub fn new() -> Box<Self> {
        Box::new(Self { registers: [0; FRAME], unchecked: 0 })
    }

    /// Takes the inputs, indices and stack of a state, as deep as lanes go.
    #[inline]
    pub fn load(&mut self, state: &State) {
        const USED: usize = slot(LANE_DEPTH) as usize;
        self.registers[..USED].copy_from_slice(&state.registers[..USED]);
    }

    /// Interprets at most the first `end` operations of pure code, ignoring faults.
    pub fn execute(&mut self, word: Word, code: &Code, end: usize) {
        let memory = Memory { registers: &mut self.registers, tape: &mut [] };
        let (end, cursor) = (end.min(code.insts.len()), &mut Cursor { fuel: 0, head: 0, pc: 0 });
        if word.is_signed() {
            interpret(Words::<true, false>(word), code, end, memory, cursor, &mut NoHost, &mut ());
        } else {
            interpret(Words::<false, false>(word), code, end, memory, cursor, &mut NoHost, &mut ());
        }
    }
}

/// Code for a list of candidates, any first few of which can be evaluated without the rest.
pub(crate) struct Kernel {
    pub(super) code: Code,
    /// `ends[n]` is the number of operations that the first `n` candidates need.
    pub(super) ends: Vec<u32>,
    pub(super) tier: Tier<jit::Kernel>,
}

impl Kernel {
    pub fn new(mut code: Code, ends: Vec<u32>) -> Self {
        code.positions = Vec::new();
        code.insts.shrink_to_fit();
        Self { code, ends, tier: Tier::default() }
    }

    /// The memory that the uncompiled kernel takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.code.insts) + size_of_val(&*self.ends)
    }

    /// The number of operations that the first `count` candidates need.
    pub(super) fn end(&self, count: usize) -> usize {
        self.ends[count.min(self.ends.len() - 1)] as usize
    }

    /// The registers that outlast the evaluation of the first `count` candidates.
    pub(super) fn outputs(&self, count: usize) -> impl Iterator<Item = usize> {
        let results =
            self.code.insts[..self.end(count)].iter().filter_map(|&(mut inst)| inst.result().copied());
        results.filter(|&reg| reg >= FIRST_RESULT).map(usize::from)
    }

    pub(super) fn interpret(&self, word: Word, frame: &mut Frame, count: usize) {
        frame.execute(word, &self.code, self.end(count));
    }
}

struct NoHost;

impl Host for NoHost {
    fn print(&mut self, _: u64, _: i64, _: u32) -> bool {
        unreachable!("a kernel does not print")
    }

    fn read(&mut self) -> u64 {
        unreachable!("a kernel does not read")
    }

    fn input(&mut self, _: u64) -> u64 {
        unreachable!("a kernel has its inputs in registers")
    }

    fn refuel(&mut self, _: i64) -> i64 {
        unreachable!("a kernel does not loop")
    }

    fn call(&mut self, _: u8, _: [u64; 3], _: i64, _: u32) -> Return {
        unreachable!("a kernel does not call")
    }
}
