//! `levin learn`

use clap::{Args, ValueEnum};
use indicatif::HumanCount;
use levin_jit::{Adaptation, Ending, Error, Event, Learned, Observer, Task};
use serde_json::{Value, json};

use crate::job::Job;
use crate::options::{CheckpointFlag, MachineFlags, SearchFlags};
use crate::output::{self, counted};
use crate::{Exit, Failure, input};

/// Solve a set of tasks, easiest first, and learn a prior from the solutions
#[derive(Args)]
#[command(
    after_help = "The machine is int, and the time limit is 60 seconds in all.\n\nExample:\n  levin learn examples/factorial.csv examples/gcd.csv --out learned.toml"
)]
pub struct Arguments {
    /// Tables of examples, as `solve` takes them
    #[arg(required = true)]
    tables: Vec<String>,
    /// Write the prior to this file, which every command takes with --prior
    #[arg(long, value_name = "PRIOR")]
    out: String,
    /// What the probability of an instruction depends on [default: contexts, or addresses with --rate]
    #[arg(long, value_enum)]
    rule: Option<RuleName>,
    /// How far the address rule moves after each solution [default: 0.05]
    #[arg(long)]
    rate: Option<f64>,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    checkpoint: CheckpointFlag,
}

#[derive(Clone, Copy, ValueEnum)]
enum RuleName {
    /// The part of the program, the depth of the stack and the last instruction
    Contexts,
    /// The place in the program
    Addresses,
}

pub fn learn(arguments: &Arguments, json: bool) -> Result<Exit, Failure> {
    let mut job = Job::start(&arguments.search, Some(60.0))?;
    let machine = arguments.machine.machine("int")?;
    let adaptation = match (arguments.rule, arguments.rate) {
        (Some(RuleName::Contexts), Some(_)) => {
            return Err(Error::input("--rate belongs to --rule addresses").into());
        }
        (Some(RuleName::Contexts) | None, None) => Adaptation::Contexts,
        (_, rate) => Adaptation::Addresses { rate: rate.unwrap_or(0.05) },
    };
    let task = |path: &String| {
        let task = Task::try_from(&input::table(path)?).map_err(|error| error.in_file(input::label(path)))?;
        Ok(task.named(input::label(path)))
    };
    let tasks = arguments.tables.iter().map(task).collect::<levin_jit::Result<Vec<_>>>()?;
    job.options.checkpoint = arguments.checkpoint.open_beside(Some(&arguments.out))?;
    let paths = arguments.tables.clone();
    job.options.observer = Observer::new(move |event| {
        if let Event::Solved { task, solution } = event
            && !json
        {
            // A failure to write shows again with the summary.
            _ = output::line(format_args!("{}\t{}", paths[task], solution.program));
        }
    });
    let learned = job.run(|options| levin_jit::learn(&machine, &tasks, adaptation, options))?;
    output::note_fallback(learned.effort.fallback.as_deref());
    let solved = learned.tasks.iter().filter(|attempt| attempt.solution.is_some()).count();
    if solved > 0 {
        learned.prior.save(&arguments.out)?;
    }
    if json {
        output::line(to_json(&learned, solved, &arguments.tables))?;
    } else {
        let open =
            arguments.tables.iter().zip(&learned.tasks).filter(|(_, attempt)| attempt.solution.is_none());
        open.into_iter().try_for_each(|(path, _)| output::line(format_args!("{path}\tnot solved")))?;
        output::line(format_args!(
            "\nsolved {solved} of {} with {} candidates in {:.1} s; {}",
            counted(tasks.len() as u64, "task"),
            HumanCount(learned.effort.candidates),
            learned.effort.elapsed.as_secs_f64(),
            if solved > 0 {
                format!("wrote {}", arguments.out)
            } else {
                "there is nothing to learn from".into()
            },
        ))?;
    }
    Ok(if solved == 0 && learned.effort.ending != Ending::Interrupted {
        Exit::Short
    } else {
        Exit::after(learned.effort.ending)
    })
}

fn to_json(learned: &Learned, solved: usize, paths: &[String]) -> Value {
    let rows = paths.iter().zip(&learned.tasks).map(|(path, attempt)| {
        let solution = attempt.solution.as_ref();
        json!({
            "task": path,
            "solved": solution.is_some(),
            "program": solution.map(|solution| solution.program.to_string()),
            "bits": solution.map(|solution| solution.bits),
            "rank": attempt.rank,
            "candidates": attempt.candidates,
        })
    });
    output::with_effort(json!({ "solved": solved, "tasks": rows.collect::<Value>() }), &learned.effort)
}
