//! The machine file format.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::syntax::Parser;
use super::{
    Control, Defaults, Effect, Expr, Instruction, MAX_INPUTS, MAX_INSTRUCTIONS, Machine, Spelling, Tape,
    Word, parse_integer,
};
use crate::error::{quoted, refuse};
use crate::{Error, Result, stored};

const MAX_CELLS: usize = 1 << 24;
const MAX_NAME: usize = 100;
/// The most values that one instruction pops or pushes, and the most actions that it takes.
const MAX_PARTS: usize = 8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    #[serde(default)]
    about: String,
    word: Spanned<String>,
    #[serde(default)]
    spelling: Spelling,
    #[serde(default)]
    bytes: bool,
    tape: Option<Spanned<Tape>>,
    #[serde(default)]
    search: Defaults,
    instructions: Spanned<BTreeMap<Spanned<String>, Value>>,
}

/// The long form of an instruction.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Fields {
    stack: Option<String>,
    r#do: String,
    steps: Option<String>,
    opens: Option<String>,
    closes: bool,
    halts: bool,
    in_loop: Option<Value>,
}

pub(super) fn parse(name: &str, text: &str) -> Result<Machine> {
    let file: File = stored::parse(text, |file: &File| file.format)?;
    let word =
        Word::named(file.word.get_ref()).map_err(|error| error.at_offset(text, file.word.span().start))?;
    if file.bytes && word.bits() != 8 {
        return Err(Error::input("`bytes` needs the word u8").at_offset(text, file.word.span().start));
    }
    if let Some(tape) = &file.tape {
        let Tape { cells, start } = *tape.get_ref();
        if start >= cells || cells > MAX_CELLS {
            let cause = format!("a tape has 1 to {MAX_CELLS} cells, and `start` is less than `cells`");
            return Err(Error::input(cause).at_offset(text, tape.span().start));
        }
    }
    let mut machine = Machine {
        name: name.to_owned(),
        about: file.about,
        word,
        spelling: file.spelling,
        bytes: file.bytes,
        tape: file.tape.map(Spanned::into_inner),
        defaults: file.search,
        prints: false,
        inputs: 0,
        instructions: Vec::new(),
        host: None,
    };
    let heading = file.instructions.span().start;
    // The file's order breaks ties between programs.
    let mut entries: Vec<_> = file.instructions.into_inner().into_iter().collect();
    entries.sort_by_key(|(name, _)| name.span().start);
    if !(1..=MAX_INSTRUCTIONS).contains(&entries.len()) {
        let cause = format!("a machine has 1 to {MAX_INSTRUCTIONS} instructions");
        return Err(Error::input(cause).at_offset(text, heading));
    }
    for (name, value) in entries {
        let instruction = instruction(&machine, name.get_ref(), value).map_err(|error| {
            Error::input(format!("instruction {}: {error}", quoted(name.get_ref())))
                .at_offset(text, name.span().start)
        })?;
        machine.prints |= instruction.effects().any(Effect::prints);
        for effect in instruction.effects() {
            machine.inputs = machine.inputs.max(if effect.reads() { MAX_INPUTS } else { effect.inputs() });
        }
        machine.instructions.push(instruction);
    }
    Ok(machine)
}

/// Whether the machine's programs could spell a name.
pub(super) fn check_name(machine: &Machine, name: &str) -> Result<()> {
    if name.is_empty() || name.contains(|c: char| c.is_whitespace() || c.is_control()) {
        refuse!("a name cannot be empty or hold spaces");
    }
    if name.chars().count() > MAX_NAME {
        refuse!("a name has at most {MAX_NAME} characters");
    }
    if machine.spelling != Spelling::Words && name.chars().count() != 1 {
        refuse!("this machine's `spelling` needs names of one character");
    }
    Ok(())
}

fn instruction(machine: &Machine, name: &str, value: Value) -> Result<Instruction> {
    check_name(machine, name)?;
    let mut outer = fields(value)?;
    let inner = outer.in_loop.take().map(fields).transpose()?;
    let instruction = Instruction {
        name: name.to_owned(),
        effect: effect(machine, outer)?,
        in_loop: inner.map(|fields| effect(machine, fields)).transpose()?,
    };
    if machine.spelling == Spelling::Words
        && let Some(number) = parse_integer(name)
        && instruction.as_constant() != Some(machine.word.fit(&number)?)
    {
        refuse!("a number in a program is a literal, so this instruction must be `-- {name}`");
    }
    Ok(instruction)
}

fn fields(value: Value) -> Result<Fields> {
    match value {
        Value::String(text) if text.contains("--") => Ok(Fields { stack: Some(text), ..Fields::default() }),
        Value::String(text) => Ok(Fields { r#do: text, ..Fields::default() }),
        Value::Table(table) => table.try_into().map_err(|error| Error::input(error.message())),
        other => refuse!("expected a string or a table, but found {}", other.type_str()),
    }
}

fn check_parts(count: usize) -> Result<()> {
    if count > MAX_PARTS {
        refuse!("an instruction has at most {MAX_PARTS} pops, {MAX_PARTS} pushes and {MAX_PARTS} actions");
    }
    Ok(())
}

fn effect(machine: &Machine, fields: Fields) -> Result<Effect> {
    if fields.in_loop.is_some() {
        refuse!("`in_loop` does not nest");
    }
    let Some((before, after)) = fields.stack.as_deref().unwrap_or("--").split_once("--") else {
        refuse!("a stack effect has `--` between what it pops and what it pushes");
    };
    let popped: Vec<&str> = before.split([' ', '\t', ',']).filter(|name| !name.is_empty()).collect();
    check_parts(popped.len())?;
    for (position, name) in popped.iter().enumerate() {
        let is_name =
            name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !is_name || popped[..position].contains(name) {
            refuse!("each popped value needs a name of its own, and `{name}` is none");
        }
    }
    let parser = |text| Parser::new(text, machine.word, &popped);
    let control = match (&fields.opens, fields.closes, fields.halts) {
        (None, false, false) => Control::Next,
        (Some(opener), false, false) => parser(opener)?.opener()?,
        (None, true, false) => Control::Close,
        (None, false, true) => Control::Halt,
        _ => refuse!("`opens`, `closes` and `halts` exclude each other"),
    };
    let effect = Effect {
        pops: popped.len(),
        actions: parser(&fields.r#do)?.actions()?,
        pushes: parser(after)?.values()?,
        steps: fields.steps.as_deref().map(|steps| parser(steps)?.value()).transpose()?,
        control,
    };
    check_parts(effect.pushes.len().max(effect.actions.len()))?;
    if effect.uses_tape() && machine.tape.is_none() {
        refuse!("it uses the tape, and the machine has no `tape`");
    }
    if let Control::While(condition) = &effect.control {
        if !effect.pushes.iter().cloned().eq((0..effect.pops).map(Expr::Popped)) {
            refuse!("a `while` leaves the stack as it is, as in `a -- a`, because its closer tests it again");
        }
        if condition.any(&|part| *part == Expr::Read) {
            refuse!("the condition of a `while` cannot `read`");
        }
    }
    Ok(effect)
}
