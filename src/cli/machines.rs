//! `levin machines`

use clap::Args;
use levin_jit::Machine;
use serde_json::json;

use crate::{Exit, Failure, output};

/// List the built-in machines, or print one as a file to start your own from
#[derive(Args)]
#[command(after_help = "Example:\n  levin machines int > mine.toml")]
pub struct Arguments {
    /// The machine to print
    name: Option<String>,
}

pub fn machines(arguments: &Arguments, json: bool) -> Result<Exit, Failure> {
    let describe = |machine: &Machine| {
        let instructions: Vec<_> = machine.instruction_names().collect();
        json!({"name": machine.name(), "about": machine.about(), "word": machine.word().to_string(), "instructions": instructions})
    };
    if let Some(name) = &arguments.name {
        let source = Machine::built_in_source(name)?;
        if json {
            let mut object = describe(&Machine::built_in(name)?);
            object["source"] = source.into();
            output::line(object)?;
        } else {
            output::line(source.trim_end())?;
        }
        return Ok(Exit::Done);
    }
    let machines = Machine::built_in_names().map(Machine::built_in).collect::<Result<Vec<_>, _>>()?;
    if json {
        output::line(json!({"machines": machines.iter().map(describe).collect::<Vec<_>>()}))?;
    } else {
        for machine in &machines {
            let instructions: Vec<_> = machine.instruction_names().collect();
            output::line(format_args!(
                "{:8}{}\n{:8}{}",
                machine.name(),
                machine.about(),
                "",
                instructions.join(" ")
            ))?;
        }
    }
    Ok(Exit::Done)
}
