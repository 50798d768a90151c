//! Searches at the edges: odd machines, odd priors, and each way to end without an answer.

pub mod common;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use common::tasks::{answer, search, strict, table};
use levin_jit::{Cancel, Ending, Machine, Options, Prior, Program, Task};

fn int_with(instructions: &[&str]) -> Machine {
    Machine::built_in("int").unwrap().only(instructions).unwrap()
}

fn uniform(options: Options) -> Options {
    Options { prior: Some(Prior::uniform()), ..options }
}

fn noise() -> Task {
    table(3..9, |x| x.pow(11) % 10_007)
}

#[test]
fn a_search_says_why_it_ended() {
    let machine = Machine::built_in("int").unwrap().without(&["while", "times"]).unwrap();
    let ending = |options| search(&machine, &noise(), options).ending;
    let cancel = Cancel::default();
    cancel.cancel();
    assert_eq!(ending(strict(10)), Ending::PhaseLimit);
    assert_eq!(ending(Options { max_length: 3, ..strict(1000) }), Ending::Exhausted);
    assert_eq!(ending(Options { time: Some(Duration::from_millis(20)), ..strict(1000) }), Ending::TimeLimit);
    assert_eq!(ending(Options { cancel, ..strict(1000) }), Ending::Interrupted);
}

#[test]
fn the_time_limit_holds_under_an_enormous_floor() {
    let options = Options {
        min_steps: Some(u64::MAX),
        time: Some(Duration::from_millis(100)),
        ..uniform(strict(1000))
    };
    assert_eq!(
        search(&int_with(&["x", "1", "neg", "abs", "min", "add", "while", "end"]), &noise(), options).ending,
        Ending::TimeLimit
    );
}

#[test]
fn loops_that_lead_nowhere_do_not_fill_the_memory() {
    let ending = |instructions| {
        search(&int_with(instructions), &noise(), Options { memory: 0, ..uniform(strict(16_000)) }).ending
    };
    assert_eq!(ending(&["x", "times", "while"]), Ending::Exhausted);
    assert_eq!(ending(&["x", "times", "while", "end"]), Ending::MemoryLimit);
}

#[test]
fn a_search_is_not_exhausted_while_a_late_row_lacks_steps() {
    let task = table((1..60).chain([100_000]), |x| x * (x + 1) / 2);
    let found = answer(
        &int_with(&["x", "0", "i", "add", "times", "end"]),
        &task,
        Options { max_length: 6, ..uniform(strict(100)) },
    );
    assert_eq!(found.unwrap().0, "0 x times i add end");
}

#[test]
fn a_search_is_not_exhausted_before_its_shortcuts_have_run() {
    let options = Options { max_length: 1, strict: false, ..uniform(strict(100)) };
    assert_eq!(
        answer(&Machine::built_in("int").unwrap(), &table(0..5, |_| 1234), options).unwrap().0,
        "1234"
    );
}

#[test]
fn priors_may_make_an_instruction_impossible_or_all_but_free() {
    let machine = int_with(&["x", "neg", "add", "times", "end"]);
    for rows in
        ["[1, 0, 1, 1, 1]", "[1, 0, 0, 0, 0], [1, 0, 0, 0, 0], [0, 0, 0, 1, 0], [0, 1000000, 0, 0, 1]"]
    {
        let prior = Prior::parse(
            "p",
            &format!("format = 1\ninstructions = ['x', 'neg', 'add', 'times', 'end']\naddresses = [{rows}]"),
        );
        let options = Options { prior: Some(prior.unwrap()), max_length: 8, strict: false, ..strict(30) };
        assert_eq!(answer(&machine, &noise(), options), None);
    }
}

#[test]
fn a_loop_may_use_more_of_the_stack_than_lanes_hold() {
    let text = r#"
        format = 1
        word = "u32"
        search = { min_steps = 256 }
        [instructions]
        x = "-- input(0)"
        while = { stack = "a -- a", opens = "while a & 1" }
        fan = "a -- a a a a a a a 12345"
        fold = "a b c d e f g h -- a * 3 + (h - 12345) * 64 + 1 >> 1"
        half = "a -- a >> 1"
        inc = "a -- a + 1"
        neg = "a -- -a"
        end = { closes = true }
    "#;
    let machine = Machine::parse("deep", text).unwrap();
    let program = Program::parse(&machine, "x while fan inc inc inc inc fold end").unwrap();
    let result =
        |x: i64| i64::try_from(&program.run(&[x.into()], &Default::default()).unwrap().output[0]).unwrap();
    assert_eq!(
        answer(&machine, &table([3, 7, 9, 15, 20, 27, 31, 47, 63], result), strict(27)).unwrap().0,
        program.to_string()
    );
}

#[test]
fn once_the_time_is_up_held_back_rows_get_few_steps() {
    let factorial = Task::examples([([3], 6), ([4], 24), ([5], 120), ([6], 720)]);
    let held_back = Task::examples([([5], 120i64), ([15], 1_307_674_368_000)]);
    let checkpoint = Some(levin_jit::Checkpoint::default());
    let misses = |time| {
        let options = Options { time, checkpoint: checkpoint.clone(), strict: true, ..Options::default() };
        let report = search(&Machine::built_in("int").unwrap(), &factorial, options);
        // The grace is 10 ms.
        std::thread::sleep(Duration::from_millis(20));
        report.marks(&held_back).unwrap().unwrap().misses.iter().map(|miss| miss.row).collect::<Vec<_>>()
    };
    assert_eq!((misses(None), misses(Some(Duration::ZERO))), (vec![], vec![1]));
}

#[test]
fn a_search_stops_within_the_check_of_a_large_table() {
    let (cancel, calls) = (Cancel::default(), Arc::new(AtomicUsize::new(0)));
    let (flag, counter) = (cancel.clone(), calls.clone());
    let task = Task::inputs((0..50_000).map(|x| [x])).check_each(move |_, _, _| {
        if counter.fetch_add(1, Relaxed) == 5000 {
            flag.cancel();
        }
        true
    });
    let report = search(&Machine::built_in("int").unwrap(), &task, Options { cancel, ..strict(20) });
    assert_eq!(report.ending, Ending::Interrupted);
    assert!(report.solution.is_none() && calls.load(Relaxed) < 10_000, "{calls:?}");
}
