//! What searches find, through the library.

pub mod common;

use std::num::NonZeroUsize;

use common::tasks::{answer, search, strict, table};
use fastrand::Rng;
use levin_jit::{Backend, BigInt, Ending, Machine, Options, Prior, Search, Task};

fn machine(name: &str) -> Machine {
    Machine::built_in(name).unwrap()
}

/// Shortcuts on, and no limit but the phase.
fn eager(max_phase: u32) -> Options {
    Options { strict: false, ..strict(max_phase) }
}

/// Learns a function of some inputs from rows drawn from a range, and checks it on unseen ones.
#[track_caller]
fn learns<const N: usize>(name: &str, range: std::ops::Range<i64>, function: impl Fn([i64; N]) -> i64) {
    let mut rng = Rng::with_seed(3);
    let mut row = || {
        let inputs = [(); N].map(|()| rng.i64(range.clone()));
        (inputs, function(inputs))
    };
    let report = search(&machine(name), &Task::examples((0..30).map(|_| row())), eager(25));
    let solution = report.solution.expect("the function is within reach");
    for (inputs, output) in (0..100).map(|_| row()) {
        let outcome = solution.program.run(&inputs.map(BigInt::from), &Default::default()).unwrap();
        assert_eq!(outcome.output, [output.into()], "{} on {inputs:?}", solution.program);
    }
    assert!(solution.support() > 0.0 && !solution.first_in_order, "{solution:?}");
}

#[test]
fn constants_are_solved_for() {
    learns("int", -5000..5000, |[x]| (x * 254).div_euclid(100) - 17);
    learns("int", 0..100_000, |[x]| (x + 500) % 977);
    learns("int", -50..50, |[x]| 7 * x * x + 13 * x + 5);
    learns("int", 0..60, |[h, m, s]| 3600 * h + 60 * m + s);
    learns("int", 1..500, |[x, y]| 31 * (x % y) - 17 * (x & y) + 5 * y);
    learns("int", 0..256, |[r, g, b]| (77 * r + 150 * g + 29 * b) >> 8);
    learns("int", 0..40_000, |[x]| (x - 12_500).max(0) / 5);
    learns("int", 0..256, |[x, y, z]| x + ((y - x) * z).div_euclid(100));
    learns("bits32", 0..1 << 32, |[x]| i64::from((x as u32).swap_bytes()));
    learns("bits32", 0..1 << 32, |[x]| (x * 1_664_525 + 1_013_904_223) & 0xFFFF_FFFF);
    learns("bits32", 0..1 << 32, |[x]| (x >> 3) ^ 0x5EED_1234);
}

#[test]
fn tests_of_one_value_are_solved_for() {
    let tests: [fn(i64) -> bool; 3] = [|x| x % 37 == 0, |x| x * x >= 250_000, |x| x < 365];
    for test in tests {
        let (yes, no): (Vec<_>, Vec<_>) = (0..2000).partition(|&x| test(x));
        let spread = |all: Vec<i64>| {
            [all.iter().step_by(all.len() / 50).copied().collect(), vec![all[all.len() - 1]]].concat()
        };
        let task = table([spread(yes), spread(no)].concat(), |x| test(x).into());
        let program = search(&machine("int"), &task, eager(22)).solution.unwrap().program;
        let is_right =
            |x: i64| program.run(&[x.into()], &Default::default()).unwrap().output == [test(x).into()];
        assert!((0..2000).all(is_right), "{program}");
    }
}

#[test]
fn halves_meet_in_the_middle() {
    learns("bits32", 0..1 << 32, |[x, y]| (x + y + 1) / 2);
    learns("int", 1..500, |[x, y, z]| (x ^ y) * z - x % z);
}

#[test]
fn parts_are_united() {
    learns("int", -500..500, |[x, y, z]| x.max(y).min(z).max(x.min(y)));
    learns("int", 1..1000, |[x, y]| if x % 3 == 0 { x * y } else { x - y });
}

#[test]
fn recurrences_are_solved_for() {
    let linear = |starts: &'static [i64], weights: &'static [i64]| {
        move |terms: &[i64]| {
            starts
                .get(terms.len())
                .copied()
                .unwrap_or_else(|| terms.iter().rev().zip(weights).map(|(term, weight)| term * weight).sum())
        }
    };
    let motzkin = |terms: &[i64]| match (terms.len() as i64, terms) {
        (n, [.., older, old]) => ((2 * n + 1) * old + (3 * n - 3) * older) / (n + 2),
        _ => 1,
    };
    type Rule<'a> = &'a dyn Fn(&[i64]) -> i64;
    let rules: [Rule; 3] = [&linear(&[5, 7], &[3, -4]), &linear(&[3, 0, 2], &[2, -1, 3]), &motzkin];
    for rule in rules {
        let terms = (0..26).fold(Vec::new(), |terms, _| [terms.clone(), vec![rule(&terms)]].concat());
        let program = search(&machine("int"), &table(0..20, |x| terms[x as usize]), eager(22))
            .solution
            .unwrap()
            .program;
        assert_eq!(
            program.run(&[25.into()], &Default::default()).unwrap().output,
            [terms[25].into()],
            "{program}"
        );
    }
}

