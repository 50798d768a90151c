//! `levin run`

use std::io::{self, IsTerminal, Read, Write};

use clap::{ArgGroup, Args};
use levin_jit::{BigInt, Io, Program, RunOptions, Status, Word};
use serde_json::{Value, json};

use crate::options::BackendFlags;
use crate::{Exit, Failure, cancel_on_interrupt, input, output};

/// Run a program
#[derive(Args)]
#[command(
    group = ArgGroup::new("source").required(true),
    after_help = "Examples:\n  levin run --program '1 x times i mul end' --args 10\n  levin run --machine bf --program '++++++++[>++++++++<-]>+.'"
)]
pub struct Arguments {
    /// A file that holds the program
    #[arg(group = "source")]
    file: Option<String>,
    /// The program itself
    #[arg(long, value_name = "TEXT", group = "source", allow_hyphen_values = true)]
    program: Option<String>,
    /// The inputs
    #[arg(long, value_name = "5,7", value_delimiter = ',', allow_hyphen_values = true, value_parser = input::integer)]
    args: Vec<BigInt>,
    /// Stop after this many steps
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// A built-in machine or a machine file
    #[arg(long, value_name = "NAME|FILE", default_value = "int")]
    machine: String,
    /// Compute with big integers instead of faulting on overflow
    #[arg(long)]
    big: bool,
    #[command(flatten)]
    backend: BackendFlags,
}

/// Standard input and output as the streams of a program.
struct Console {
    word: Word,
    bytes: bool,
    output: io::StdoutLock<'static>,
    error: Option<io::Error>,
}

impl Io for Console {
    fn print(&mut self, value: u64) -> bool {
        let written = if self.bytes {
            self.output.write_all(&[value as u8])
        } else {
            writeln!(self.output, "{}", self.word.decode(value))
        };
        self.error = written.err();
        self.error.is_none()
    }

    fn read(&mut self) -> Option<u64> {
        // A prompt must be seen before its answer is awaited.
        self.output.flush().ok().filter(|()| self.bytes)?;
        io::stdin().lock().bytes().next()?.ok().map(u64::from)
    }
}

pub fn run(arguments: &Arguments, json: bool) -> Result<Exit, Failure> {
    let machine = input::machine(&arguments.machine)?;
    let program = match &arguments.file {
        Some(path) => Program::parse(&machine, &input::read(path)?)
            .map_err(|error| error.in_file(input::label(path)))?,
        None => Program::parse(&machine, arguments.program.as_deref().unwrap_or_default())?,
    };
    let streams = !json && !arguments.big;
    let options = RunOptions {
        backend: arguments.backend.backend,
        compile_after: arguments.backend.compile_after,
        max_steps: arguments.max_steps.unwrap_or(u64::MAX),
        cancel: cancel_on_interrupt(),
    };
    let mut console = Console {
        word: machine.word(),
        bytes: machine.streams_bytes(),
        output: io::stdout().lock(),
        error: None,
    };
    let outcome = match (streams, arguments.big) {
        (true, _) => program.run_with(&arguments.args, &mut console, &options)?,
        (_, true) => program.run_big(&arguments.args, &options)?,
        _ => program.run(&arguments.args, &options)?,
    };
    console.error.map_or_else(|| console.output.flush(), Err)?;
    output::note_fallback(outcome.fallback.as_deref());
    let (verb, exit) = match outcome.status {
        Status::Halted | Status::Solved => ("halted", Exit::Done),
        Status::Fault => ("faulted", Exit::Short),
        Status::OutOfSteps => ("had not halted", Exit::Short),
        Status::Interrupted => ("was interrupted", Exit::Interrupted),
    };
    if json {
        let (status, values): (_, Value) =
            (outcome.status.name(), outcome.output.iter().map(output::integer).collect());
        output::line(
            json!({"status": status, "output": values, "steps": output::integer(&outcome.steps), "fallback": outcome.fallback}),
        )?;
        return Ok(exit);
    }
    outcome.output.iter().try_for_each(output::line)?;
    if outcome.status != Status::Halted || io::stderr().is_terminal() && !machine.streams_bytes() {
        let may_overflow = outcome.status == Status::Fault && machine.word().is_signed() && !arguments.big;
        let hint = if may_overflow { "; if it overflowed, try --big" } else { "" };
        output::note(format_args!(
            "the program {verb} after {}{hint}",
            output::counted(outcome.steps, "step")
        ));
    }
    Ok(exit)
}
