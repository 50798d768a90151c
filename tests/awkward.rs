//! The tables that people really bring: magic constants, typos, too few rows, and only large ones.

pub mod common;

use std::num::NonZeroUsize;

use common::tasks::{answer, search, table};
use levin_jit::{Backend, BigInt, Ending, Machine, Options, Report, Search, Solution, Table, Task};

fn int() -> Machine {
    Machine::built_in("int").unwrap()
}

fn parsed(text: &str) -> Task {
    Task::try_from(&Table::parse(text).unwrap()).unwrap()
}

fn up_to(max_phase: u32) -> Options {
    Options { max_phase, time: None, ..Options::default() }
}

/// The answer, which must be right on every row.
fn solved(machine: &Machine, task: &Task, options: Options) -> Solution {
    let solution = search(machine, task, options).solution.unwrap();
    assert_eq!(task.marks(&solution.program).unwrap().misses, [], "{}", solution.program);
    solution
}

fn noise(seed: u64, rows: usize, outputs: i64) -> Task {
    let mut rng = fastrand::Rng::with_seed(seed);
    Task::examples((0..rows as i64).map(|row| ([10_000 + 500 * row + rng.i64(0..500)], rng.i64(0..outputs))))
}

#[test]
fn a_whole_domain_gets_a_magic_constant() {
    for text in [include_str!("../examples/months.csv"), include_str!("../examples/weekdays.csv")] {
        assert!(solved(&int(), &parsed(text).whole_domain(), up_to(22)).bits < 100.0);
        assert!(search(&int(), &parsed(text), up_to(22)).solution.is_none());
    }
    let grid = Task::examples((0..30).map(|cell| ([cell / 5 - 2, cell % 5], cell * 7919 % 101 % 4 - 1)));
    for (machine, task) in [("int", noise(1, 18, 8)), ("bits32", noise(2, 14, 4)), ("int", grid)] {
        assert!(
            solved(&Machine::built_in(machine).unwrap(), &task.whole_domain(), up_to(24)).program.length()
                <= 20
        );
    }
}

#[test]
fn a_whole_domain_always_has_an_answer() {
    let extremes = Task::examples([([3], i64::MAX), ([4], i64::MIN), ([9], 77), ([10], i64::MIN + 5)]);
    for task in [noise(3, 60, 2), extremes] {
        solved(&int(), &task.whole_domain(), up_to(16));
    }
}

