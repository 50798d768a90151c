//! Solomonoff's probability and sampling, against brute force and against each other.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use levin_jit::{
    Backend, BigInt, Bounds, Ending, Estimate, Machine, Options, Prior, Program, Query, RunOptions, Sample,
    Sampling, Status, parse_symbols, probability, sample,
};

fn up_to(max_phase: u32) -> Options {
    Options { max_phase, time: None, ..Options::default() }
}

fn explained(machine: &str, string: &str, given: &str, options: &Options) -> Estimate {
    let query = Query {
        string: parse_symbols(string).unwrap(),
        given: parse_symbols(given).unwrap(),
        explain: Some(20),
    };
    probability(&Machine::built_in(machine).unwrap(), &query, options).unwrap()
}

fn exact(bounds: &Bounds) -> String {
    bounds.exact().expect("the bounds meet").to_string()
}

fn on_01le(string: &str) -> Estimate {
    explained("01le", string, "", &Options::default())
}

fn holds(bounds: &Bounds, value: f64, slack: f64) -> bool {
    bounds.lower.to_f64() - slack <= value && value <= bounds.upper.to_f64() + slack
}

/// All strings of so many symbols or fewer.
fn strings(alphabet: &str, longest: usize) -> Vec<String> {
    let longer = |shorter: &Vec<String>| {
        Some(
            shorter
                .iter()
                .flat_map(|start| alphabet.chars().map(move |symbol| format!("{start}{symbol}")))
                .collect(),
        )
    };
    std::iter::successors(Some(vec![String::new()]), longer).take(longest + 1).flatten().collect()
}

/// What a text of `01le` prints first, without reading past its end.
fn run_01le(text: &str, symbols: usize) -> String {
    let (mut output, mut body, mut next) = (String::new(), None, 0);
    for _ in 0..100 {
        next += 1;
        match (text.as_bytes().get(next - 1), body) {
            (None, _) | (Some(b'E'), None) => break,
            (Some(b'L'), None) => body = Some(next),
            (Some(b'L' | b'E'), Some(start)) => next = start,
            (Some(&digit), _) => output.push(digit.into()),
        }
    }
    output.chars().take(symbols).collect()
}

/// The first symbols of a text of `bf` likewise, and whether it might print more.
fn run_bf(text: &[u8], symbols: usize) -> (Vec<u8>, bool) {
    let (mut tape, mut head, mut next, mut open, mut output) = ([0u8; 4001], 2000, 0, Vec::new(), Vec::new());
    for _ in 0..2000 {
        let Some(&instruction) = text.get(next).filter(|_| output.len() < symbols) else { break };
        next += 1;
        match instruction {
            b'+' => tape[head] = tape[head].wrapping_add(1),
            b'-' => tape[head] = tape[head].wrapping_sub(1),
            b'>' => head += 1,
            b'<' => head -= 1,
            b'.' => output.push(tape[head]),
            b'[' if tape[head] != 0 => open.push(next),
            b'[' => {
                let mut depth = 1;
                while depth > 0 && next < text.len() {
                    depth += i32::from(text[next] == b'[') - i32::from(text[next] == b']');
                    next += 1;
                }
            }
            _ => match open.last() {
                Some(&start) if tape[head] != 0 => next = start,
                Some(_) => _ = open.pop(),
                None => return (output, false),
            },
        }
    }
    (output, true)
}

#[test]
fn the_worked_examples_are_exact() {
    assert_eq!([exact(&on_01le("0").probability), exact(&on_01le("1").probability)], ["5/16", "5/16"]);
    assert_eq!(exact(&on_01le("").ends.unwrap()), "3/8");
    let estimate = on_01le("1010");
    assert_eq!((exact(&estimate.probability).as_str(), estimate.effort.ending), ("9/512", Ending::Found));
    let mut programs: Vec<_> = estimate.programs.iter().map(|one| one.program.as_str()).collect();
    programs.sort_unstable();
    assert_eq!(programs, ["1010", "101L0", "10L10", "1L010", "1L01E", "1L01L", "L1010", "L10E", "L10L"]);
    assert!((estimate.programs.iter().map(|one| one.share).sum::<f64>() - 1.0).abs() < 1e-12);
}

