//! Machines: instruction sets given as data, and programs written in them.

mod evaluate;
mod file;
mod functions;
mod host;
mod host_state;
mod identity;
mod instruction;
mod integer;
mod primes;
mod program;
mod shape;
mod syntax;
mod template;
mod word;

use std::num::NonZeroU64;

use num_bigint::BigInt;
use serde::Deserialize;

pub(crate) use functions::FAULT;
pub use host::{Host, Reply};
pub(crate) use host::{MAX_OPERANDS, Next};
pub(crate) use host_state::HostState;
pub(crate) use instruction::{Action, Control, Effect, Expr, Instruction, MAX_EXTRA_STEPS};
pub use integer::parse_integer;
pub(crate) use integer::read_integer;
pub use program::Program;
pub(crate) use program::Token;
pub(crate) use shape::{MAX_COUNTED, MAX_DEPTH, Shape};
pub(crate) use syntax::{parse_expression, parse_template};
pub(crate) use template::{Hole, Template};
pub use word::Word;
pub(crate) use word::{Op, for_op};

use crate::Result;
use crate::error::{quoted, refuse};

/// The most inputs that instructions can name.
pub(crate) const MAX_INPUTS: usize = 8;
/// An instruction is numbered by one byte.
const MAX_INSTRUCTIONS: usize = 255;

const BUILT_IN: [(&str, &str); 6] = [
    ("int", include_str!("../../machines/int.toml")),
    ("seq", include_str!("../../machines/seq.toml")),
    ("bits32", include_str!("../../machines/bits32.toml")),
    ("bits64", include_str!("../../machines/bits64.toml")),
    ("bf", include_str!("../../machines/bf.toml")),
    ("01le", include_str!("../../machines/01le.toml")),
];

/// An instruction set, with the word and the tape that it works on.
#[derive(Debug, Clone)]
pub struct Machine {
    name: String,
    about: String,
    word: Word,
    spelling: Spelling,
    bytes: bool,
    pub(crate) tape: Option<Tape>,
    pub(crate) defaults: Defaults,
    /// Whether any instruction of the file prints, even one that a search leaves out.
    pub(crate) prints: bool,
    /// How many inputs the instructions of the file can reach, likewise.
    pub(crate) inputs: usize,
    pub(crate) instructions: Vec<Instruction>,
    host: Option<host_state::Starter>,
}

/// How a machine's programs are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Spelling {
    /// Names and integer literals, with spaces between them.
    #[default]
    Words,
    /// One character an instruction.
    Characters,
    /// One character an instruction, and any other character is a comment.
    Commented,
}

/// A row of cells, all zero at first, and the one that the head starts on.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tape {
    pub cells: usize,
    pub start: usize,
}

/// The search settings that suit a machine.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Defaults {
    pub c: NonZeroU64,
    pub min_steps: u64,
    /// The name of a built-in prior.
    pub prior: String,
}

impl Default for Defaults {
    fn default() -> Self {
        Self { c: NonZeroU64::new(64).expect("not zero"), min_steps: 128, prior: "uniform".into() }
    }
}

