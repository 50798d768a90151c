//! Writing results and notes.

use std::fmt::Display;
use std::io::{self, Write};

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