#[test]
fn a_perfect_hash_is_found() {
    let keys = Task::inputs(
        [18_611, 75_606, 9271, 34_432, 16_455, 65_937, 59_915, 62_898, 86_405, 50_756, 28_519, 13_302]
            .map(|key| [key]),
    );
    let task = keys.distinct().check("out >= 0 && out < 16");
    for task in [task.clone(), task.template("x * ? >> ? & 15")] {
        let mut outputs = task.outputs(&solved(&int(), &task, up_to(24)).program);
        outputs.sort();
        assert!(outputs.is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn a_template_gets_its_shortest_constants_whatever_the_backend_and_threads() {
    let weekdays = parsed(include_str!("../examples/weekdays.csv"));
    let cases = [
        ("int", weekdays.template("key * ? >> ? & 7"), "x 202253 mul 16 shr 7 and"),
        ("int", table(-3..9, |x| x * -37 + 1021).template("x * ? + ?"), "x -37 mul 1021 add"),
        // Most divisors fault or are wrong, and a large factor overflows.
        (
            "int",
            table(1..20, |x| 5000 / (x + 3) % 17).template("?[4000..5999] / (x + ?) % 17"),
            "5000 x 3 add div 17 mod",
        ),
        ("int", table(1..9, |x| x << 59).template("x * (1 << ?)"), "x 1 59 shl mul"),
        (
            "int",
            table(0..20, |x| if x != 7 { x } else { 99 }).template("x != ? ? x : ?"),
            "x 7 eq 0 eq x 99 select",
        ),
        ("bits32", table(1..9, |x| x * 0x1_0003 % (1 << 32)).template("x * ?"), "x 65539 mul"),
    ];
    for (machine, task, expected) in cases {
        for (backend, threads) in [(Backend::Interpreter, 1), (Backend::Both, 3)] {
            let options =
                Options { backend, threads: NonZeroUsize::new(threads), compile_after: 1000, ..up_to(30) };
            assert_eq!(answer(&Machine::built_in(machine).unwrap(), &task, options).unwrap().0, expected);
        }
    }
    let hopeless = table(1..9, |x| x * x).template("x * ?[-50..50] + ?[0..9]");
    let report = search(&int(), &hopeless, up_to(30));
    assert_eq!((report.ending, report.candidates), (Ending::Exhausted, 1010));
}

#[test]
fn mistakes_in_templates_are_named() {
    let mistakes = [
        ("x * 3", "1 to 8 holes"),
        ("x * ?[9..1]", "is empty"),
        ("y * ?", "unknown name `y`"),
        ("x * ?[1..", "ends too soon"),
        ("gcd(x, ?)", "lacks an instruction"),
    ];
    for (template, cause) in mistakes {
        let error =
            Search::new(&int(), &table(1..9, |x| x).template(template), Options::default()).err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

fn near_miss(report: Report) -> (String, Vec<(usize, BigInt)>) {
    let near = report.near_miss.unwrap();
    (
        near.program.to_string(),
        near.misses.into_iter().map(|miss| (miss.row, miss.computed.unwrap())).collect(),
    )
}

#[test]
fn a_simpler_near_miss_is_shown_beside_the_exact_answer() {
    let report = search(&int(), &table(1..=20, |x| x * x + x / 20), up_to(24));
    assert!(report.solution.as_ref().unwrap().bits > report.near_miss.as_ref().unwrap().bits);
    assert_eq!(near_miss(report), ("x x mul".into(), vec![(19, 400.into())]));
    assert!(search(&int(), &table(1..=20, |x| x * x + x / 3), up_to(24)).near_miss.is_none());
    assert!(search(&int(), &noise(4, 12, 100), up_to(22)).near_miss.is_none());
}

#[test]
fn any_row_may_be_the_wrong_one() {
    let factorial = |x: i64| (1..=x).product::<i64>();
    for wrong in 0..10 {
        let report =
            search(&int(), &table(0..10, |x| factorial(x) + i64::from(x == wrong) * 4321), up_to(21));
        assert_eq!(
            near_miss(report),
            ("1 x times i mul end".into(), vec![(wrong as usize, factorial(wrong).into())])
        );
    }
    let task = table(1..=20, |x| 7 * x * x + 13 * x + 5 + i64::from(x == 3) * 90 + i64::from(x == 11));
    let report = search(&int(), &task, up_to(18));
    assert_eq!((report.ending, report.solution.is_none()), (Ending::PhaseLimit, true));
    assert_eq!(near_miss(report).1, [(2, 107.into()), (10, 995.into())]);
}

#[test]
fn rivals_fit_every_row_and_differ_where_they_say() {
    let parity = Task::examples([3, 5, 7, 11, 13, 4, 6, 8, 10, 12].map(|x| ([x], x % 2)));
    for (task, count, rivals) in
        [(table(1..4, |x| 1 << x), 5, 4), (parity, 1, 1), (table(1..30, |x| x * x), 1, 0)]
    {
        let report = search(&int(), &task, Options { count: NonZeroUsize::new(count).unwrap(), ..up_to(24) });
        let (answer, probes) = (report.solution.unwrap().program, Task::inputs((1..48).map(|x| [x])));
        assert_eq!(report.rivals.len(), rivals);
        let mut behaviours = vec![probes.outputs(&answer)];
        for rival in report.rivals {
            let (program, there) = (rival.solution.program, Task::inputs([rival.inputs]));
            assert_eq!(task.marks(&program).unwrap().misses, []);
            assert_eq!(
                [there.outputs(&answer), there.outputs(&program)].concat(),
                rival.outputs.clone().map(Some)
            );
            assert!(rival.outputs[0] != rival.outputs[1] && !behaviours.contains(&probes.outputs(&program)));
            behaviours.push(probes.outputs(&program));
        }
    }
}

#[test]
fn a_constant_is_a_literal() {
    assert_eq!(solved(&int(), &table(1..7, |_| 1234), up_to(24)).program.to_string(), "1234");
}

#[test]
fn large_inputs_get_the_steps_that_they_need() {
    let divisors = |x: i64| (1..=x).filter(|divisor| x % divisor == 0).count() as i64;
    let program = solved(&int(), &table(1000..1024, divisors), up_to(26)).program;
    assert_eq!(table(1..200, divisors).marks(&program).unwrap().misses, []);
}
