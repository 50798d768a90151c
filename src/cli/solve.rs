//! `levin solve`

use std::time::Duration;

use clap::{ArgGroup, Args, ValueEnum};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use levin_jit::{BigInt, Ending, Language, Options, Report, Search, Solution, Table, Task};
use serde_json::{Value, json};

use crate::options::{MachineFlags, SearchFlags};
use crate::output::{self, counted};
use crate::{Exit, Failure, cancel_on_interrupt, input};

/// Find a program that fits a table of examples, or prints some output
#[derive(Args)]
#[command(
    group = ArgGroup::new("task").required(true),
    after_help = "Examples:\n  levin solve examples/factorial.csv --emit python\n  levin solve --output 1,2,4,8 --prefix"
)]
pub struct Arguments {
    /// A table with the input columns and then the output column, or - for standard input
    #[arg(group = "task")]
    table: Option<String>,
    /// Print these values and halt
    #[arg(long, value_name = "1,2,4", group = "task", value_delimiter = ',', allow_hyphen_values = true, value_parser = input::integer)]
    output: Vec<BigInt>,
    /// Print the bytes of this text and halt
    #[arg(long, group = "task", allow_hyphen_values = true)]
    text: Option<String>,
    /// Accept any program whose output starts so
    #[arg(long, conflicts_with = "table")]
    prefix: bool,
    /// Print the answer as a standalone function
    #[arg(long, value_enum, value_name = "LANGUAGE")]
    emit: Option<LanguageName>,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    search: SearchFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum LanguageName {
    Python,
    Rust,
    C,
}

impl From<LanguageName> for Language {
    fn from(name: LanguageName) -> Self {
        match name {
            LanguageName::Python => Self::Python,
            LanguageName::Rust => Self::Rust,
            LanguageName::C => Self::C,
        }
    }
}

pub fn solve(arguments: &Arguments, json: bool) -> Result<Exit, Failure> {
    let cancel = cancel_on_interrupt();
    let machine = arguments.machine.machine(if arguments.table.is_some() { "int" } else { "bf" })?;
    let (task, names) = task(arguments)?;
    let options = Options { cancel, ..arguments.search.options()? };
    let report = observe(&Search::new(&machine, &task, options.clone())?)?;
    output::note_fallback(report.fallback.as_deref());
    let code = report
        .solution
        .as_ref()
        .zip(arguments.emit)
        .map(|(solution, language)| solution.program.emit(language.into(), &names));
    match (&report.solution, code) {
        (_, code) if json => output::line(to_json(&report, &names, code))?,
        // The output is then a source file, and the summary must stay out of it.
        (Some(solution), Some(code)) => {
            output::line(code.trim_end())?;
            output::note(summary(solution, &report, &names));
        }
        (Some(solution), None) => output::line(format_args!(
            "{}\n\n{}",
            solution.program.readable(&names),
            summary(solution, &report, &names)
        ))?,
        (None, _) => output::line(shortfall(&report, &options, arguments))?,
    }
    Ok(match report.ending {
        Ending::Found => Exit::Done,
        Ending::Interrupted => Exit::Interrupted,
        _ => Exit::Short,
    })
}

/// The task, and the names of its inputs.
fn task(arguments: &Arguments) -> levin_jit::Result<(Task, Vec<String>)> {
    if let Some(path) = &arguments.table {
        let table = Table::parse(&input::read(path)?).map_err(|error| error.in_file(input::label(path)))?;
        let names = table.inputs.clone();
        return Ok((Task::from(table).named(input::label(path)), names));
    }
    let text = arguments.text.iter().flat_map(|text| text.bytes()).map(BigInt::from);
    let values = arguments.output.iter().cloned().chain(text);
    Ok((if arguments.prefix { Task::prefix(values) } else { Task::output(values) }, Vec::new()))
}

/// Runs a search, with its progress on standard error if that is a terminal.
fn observe(search: &Search) -> levin_jit::Result<Report> {
    let bar = ProgressBar::new_spinner();
    if bar.is_hidden() {
        return search.run();
    }
    bar.set_style(ProgressStyle::with_template("{spinner} {elapsed}  {msg}").expect("the template is right"));
    bar.enable_steady_tick(Duration::from_millis(100));
    let report = search.run_observed(&|progress| {
        bar.set_message(format!(
            "phase 2^{}, {} programs tried",
            progress.phase,
            HumanCount(progress.candidates)
        ));
    });
    bar.finish_and_clear();
    report
}

fn summary(solution: &Solution, report: &Report, names: &[String]) -> String {
    let Solution { program, bits, steps, explained_bits, .. } = solution;
    let order = if solution.first_in_order { "the first in Levin order" } else { "a simpler one may exist" };
    let verdict = match solution.support() {
        20.0.. => "strong",
        10.0.. => "fair",
        _ if names.is_empty() => "weak",
        _ => "weak, so it may fit by luck",
    };
    [
        format!("program  {program}"),
        format!("size     {}, {bits:.1} bits", counted(program.length() as u64, "instruction")),
        format!("steps    {} on the slowest case; Kt {:.1}", HumanCount(*steps), solution.kt),
        format!("support  {verdict}: it explains {explained_bits:.0} bits and costs {bits:.0}"),
        format!("found    in phase 2^{} after {:.3} s; {order}", report.phase, report.elapsed.as_secs_f64()),
    ]
    .join("\n")
}

/// How far a search got that found nothing, and what to try next.
fn shortfall(report: &Report, options: &Options, arguments: &Arguments) -> String {
    let (phase, seconds) = (report.phase, report.elapsed.as_secs_f64());
    let why = match report.ending {
        Ending::Interrupted => "before the interrupt".to_owned(),
        Ending::Exhausted => {
            format!("among those of up to {}", counted(options.max_length as u64, "instruction"))
        }
        Ending::PhaseLimit => "up to the last phase".to_owned(),
        Ending::MemoryLimit => "within the memory".to_owned(),
        _ => "in time".to_owned(),
    };
    let mut lines = vec![
        format!("No program was found {why}."),
        format!(
            "The search tried {} in {seconds:.1} s and finished phase 2^{phase}:",
            counted(report.candidates, "program")
        ),
        format!("no program of up to {phase} bits fits within its step budget.\n\nWhat to try next:"),
    ];
    let further = match report.ending {
        Ending::Exhausted => "a larger --max-length, or other instructions",
        Ending::MemoryLimit => "a larger --memory",
        Ending::PhaseLimit => "a larger --max-phase: each phase takes about twice as long as the last",
        _ => "a longer --time: twice the time reaches one bit further",
    };
    let for_tables = [
        "--constants 60,1000 to add constants that the answer needs",
        "--machine bits32 or bits64 if the values are words that wrap",
        "more rows with small inputs, and a second look for a mistyped one",
    ];
    let specific = match arguments {
        Arguments { table: Some(_), .. } => &for_tables[..],
        Arguments { prefix: false, .. } => &["--prefix if the program need not halt"],
        _ => &[],
    };
    let general = [
        further,
        "--without or --only to drop instructions that the answer does not need",
        "a larger --min-steps if it runs for long",
    ];
    lines.extend(general.iter().chain(specific).map(|advice| format!("  {advice}")));
    lines.join("\n")
}

fn to_json(report: &Report, names: &[String], code: Option<String>) -> Value {
    let status = match report.ending {
        Ending::Found => "found",
        Ending::TimeLimit => "time_limit",
        Ending::PhaseLimit | Ending::Exhausted | Ending::MemoryLimit => "phase_limit",
        Ending::Interrupted => "interrupted",
    };
    let solution = report.solution.as_ref();
    let mut object = json!({
        "status": status,
        "program": solution.map(|solution| solution.program.to_string()),
        "readable": solution.map(|solution| solution.program.readable(names)),
        "length": solution.map(|solution| solution.program.length()),
        "bits": solution.map(|solution| solution.bits),
        "steps": solution.map(|solution| solution.steps),
        "kt": solution.map(|solution| solution.kt),
        "explained_bits": solution.map(|solution| solution.explained_bits),
    "support": solution.map(Solution::support),
    "first_in_order": solution.map(|solution| solution.first_in_order),
        "inputs": names,
        "phase": report.phase,
        "candidates": report.candidates,
        "seconds": report.elapsed.as_secs_f64(),
        "fallback": report.fallback,
    });
    if let Some(code) = code {
        object["code"] = code.into();
    }
    object
}
