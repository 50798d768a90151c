//! `levin solve`

use std::time::Instant;

use clap::{ArgGroup, Args};
use indicatif::HumanCount;
use levin_jit::{
    BigInt, Ending, Event, MAX_LENGTH, MAX_PHASE, Observer, Options, Report, Search, Solution, Task,
};
use serde_json::{Value, json};

use crate::job::Job;
use crate::options::{LanguageName, MachineFlags, SearchFlags};
use crate::output::{self, counted};
use crate::{Exit, Failure, input};

/// Find a program that fits a table of examples, or prints some output
#[derive(Args)]
#[command(
    group = ArgGroup::new("task").required(true),
    after_help = "The machine is int for a table and bf otherwise, and the time limit is 60 seconds.\n\nExamples:\n  levin solve examples/factorial.csv --emit python\n  levin solve --output 1,2,4,8 --prefix"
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
    /// Accept any program whose `out` satisfies this on every row; it may name the columns
    #[arg(long, value_name = "EXPR", requires = "table", allow_hyphen_values = true)]
    check: Option<String>,
    /// Ask for different outputs on all rows
    #[arg(long, requires = "table")]
    distinct: bool,
    /// Seek the largest sum of this over the rows, until the time is up
    #[arg(long, value_name = "EXPR", requires = "table", allow_hyphen_values = true)]
    maximize: Option<String>,
    /// Seek the smallest sum likewise
    #[arg(
        long,
        value_name = "EXPR",
        requires = "table",
        conflicts_with = "maximize",
        allow_hyphen_values = true
    )]
    minimize: Option<String>,
    /// The output column [default: the last, or none under a condition]
    #[arg(long, value_name = "COLUMN", requires = "table")]
    target: Option<String>,
    /// The columns that a program may read [default: all but the targets]
    #[arg(long, value_name = "A,B", requires = "table", value_delimiter = ',')]
    inputs: Vec<String>,
    /// Print the answer as a standalone function
    #[arg(long, value_enum, value_name = "LANGUAGE")]
    emit: Option<LanguageName>,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    search: SearchFlags,
}

pub fn solve(arguments: &Arguments, json: bool) -> Result<Exit, Failure> {
    let mut job = Job::start(&arguments.search, Some(60.0))?;
    let machine = arguments.machine.machine(if arguments.table.is_some() { "int" } else { "bf" })?;
    let task = task(arguments)?;
    let names = task.input_names();
    job.options.observer = improvements(!json && arguments.emit.is_none());
    let report = job.run(|options| Search::new(&machine, &task, options.clone())?.run())?;
    output::note_fallback(report.fallback.as_deref());
    let code = report
        .solution
        .as_ref()
        .zip(arguments.emit)
        .map(|(solution, language)| solution.program.emit(language.into(), &names));
    match (&report.solution, code) {
        (solution, code) if json => {
            let mut object = to_json(&report, &names, code);
            if arguments.has_conditions() {
                let outputs = solution.as_ref().map(|solution| task.outputs(&solution.program));
                object["outputs"] = json!(outputs.map(|outputs| {
                    outputs.iter().map(|out| out.as_ref().map(output::number)).collect::<Vec<_>>()
                }));
                object["score"] =
                    json!(solution.as_ref().and_then(|solution| solution.score).map(output::number));
            }
            output::line(object)?
        }
        // The output is then a source file, and the summary must stay out of it.
        (Some(solution), Some(code)) => {
            output::line(code.trim_end())?;
            output::note(summary(solution, &report, &names, arguments));
        }
        (Some(solution), None) => output::line(format_args!(
            "{}\n\n{}",
            solution.program.readable(&names),
            summary(solution, &report, &names, arguments)
        ))?,
        (None, _) => output::line(shortfall(&report, &job.options, arguments))?,
    }
    Ok(match report.ending {
        Ending::Found => Exit::Done,
        Ending::Interrupted => Exit::Interrupted,
        _ => Exit::Short,
    })
}

