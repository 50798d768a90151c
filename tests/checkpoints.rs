//! Searches that are stopped and resumed, or dealt into shards, give the answer of an unbroken one.

pub mod common;

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use common::tasks::{Examples, search, strict, table};
use fastrand::Rng;
use levin_jit::{
    Adaptation, Cancel, Checkpoint, Collection, Ending, Event, Machine, Observer, Options, Report, Shard,
    Table, Task, learn, mine,
};

fn through_text(checkpoint: &Checkpoint) -> Checkpoint {
    Checkpoint::parse(&checkpoint.to_string()).unwrap()
}

/// Does some work again and again from its checkpoint, and cancels it ever later until it ends by itself.
fn with_breaks<T>(options: &Options, work: impl Fn(Options) -> (Ending, T)) -> T {
    let mut checkpoint = Checkpoint::default();
    for patience in 1.. {
        let (cancel, events) = (Cancel::default(), AtomicUsize::new(0));
        let handle = cancel.clone();
        let observer = Observer::new(move |_| {
            if events.fetch_add(1, Relaxed) == patience {
                handle.cancel();
            }
        });
        match work(Options { checkpoint: Some(checkpoint.clone()), cancel, observer, ..options.clone() }) {
            (Ending::Interrupted, _) => checkpoint = through_text(&checkpoint),
            (_, outcome) => return outcome,
        }
    }
    unreachable!()
}

/// Runs each shard for `new_phases` and merges them, until the whole has ended.
fn in_shards<T>(
    options: &Options,
    count: u32,
    new_phases: Option<u32>,
    work: impl Fn(Options) -> (Ending, T),
) -> T {
    let whole = Checkpoint::default();
    for _ in 0..=options.max_phase + 1 {
        let run = |number| {
            let (checkpoint, shard) = (through_text(&whole), Shard::new(number, count).unwrap());
            work(Options { checkpoint: Some(checkpoint.clone()), shard, new_phases, ..options.clone() });
            through_text(&checkpoint)
        };
        whole.merge(&(1..=count).map(run).collect::<Vec<_>>()).unwrap();
        match work(Options { checkpoint: Some(whole.clone()), new_phases: Some(0), ..options.clone() }) {
            (Ending::Paused, _) => {}
            (_, outcome) => return outcome,
        }
    }
    panic!("the shards make no headway")
}

fn gist(report: Report) -> (Ending, String) {
    let solution =
        report.solution.map(|found| (found.program.to_string(), found.score, found.first_in_order));
    let rivals: Vec<_> = report.rivals.iter().map(|rival| rival.solution.program.to_string()).collect();
    let near = report.near_miss.map(|near| near.program.to_string());
    (report.ending, format!("{:?} {} {solution:?} {rivals:?} {near:?}", report.ending, report.phase))
}

fn assert_unchanged(machine: &Machine, task: &Task, options: &Options, shards: u32) {
    let work = |options| gist(search(machine, task, options));
    let whole = work(options.clone()).1;
    assert_eq!(with_breaks(options, work), whole, "resumed: {task:?}");
    assert_eq!(in_shards(options, shards, None, work), whole, "merged at the end: {task:?}");
    assert_eq!(in_shards(options, shards, Some(3), work), whole, "merged on the way: {task:?}");
}

#[test]
fn random_tasks_keep_their_answers() {
    let mut rng = Rng::with_seed(7);
    for (name, inputs, max_phase) in [("int", 1, 19), ("bits32", 2, 18), ("bf", 0, 24), ("01le", 0, 22)] {
        let machine = Machine::built_in(name).unwrap();
        for round in 0..8 {
            let task = Examples::random(&mut rng, &machine, inputs, 5 + round / 2).unwrap().task();
            let threads = NonZeroUsize::new(1 + round % 2);
            assert_unchanged(&machine, &task, &Options { threads, ..strict(max_phase) }, rng.u32(2..6));
        }
    }
}

#[test]
fn every_kind_of_task_keeps_its_answer() {
    let (machine, loose) = (Machine::built_in("int").unwrap(), Options { strict: false, ..strict(18) });
    let keys = || Task::inputs([3, 17, 44, 90, 251, 600, 1021].map(|key| [key]));
    let cases = [
        (table(0..12, |x| 977 * x * x - 31 * x + 5), loose.clone()),
        (table(2..14, |x| if x == 9 { 18 } else { x * x }), loose.clone()),
        (table(1..4, |x| x * x), Options { count: 3.try_into().unwrap(), ..loose.clone() }),
        (table(0..200, |x| x % 100 / 3), strict(21)),
        (table(0..200, |x| if x == 137 { 0 } else { x * x }), strict(16)),
        (table(0..20, |x| (x * 613) >> 5 & 7).template("x * ? >> ? & 7"), strict(40)),
        (keys().distinct().check("out >= 0 && out < 12"), loose),
        (keys().minimize("abs(out * out - x)"), strict(17)),
        (table(0..9, |x| x * x % 11), Options { max_length: 3, ..strict(90) }),
    ];
    for (task, options) in cases {
        assert_unchanged(&machine, &task, &options, 3);
    }
}

