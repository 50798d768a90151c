//! What a context prior knows of the program so far.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::machine::{Control, Effect, Shape};

/// Where in a program an instruction stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Region {
    /// Outside loops, before the first or after it.
    Before,
    After,
    /// In one loop, which began with so many values on the stack.
    Repeat(u8),
    While(u8),
    /// In several loops, likewise for the innermost.
    Nested(u8),
}

/// The part of a context that is not the last instruction. It is written as in `while2 3 1`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Situation {
    region: Region,
    depth: u8,
    /// How often the stack was reordered since the last jump, counting up to two. A loop with
    /// several variables brings each to the top in turn, so this tells which one is being updated.
    turns: u8,
}

impl Situation {
    pub const START: Self = Self { region: Region::Before, depth: 0, turns: 0 };

    pub fn depth(self) -> usize {
        self.depth.into()
    }

    /// Whether it is in a loop, and how many more values the stack has than that or the program must end with.
    pub fn surplus(self) -> (bool, i32) {
        match self.region {
            Region::Before | Region::After => (false, i32::from(self.depth) - 1),
            Region::Repeat(start) | Region::While(start) | Region::Nested(start) => {
                (true, i32::from(self.depth) - i32::from(start))
            }
        }
    }

    pub fn precedes_loops(self) -> bool {
        self.region == Region::Before
    }

    /// A number that no other situation has.
    pub fn number(self) -> u32 {
        let (kind, start) = match self.region {
            Region::Before => (0, 0),
            Region::After => (1, 0),
            Region::Repeat(depth) => (2, depth),
            Region::While(depth) => (3, depth),
            Region::Nested(depth) => (4, depth),
        };
        u32::from_le_bytes([kind, start, self.depth, self.turns])
    }

    /// The situation after an instruction that leads to `shape`.
    pub fn after(self, effect: &Effect, shape: &Shape) -> Self {
        let region = match shape.loops[..] {
            [] if self.region == Region::Before => Region::Before,
            [] => Region::After,
            [only] if only.counted => Region::Repeat(only.depth),
            [only] => Region::While(only.depth),
            [.., innermost] => Region::Nested(innermost.depth),
        };
        let counts = effect.control == Control::Next && shape.in_loop();
        let reorders = effect.pops >= 2 && effect.pushes.len() == effect.pops;
        let turns = if counts { (self.turns + u8::from(reorders)).min(2) } else { 0 };
        Self { region, depth: shape.depth() as u8, turns }
    }
}

impl Display for Situation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.region {
            Region::Before => write!(f, "before"),
            Region::After => write!(f, "after"),
            Region::Repeat(depth) => write!(f, "repeat{depth}"),
            Region::While(depth) => write!(f, "while{depth}"),
            Region::Nested(depth) => write!(f, "nested{depth}"),
        }?;
        write!(f, " {} {}", self.depth, self.turns)
    }
}

impl FromStr for Situation {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let number = |text: &str| text.parse::<u8>().map_err(drop);
        let [region, depth, turns] = text.split(' ').collect::<Vec<_>>()[..] else { return Err(()) };
        let region = match region.split_at(region.find(|c: char| c.is_ascii_digit()).unwrap_or(region.len()))
        {
            ("before", "") => Region::Before,
            ("after", "") => Region::After,
            ("repeat", depth) => Region::Repeat(number(depth)?),
            ("while", depth) => Region::While(number(depth)?),
            ("nested", depth) => Region::Nested(number(depth)?),
            _ => return Err(()),
        };
        Ok(Self { region, depth: number(depth)?, turns: number(turns)? })
    }
}