#[test]
fn brute_force_agrees_on_01le() {
    // Six symbols, and whether there is a seventh, are settled by nine instructions.
    let mut counts = HashMap::<String, f64>::new();
    for text in strings("01LE", 9).iter().filter(|text| text.len() == 9) {
        *counts.entry(run_01le(text, 7)).or_default() += 0.25f64.powi(9);
    }
    let mass = |string: &str| {
        counts.iter().filter(|(output, _)| output.starts_with(string)).map(|(_, mass)| mass).sum::<f64>()
    };
    for string in strings("01", 6) {
        let estimate = on_01le(&string);
        assert_eq!(estimate.probability.exact().unwrap().to_f64(), mass(&string), "{string}");
        assert_eq!(estimate.ends.unwrap().exact().unwrap().to_f64(), counts[&string], "{string}");
        let (given, rest) = string.split_at(string.len() / 2);
        let conditional = explained("01le", rest, given, &Options::default()).probability;
        assert!(
            (conditional.exact().unwrap().to_f64() - mass(&string) / mass(given)).abs() < 1e-12,
            "{string}"
        );
    }
}

#[test]
fn brute_force_agrees_on_bf() {
    const LENGTH: usize = 7;
    let mut counts = HashMap::<(Vec<u8>, bool), f64>::new();
    for text in strings("+-><.[]", LENGTH).iter().filter(|text| text.len() == LENGTH) {
        *counts.entry(run_bf(text.as_bytes(), 3)).or_default() += 7f64.powi(-(LENGTH as i32));
    }
    for string in strings("012", 3) {
        let symbols: Vec<_> = string.bytes().map(|digit| digit - b'0').collect();
        let total = |test: &dyn Fn(&[u8], bool) -> bool| {
            counts
                .iter()
                .filter(|((output, is_open), _)| test(output, *is_open))
                .map(|(_, mass)| mass)
                .sum::<f64>()
        };
        let found = total(&|output, _| output.starts_with(&symbols));
        let possible =
            total(&|output, is_open| output.starts_with(&symbols) || is_open && symbols.starts_with(output));
        for prune in [true, false] {
            let bounds =
                explained("bf", &string, "", &Options { max_length: LENGTH, prune, ..up_to(21) }).probability;
            assert!((bounds.lower.to_f64() - found).abs() < 1e-9, "{string}: {bounds:?} and {found}");
            assert!(bounds.upper.to_f64() <= possible + 1e-9, "{string}: {bounds:?} and {possible}");
        }
    }
}

#[test]
fn bounds_tighten_with_each_phase_and_merging_loses_nothing() {
    for (machine, string, given) in
        [("bf", "01", ""), ("bf", "1", "00"), ("int", "4", ""), ("01le", "0110", "1")]
    {
        let tightest = explained(machine, string, given, &up_to(21)).probability;
        let mut last = explained(machine, string, given, &up_to(0)).probability;
        for phase in 1..21 {
            let bounds = explained(machine, string, given, &up_to(phase)).probability;
            let unmerged =
                explained(machine, string, given, &Options { prune: false, ..up_to(phase) }).probability;
            for wider in [&last, &unmerged] {
                assert!(
                    holds(wider, bounds.lower.to_f64(), 1e-12) && holds(wider, bounds.upper.to_f64(), 1e-12),
                    "{machine} {phase}"
                );
            }
            assert!(
                holds(&bounds, tightest.lower.to_f64(), 1e-12)
                    && holds(&bounds, tightest.upper.to_f64(), 1e-12)
            );
            last = bounds;
        }
        assert!(tightest.lower.to_f64() > 0.0 && tightest.upper.to_f64() < 1.0, "{machine} {tightest:?}");
    }
}

#[test]
fn bounds_do_not_depend_on_the_threads_or_the_backend() {
    let bounds = |threads, backend, compile_after| {
        let options = Options { threads: NonZeroUsize::new(threads), backend, compile_after, ..up_to(20) };
        let Estimate { probability, ends, programs, .. } = explained("bf", "12", "", &options);
        (probability, ends, programs.into_iter().map(|one| one.program).collect::<Vec<_>>())
    };
    assert_eq!(bounds(1, Backend::Interpreter, 1000), bounds(3, Backend::Both, 1000));
}

#[test]
fn long_strings_do_not_underflow() {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise: String = (0..1000).map(|_| rng.digit(2)).collect();
    // Either the string itself, or that with an `L` before any one symbol, and a few that end in a repeat.
    let bits = -on_01le(&noise).probability.exact().unwrap().log2();
    assert!((1980.0..=2000.0 - 251f64.log2()).contains(&bits), "{bits}");
    // The sum over a run of zeros, an `L`, a run of one or more, and a closer.
    assert_eq!(on_01le(&"0".repeat(1000)).probability.exact().unwrap().decimal(8), "0.055555556");
}

