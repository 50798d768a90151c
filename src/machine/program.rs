//! Programs, and their text.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::sync::Arc;

use super::{Control, Effect, Expr, Machine, Shape, Spelling, read_integer};
use crate::{Error, Result};

/// The most instructions in the text of a program.
const MAX_TOKENS: usize = 1 << 22;
/// The most loops inside one another, which is as deep as a search or a sample can go.
const MAX_NESTING: usize = 4096;

/// One instruction of a program. The derived order is the one that breaks ties.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Token {
    /// An index into the machine's instructions.
    Instruction(u8),
    /// Pushes a word that the machine has no instruction for.
    Literal(u64),
}

/// A well-formed program of some machine. It displays as its text.
#[derive(Debug, Clone)]
pub struct Program {
    machine: Arc<Machine>,
    tokens: Vec<Token>,
}

impl Machine {
    /// What `token` does at a point that is, or is not, inside a loop.
    pub(crate) fn effect(&self, token: Token, in_loop: bool) -> Cow<'_, Effect> {
        match token {
            Token::Instruction(index) => Cow::Borrowed(self.instructions[usize::from(index)].effect(in_loop)),
            Token::Literal(bits) => Cow::Owned(Effect::constant(bits)),
        }
    }

    /// What each of some tokens does, if they start inside so many loops.
    pub(crate) fn effects(
        &self,
        tokens: impl IntoIterator<Item = Token>,
        mut nesting: usize,
    ) -> impl Iterator<Item = Cow<'_, Effect>> {
        tokens.into_iter().map(move |token| {
            let effect = self.effect(token, nesting > 0);
            nesting += usize::from(effect.opens());
            nesting -= usize::from(effect.control == Control::Close);
            effect
        })
    }

    /// The text of some tokens, which need not be a whole program.
    pub(crate) fn spell(&self, tokens: impl Iterator<Item = Token>) -> String {
        let mut text = String::with_capacity(tokens.size_hint().0);
        for token in tokens {
            if !text.is_empty() && self.spelling == Spelling::Words {
                text.push(' ');
            }
            match token {
                Token::Instruction(index) => match self.instructions[usize::from(index)].name.as_str() {
                    // Copying one byte needs no call.
                    name if name.len() == 1 => text.push(name.as_bytes()[0].into()),
                    name => text += name,
                },
                Token::Literal(bits) => text += &self.word.decode(bits).to_string(),
            }
        }
        text
    }

    /// Whether some tokens are a well-formed program.
    pub(crate) fn is_program(&self, tokens: &[Token]) -> bool {
        let mut shape = Shape::default();
        tokens.iter().all(|&token| shape.advance(self, token).is_ok()) && shape.check_end(self).is_ok()
    }

    /// The names in a line of a program, up to a `#` that starts no instruction.
    fn names_in<'a>(&self, line: &'a str) -> impl Iterator<Item = &'a str> {
        let names: Box<dyn Iterator<Item = &str>> = match self.spelling {
            Spelling::Words => Box::new(line.split_whitespace()),
            _ => Box::new(line.matches(|c: char| !c.is_whitespace())),
        };
        // In Brainfuck a `#` is ignored like any other character, and what follows it counts.
        names.take_while(|name| {
            !name.starts_with('#') || self.spelling == Spelling::Commented || self.find(name).is_some()
        })
    }

    /// The token that a name in a program stands for, unless it is a comment.
    fn token(&self, name: &str) -> Result<Option<Token>> {
        match self.find(name) {
            Some(index) => Ok(Some(Token::Instruction(index))),
            None if self.spelling == Spelling::Commented => Ok(None),
            None => match read_integer(name)?.filter(|_| self.has_literals()) {
                Some(value) => Ok(Some(self.constant(self.word.fit(&value)?))),
                None => Err(self.unknown(name)),
            },
        }
    }

    /// The token that pushes a word.
    pub(crate) fn constant(&self, bits: u64) -> Token {
        self.find_constant(bits).map_or(Token::Literal(bits), Token::Instruction)
    }
}

impl Program {
    /// `tokens` must be well formed.
    pub(crate) fn new(machine: Arc<Machine>, tokens: Vec<Token>) -> Self {
        Self { machine, tokens }
    }

    /// Reads the text of a program.
    pub fn parse(machine: &Machine, text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let mut tokens = Vec::new();
        let mut shape = Shape::default();
        let mut openers = Vec::new();
        let offset = |name: &str| name.as_ptr().addr() - text.as_ptr().addr();
        let misfit = |name: &str, position: usize, cause| {
            Error::input(format!("`{name}` (instruction {}): {cause}", position + 1))
                .at_offset(text, offset(name))
        };
        for name in text.split(['\n', '\r']).flat_map(|line| machine.names_in(line)) {
            let locate = |error: Error| error.at_offset(text, offset(name));
            let Some(token) = machine.token(name).map_err(locate)? else { continue };
            shape.advance(machine, token).map_err(|cause| misfit(name, tokens.len(), cause))?;
            if shape.loops.len() > openers.len() {
                openers.push((name, tokens.len()));
            }
            openers.truncate(shape.loops.len());
            tokens.push(token);
            if tokens.len() > MAX_TOKENS || openers.len() > MAX_NESTING {
                return Err(locate(Error::input(format!(
                    "a program has at most {MAX_TOKENS} instructions, and its loops nest at most {MAX_NESTING} deep"
                ))));
            }
        }
        shape.check_end(machine).map_err(|cause| match openers.last() {
            Some(&(name, position)) => misfit(name, position, cause),
            None => Error::input(cause).at_offset(text, text.trim_end().len()),
        })?;
        Ok(Self::new(Arc::new(machine.clone()), tokens))
    }

    /// The machine that the program is written for.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The number of instructions.
    pub fn length(&self) -> usize {
        self.tokens.len()
    }

    /// The number of inputs that the program needs: one more than the last that it names.
    pub fn inputs(&self) -> usize {
        self.effects().map(|effect| effect.inputs()).max().unwrap_or(0)
    }

    /// The most loops that are open at once.
    pub(crate) fn nesting(&self) -> usize {
        let depths = self.effects().scan(0, |open, effect| {
            *open = *open + usize::from(effect.opens()) - usize::from(effect.control == Control::Close);
            Some(*open)
        });
        depths.max().unwrap_or(0)
    }

    pub(crate) fn names_input(&self, number: usize) -> bool {
        self.effects().any(|effect| effect.mentions(|expr| *expr == Expr::Input(number)))
    }

    pub(crate) fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// What each instruction does where it stands.
    pub(crate) fn effects(&self) -> impl Iterator<Item = Cow<'_, Effect>> {
        self.machine.effects(self.tokens.iter().copied(), 0)
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.machine.spell(self.tokens.iter().copied()))
    }
}
