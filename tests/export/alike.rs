//! Emitted code gives what the machine gives, on random programs with awkward column names.

use fastrand::Rng;
use levin_jit::{Backend, BigInt, Language, Machine, Program, RunOptions, Status};

use crate::harness::{MAX_OUTPUT, call, execute, in_namespace};
use crate::machines::{built_in, custom};
use crate::programs::{random_program, random_value};

const PROGRAMS: usize = 200;
const COLUMNS: &str = "x|y|a|b|i|n|p|f|_|||in|int|min|max|type|self|Self|None|range|iter|next|new_a|print|\
    tape|inputs|sar|shl|opaque|pick|math|len|sum|gcd|prime|ipow|floor_div|llabs|assert|bool|NULL|INT64_MIN|uint8_t|int64_t|__LINE__|a__b|\
    Total Cost ($)|größe|e\u{301}|İ|数|ｘ|x²|2nd|x_2|in_|\"'|*/ oops /*|a\nb|\\|x): pass\nimport os #|\u{202e}\0";

#[test]
fn int_runs_alike() {
    let long = format!("x{}", " 1 add 1 xor".repeat(300));
    let edges = ["1 30 times i mul end", "-9223372036854775808 x 0 mul 1 sub mod", "1 100 shl x add", &long];
    runs_alike(&built_in("int"), &edges);
}

#[test]
fn seq_runs_alike() {
    let source = format!("{}bits = 'a -- bits(a)'", Machine::built_in_source("seq").unwrap());
    let edges = [
        "x 0 mul 66 add 33 binomial",
        "x 0 mul 4294967295 add 2 binomial",
        "x 0 mul 1 sub 9223372036854775807 pow",
        "x 0 mul 3 add 39 pow",
        "x 0 mul 1 sub -9223372036854775808 gcd -9223372036854775808 x 0 mul 1 sub gcd add",
        "x 0 mul 9223372036854775807 add sqrt",
        "x 0 mul -9223372036854775808 add bits",
        "x 0 mul 50 times i sigma add i totient add i divisors add end",
        "x 0 mul 40 times i prime add i is_prime add end",
        "0 5 times i 2 sub ago xor end",
    ];
    runs_alike(&Machine::parse("seq", &source).unwrap(), &edges);
}

#[test]
fn bits32_runs_alike() {
    runs_alike(&built_in("bits32"), &["x 0 lt", "x x eq", "x y y sub div", "x y lt not"]);
}

#[test]
fn bits64_runs_alike() {
    runs_alike(&built_in("bits64"), &["x y lt 40 shl", "x 1 2 select neg", "0xFFFFFFFF x y lt add"]);
}

#[test]
fn bf_runs_alike() {
    runs_alike(&built_in("bf"), &["", "+[.+]", ",[.,]", &format!("{}.", "+".repeat(700))]);
}

#[test]
fn zero_one_loop_end_runs_alike() {
    runs_alike(&built_in("01le"), &["L10E", "1E0", "E", "1LE"]);
}

#[test]
fn custom_machines_that_return_run_alike() {
    runs_alike(&custom("i64", false), &["9223372036854775807 times i stop drop end 0"]);
    runs_alike(&custom("u8", false), &["0 255 times i xor 3 mul end", "0 x 255 or times i add end"]);
}

#[test]
fn a_custom_machine_that_prints_runs_alike() {
    runs_alike(
        &custom("u16", true),
        &[
            "x 65535 or dup mul",
            "left load",
            "x not 3 eq",
            "x y both not",
            "x 65535 xor y lt",
            "65535 x sub 0 eq",
            "x neg 1 sub y eq",
        ],
    );
}

/// A program, its column names, and arguments with the output that they must give.
struct Subject {
    program: Program,
    columns: Vec<String>,
    runs: Vec<Run>,
}

struct Run {
    arguments: Vec<BigInt>,
    output: Vec<BigInt>,
    /// Whether it needs more than 64 bits, which only Python has.
    is_big: bool,
}

fn runs_alike(machine: &Machine, edge_cases: &[&str]) {
    let rng = &mut Rng::with_seed(machine.word().bits().into());
    let mut texts: Vec<_> = edge_cases.iter().map(ToString::to_string).collect();
    texts.extend((0..PROGRAMS).map(|_| random_program(machine, rng)));
    let subjects: Vec<_> =
        texts.iter().map(|text| subject(Program::parse(machine, text).unwrap(), rng)).collect();
    assert!(subjects.iter().filter(|subject| !subject.runs.is_empty()).count() > PROGRAMS / 3);
    for language in [Language::Python, Language::Rust, Language::C] {
        let applies = |run: &&Run| language == Language::Python || !run.is_big;
        let (mut definitions, mut calls) = (String::new(), String::new());
        for (number, subject) in subjects.iter().enumerate() {
            let code = subject.program.emit(language, &subject.columns);
            definitions += &in_namespace(language, number, &code);
            calls.extend(
                subject
                    .runs
                    .iter()
                    .filter(applies)
                    .map(|run| call(language, machine, number, &run.arguments)),
            );
        }
        let printed = execute(language, machine.word(), &definitions, &calls);
        let mut lines = printed.lines();
        for Subject { program, columns, runs } in &subjects {
            for Run { arguments, output, .. } in runs.iter().filter(applies) {
                let expected: String = output.iter().map(|value| format!("{value} ")).collect();
                let code = || program.emit(language, columns);
                assert_eq!(lines.next(), Some(&*expected), "`{program}` on {arguments:?}:\n{}", code());
            }
        }
    }
}

fn subject(program: Program, rng: &mut Rng) -> Subject {
    let pool: Vec<_> = COLUMNS.split('|').collect();
    let columns: Vec<_> = (0..rng.usize(..5)).map(|_| rng.choice(&pool).unwrap().to_string()).collect();
    assert!(!program.readable(&columns).ends_with('\n'));
    let word = program.machine().word();
    let options = RunOptions { backend: Backend::Interpreter, max_steps: 2000, ..RunOptions::default() };
    let runs = (0..6).filter_map(|_| {
        let inputs = columns.len().max(program.inputs());
        let arguments: Vec<_> = (0..inputs).map(|_| random_value(word, rng)).collect();
        let mut outcome = program.run(&arguments, &options).unwrap();
        let is_big = outcome.status == Status::Fault && word.is_signed();
        if is_big {
            outcome = program.run_big(&arguments, &options).unwrap();
        }
        let is_known = outcome.status == Status::Halted || outcome.output.len() >= MAX_OUTPUT;
        outcome.output.truncate(MAX_OUTPUT);
        // Python refuses to print much longer numbers.
        let is_printable = outcome.output.iter().all(|value| value.bits() < 10_000);
        (is_known && is_printable).then_some(Run { arguments, output: outcome.output, is_big })
    });
    Subject { runs: runs.collect(), program, columns }
}
