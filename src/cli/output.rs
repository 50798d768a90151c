//! Writing results and notes.

use std::fmt::Display;
use std::io::{self, Write};

use levin_jit::Effort;
use num_traits::ToPrimitive;
use serde::{Serialize, Serializer};
use serde_json::{Number, Value, json};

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

/// A decimal fraction for JSON, however small.
pub fn decimal(value: impl Display) -> Value {
    value.to_string().parse::<Number>().map_or(Value::Null, Value::Number)
}

/// An integer in JSON. One that a reader of doubles could round is written as a string.
pub struct Integer<T>(pub T);

impl<T: Display + ToPrimitive> Serialize for Integer<&T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.to_i64().filter(|value| value.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS) {
            Some(value) => serializer.serialize_i64(value),
            None => serializer.collect_str(self.0),
        }
    }
}

pub fn integer(value: &(impl Display + ToPrimitive)) -> Value {
    json!(Integer(value))
}

/// A JSON object with the fields that say how far a query went.
pub fn with_effort(mut object: Value, effort: &Effort) -> Value {
    object["status"] = effort.ending.name().into();
    object["phase"] = effort.phase.into();
    object["candidates"] = integer(&effort.candidates);
    object["seconds"] = effort.elapsed.as_secs_f64().into();
    object["fallback"] = json!(effort.fallback);
    object
}
