//! `levin sample`

use std::io::{self, BufWriter, Write};

use clap::Args;
use levin_jit::{Ending, Sample, Sampling};
use serde::{Serialize, Serializer};

use crate::options::{MachineFlags, SearchFlags};
use crate::{Exit, Failure, output};

/// Draw programs from the prior and run them, one a line
#[derive(Args)]
#[command(
    after_help = "The machine is bf, and there is no time limit.\n\nExample:\n  levin sample --count 10000 --seed 1 --max-steps 1000 --json > data.jsonl"
)]
pub struct Arguments {
    /// The number of programs
    #[arg(long, value_name = "N", default_value_t = 10)]
    count: u64,
    /// The same seed gives the same programs
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The step budget of each program
    #[arg(long, value_name = "T", default_value_t = 1000)]
    max_steps: u64,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    search: SearchFlags,
}

#[derive(Serialize)]
struct Line<'a> {
    program: &'a str,
    #[serde(serialize_with = "integers")]
    output: &'a [i128],
    status: &'a str,
    steps: u64,
}

fn integers<S: Serializer>(values: &[i128], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(values.iter().map(output::Integer))
}

pub fn sample(arguments: &Arguments, json: bool) -> Result<Exit, Failure> {
    let (machine, options) = (arguments.machine.machine("bf")?, arguments.search.options(None)?);
    let sampling = Sampling { count: arguments.count, seed: arguments.seed, max_steps: arguments.max_steps };
    let (mut lines, mut written) = (BufWriter::with_capacity(1 << 16, io::stdout().lock()), Ok(()));
    let effort = levin_jit::sample(&machine, sampling, &options, |sample| {
        written = write(&mut lines, &sample, json);
        written.is_ok()
    })?;
    written.and_then(|()| lines.flush())?;
    output::note_fallback(effort.fallback.as_deref());
    if effort.ending == Ending::TimeLimit {
        output::note(format_args!(
            "the time ran out after {}",
            output::counted(effort.candidates, "program")
        ));
        return Ok(Exit::Short);
    }
    Ok(Exit::after(effort.ending))
}

fn write(
    lines: &mut impl Write,
    Sample { program, output, status, steps }: &Sample,
    json: bool,
) -> io::Result<()> {
    let status = status.name();
    if json {
        serde_json::to_writer(&mut *lines, &Line { program, output, status, steps: *steps })?;
    } else {
        write!(lines, "{program}\t{status}\t")?;
        serde_json::to_writer(&mut *lines, output)?;
    }
    lines.write_all(b"\n")
}
