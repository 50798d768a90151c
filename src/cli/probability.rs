//! `levin probability`

use clap::Args;
use levin_jit::{Bounds, Ending, Estimate, Query, parse_symbols};
use serde_json::{Value, json};

use crate::job::Job;
use crate::options::{MachineFlags, SearchFlags};
use crate::output::{self, counted};
use crate::{Exit, Failure, input};

/// The probability that the output of a random program starts with a string
#[derive(Args)]
#[command(
    after_help = "The machine is bf, and the time limit is 10 seconds.\n\nExamples:\n  levin probability 1010 --machine 01le --explain\n  levin probability 0 --given 0101 --time 1"
)]
pub struct Arguments {
    /// Digits, each of which is a symbol, or integers with commas between them, or - for standard input
    string: String,
    /// The symbols that are known to come before the string
    #[arg(long, value_name = "STRING", default_value = "", hide_default_value = true)]
    given: String,
    /// List the N likeliest programs, and weigh those that print nothing more
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "20")]
    explain: Option<usize>,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    search: SearchFlags,
}

pub fn probability(arguments: &Arguments, json: bool) -> Result<Exit, Failure> {
    let job = Job::start(&arguments.search, Some(10.0))?;
    let machine = arguments.machine.machine("bf")?;
    let query = Query {
        string: parse_symbols(&input::text(&arguments.string)?)?,
        given: parse_symbols(&input::text(&arguments.given)?)?,
        explain: arguments.explain,
    };
    let estimate = job.run(|options| levin_jit::probability(&machine, &query, options))?;
    output::note_fallback(estimate.effort.fallback.as_deref());
    if json {
        output::line(to_json(&estimate))?;
    } else {
        output::line(summary(&estimate))?;
    }
    Ok(Exit::after(estimate.effort.ending))
}

fn describe(bounds: &Bounds) -> String {
    let bits = |fraction: &levin_jit::Fraction| 0.0 - fraction.log2();
    let [lower, upper] = bounds.decimals(6);
    match bounds.exact() {
        Some(exact) if bits(exact).is_infinite() || bits(exact) == 0.0 => format!("exactly {exact}"),
        Some(exact) => format!("exactly {exact} = {lower} ({:.2} bits)", bits(exact)),
        None if bits(&bounds.lower).is_infinite() => format!("from 0 to {upper}"),
        None => format!("from {lower} ({:.2} bits) to {upper}", bits(&bounds.lower)),
    }
}

fn summary(Estimate { probability, ends, ends_here, programs, effort }: &Estimate) -> String {
    let mut lines = vec![format!("probability  {}", describe(probability))];
    lines.extend(ends.iter().map(|ends| format!("and no more  {}", describe(ends))));
    lines.extend(ends_here.iter().map(|ends| format!("ends here    {}, once it is printed", describe(ends))));
    let advice = match effort.ending {
        Ending::TimeLimit => "; a longer --time tightens the bounds",
        _ => "",
    };
    lines.push(format!(
        "summed       {} up to phase 2^{} in {:.3} s{advice}",
        counted(effort.candidates, "program"),
        effort.phase,
        effort.elapsed.as_secs_f64()
    ));
    lines.extend((!programs.is_empty()).then(|| "\n  share  probability  program".into()));
    for program in programs {
        lines.push(format!(
            "{:6.2}%  {:11}  {}",
            100.0 * program.share,
            program.probability.decimal(4),
            program.program
        ));
    }
    lines.join("\n")
}

/// The logarithms are for readers that would take a tiny number as zero.
pub fn bounds_to_json(bounds: &Bounds) -> Value {
    let [lower, upper] = bounds.decimals(17).map(output::decimal);
    json!({
        "lower": lower,
        "upper": upper,
        "exact": bounds.exact().map(ToString::to_string),
        "log2_lower": bounds.lower.log2(),
        "log2_upper": bounds.upper.log2(),
    })
}

fn to_json(estimate: &Estimate) -> Value {
    let mut object = bounds_to_json(&estimate.probability);
    if let Some(ends) = &estimate.ends {
        object["ends"] = bounds_to_json(ends);
        object["ends_here"] = json!(estimate.ends_here.as_ref().map(bounds_to_json));
        let programs = estimate.programs.iter().map(|program| {
            json!({ "program": program.program, "probability": output::decimal(program.probability.decimal(17)), "share": program.share })
        });
        object["programs"] = programs.collect();
    }
    output::with_effort(object, &estimate.effort)
}
