//! Reading what the user names, where `-` is standard input.

use std::io::stdin;

use levin_jit::{BigInt, Collection, Machine, Prior, Result, Table, files, parse_integer};

const STANDARD_INPUT: &str = "standard input";

pub fn read(path: &str) -> Result<String> {
    if path == "-" { files::read_from(STANDARD_INPUT, stdin()) } else { files::read(path) }
}

/// An argument that is the text itself, or `-` for standard input.
pub fn text(argument: &str) -> Result<String> {
    if argument == "-" { read(argument) } else { Ok(argument.to_owned()) }
}

/// What errors call a file.
pub fn label(path: &str) -> &str {
    if path == "-" { STANDARD_INPUT } else { path }
}

pub fn table(path: &str) -> Result<Table> {
    Table::parse(&read(path)?).map_err(|error| error.in_file(label(path)))
}

pub fn collection(path: &str) -> Result<Collection> {
    if path == "-" { Collection::read_from(STANDARD_INPUT, stdin()) } else { Collection::open(path) }
}

pub fn machine(name: &str) -> Result<Machine> {
    if name == "-" { Machine::parse(STANDARD_INPUT, &read(name)?) } else { Machine::open(name) }
}

pub fn prior(name: &str) -> Result<Prior> {
    if name == "-" { Prior::parse(STANDARD_INPUT, &read(name)?) } else { Prior::open(name) }
}

/// Parses an argument that is an integer.
pub fn integer(text: &str) -> std::result::Result<BigInt, &'static str> {
    if text.len() == 3 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err("it looks like a group of thousands; write plain digits, since commas set values apart");
    }
    parse_integer(text.trim()).ok_or("it is not an integer of at most 5000 digits")
}
