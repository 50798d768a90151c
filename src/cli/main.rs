//! The `levin` command: a thin layer over the library.

#![forbid(unsafe_code)]

mod bench;
mod completions;
mod complexity;
mod input;
mod job;
mod learn;
mod machines;
mod mine;
mod options;
mod output;
mod predict;
mod probability;
mod run;
mod sample;
mod solve;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand};
use levin_jit::{Cancel, Ending, Error};

/// Finds the simplest fast program that fits your examples.
#[derive(Parser)]
#[command(name = "levin", version, after_help = "Example:\n  levin solve examples/gcd.csv")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Solve(Box<solve::Arguments>),
    Run(run::Arguments),
    Predict(Box<predict::Arguments>),
    Probability(Box<probability::Arguments>),
    Complexity(Box<complexity::Arguments>),
    Sample(Box<sample::Arguments>),
    Learn(Box<learn::Arguments>),
    Mine(Box<mine::Arguments>),
    Machines(machines::Arguments),
    Bench(bench::Arguments),
    Completions(completions::Arguments),
}

/// How a command that did its work ended.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    /// Nothing was found, or the program did not halt.
    Short = 1,
    Interrupted = 130,
}

impl Exit {
    /// For a command that has an answer however early it ends.
    fn after(ending: Ending) -> Self {
        if ending == Ending::Interrupted { Self::Interrupted } else { Self::Done }
    }
}

/// Why a command could not do its work.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Library(#[from] Error),
    #[error("cannot write the result: {0}")]
    Output(#[from] io::Error),
}

fn main() -> ExitCode {
    let cli = Cli::parse_from(arguments());
    let outcome = match cli.command {
        Command::Solve(arguments) => solve::solve(&arguments, cli.json),
        Command::Run(arguments) => run::run(&arguments, cli.json),
        Command::Predict(arguments) => predict::predict(&arguments, cli.json),
        Command::Probability(arguments) => probability::probability(&arguments, cli.json),
        Command::Complexity(arguments) => complexity::complexity(&arguments, cli.json),
        Command::Sample(arguments) => sample::sample(&arguments, cli.json),
        Command::Learn(arguments) => learn::learn(&arguments, cli.json),
        Command::Mine(arguments) => mine::mine(&arguments, cli.json),
        Command::Bench(arguments) => bench::bench(&arguments, cli.json),
        Command::Machines(arguments) => machines::machines(&arguments, cli.json),
        Command::Completions(arguments) => completions::completions(&arguments),
    };
    match outcome {
        Ok(exit) => ExitCode::from(exit as u8),
        // Whoever reads the output has seen enough.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            output::note(format_args!("error: {failure}"));
            ExitCode::from(if matches!(failure, Failure::Library(Error::Disagreement(_))) { 3 } else { 2 })
        }
    }
}

/// The arguments, where pasted terms and examples such as `-1,` get a minus sign that no flag starts with.
fn arguments() -> Vec<OsString> {
    let (mut takes_terms, mut in_examples) = (false, false);
    let shield = |argument: OsString| {
        let text = argument.to_str().unwrap_or_default();
        takes_terms |= ["predict", "probability", "complexity"].contains(&text);
        in_examples = text == "--examples" || in_examples && !text.starts_with("--");
        match text.strip_prefix('-') {
            Some(rest) if (takes_terms || in_examples) && rest.starts_with(|c: char| c.is_ascii_digit()) => {
                format!("\u{2212}{rest}").into()
            }
            _ => argument,
        }
    };
    std::env::args_os().map(shield).collect()
}

/// From now on Ctrl-C cancels the work, so that it can still report. Work that waits for input, or
/// for the compiler, cannot see that, so the process ends soon after in any case.
fn cancel_on_interrupt() -> Cancel {
    let cancel = Cancel::default();
    let handle = cancel.clone();
    // Without the handler, Ctrl-C still stops the process.
    _ = ctrlc::set_handler(move || {
        handle.cancel();
        std::thread::sleep(Duration::from_secs(1));
        std::process::exit(Exit::Interrupted as i32);
    });
    cancel
}
