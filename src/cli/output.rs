//! Writing results and notes.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use levin_jit::{Effort, Ending, Error, Prior, Result, Status};
use serde_json::{Number, Value, json};
use tempfile::{Builder, NamedTempFile};

use crate::input;

/// Writes a result to standard output.
pub fn line(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

/// Writes to standard error. If even that fails, there is nowhere left to say so.
pub fn note(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

/// Says that the interpreter stood in for the JIT, if it did.
pub fn note_fallback(reason: Option<&str>) {
    if let Some(reason) = reason {
        note(format_args!("note: the JIT is not available ({reason}), so the interpreter ran instead"));
    }
}

/// A count with its noun, as in "1 step" and "1,024 steps".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

/// Items with commas between them.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A decimal number of any size, for JSON.
pub fn number(value: impl Display) -> Value {
    value.to_string().parse::<Number>().map_or(Value::Null, Value::Number)
}

/// What JSON calls the ending of a search.
pub fn status(ending: Ending) -> &'static str {
    match ending {
        Ending::Found => "found",
        Ending::TimeLimit => "time_limit",
        Ending::PhaseLimit | Ending::Exhausted | Ending::MemoryLimit => "phase_limit",
        Ending::Interrupted => "interrupted",
    }
}

/// What JSON calls the ending of a run.
pub fn run_status(status: Status) -> &'static str {
    match status {
        Status::Halted => "halted",
        Status::Solved => "solved",
        Status::Fault => "fault",
        Status::OutOfSteps => "out_of_steps",
        Status::Interrupted => "interrupted",
    }
}

/// A JSON object with the fields that say how far a query went.
pub fn with_effort(mut object: Value, effort: &Effort) -> Value {
    object["status"] = status(effort.ending).into();
    object["phase"] = effort.phase.into();
    object["candidates"] = effort.candidates.into();
    object["seconds"] = effort.elapsed.as_secs_f64().into();
    object["fallback"] = json!(effort.fallback);
    object
}

/// A file that is to be written whole or not at all, once some long work is done.
pub struct File(PathBuf);

impl File {
    /// Finds out now whether that can be done. It replaces nothing but a prior.
    pub fn for_prior(path: &str) -> Result<Self> {
        let file = Self(std::fs::canonicalize(path).unwrap_or(path.into()));
        let is_spare = |text: String| text.is_empty() || Prior::parse(path, &text).is_ok();
        if path == "-" || file.0.exists() && !(file.0.is_file() && input::read(path).is_ok_and(is_spare)) {
            return Err(Error::input(
                "the prior goes to a new file, or replaces another prior, and this is neither",
            )
            .in_file(path));
        }
        file.draft().map(drop).map_err(|error| Error::input(error.kind()).in_file(path))?;
        Ok(file)
    }

    pub fn write(&self, contents: impl Display) -> io::Result<()> {
        let mut draft = self.draft()?;
        draft.write_all(contents.to_string().as_bytes())?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(&self.0).map(drop)?)
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        // Made as any other file is, so that it gets the usual permissions.
        Builder::new()
            .make_in(self.0.parent().unwrap_or(Path::new(".")), |path| std::fs::File::create_new(path))
    }
}
