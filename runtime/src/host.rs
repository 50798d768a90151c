//! What passes between running code and its host, on either backend.

/// The world outside a running routine. The interpreter calls it exactly as generated code does.
/// Any of its functions may panic.
pub trait Host<V = u64> {
    /// Takes a printed value, given the fuel left and the position of the printing instruction.
    /// Returns whether to go on.
    fn print(&mut self, value: V, fuel: i64, position: u32) -> bool;
    /// The next value of the input stream.
    fn read(&mut self) -> V;
    /// The input of a number, or zero if there is none. It does not move the stream.
    fn input(&mut self, number: u64) -> V;
    /// Called when the fuel is negative. Returns the new fuel, which stops the run if still negative.
    fn refuel(&mut self, fuel: i64) -> i64;
    /// Calls the embedder's function of a number, given the fuel and position as for a print.
    fn call(&mut self, number: u8, operands: [u64; 3], fuel: i64, position: u32) -> Return;
}

/// What a [`Host::call`] comes back with.
#[derive(Debug, Clone, Copy)]
pub struct Return {
    /// Its result, or `None` to stop the run.
    pub value: Option<u64>,
    /// The fuel that is left.
    pub fuel: i64,
}

/// Why a routine returned.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Exit {
    /// It ran off the end of its code.
    Finished,
    /// It met an instruction that halts.
    Halted,
    /// An operation faulted.
    Fault,
    /// The head was about to leave the tape.
    LeftTape,
    /// The host stopped it.
    Stopped,
}

/// Where a run stands, before it starts and after it returns.
#[derive(Debug, Clone, Copy)]
pub struct Cursor {
    /// Steps that jumps may still spend.
    pub fuel: i64,
    /// The index of the cell under the head.
    pub head: usize,
    /// The index of an IR instruction. Generated code always starts at 0.
    pub pc: usize,
}