#[test]
fn a_prior_that_floats_cannot_hold_is_exact_too() {
    let text = "format = 1\ninstructions = ['0', '1', 'L', 'E']\naddresses = [[3, 2, 1, 1]]";
    let options = Options { prior: Some(Prior::parse("skewed", text).unwrap()), ..Options::default() };
    // From `0` and `L0`.
    assert_eq!(exact(&explained("01le", "0", "", &options).probability), "24/49");
}

#[test]
fn impossible_strings_are_told_apart_from_unlikely_ones() {
    let query = |string, given| Query {
        string: parse_symbols(string).unwrap(),
        given: parse_symbols(given).unwrap(),
        explain: None,
    };
    let machine = Machine::built_in("01le").unwrap();
    let error = probability(&machine, &query("2", ""), &up_to(9)).unwrap_err();
    assert!(error.to_string().contains("2 cannot be printed"), "{error}");
    let text = "format = 1\ninstructions = ['0', '1', 'L', 'E']\naddresses = [[1, 0, 1, 1]]";
    let options = Options { prior: Some(Prior::parse("no ones", text).unwrap()), ..Options::default() };
    assert_eq!(exact(&probability(&machine, &query("1", ""), &options).unwrap().probability), "0");
    assert!(
        probability(&machine, &query("0", "1"), &options).unwrap_err().to_string().contains("given string")
    );
}

fn samples(machine: &str, count: u64, options: &Options) -> Vec<Sample> {
    let mut all = Vec::new();
    let take = |sample| {
        all.push(sample);
        true
    };
    sample(&Machine::built_in(machine).unwrap(), Sampling { count, seed: 5, max_steps: 3000 }, options, take)
        .unwrap();
    all
}

#[test]
fn sampled_frequencies_lie_within_the_bounds() {
    const COUNT: u64 = 200_000;
    for (machine, alphabet, longest) in [("01le", "01", 4), ("bf", "012", 3), ("int", "01245", 1)] {
        let samples = samples(machine, if machine == "01le" { COUNT / 4 } else { COUNT }, &up_to(0));
        for string in strings(alphabet, longest) {
            let symbols: Vec<_> = string.bytes().map(|digit| i128::from(digit - b'0')).collect();
            let share = |test: &dyn Fn(&Sample) -> bool| {
                samples.iter().filter(|sample| test(sample)).count() as f64 / samples.len() as f64
            };
            let estimate = explained(machine, &string, "", &up_to(19));
            let noise =
                |bounds: &Bounds| 4.0 * (bounds.lower.to_f64().max(1e-5) / samples.len() as f64).sqrt();
            let (starts, is) = (
                share(&|sample| sample.output.starts_with(&symbols)),
                share(&|sample| sample.output == symbols),
            );
            assert!(
                holds(&estimate.probability, starts, noise(&estimate.probability)),
                "{machine} {string}: {starts}"
            );
            let ends = estimate.ends.unwrap();
            assert!(holds(&ends, is, noise(&ends)), "{machine} {string} alone: {is}");
        }
    }
}

#[test]
fn samples_depend_on_the_seed_alone_and_run_as_they_say() {
    for machine in ["bf", "01le", "seq"] {
        let with = |threads, backend| Options {
            threads: NonZeroUsize::new(threads),
            backend,
            compile_after: 100,
            ..up_to(0)
        };
        let all = samples(machine, 3000, &with(1, Backend::Interpreter));
        assert_eq!(all[..2000], samples(machine, 2000, &with(3, Backend::Both)));
        // One that was cut short while it was drawn has not used up its steps.
        let whole = all
            .iter()
            .filter(|sample| sample.status == Status::Halted || sample.steps == 3000 && machine != "seq");
        assert!(whole.clone().count() > 1000);
        for Sample { program, output, status, steps } in whole {
            let options = RunOptions { max_steps: 3000, ..RunOptions::default() };
            let outcome = Program::parse(&Machine::built_in(machine).unwrap(), program)
                .unwrap()
                .run(&[], &options)
                .unwrap();
            let output: Vec<BigInt> = output.iter().map(|&value| value.into()).collect();
            assert_eq!(
                (outcome.output, outcome.status, outcome.steps),
                (output, *status, *steps),
                "{program}"
            );
        }
    }
}
