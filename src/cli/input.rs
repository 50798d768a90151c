//! Reading what the user names: files, machines, priors and numbers.

use std::io;
use std::path::Path;

use levin_jit::{BigInt, Error, Machine, Prior, Result, Table, parse_integer};

/// The text of a file, or of standard input for `-`. It is UTF-8, or UTF-16 with a
/// byte-order mark. Any other byte becomes U+FFFD, which
/// is harmless in a comment or a column's name and an error anywhere else.
pub fn read(path: &str) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&bytes(path)?).0.into_owned())
}

pub fn bytes(path: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = match path {
        "-" => io::Read::read_to_end(&mut io::stdin(), &mut bytes).map(drop),
        _ => std::fs::read(path).map(|contents| bytes = contents),
    };
    read.map_err(|error| Error::input(error).in_file(label(path)))?;
    Ok(bytes)
}

/// An argument that is the text itself, or `-` for standard input.
pub fn text(argument: &str) -> Result<String> {
    if argument == "-" { read(argument) } else { Ok(argument.to_owned()) }
}

/// What errors call a file.
pub fn label(path: &str) -> &str {
    if path == "-" { "standard input" } else { path }
}

pub fn table(path: &str) -> Result<Table> {
    Table::parse(&read(path)?).map_err(|error| error.in_file(label(path)))
}

/// A built-in machine, or else a machine file.
pub fn machine(name: &str) -> Result<Machine> {
    match Machine::built_in(name) {
        Err(_) if is_path(name) => Machine::parse(label(name), &read(name)?),
        built_in => built_in,
    }
}

/// A built-in prior, or else a prior file.
pub fn prior(name: &str) -> Result<Prior> {
    match Prior::built_in(name) {
        Err(_) if is_path(name) => Prior::parse(label(name), &read(name)?),
        built_in => built_in,
    }
}

fn is_path(name: &str) -> bool {
    name == "-" || name.contains(['.', '/', '\\']) || Path::new(name).exists()
}

/// Parses an argument that is an integer.
pub fn integer(text: &str) -> std::result::Result<BigInt, &'static str> {
    parse_integer(text.trim()).ok_or("it is not an integer")
}
