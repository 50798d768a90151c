//! Holding a run to what its case wants.

use std::cell::Cell;

use super::limits::Limits;
use crate::backend::{State, Stop, Streams};

/// Compares the output of a run with what a case wants.
pub(super) struct Expectation<'a, V = u64> {
    inputs: &'a [V],
    output: &'a [V],
    prefix: bool,
    limits: &'a Limits,
    matched: bool,
    /// Whether only the number of values counts. The last one printed is then kept.
    takes_any: bool,
    pub last: Option<V>,
    traffic: Option<&'a Cell<u32>>,
    sequel: Option<&'a mut Sequel<V>>,
}

/// What a run prints after the output of its case, where anything is right.
#[derive(Default)]
pub(super) struct Sequel<V = u64> {
    /// A run is over once it has printed this many.
    pub wanted: usize,
    /// Beyond what a run has printed, these are left over from other runs.
    pub values: Vec<V>,
}

impl<V> Sequel<V> {
    #[inline]
    pub fn set(&mut self, place: usize, value: V) {
        match self.values.get_mut(place) {
            Some(old) => *old = value,
            None => self.values.push(value),
        }
    }
}

impl<'a, V: Clone + Default + PartialEq> Expectation<'a, V> {
    pub fn new(inputs: &'a [V], output: &'a [V], prefix: bool, limits: &'a Limits) -> Self {
        Self {
            inputs,
            output,
            prefix,
            limits,
            matched: false,
            takes_any: false,
            last: None,
            traffic: None,
            sequel: None,
        }
    }

    /// Has `traffic` count the values printed and read.
    pub fn counting(self, traffic: &'a Cell<u32>) -> Self {
        Self { traffic: Some(traffic), ..self }
    }

    pub fn followed_by(self, sequel: &'a mut Sequel<V>) -> Self {
        Self { sequel: Some(sequel).filter(|sequel| sequel.wanted > 0), ..self }
    }

    /// Whether a program is right that stopped so. It would finish with `depth` values on the stack.
    pub fn is_met(&self, stop: Stop, state: &State<V>, depth: usize) -> bool {
        let ends_with = |depth| match self.output.get(state.printed..) {
            Some(rest) if self.takes_any => rest.len() == depth,
            rest => rest == Some(state.stack(depth)),
        };
        match stop {
            _ if self.is_goal() => stop == Stop::Solved,
            Stop::Solved => ends_with(0),
            Stop::Finished => ends_with(depth),
            Stop::Halted(depth) => ends_with(depth.into()),
            _ => stop == Stop::Refused && self.matched,
        }
    }

    /// Whether the host's word is wanted, and no output.
    fn is_goal(&self) -> bool {
        self.output.is_empty() && !self.prefix
    }
}

impl<'a> Expectation<'a> {
    /// Of any one value.
    pub fn any(inputs: &'a [u64], limits: &'a Limits) -> Self {
        Self { takes_any: true, ..Self::new(inputs, &[0], false, limits) }
    }
}

impl<V: Clone + Default + PartialEq> Streams<V> for Expectation<'_, V> {
    #[inline]
    fn print(&mut self, earlier: usize, value: V) -> bool {
        self.traffic.inspect(|traffic| traffic.update(|count| count + 1));
        if let Some(sequel) = &mut self.sequel {
            let Some(place) = earlier.checked_sub(self.output.len()) else {
                return self.output[earlier] == value;
            };
            sequel.set(place, value);
            self.matched = place + 1 == sequel.wanted;
            return !self.matched;
        }
        if self.takes_any {
            self.last = Some(value);
            return earlier < self.output.len();
        }
        let right = self.output.get(earlier) == Some(&value);
        self.matched = right && self.prefix && earlier + 1 == self.output.len();
        right && !self.matched || self.is_goal()
    }

    fn read(&mut self, earlier: usize) -> V {
        // Past the end every read is alike, so it no longer tells two states apart.
        self.traffic
            .inspect(|traffic| traffic.update(|count| count + u32::from(earlier < self.inputs.len())));
        self.inputs.get(earlier).cloned().unwrap_or_default()
    }

    fn cancelled(&mut self) -> bool {
        self.limits.are_reached()
    }
}
