//! What `levin solve` tells a person.

use std::io;

use indicatif::HumanCount;
use levin_jit::{BigInt, Ending, MAX_LENGTH, MAX_PHASE, Marks, Miss, NearMiss, Options, Rival, Solution};

use super::{Answer, Arguments};
use crate::output::{self, counted, list};

/// The most wrong rows that are listed.
const LISTED: usize = 10;

/// `is_one_of_several` puts the target's name above it.
pub fn show(
    answer: &Answer,
    arguments: &Arguments,
    options: &Options,
    is_one_of_several: bool,
) -> io::Result<()> {
    let Answer { question, names, report, code, .. } = answer;
    let heading =
        question.target.iter().filter(|_| is_one_of_several).map(|target| format!("== {target} =="));
    let mut paragraphs: Vec<_> = heading.collect();
    match &report.solution {
        Some(solution) => {
            paragraphs.extend(code.is_none().then(|| solution.program.readable(names)));
            paragraphs.push(summary(solution, answer, arguments));
        }
        None => paragraphs.push(shortfall(answer, options, arguments)),
    }
    paragraphs.extend(report.near_miss.iter().map(|near| near_miss(near, names, report.solution.is_some())));
    paragraphs.extend(report.rivals.iter().map(|other| rival(other, names)));
    if report.solution.is_some() && report.rivals.len() + 1 < arguments.count.get() {
        paragraphs.push("No other solution that behaves differently was found within the limits.".into());
    }
    if !options.shard.is_whole() {
        paragraphs.push(format!(
            "That holds for the shard {} alone. --merge gives the answer from the checkpoints of all.",
            options.shard
        ));
    }
    let text = paragraphs.join("\n\n") + if is_one_of_several { "\n" } else { "" };
    let Some(code) = code else { return output::line(text) };
    // The output is then a source file, and the summary must stay out of it.
    output::line(code.trim_end())?;
    output::note(text);
    Ok(())
}

fn summary(solution: &Solution, answer: &Answer, arguments: &Arguments) -> String {
    let (Solution { program, bits, steps, explained_bits, .. }, Answer { names, report, .. }) =
        (solution, answer);
    let verdict = match solution.support() {
        20.0.. => "strong",
        Solution::WEAK.. => "fair",
        _ if names.is_empty() => "weak",
        _ => "weak, so it may fit by luck",
    };
    let mut lines = vec![format!("program  {program}")];
    lines.extend((!names.is_empty()).then(|| format!("inputs   {}", list(names))));
    lines.push(format!("size     {}, {bits:.1} bits", counted(program.length() as u64, "instruction")));
    lines.push(format!("steps    {} on the slowest case; Kt {:.1}", HumanCount(*steps), solution.kt));
    lines.push(match solution.score {
        Some(score) => format!("score    {score}"),
        None if arguments.distinct || arguments.whole_domain => {
            "support  none is needed, but it holds for these rows alone".into()
        }
        None => format!(
            "support  {verdict}: it explains {} and costs {bits:.0}",
            counted(explained_bits.round() as u64, "bit")
        ),
    });
    let order = if solution.first_in_order { "the first in Levin order" } else { "a simpler one may exist" };
    lines.push(format!(
        "found    in phase 2^{} after {:.3} s; {order}",
        report.phase,
        report.elapsed.as_secs_f64()
    ));
    for (outputs, &(place, line)) in
        answer.outputs.iter().flat_map(|outputs| std::iter::repeat(outputs).zip(&answer.question.open_rows))
    {
        lines.push(format!("line {line}   ? is {}", value(outputs[place].as_ref())));
    }
    if let Some(Marks { rows, misses, score }) = &answer.tested {
        let (right, rows) = (rows - misses.len(), counted(*rows as u64, "held-back row"));
        lines.push(score.map_or(format!("test     right on {right} of {rows}"), |score| {
            format!("test     score {score} on {right} of {rows}")
        }));
        lines.extend(misses.iter().take(LISTED).map(|wrong| format!("         {}", miss(wrong, names))));
    }
    let readable = program.readable(names);
    if arguments.has_conditions()
        && arguments.target.is_empty()
        && names.len() > 1
        && names.contains(&readable)
    {
        lines.push(format!(
            "note     if a program is not meant to read `{readable}`, add --target {readable}"
        ));
    }
    lines.join("\n")
}

