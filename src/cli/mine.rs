//! `levin mine`

use std::io::{self, Write};

use clap::Args;
use levin_jit::{Ending, Language, Match};
use serde_json::json;

use crate::job::Job;
use crate::options::{CheckpointFlag, MachineFlags, SearchFlags, one_of};
use crate::output::{self, counted};
use crate::{Exit, Failure, input};

/// Find programs for many integer sequences in one search
#[derive(Args)]
#[command(
    after_help = "The machine is seq, and the time limit is 60 seconds.\n\nExample:\n  levin mine examples/sequences.txt --time 5"
)]
pub struct Arguments {
    /// A file in the OEIS's `stripped` format, gzipped or not
    sequences: String,
    /// Print each program as a standalone function
    #[arg(long, value_name = "LANGUAGE", value_parser = one_of::<Language>(Language::NAMES))]
    emit: Option<Language>,
    /// Write the prior that the search has learned to this file
    #[arg(long, value_name = "PRIOR")]
    out: Option<String>,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    checkpoint: CheckpointFlag,
}

pub fn mine(arguments: &Arguments, json: bool) -> Result<Exit, Failure> {
    let mut job = Job::start(&arguments.search, Some(60.0))?;
    let machine = arguments.machine.machine("seq")?;
    let collection = input::collection(&arguments.sequences)?;
    job.options.checkpoint = arguments.checkpoint.open_beside(arguments.out.as_deref())?;
    let (mut matched, mut exact, mut written) = (0, 0, Ok(()));
    let mined = job.run(|options| {
        levin_jit::mine(&machine, &collection, options, |found| {
            (matched, exact) = (matched + 1, exact + u64::from(found.exact));
            written = job.aside(|| write(&found, arguments.emit, json));
            written.is_ok()
        })
    })?;
    written?;
    arguments.out.iter().try_for_each(|path| mined.prior.save(path))?;
    output::note_fallback(mined.effort.fallback.as_deref());
    output::note(format_args!(
        "matched {} of {}, {} of them exactly, in {:.1} s",
        indicatif::HumanCount(matched),
        counted(collection.count() as u64, "sequence"),
        indicatif::HumanCount(exact),
        job.elapsed().as_secs_f64()
    ));
    Ok(if matched == 0 && mined.effort.ending != Ending::Interrupted {
        Exit::Short
    } else {
        Exit::after(mined.effort.ending)
    })
}

fn write(
    Match { id, program, offset, exact, solved, bits, .. }: &Match,
    emit: Option<Language>,
    json: bool,
) -> io::Result<()> {
    let code = emit.map(|language| program.emit(language, &["n".into()]));
    let line = if json {
        let mut object = json!({ "id": id, "program": program.to_string(), "offset": offset, "exact": exact, "solved": solved, "bits": bits });
        code.into_iter().for_each(|code| object["code"] = code.into());
        object.to_string()
    } else {
        let code = code.map_or(String::new(), |code| format!("\n{code}"));
        format!("{id}\tfrom {offset}\t{}\t{program}{code}", if *exact { "exact" } else { "scaled" })
    };
    io::stdout().write_all((line + "\n").as_bytes())
}
