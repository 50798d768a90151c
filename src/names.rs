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

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose(
            "backend",
            name,
            [("jit", Self::Jit), ("interpreter", Self::Interpreter), ("both", Self::Both)],
        )
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose("language", name, [("python", Self::Python), ("rust", Self::Rust), ("c", Self::C)])
    }
}

fn choose<T: Copy>(kind: &str, name: &str, choices: [(&str, T); 3]) -> Result<T> {
    match choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
        Some(&(_, choice)) => Ok(choice),
        None => {
            refuse!("there is no {kind} `{name}`; choose from {}", choices.map(|(known, _)| known).join(", "))
        }
    }
}
