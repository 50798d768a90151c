//! `levin completions`

use std::io::{self, Write};

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Cli, Exit, Failure};

/// Print a script that completes commands and flags in a shell
#[derive(Args)]
#[command(after_help = "Example:\n  levin completions bash > levin.bash")]
pub struct Arguments {
    /// The shell that is to read the script
    shell: Shell,
}

pub fn completions(arguments: &Arguments) -> Result<Exit, Failure> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "levin", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}
