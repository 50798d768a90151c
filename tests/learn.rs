//! Priors that learn, and mining collections of sequences.

pub mod common;

use std::io::Write;

use common::tasks::{search, strict, table};
use levin_jit::{
    Adaptation, BigInt, Collection, Ending, Machine, Match, Options, Prior, RunOptions, Search, Task, learn,
    mine,
};

fn uniform(max_phase: u32) -> Options {
    Options { prior: Some(Prior::uniform()), ..strict(max_phase) }
}

fn rows(prior: &Prior) -> Vec<Vec<f64>> {
    let text = prior.to_string();
    let rows = text.lines().filter_map(|line| {
        line.split_once('[')?.1.split(']').next()?.split(',').map(|weight| weight.parse().ok()).collect()
    });
    rows.map(|row: Vec<f64>| row.iter().map(|weight| weight / row.iter().sum::<f64>()).collect()).collect()
}

#[test]
fn the_address_rule_moves_each_probability_by_its_rate() {
    let (machine, tasks) = (Machine::built_in("01le").unwrap(), [Task::output([1, 0]), Task::output([1])]);
    let learned = learn(&machine, &tasks, Adaptation::Addresses { rate: 0.2 }, &uniform(20)).unwrap();
    assert_eq!(learned.tasks.iter().map(|attempt| attempt.rank).collect::<Vec<_>>(), [Some(1), Some(0)]);
    let expected = [[0.16, 0.52, 0.16, 0.16], [0.4, 0.2, 0.2, 0.2], [0.25; 4]];
    assert_eq!(rows(&learned.prior).len(), 3);
    for (share, expected) in rows(&learned.prior).concat().iter().zip(expected.concat()) {
        assert!((share - expected).abs() < 1e-3, "{}", learned.prior);
    }
}

#[test]
fn no_probability_reaches_zero() {
    let (machine, tasks) = (Machine::built_in("01le").unwrap(), vec![Task::output([1, 1]); 200]);
    for adaptation in [Adaptation::Addresses { rate: 0.9 }, Adaptation::Contexts] {
        let prior = learn(&machine, &tasks, adaptation, &uniform(20)).unwrap().prior;
        assert!(rows(&prior).concat().iter().all(|&share| share > 0.0), "{prior}");
        assert!(
            search(&machine, &Task::output([0, 0]), Options { prior: Some(prior), ..strict(40) })
                .solution
                .is_some()
        );
    }
}

#[test]
fn easy_tasks_bring_a_hard_one_within_reach() {
    let (machine, sum) = (Machine::built_in("int").unwrap(), |term: fn(i64) -> i64| {
        table(0..12, move |n| (1..=n).map(term).sum())
    });
    let hard = sum(|i| i * i % 7 + i / 3);
    let easy = [
        table(0..12, |n| (1..=n).product()),
        sum(|i| i * i),
        sum(|i| i % 7),
        sum(|i| i / 3),
        sum(|i| i * i % 3),
        sum(|i| i * i / 3 + i),
    ];
    let learned = learn(&machine, &easy, Adaptation::Contexts, &uniform(48)).unwrap();
    assert_eq!(learned.effort.ending, Ending::Found);
    // The file holds all that was learned.
    let prior = Prior::parse("learned", &learned.prior.to_string()).unwrap();
    let report = search(&machine, &hard, Options { prior: Some(prior), ..strict(40) });
    assert!(report.solution.unwrap().program.length() >= 12 && report.candidates < 1 << 28);
}

#[test]
fn a_prior_is_refused_by_another_machine() {
    let (task, [bits32, bits64]) =
        (table(1..9, |x| x + x), ["bits32", "bits64"].map(|name| Machine::built_in(name).unwrap()));
    let prior =
        Some(learn(&bits32, std::slice::from_ref(&task), Adaptation::Contexts, &strict(20)).unwrap().prior);
    let error = Search::new(&bits64, &task, Options { prior, ..Options::default() }).err().unwrap();
    assert!(error.to_string().contains("made for the machine `bits32`, and not `bits64`"), "{error}");
    assert!(learn(&bits32, &[task], Adaptation::Addresses { rate: 1.0 }, &strict(20)).is_err());
}