#[test]
fn a_sweep_resumes_where_it_stood() {
    let (machine, task) =
        (Machine::built_in("int").unwrap(), table(0..14, |n| (1..=n).map(|i| i * i % 7 + i / 3).sum()));
    let (options, checkpoint, cancel) = (strict(29), Checkpoint::default(), Cancel::default());
    let (handle, reports) = (cancel.clone(), Arc::new(Mutex::new(Vec::new())));
    let seen = reports.clone();
    let observer = Observer::new(move |event| {
        let (Event::Progress(progress), mut seen) = (event, seen.lock().unwrap()) else { return };
        seen.extend((progress.phase == 29).then_some(progress.candidates));
        match seen.len() {
            // Long enough for the walk to note its place.
            3 => std::thread::sleep(Duration::from_millis(120)),
            4 => handle.cancel(),
            _ => {}
        }
    });
    let first = Options { checkpoint: Some(checkpoint.clone()), cancel, observer, ..options.clone() };
    assert_eq!(search(&machine, &task, first).ending, Ending::Interrupted);
    let earliest = Arc::new(AtomicU64::new(u64::MAX));
    let (least, reports) = (earliest.clone(), reports.lock().unwrap().clone());
    let start = reports[0];
    let observer = Observer::new(move |event| {
        if let Event::Progress(progress) = event
            && progress.candidates > start
        {
            least.fetch_min(progress.candidates, Relaxed);
        }
    });
    let second = Options { checkpoint: Some(through_text(&checkpoint)), observer, ..options.clone() };
    let (resumed, whole) = (search(&machine, &task, second), search(&machine, &task, options));
    assert!(earliest.load(Relaxed) > reports[2], "{earliest:?} after {reports:?}");
    let ratio = resumed.candidates as f64 / whole.candidates as f64;
    assert!((0.9..1.3).contains(&ratio), "{ratio}");
    assert_eq!(gist(resumed), gist(whole));
}

fn learning(options: Options) -> (Ending, String) {
    let sum = |term: fn(i64) -> i64| table(0..12, move |n| (1..=n).map(term).sum());
    let tasks = [sum(|i| i % 7), table(0..12, |n| (1..=n).product()), sum(|i| i / 3), sum(|i| i * i)];
    let learned = learn(&Machine::built_in("int").unwrap(), &tasks, Adaptation::Contexts, &options).unwrap();
    let program =
        |attempt: &levin_jit::Attempt| Some((attempt.solution.as_ref()?.program.to_string(), attempt.rank));
    (
        learned.effort.ending,
        format!("{:?} {}", learned.tasks.iter().map(program).collect::<Vec<_>>(), learned.prior),
    )
}

#[test]
fn learning_resumes_to_the_same_prior() {
    assert_eq!(with_breaks(&strict(26), learning), learning(strict(26)).1);
}

fn mining(options: Options) -> (Ending, Vec<String>) {
    let rules: [fn(i64) -> i64; 7] = [
        |n| n * n * n - 40 * n,
        |n| 1000 - 37 * (n * n / 3),
        |n| n * n % 11 * 1000 + n,
        |n| (1..=n).map(|i| i * i % 7).sum(),
        |n| (1..=n).map(|i| n / i).sum(),
        |n| (n * n) ^ n,
        |n| (n * 7919) * (n + 104_729) % 90_001,
    ];
    let line = |(number, rule): (usize, &fn(i64) -> i64)| {
        format!("s{number} ,{}\n", (1..40).map(|n| format!("{},", rule(n))).collect::<String>())
    };
    let collection = Collection::read(rules.iter().enumerate().map(line).collect::<String>().into()).unwrap();
    let mut all = Vec::new();
    let mined = mine(&Machine::built_in("seq").unwrap(), &collection, &options, |found| {
        all.push(format!("{} {} {} {}", found.id, found.program, found.offset, found.bits));
        true
    });
    (mined.unwrap().effort.ending, all)
}

#[test]
fn mining_gives_the_same_matches_however_it_is_run() {
    for options in [strict(21), Options { strict: false, ..strict(20) }] {
        let whole = mining(options.clone()).1;
        assert!(whole.len() >= 3, "{whole:?}");
        assert_eq!(mining(Options { threads: NonZeroUsize::new(3), ..options.clone() }).1, whole);
        assert_eq!(with_breaks(&options, mining), whole);
        assert_eq!(in_shards(&options, 3, Some(1), mining), whole);
    }
}

/// These files are never rewritten: every later version must go on from them.
#[test]
fn checkpoints_of_format_1_resume() {
    let resuming = |text| Options { checkpoint: Some(Checkpoint::parse(text).unwrap()), ..strict(26) };
    let task = Task::try_from(&Table::parse(include_str!("../examples/digit_sum.csv")).unwrap()).unwrap();
    let solve = |options| gist(search(&Machine::built_in("int").unwrap(), &task, options));
    assert_eq!(solve(resuming(include_str!("data/solve-1.checkpoint"))), solve(strict(26)));
    assert_eq!(learning(resuming(include_str!("data/learn-1.checkpoint"))), learning(strict(26)));
    let mined = mining(Options { max_phase: 21, ..resuming(include_str!("data/mine-1.checkpoint")) });
    assert_eq!(mined, mining(strict(21)));
}

#[test]
fn a_merge_takes_no_work_from_a_checkpoint_that_is_further_on() {
    let (machine, task) = (Machine::built_in("int").unwrap(), table(0..7, |x| (1..=x).product()));
    let run = |checkpoint: &Checkpoint, options| {
        search(&machine, &task, Options { checkpoint: Some(checkpoint.clone()), ..options })
    };
    let (whole, shards) = (Checkpoint::default(), [Checkpoint::default(), Checkpoint::default()]);
    assert_eq!(run(&whole, strict(30)).ending, Ending::Found);
    for (shard, number) in shards.iter().zip(1..) {
        run(shard, Options { shard: Shard::new(number, 2).unwrap(), ..strict(6) });
    }
    whole.merge(&shards).unwrap();
    assert_eq!(run(&whole, Options { new_phases: Some(0), ..strict(30) }).ending, Ending::Found);
    assert!(shards[0].merge(&shards).unwrap_err().to_string().contains("of the shard 1/2"));
}