#[test]
fn shortcuts_give_the_same_answer_on_any_backend_threads_and_order() {
    let function = |x: i64| if x % 2 == 1 { 3 * x + 1 } else { x / 2 };
    let expected = answer(&machine("int"), &table((1..30).map(|x| x * 37), function), eager(25));
    assert!(expected.is_some());
    for (backend, threads) in [(Backend::Interpreter, 1), (Backend::Both, 4)] {
        let options = Options { backend, threads: NonZeroUsize::new(threads), ..eager(25) };
        assert_eq!(
            answer(&machine("int"), &table((1..30).rev().map(|x| x * 37), function), options),
            expected
        );
    }
}

#[test]
fn noise_does_not_pay_for_a_program() {
    let mut rng = Rng::with_seed(5);
    for (rows, outputs) in [(6, 1000), (12, 20), (60, 2)] {
        let task = Task::examples((10..10 + rows).map(|x| ([x], rng.i64(0..outputs))));
        let report = search(&machine("int"), &task, eager(22));
        assert_eq!((report.ending, report.phase), (Ending::PhaseLimit, 22), "{:?}", report.solution);
    }
}

#[test]
fn support_is_weak_on_too_few_rows() {
    let support =
        |rows| search(&machine("int"), &table(1..=rows, |x| 1 << x), eager(22)).solution.unwrap().support();
    assert!(support(3) < 10.0 && support(16) > 40.0, "{} {}", support(3), support(16));
}

#[test]
fn rows_beyond_64_bits_are_checked() {
    let factorial = |x: u32| (1..=x).map(BigInt::from).product::<BigInt>();
    let rows = |last: BigInt| {
        Task::examples((0..30).map(|x| ([x.into()], factorial(x))).chain([([30.into()], last)]))
    };
    assert_eq!(answer(&machine("int"), &rows(factorial(30)), eager(14)).unwrap().0, "1 x times i mul end");
    assert_eq!(answer(&machine("int"), &rows(factorial(30) + 1), eager(14)), None);
}

#[test]
fn rows_that_walks_do_not_carry_still_count() {
    // The two agree on all but the largest input, which comes last in the order of cases.
    let task = table((0..200).chain([5000]), |x| x & 1023);
    let program = search(&machine("int").with_constants(&[1023.into()]).unwrap(), &task, strict(24))
        .solution
        .unwrap()
        .program;
    assert_eq!(program.run(&[5000.into()], &Default::default()).unwrap().output, [904.into()]);
}

#[test]
fn outputs_are_printed_whole_or_as_a_prefix() {
    let found = |name, task| answer(&machine(name), &task, strict(400)).unwrap().0;
    assert_eq!(found("bf", Task::output([1, 2, 4])), "+.+.++.");
    assert_eq!(found("bf", Task::prefix([1, 2, 3, 4, 5, 6])), "+[.+]");
    assert_eq!(found("01le", Task::prefix([1, 1, 1, 0, 0, 0, 0, 0])), "111L0L");
    let long: Vec<u8> = (0..150u32).map(|n| (n.count_ones() % 2) as u8).collect();
    assert_eq!(found("01le", Task::output(long.clone())), long.iter().map(u8::to_string).collect::<String>());
}

#[test]
fn compiling_every_candidate_finds_the_same() {
    let task = table(0..8, |x| x * x + 1);
    let expected = answer(&machine("int"), &task, strict(20));
    assert!(expected.is_some());
    assert_eq!(answer(&machine("int"), &task, Options { compile_after: 0, ..strict(20) }), expected);
}

#[test]
fn a_prior_decides_between_programs() {
    let small = machine("int").only(&["x", "2", "add", "mul"]).unwrap();
    let favouring = |row: &str| {
        let text = format!(
            "format = 1\ninstructions = ['x', '2', 'add', 'mul']\naddresses = [[1, 0, 0, 0], {row}, [0, 0, 0.5, 0.5]]"
        );
        answer(
            &small,
            &table(0..6, |x| 2 * x),
            Options { prior: Some(Prior::parse("p", &text).unwrap()), ..strict(20) },
        )
        .unwrap()
        .0
    };
    assert_eq!(favouring("[0.9, 0.1, 0, 0]"), "x x add");
    assert_eq!(favouring("[0.1, 0.9, 0, 0]"), "x 2 mul");
}

#[test]
fn wrong_priors_are_refused_with_their_place() {
    let error = |body: &str| {
        let prior = Prior::parse("p.toml", &format!("format = 1\ninstructions = ['x', 'add']\n{body}"));
        let search = prior.and_then(|prior| {
            Search::new(&machine("int"), &table(0..3, |x| x), Options { prior: Some(prior), ..strict(5) })
        });
        search.err().unwrap().to_string()
    };
    assert_eq!(
        error("addresses = [\n[1, 2],\n[1]]"),
        "p.toml, line 5: this row has 1 numbers for 2 instructions"
    );
    assert!(error("addresses = [[1, -2]]").starts_with("p.toml, line 3: -2.0 is not a weight"));
    assert_eq!(error("addresses = [[0, 0]]"), "p.toml, line 3: every weight in this row is zero");
    assert!(
        error("[contexts]\n'*' = [1, 1]\nsoon = [1, 1]")
            .starts_with("p.toml, line 5: `soon` is not a context")
    );
    assert!(
        error("addresses = [[1, 1]]")
            .starts_with("p.toml: it has no column for `sub`, an instruction of `int`")
    );
}