fn mined(text: &str, options: &Options) -> Vec<Match> {
    let (collection, mut all) = (Collection::read(text.into()).unwrap(), Vec::new());
    let take = |found| {
        all.push(found);
        true
    };
    mine(&Machine::built_in("seq").unwrap(), &collection, options, take).unwrap();
    for Match { sequence, program, offset, .. } in &all {
        for (term, index) in collection.terms(*sequence).zip(*offset..) {
            assert_eq!(
                program.run_big(&[index.into()], &RunOptions::default()).unwrap().output,
                [term],
                "{program}"
            );
        }
    }
    all.sort_by_key(|found| found.sequence);
    all
}

fn line<T: ToString>(name: &str, terms: impl Iterator<Item = T>) -> String {
    format!("{name} ,{},\n", terms.map(|term| term.to_string()).collect::<Vec<_>>().join(","))
}

#[test]
fn a_match_gives_every_term_and_is_paid_for() {
    let powers = |last_is_off: u8| {
        (0..60u32).map(move |n| BigInt::from(7).pow(n) + n + u8::from(n == 59) * last_is_off)
    };
    let text = [
        line("exact", (1..30).map(|n: i64| n * n * n)),
        line("scaled", (0..30).map(|n: i64| 1000 - 37 * (n * n / 3))),
        line("short", (0..12).map(|n| 5i64.pow(n))),
        line("big", powers(0)),
        line("wrong_at_the_end", powers(1)),
        line("nearly_constant", (0..20).map(|n| n / 15)),
        line("too_few", 1..4),
        "empty ,\n".into(),
    ];
    let found = mined(&text.concat(), &strict(24));
    let found: Vec<_> = found.iter().map(|found| (found.id.as_str(), found.exact, found.solved)).collect();
    assert_eq!(
        found,
        [("exact", true, false), ("scaled", false, false), ("short", true, false), ("big", true, false)]
    );
}

#[test]
fn shortcuts_solve_what_the_search_could_not_reach() {
    let text = [
        line("polynomial", (0..20).map(|n: i64| 19 * n.pow(4) - 311 * n + 4711)),
        line("interleaved", (0..40).map(|n: i64| n / 5 * 97 + [3, 14, 15, 92, 65][n as usize % 5])),
        line(
            "recurrence",
            std::iter::successors(Some((17i128, 29)), |&(a, b)| Some((b, 23 * b - 11 * a + 5)))
                .take(24)
                .map(|pair| pair.0),
        ),
    ];
    let found = mined(&text.concat(), &Options { max_phase: 5, ..Options::default() });
    assert!(found.len() == 3 && found.iter().all(|found| found.solved && found.exact), "{found:?}");
    assert_eq!(mined(include_str!("../examples/sequences.txt"), &Options::default()).len(), 5);
}

#[test]
fn collections_are_read_gzipped_or_not_and_broken_lines_are_named() {
    let text = "\u{feff}# header\r\nA1 ,1,-2,3,\r\n\r\nA2\t4, 5\r\nA3 ,\r\n";
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    zipped.write_all(text.as_bytes()).unwrap();
    let zipped = zipped.finish().unwrap();
    for bytes in [text.into(), zipped.clone()] {
        let collection = Collection::read(bytes).unwrap();
        let lines: Vec<_> = (0..collection.count())
            .map(|place| line(collection.name(place), collection.terms(place)))
            .collect();
        assert_eq!(lines.concat(), "A1 ,1,-2,3,\nA2 ,4,5,\nA3 ,,\n");
    }
    let mistakes = [
        (&b"A1 ,1,2,\nA2 ,1,x,3,"[..], "line 2: `x` is not an integer"),
        (b"A1 ,1,,2,", "line 1: A1 lacks a term"),
        (b"1,2,3", "has no name"),
        (b"# nothing", "no sequences"),
        (&zipped[..zipped.len() - 9], "damaged"),
    ];
    for (bytes, cause) in mistakes {
        let error = Collection::read(bytes.into()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