fn near_miss(NearMiss { program, bits, misses }: &NearMiss, names: &[String], has_answer: bool) -> String {
    let opening =
        if has_answer { "This is simpler, but NOT exact" } else { "This comes close, but is NOT exact" };
    let rows: String =
        misses.iter().take(LISTED).map(|wrong| format!("\n    except {}", miss(wrong, names))).collect();
    format!(
        "{opening}, so the table may have a typo:\n{}{rows}\n    program {program} ({bits:.1} bits with its exceptions)",
        indented(&program.readable(names))
    )
}

fn rival(Rival { solution, inputs, outputs: [ours, theirs] }: &Rival, names: &[String]) -> String {
    let (program, bits) = (&solution.program, solution.bits);
    format!(
        "This fits too. A row with {} would decide: the answer gives {ours} there, and this gives {theirs}.\n{}\n    program {program} ({bits:.1} bits)",
        assignment(names, inputs),
        indented(&program.readable(names))
    )
}

fn miss(Miss { row, line, inputs, given, computed }: &Miss, names: &[String]) -> String {
    let wanted = given.as_ref().map_or(String::new(), |given| format!("the table has {given}, and "));
    format!(
        "line {} ({}): {wanted}it gives {}",
        line.unwrap_or(row + 1),
        assignment(names, inputs),
        value(computed.as_ref())
    )
}

fn assignment(names: &[String], values: &[BigInt]) -> String {
    list(names.iter().zip(values).map(|(name, value)| format!("{name} = {value}")))
}

fn value(output: Option<&BigInt>) -> String {
    output.map_or("no result (a fault, or too many steps)".into(), ToString::to_string)
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
}

/// How far a search got that found nothing, and what to try next.
fn shortfall(Answer { report, question, .. }: &Answer, options: &Options, arguments: &Arguments) -> String {
    if arguments.template.is_some() {
        let how_far = if report.ending == Ending::Exhausted {
            "all there are"
        } else {
            "wider limits, or ranges such as ?[1..255], may find some"
        };
        return format!(
            "No constants fit the template. The search tried {}: {how_far}.",
            counted(report.candidates, "way")
        );
    }
    let is_small = arguments.has_rows() && question.task.rows() <= 64 && !arguments.whole_domain;
    let is_capped = options.max_length < MAX_LENGTH;
    let (when, further) = match report.ending {
        Ending::Interrupted => ("before the interrupt", "to let it run for longer"),
        Ending::Paused => (
            "as far as all shards have come",
            "to run the shards again, each of which resumes from its checkpoint",
        ),
        Ending::MemoryLimit => ("within the memory", "a larger --memory"),
        Ending::PhaseLimit if report.phase < MAX_PHASE => ("up to the last phase", "a larger --max-phase"),
        Ending::PhaseLimit | Ending::Exhausted => {
            ("with these instructions", "more instructions, or another --machine")
        }
        _ => ("in time", "a longer --time"),
    };
    let advice = [
        (true, further),
        (is_small, "--whole-domain, if the table has every input there is and a magic constant will do"),
        (is_capped, "a larger --max-length"),
        (report.ending != Ending::Exhausted, "a larger --min-steps, if the answer runs for long"),
        (
            report.ending == Ending::TimeLimit,
            "--without or --only, to drop instructions that the answer does not need",
        ),
        (arguments.has_rows(), "--constants 60,1000 to add constants that the answer needs"),
        (arguments.has_rows(), "--machine bits32 or bits64, if the values are words that wrap"),
        (arguments.has_rows(), "more rows with small inputs, and a second look for a mistyped one"),
        (!arguments.has_rows() && !arguments.prefix, "--prefix, if the program need not halt"),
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
