//! `levin complexity`

use clap::{ArgGroup, Args};
use levin_jit::{Complexity, Ending, Error, Options, parse_strings, parse_symbols};
use serde_json::{Value, json};

use crate::job::Job;
use crate::options::{MachineFlags, SearchFlags};
use crate::output::{self, counted};
use crate::{Exit, Failure, input};

const SECONDS_EACH: f64 = 10.0;

/// Levin's complexity Kt of a string, with the program that shows it
#[derive(Args)]
#[command(
    group = ArgGroup::new("source").required(true),
    after_help = "The machine is bf, and the time limit is 10 seconds for each string. Several strings share a --time.\n\nExamples:\n  levin complexity 01010101 --prefix\n  levin complexity --file examples/strings.txt --machine 01le"
)]
pub struct Arguments {
    /// Digits, each of which is a symbol, or integers with commas between them
    #[arg(group = "source")]
    string: Option<String>,
    /// A file with one string a line
    #[arg(long, group = "source")]
    file: Option<String>,
    /// Accept any program whose output starts with the string
    #[arg(long)]
    prefix: bool,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    search: SearchFlags,
}

pub fn complexity(arguments: &Arguments, json: bool) -> Result<Exit, Failure> {
    let machine = arguments.machine.machine("bf")?;
    let path = arguments.file.as_deref().or(arguments.string.as_deref().filter(|&string| string == "-"));
    let text = path.map_or_else(|| Ok(arguments.string.clone().unwrap_or_default()), input::read)?;
    let locate = |error: Error| path.iter().fold(error, |error, path| error.in_file(input::label(path)));
    let strings = match path {
        Some(_) => parse_strings(&text).map_err(locate)?,
        None => vec![(1, text.trim(), parse_symbols(&text)?)],
    };
    let is_list = arguments.file.is_some() || strings.len() > 1;
    if strings.is_empty() {
        return Err(Error::input("there is no string").into());
    }

    let job = Job::start(&arguments.search, Some(SECONDS_EACH * strings.len() as f64))?;
    let (mut objects, mut exit) = (Vec::new(), Exit::Done);
    for (done, (number, line, string)) in strings.iter().enumerate() {
        let answer = job.run(|options| {
            let time = options.time.map(|left| left.div_f64((strings.len() - done) as f64));
            levin_jit::complexity(&machine, string, arguments.prefix, &Options { time, ..options.clone() })
        });
        let answer =
            answer.map_err(|error| if path.is_some() { locate(error.at_line(*number)) } else { error })?;
        output::note_fallback(answer.effort.fallback.as_deref().filter(|_| done == 0));
        match is_list {
            _ if json => objects.push(to_json(line, &answer)),
            true => output::line(row(line, &answer))?,
            false => output::line(summary(&answer))?,
        }
        exit = Exit::after(answer.effort.ending);
        if answer.effort.ending == Ending::Interrupted {
            break;
        }
    }
    if json {
        output::line(if is_list { json!({ "results": objects }) } else { objects.swap_remove(0) })?;
    }
    Ok(exit)
}

fn verdict(answer: &Complexity) -> String {
    if answer.proved {
        "proved minimal".into()
    } else {
        format!("an upper bound; it is over {:.0}", answer.lower_bound.floor())
    }
}

fn summary(answer: &Complexity) -> String {
    let Complexity { kt, program, bits, steps, effort, .. } = answer;
    [
        format!("Kt       {kt:.2} bits, {}", verdict(answer)),
        format!("program  {program}"),
        format!(
            "size     {}, {bits:.2} bits; {}",
            counted(program.length() as u64, "instruction"),
            counted(*steps, "step")
        ),
        format!("searched to phase 2^{} in {:.3} s", effort.phase, effort.elapsed.as_secs_f64()),
    ]
    .join("\n")
}

fn row(string: &str, answer: &Complexity) -> String {
    format!("{string}\t{:.2}\t{}\t{}", answer.kt, verdict(answer), answer.program)
}

fn to_json(string: &str, answer: &Complexity) -> Value {
    let object = json!({
        "string": string,
        "kt": answer.kt,
        "proved": answer.proved,
        "lower_bound": answer.lower_bound,
        "program": answer.program.to_string(),
        "length": answer.program.length(),
        "bits": answer.bits,
        "steps": output::integer(&answer.steps),
    });
    output::with_effort(object, &answer.effort)
}
