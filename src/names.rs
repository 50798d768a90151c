//! What the command, its JSON and the bindings all call the library's choices and outcomes.

use std::str::FromStr;

use crate::error::refuse;
use crate::{Backend, Ending, Error, Language, Result, Status};

impl Ending {
    /// `found`, `time_limit`, `interrupted`, or `phase_limit` if no further phase was to be run.
    pub fn name(self) -> &'static str {
        match self {
            Self::Found => "found",
            Self::TimeLimit => "time_limit",
            Self::PhaseLimit | Self::Exhausted | Self::MemoryLimit | Self::Paused => "phase_limit",
            Self::Interrupted => "interrupted",
        }
    }
}

impl Status {
    /// Its name in lower case, as in `out_of_steps`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Halted => "halted",
            Self::Solved => "solved",
            Self::Fault => "fault",
            Self::OutOfSteps => "out_of_steps",
            Self::Interrupted => "interrupted",
        }
    }
}

impl Backend {
    /// What it is parsed from.
    pub const NAMES: [&str; 3] = ["jit", "interpreter", "both"];
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok([Self::Jit, Self::Interpreter, Self::Both][place("backend", name, &Self::NAMES)?])
    }
}

impl Language {
    /// What it is parsed from.
    pub const NAMES: [&str; 3] = ["python", "rust", "c"];
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok([Self::Python, Self::Rust, Self::C][place("language", name, &Self::NAMES)?])
    }
}

fn place(kind: &str, name: &str, names: &[&str]) -> Result<usize> {
    match names.iter().position(|known| known.eq_ignore_ascii_case(name)) {
        Some(place) => Ok(place),
        None => refuse!("there is no {kind} `{name}`; choose from {}", names.join(", ")),
    }
}