impl Machine {
    /// The names of the built-in machines.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|&(name, _)| name)
    }

    /// The file that defines a built-in machine.
    pub fn built_in_source(name: &str) -> Result<&'static str> {
        match BUILT_IN.iter().find(|(known, _)| *known == name) {
            Some((_, source)) => Ok(source),
            None => {
                let known: Vec<_> = Self::built_in_names().collect();
                refuse!("there is no machine `{name}`; the built-in ones are {}", known.join(", "))
            }
        }
    }

    /// A built-in machine.
    pub fn built_in(name: &str) -> Result<Self> {
        Self::parse(name, Self::built_in_source(name)?)
    }

    /// Reads the text of a machine file. `name` stands for it in results and errors.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        file::parse(name, text).map_err(|error| error.in_file(name))
    }

    /// The name that the machine was read under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its name without any folder or extension.
    pub(crate) fn stem(&self) -> &str {
        std::path::Path::new(&self.name).file_stem().and_then(|stem| stem.to_str()).unwrap_or(&self.name)
    }

    /// The file's own one-line description.
    pub fn about(&self) -> &str {
        &self.about
    }

    /// The type of the machine's values.
    pub fn word(&self) -> Word {
        self.word
    }

    /// Whether the machine has an output stream.
    pub fn prints(&self) -> bool {
        self.prints
    }

    /// Whether the machine was given a [`Host`].
    pub fn has_host(&self) -> bool {
        self.host.is_some()
    }

    /// Whether its streams are meant as raw bytes, and not as numbers.
    pub fn streams_bytes(&self) -> bool {
        self.bytes
    }

    /// The names of the instructions, in the order that breaks ties.
    pub fn instruction_names(&self) -> impl Iterator<Item = &str> {
        self.instructions.iter().map(|instruction| instruction.name.as_str())
    }

    /// The machine with `only` those instructions, if any are named, and the `constants`, but
    /// `without` the others.
    pub fn adjusted(
        self,
        only: &[impl AsRef<str>],
        without: &[impl AsRef<str>],
        constants: &[BigInt],
    ) -> Result<Self> {
        // The constants come first, so that `only` may name them, and again in case it does not.
        let mut machine = self.with_constants(constants)?;
        if !only.is_empty() {
            machine = machine.only(only)?.with_constants(constants)?;
        }
        machine.without(without)
    }

    /// The machine without the named instructions.
    pub fn without(self, names: &[impl AsRef<str>]) -> Result<Self> {
        self.keeping(names, false)
    }

    /// The machine with the named instructions alone.
    pub fn only(self, names: &[impl AsRef<str>]) -> Result<Self> {
        self.keeping(names, true)
    }

    fn keeping(mut self, names: &[impl AsRef<str>], keep_named: bool) -> Result<Self> {
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        if let Some(unknown) = names.iter().find(|name| self.find(name).is_none()) {
            return Err(self.unknown(unknown));
        }
        self.instructions.retain(|instruction| names.contains(&instruction.name.as_str()) == keep_named);
        Ok(self)
    }

    /// The machine with an instruction for each of `values` that it cannot push yet.
    pub fn with_constants(mut self, values: &[BigInt]) -> Result<Self> {
        for value in values {
            if self.spelling != Spelling::Words {
                refuse!("programs of `{}` have no literals, so it takes no constants", self.name);
            }
            let bits = self.word.fit(value)?;
            if self.find_constant(bits).is_none() {
                let effect = Effect::constant(bits);
                self.instructions.push(Instruction { name: value.to_string(), effect, in_loop: None });
            }
        }
        if self.instructions.len() > MAX_INSTRUCTIONS {
            refuse!("a machine has at most {MAX_INSTRUCTIONS} instructions, constants included");
        }
        Ok(self)
    }

    /// The instructions that are of use on cases with so many inputs. None of them computes the
    /// number of an input.
    pub(crate) fn for_inputs(&self, inputs: usize) -> Self {
        let usable = |effect: &Effect| {
            effect.inputs() <= inputs && (inputs > 0 || !effect.reads()) && !effect.picks_input()
        };
        let mut machine = self.clone();
        machine.instructions.retain(|instruction| instruction.effects().all(usable));
        machine
    }

    /// Whether `test` holds for any behaviour of any instruction.
    pub(crate) fn any_effect(&self, test: impl Fn(&Effect) -> bool) -> bool {
        self.instructions.iter().flat_map(Instruction::effects).any(test)
    }

    /// Whether a value may be among the outputs, as far as a glance at the instructions shows.
    pub(crate) fn may_output(&self, bits: u64) -> bool {
        let may_print = |action: &Action| match action {
            Action::Print(Expr::Const(printed)) => *printed == bits,
            action => matches!(action, Action::Print(_)),
        };
        self.any_effect(|effect| !effect.pushes.is_empty() || effect.actions.iter().any(may_print))
    }

    /// Whether programs can hold integers that are not instructions.
    pub(crate) fn has_literals(&self) -> bool {
        self.spelling == Spelling::Words
    }

    pub(crate) fn find(&self, name: &str) -> Option<u8> {
        self.instruction_names().position(|known| known == name).map(|index| index as u8)
    }

    pub(crate) fn find_constant(&self, bits: u64) -> Option<u8> {
        self.instructions
            .iter()
            .position(|instruction| instruction.as_constant() == Some(bits))
            .map(|index| index as u8)
    }

    fn unknown(&self, name: &str) -> crate::Error {
        let known: Vec<_> = self.instruction_names().collect();
        crate::Error::input(format!(
            "{} is not an instruction of `{}`, which has: {}",
            quoted(name),
            self.name,
            known.join(" ")
        ))
    }
}
