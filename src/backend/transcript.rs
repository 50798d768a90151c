//! The streams of a whole program.

use num_bigint::BigInt;

use super::{Io, Streams};
use crate::error::refuse;
use crate::{Cancel, Result};

/// The most values that a run collects.
const MAX_OUTPUT: usize = 1 << 22;

/// Keeps what was read and printed, because a run starts again when it is compiled or checked.
pub(super) struct Transcript<'a, 'io, V> {
    io: Option<&'io mut dyn Io>,
    arguments: &'a [V],
    /// What came from `io`, after the arguments.
    received: Vec<V>,
    /// A terminal may give more after its end, which a repeated run must not see.
    ended: bool,
    output: Vec<V>,
    printed: usize,
    cancel: &'a Cancel,
}

impl<'a, 'io, V: Clone> Transcript<'a, 'io, V> {
    #[inline]
    pub fn new(arguments: &'a [V], io: Option<&'io mut dyn Io>, cancel: &'a Cancel) -> Self {
        Self { io, arguments, received: Vec::new(), ended: false, output: Vec::new(), printed: 0, cancel }
    }

    /// The values printed, then those that were `left` on the stack.
    pub fn output(mut self, left: &[V]) -> Result<Vec<V>> {
        if self.output.len() > MAX_OUTPUT {
            refuse!("the program prints more than {MAX_OUTPUT} values; give it a smaller step budget");
        }
        self.output.extend_from_slice(left);
        Ok(self.output)
    }

    fn keep(&mut self, earlier: usize, value: V) -> bool {
        if earlier == self.output.len() {
            self.output.push(value);
        }
        earlier < MAX_OUTPUT
    }
}

impl Streams for Transcript<'_, '_, u64> {
    fn print(&mut self, earlier: usize, value: u64) -> bool {
        let Some(io) = &mut self.io else { return self.keep(earlier, value) };
        if earlier < self.printed {
            return true;
        }
        let wanted = io.print(value);
        self.printed += usize::from(wanted);
        wanted
    }

    fn read(&mut self, earlier: usize) -> u64 {
        let Some(earlier) = earlier.checked_sub(self.arguments.len()) else { return self.arguments[earlier] };
        if let Some(io) = self.io.as_mut().filter(|_| earlier == self.received.len() && !self.ended) {
            let value = io.read();
            self.ended = value.is_none();
            self.received.extend(value);
        }
        self.received.get(earlier).copied().unwrap_or_default()
    }

    fn input(&mut self, number: usize) -> u64 {
        self.arguments.get(number).copied().unwrap_or_default()
    }

    fn cancelled(&mut self) -> bool {
        self.cancel.is_cancelled()
    }
}

impl Streams<BigInt> for Transcript<'_, '_, BigInt> {
    fn print(&mut self, earlier: usize, value: BigInt) -> bool {
        self.keep(earlier, value)
    }

    fn read(&mut self, earlier: usize) -> BigInt {
        self.arguments.get(earlier).cloned().unwrap_or_default()
    }

    fn cancelled(&mut self) -> bool {
        self.cancel.is_cancelled()
    }
}
