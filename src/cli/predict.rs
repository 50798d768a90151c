//! `levin predict`

use std::path::Path;

use clap::{ArgGroup, Args};
use levin_jit::{BigInt, Continuation, Ending, Error, Forecast, Rule, Terms, parse_symbols};
use serde_json::{Value, json};

use crate::job::Job;
use crate::options::{MachineFlags, SearchFlags};
use crate::output::{self, integer, list};
use crate::probability::bounds_to_json;
use crate::{Exit, Failure, input};

/// Predict the next terms of an integer sequence, or the next symbols of a string
#[derive(Args)]
#[command(
    group = ArgGroup::new("source").required(true),
    after_help = "The machine is seq, and the time limit is 3 seconds.\n\nExamples:\n  levin predict 1 1 2 5 14 42 132 429 --next 3\n  levin predict --file examples/b-file.txt\n  levin predict 0110110 --machine 01le"
)]
pub struct Arguments {
    /// The terms, with spaces or commas between them
    #[arg(group = "source")]
    terms: Vec<String>,
    /// A file with the terms, or an OEIS b-file
    #[arg(long, group = "source")]
    file: Option<String>,
    /// How many terms to predict [default: 5, or 1 on a machine that prints]
    #[arg(long, value_name = "N")]
    next: Option<usize>,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    search: SearchFlags,
}

pub fn predict(arguments: &Arguments, json: bool) -> Result<Exit, Failure> {
    let job = Job::start(&arguments.search, Some(3.0))?;
    let machine = arguments.machine.machine("seq")?;
    let parse = |text: &str| {
        if machine.prints() { parse_symbols(text).map(Terms::from_iter) } else { Terms::parse(text) }
    };
    let terms = match &arguments.file {
        Some(path) => parse(&input::read(path)?).map_err(|error| error.in_file(input::label(path)))?,
        None if Path::new(&arguments.terms[0]).is_file() && parse(&arguments.terms[0]).is_err() => {
            return Err(Error::input(format!(
                "`{}` is no term; a file goes after --file",
                arguments.terms[0]
            ))
            .into());
        }
        None => parse(&input::text(&arguments.terms.join(" "))?)?,
    };
    let next = arguments.next.unwrap_or(if machine.prints() { 1 } else { 5 });
    let forecast = job.run(|options| levin_jit::predict(&machine, &terms, next, options))?;
    output::note_fallback(forecast.effort.fallback.as_deref());
    if json {
        output::line(to_json(&forecast, &terms.values))?;
    } else {
        output::line(summary(&forecast, &terms.values, next, machine.prints()))?;
    }
    Ok(match forecast.effort.ending {
        Ending::Interrupted => Exit::Interrupted,
        _ if forecast.continuations.iter().all(|continuation| continuation.rule.is_none()) => Exit::Short,
        _ => Exit::Done,
    })
}

fn summary(forecast: &Forecast, given: &[BigInt], next: usize, is_string: bool) -> String {
    let mut paragraphs = Vec::new();
    if forecast.continuations.is_empty() {
        paragraphs.push("No program was found within the limits that prints this string and goes on.".into());
    } else if forecast.no_pattern >= 0.5 {
        let advice = if forecast.effort.ending == Ending::TimeLimit {
            "More terms or a longer --time"
        } else {
            "More terms"
        };
        paragraphs.push(format!(
            "No pattern was found: no program is shorter than the terms themselves.\n{advice} may show one."
        ));
    }
    for Continuation { terms, probability, bounds, rule } in &forecast.continuations {
        let terms = terms.iter().map(ToString::to_string).chain(
            (terms.len() < next)
                .then(|| if is_string { "the end" } else { "a term of more than 16,384 bits" }.into()),
        );
        let mut lines = vec![list(terms), format!("probability {}", decimal(*probability))];
        match bounds.as_ref().map(|bounds| (bounds, bounds.exact())) {
            Some((_, Some(exact))) if exact.to_string().len() < 40 => {
                lines[1] += &format!(", exactly {exact}")
            }
            Some((bounds, None)) => {
                lines[1] += &format!(
                    " so far; from {} to {} in the end",
                    bounds.decimals(3)[0],
                    bounds.decimals(3)[1]
                );
            }
            _ => {}
        }
        match rule {
            Some(rule) if is_string => lines.push(format!("program {}", rule.program)),
            Some(rule) => lines.extend(describe(rule, given)),
            None => lines.push("a guess, with no program behind it".into()),
        }
        paragraphs.push(lines.join("\n    "));
    }
    paragraphs.join("\n\n")
}

/// Never rounds to certainty, or to nothing.
fn decimal(probability: f64) -> String {
    match probability {
        0.999.. => "over 0.999".into(),
        0.001.. => format!("{probability:.3}"),
        _ => "under 0.001".into(),
    }
}

fn describe(
    Rule { program, readable, offset, starts, exceptions, bits }: &Rule,
    terms: &[BigInt],
) -> Vec<String> {
    let mut lines = match readable.lines().count() {
        1 => vec![format!("a(n) = {readable}")],
        _ => ["def a(n):".into()]
            .into_iter()
            .chain(readable.lines().map(|line| format!("    {line}")))
            .collect(),
    };
    let first = i64::from(*offset) + starts.len() as i64;
    let given = match starts.len() {
        0 => String::new(),
        1..=20 => format!(", after {}", list(starts)),
        count => format!(", after the first {count} terms"),
    };
    let before = if readable.contains("a(") { "; terms before the first count as 0" } else { "" };
    lines.push(format!("from n = {first}{given}{before}"));
    lines.extend(exceptions.iter().map(|(place, term)| {
        format!("except that term {} is {}, where this gives {term}", place + 1, terms[*place])
    }));
    lines.push(format!("program {program} ({bits:.0} bits in all)"));
    lines
}

fn to_json(forecast: &Forecast, given: &[BigInt]) -> Value {
    let exception = |(place, term): &(usize, BigInt)| json!({ "place": place, "given": integer(&given[*place]), "expected": integer(term) });
    let prediction = |Continuation { terms, probability, bounds, rule }: &Continuation| {
        let rule = rule.as_ref();
        let mut object = json!({
            "terms": terms.iter().map(integer).collect::<Value>(),
            "probability": probability,
            "program": rule.map(|rule| &rule.program),
            "readable": rule.map(|rule| &rule.readable),
            "offset": rule.map(|rule| rule.offset),
            "starts": rule.map(|rule| rule.starts.iter().map(integer).collect::<Value>()),
            "bits": rule.map(|rule| rule.bits),
            "exceptions": rule.map(|rule| rule.exceptions.iter().map(exception).collect::<Value>()),
        });
        bounds.iter().for_each(|bounds| object["bounds"] = bounds_to_json(bounds));
        object
    };
    let predictions: Value = forecast.continuations.iter().map(prediction).collect();
    let object = json!({ "predictions": predictions, "no_pattern": forecast.no_pattern });
    output::with_effort(object, &forecast.effort)
}