fn task(arguments: &Arguments) -> levin_jit::Result<Task> {
    let Some(path) = &arguments.table else {
        let text = arguments.text.iter().flat_map(|text| text.bytes()).map(BigInt::from);
        let values = arguments.output.iter().cloned().chain(text);
        return Ok(if arguments.prefix { Task::prefix(values) } else { Task::output(values) });
    };
    let table = input::table(path)?;
    let target = arguments.target.as_ref().or(table.columns.last().filter(|_| !arguments.has_conditions()));
    let others: Vec<_> = table.columns.iter().filter(|&name| Some(name) != target).cloned().collect();
    let inputs = if arguments.inputs.is_empty() { &others } else { &arguments.inputs };
    let task = Task::from_table(&table, inputs, target.map(String::as_str))
        .map_err(|error| error.in_file(input::label(path)))?;
    let task = arguments.check.iter().fold(task.named(input::label(path)), Task::check);
    let task = arguments.maximize.iter().fold(task, Task::maximize);
    let task = arguments.minimize.iter().fold(task, Task::minimize);
    Ok(if arguments.distinct { task.distinct() } else { task })
}

impl Arguments {
    fn has_conditions(&self) -> bool {
        self.distinct || self.check.is_some() || self.maximize.is_some() || self.minimize.is_some()
    }
}

/// Reports each better score as it is found: as a result if those are text, and else beside the progress.
fn improvements(is_result: bool) -> Observer {
    let start = Instant::now();
    Observer::new(move |event| {
        let Event::Improved(Solution { score: Some(score), program, .. }) = event else { return };
        let line = format!("score {score} after {:.3} s: {program}", start.elapsed().as_secs_f64());
        if is_result {
            // A failure to write shows again with the answer.
            _ = output::line(line);
        } else {
            output::note(line);
        }
    })
}

fn summary(solution: &Solution, report: &Report, names: &[String], arguments: &Arguments) -> String {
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
        match solution.score {
            Some(score) => format!("score    {score}"),
            None if arguments.distinct => "outputs  all different".into(),
            None => format!(
                "support  {verdict}: it explains {} and costs {bits:.0}",
                counted(explained_bits.round() as u64, "bit")
            ),
        },
        format!("found    in phase 2^{} after {:.3} s; {order}", report.phase, report.elapsed.as_secs_f64()),
    ]
    .join("\n")
}

/// How far a search got that found nothing, and what to try next.
fn shortfall(report: &Report, options: &Options, arguments: &Arguments) -> String {
    let is_capped = options.max_length < MAX_LENGTH;
    let (when, further) = match report.ending {
        Ending::Interrupted => ("before the interrupt", "to let it run for longer"),
        Ending::MemoryLimit => ("within the memory", "a larger --memory"),
        Ending::PhaseLimit if report.phase < MAX_PHASE => ("up to the last phase", "a larger --max-phase"),
        Ending::PhaseLimit | Ending::Exhausted => {
            ("with these instructions", "more instructions, or another --machine")
        }
        _ => ("in time", "a longer --time"),
    };
    let advice = [
        (true, further),
        (is_capped, "a larger --max-length"),
        (report.ending != Ending::Exhausted, "a larger --min-steps, if the answer runs for long"),
        (
            report.ending == Ending::TimeLimit,
            "--without or --only, to drop instructions that the answer does not need",
        ),
        (arguments.table.is_some(), "--constants 60,1000 to add constants that the answer needs"),
        (arguments.table.is_some(), "--machine bits32 or bits64, if the values are words that wrap"),
        (arguments.table.is_some(), "more rows with small inputs, and a second look for a mistyped one"),
        (arguments.table.is_none() && !arguments.prefix, "--prefix, if the program need not halt"),
    ];
    let advice: Vec<_> =
        advice.iter().filter(|(applies, _)| *applies).map(|(_, text)| format!("  {text}")).collect();
    let cap = if is_capped {
        format!(" and {}", counted(options.max_length as u64, "instruction"))
    } else {
        String::new()
    };
    format!(
        "No program was found {when}.\nThe search tried {} in {:.1} s and finished phase 2^{}:\n\
         no program of up to {}{cap} fits within its step budget.\n\nWhat to try next:\n{}",
        counted(report.candidates, "program"),
        report.elapsed.as_secs_f64(),
        report.phase,
        counted(report.phase.into(), "bit"),
        advice.join("\n"),
    )
}

fn to_json(report: &Report, names: &[String], code: Option<String>) -> Value {
    let solution = report.solution.as_ref();
    let mut object = json!({
        "status": output::status(report.ending),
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
