//! The number-theoretic functions: known values, the edges of their domains, and searches that need them.

pub mod common;

use common::model::FUNCTIONS;
use common::tasks::{answer, strict, table};
use common::{BACKENDS, functions, options};
use fastrand::Rng;
use levin_jit::{Backend, BigInt, Machine, Options, Outcome, Prior, Program, Status};

/// `seq`, with a word for the one function that it has none for.
fn machine() -> Machine {
    let source = format!("{}bits = 'a -- bits(a)'", Machine::built_in_source("seq").unwrap());
    Machine::parse("seq", &source).unwrap()
}

fn result(outcome: Outcome) -> Option<BigInt> {
    assert!(matches!(outcome.status, Status::Halted | Status::Fault));
    outcome.output.into_iter().next()
}

fn on_big_integers(text: &str) -> Option<BigInt> {
    let program = Program::parse(&machine(), text).unwrap();
    result(program.run_big(&[], &options(Backend::Interpreter, u64::MAX)).unwrap())
}

#[test]
fn values_and_faults_are_the_known_ones() {
    let machine = machine();
    let known: [(&str, &[i64], Option<i64>); _] = [
        ("pow", &[0, 0], Some(1)),
        ("pow", &[-3, 39], Some(-4_052_555_153_018_976_267)),
        ("pow", &[-1, i64::MAX], Some(-1)),
        ("pow", &[0, i64::MAX], Some(0)),
        ("pow", &[1, -1], None),
        ("pow", &[2, i64::MAX], None),
        ("gcd", &[0, 0], Some(0)),
        ("gcd", &[-12, -18], Some(6)),
        ("gcd", &[i64::MIN, 24], Some(8)),
        ("binomial", &[66, 33], Some(7_219_428_434_016_265_740)),
        ("binomial", &[i64::MAX, i64::MAX - 1], Some(i64::MAX)),
        ("binomial", &[5, 6], Some(0)),
        ("binomial", &[5, i64::MIN], Some(0)),
        ("binomial", &[-1, 0], None),
        ("binomial", &[i64::MAX, 1 << 40], None),
        ("sqrt", &[i64::MAX], Some(3_037_000_499)),
        ("sqrt", &[-1], None),
        ("bits", &[0], Some(0)),
        ("bits", &[i64::MIN], Some(64)),
        ("prime", &[0], None),
        ("prime", &[1], Some(2)),
        ("prime", &[10_000], Some(104_729)),
        ("prime", &[82_025], Some(1_048_573)),
        ("prime", &[82_026], None),
        ("is_prime", &[-7], Some(0)),
        ("is_prime", &[4093 * 4093], Some(0)),
        ("is_prime", &[(1 << 24) - 3], Some(1)),
        ("is_prime", &[1 << 24], None),
        ("divisors", &[0], None),
        ("divisors", &[14_414_400], Some(504)),
        ("divisors", &[1 << 24], None),
        ("sigma", &[-1], None),
        ("sigma", &[8128], Some(2 * 8128)),
        ("totient", &[1], Some(1)),
        ("totient", &[10_000_000], Some(4_000_000)),
    ];
    for (name, operands, expected) in known {
        let text = format!("{} {name}", ["x", "x y"][operands.len() - 1]);
        let program = Program::parse(&machine, &text).unwrap();
        let arguments: Vec<BigInt> = operands.iter().map(|&operand| operand.into()).collect();
        let on_words = BACKENDS.map(|backend| program.run(&arguments, &options(backend, u64::MAX)));
        let on_big = program.run_big(&arguments, &options(Backend::Interpreter, u64::MAX));
        for outcome in on_words.into_iter().chain([on_big]) {
            assert_eq!(result(outcome.unwrap()), expected.map(BigInt::from), "{name} of {operands:?}");
        }
    }
}

#[test]
fn factoring_is_right_on_both_sides_of_its_table() {
    let (machine, mut rng) = (machine(), Rng::with_seed(1));
    let around = |edge: i128| edge - 100..edge + 100;
    let scattered = (0..1000).map(|_| rng.i128(0..1 << 24) >> rng.u8(..8));
    let numbers: Vec<_> =
        [0, 1021 * 1021, 1 << 20, 1 << 24].into_iter().flat_map(around).chain(scattered).collect();
    for (name, _) in FUNCTIONS.into_iter().filter(|&(name, operands)| operands == 1 && name != "prime") {
        let program = Program::parse(&machine, &format!("x {name}")).unwrap();
        for &n in &numbers {
            let outcome = program.run(&[n.into()], &options(Backend::Interpreter, u64::MAX)).unwrap();
            assert_eq!(result(outcome), functions::apply(name, n, 0).map(BigInt::from), "{name} of {n}");
        }
    }
}

#[test]
fn big_integers_reach_the_size_cap() {
    let power = |exponent: u32| Some(BigInt::from(1) << exponent);
    for (text, expected) in [
        ("2 16383 pow", power(16_383)),
        ("2 16384 pow", None),
        ("3 10338 pow", None),
        ("2 2 100 pow pow", None),
        ("-1 2 100 pow pow", power(0)),
        ("-2 63 pow neg", power(63)),
        ("6 200 pow 10 100 pow neg gcd", power(100)),
        ("0 2 100 pow neg gcd", power(100)),
        ("100 50 binomial", "100891344545564193334812497256".parse().ok()),
        ("2 100 pow dup 1 sub binomial", power(100)),
        ("2 100 pow 2 99 pow binomial", None),
        ("2 16000 pow 16000 binomial", None),
        ("16400 8200 binomial", None),
        ("2 1000 pow sqrt", power(500)),
        ("2 1023 pow neg bits", power(10)),
        ("2 100 pow neg is_prime", Some(0.into())),
        ("2 100 pow is_prime", None),
        ("2 64 pow 1 add prime", None),
        ("2 64 pow 1 add sigma", None),
        ("2 64 pow ago", Some(0.into())),
    ] {
        assert_eq!(on_big_integers(text), expected, "{text}");
    }
}

#[test]
fn the_plainest_sequences_come_in_early_phases() {
    let seq = Machine::built_in("seq").unwrap();
    for (text, name, base) in
        [("x prime", "prime", None), ("x divisors", "divisors", None), ("2 x pow", "pow", Some(2))]
    {
        let term = |n: i64| functions::apply(name, base.unwrap_or(n).into(), n.into()).unwrap() as i64;
        assert_eq!(answer(&seq, &table(1..20, term), strict(14)).unwrap().0, text);
    }
}

#[test]
fn no_search_computes_the_number_of_an_input() {
    let machine = Machine::built_in("seq").unwrap().only(&["x", "ago"]).unwrap();
    let task = levin_jit::Task::examples([([1, 5], 5), ([1, 7], 7), ([2, 9], 0)]);
    assert_eq!(answer(&machine, &task, Options { prior: Some(Prior::uniform()), ..strict(12) }), None);
}
