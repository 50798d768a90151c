//! The `levin` command, as a user meets it.

mod induction;
mod long;
mod manual;
mod run;
mod solve;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

struct Finished {
    code: i32,
    stdout: Vec<u8>,
    stderr: String,
}

impl Finished {
    fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).unwrap()
    }

    fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout).unwrap_or_else(|_| panic!("{}{}", self.text(), self.stderr))
    }
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_levin"));
    command
        .args(arguments)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn with_input(arguments: &[&str], input: &str) -> Finished {
    let mut child = command(arguments).spawn().unwrap();
    // A command that refuses its arguments does not wait for its input.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    Finished {
        code: output.status.code().unwrap(),
        stdout: output.stdout,
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// Runs a command line that has no argument with a space in it.
fn levin(line: &str) -> Finished {
    with_input(&line.split(' ').collect::<Vec<_>>(), "")
}

const NOISE: &str = "3,7919\n4,104729\n5,1223\n6,90001\n7,55\n";
