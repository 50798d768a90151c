//! The rules that make a program well formed.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Control, Effect, Machine, Token};

/// The most values on the stack.
pub(crate) const MAX_DEPTH: usize = 32;
/// The most counted loops inside one another.
pub(crate) const MAX_COUNTED: usize = 8;

/// A loop that is not closed yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct OpenLoop {
    pub opener: Token,
    pub counted: bool,
    /// The depth of the stack at the start of the body, which it must have at the end too.
    pub depth: u8,
}

/// All that is known statically about a point in a program.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    depth: u8,
    counted: u8,
    /// Outermost first.
    pub loops: SmallVec<[OpenLoop; 2]>,
}

/// Why an instruction cannot stand where it does, or a program cannot end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Misfit {
    #[error("it takes {needs} from a stack of {has}")]
    Underflow { needs: usize, has: usize },
    #[error("the stack holds at most {MAX_DEPTH} values")]
    Overflow,
    #[error("counted loops nest at most {MAX_COUNTED} deep")]
    Nesting,
    #[error("it needs the index of a counted loop that is not there")]
    NoIndex,
    #[error("there is no loop to close")]
    NoLoop,
    #[error("the loop starts with {start} on the stack and ends with {end}")]
    Unbalanced { start: u8, end: u8 },
    #[error("this loop is never closed")]
    Unclosed,
    #[error("the program ends with {0} values on the stack, and its result is the one value left")]
    Results(u8),
}

impl Shape {
    pub fn depth(&self) -> usize {
        self.depth.into()
    }

    /// The number of counted loops that are open.
    pub fn counted(&self) -> usize {
        self.counted.into()
    }

    pub fn in_loop(&self) -> bool {
        !self.loops.is_empty()
    }

    /// What the opener of the innermost open loop does.
    pub fn opener<'a>(&self, machine: &'a Machine) -> Option<Cow<'a, Effect>> {
        self.loops.last().map(|open| machine.effect(open.opener, self.loops.len() > 1))
    }

    /// Moves past one instruction. After an error the shape is of no further use.
    pub fn advance(&mut self, machine: &Machine, token: Token) -> Result<(), Misfit> {
        let effect = machine.effect(token, self.in_loop());
        let Some(kept) = self.depth().checked_sub(effect.pops) else {
            return Err(Misfit::Underflow { needs: effect.pops, has: self.depth() });
        };
        if kept + effect.pushes.len() > MAX_DEPTH {
            return Err(Misfit::Overflow);
        }
        if effect.indices() > self.counted() {
            return Err(Misfit::NoIndex);
        }
        self.depth = (kept + effect.pushes.len()) as u8;
        match effect.control {
            Control::Next => {}
            Control::Repeat(_) if self.counted() == MAX_COUNTED => return Err(Misfit::Nesting),
            Control::Repeat(_) | Control::While(_) => {
                let counted = matches!(effect.control, Control::Repeat(_));
                self.counted += u8::from(counted);
                self.loops.push(OpenLoop { opener: token, counted, depth: self.depth });
            }
            Control::Close => {
                let open = self.loops.pop().ok_or(Misfit::NoLoop)?;
                self.counted -= u8::from(open.counted);
                if open.depth != self.depth {
                    return Err(Misfit::Unbalanced { start: open.depth, end: self.depth });
                }
            }
            Control::Halt => self.check_results(machine)?,
        }
        Ok(())
    }

    /// Whether a program may end here.
    pub fn check_end(&self, machine: &Machine) -> Result<(), Misfit> {
        if self.in_loop() { Err(Misfit::Unclosed) } else { self.check_results(machine) }
    }

    fn check_results(&self, machine: &Machine) -> Result<(), Misfit> {
        match self.depth {
            1 => Ok(()),
            0 if machine.prints || machine.has_host() => Ok(()),
            // With no way to leave a value, all that a program can do is halt.
            0 if !machine.has_literals() && !machine.any_effect(|effect| !effect.pushes.is_empty()) => Ok(()),
            depth => Err(Misfit::Results(depth)),
        }
    }
}
