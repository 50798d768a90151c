//! What a long-lived host needs of the library: steady memory, independent searches, and clean stops.

pub mod common;

use std::alloc::System;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Barrier, PoisonError, RwLock, RwLockReadGuard, mpsc};
use std::thread;

use cap::Cap;
use common::tasks::{answer, search, strict, table};
use common::{options, program};
use levin_jit::{
    Backend, Cancel, Checkpoint, Ending, Event, Host, MAX_PHASE, Machine, Observer, Options, Prior, Program,
    Reply, Task,
};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// The test that measures the process needs it to itself.
static PROCESS: RwLock<()> = RwLock::new(());

fn share_process() -> RwLockReadGuard<'static, ()> {
    PROCESS.read().unwrap_or_else(PoisonError::into_inner)
}

const BACKENDS: [Backend; 3] = [Backend::Interpreter, Backend::Jit, Backend::Both];

fn int() -> Machine {
    Machine::built_in("int").unwrap()
}

fn factorial() -> Task {
    table(0..7, |x| (1..=x).product())
}

fn noise() -> Task {
    table(3..12, |x| x.pow(11) % 10_007)
}

/// A search on two threads that compiles early, and that nothing limits.
fn busy(backend: Backend) -> Options {
    Options { backend, compile_after: 2000, threads: NonZeroUsize::new(2), ..strict(MAX_PHASE) }
}

/// The bytes of executable memory that no file backs.
#[cfg(target_os = "linux")]
fn generated_code() -> usize {
    let size = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [range, rights, _, _, _] if rights.contains('x') => {
            let (start, end) = range.split_once('-').unwrap();
            usize::from_str_radix(end, 16).unwrap() - usize::from_str_radix(start, 16).unwrap()
        }
        _ => 0,
    };
    std::fs::read_to_string("/proc/self/maps").unwrap().lines().map(size).sum()
}

#[test]
#[cfg(target_os = "linux")]
fn ten_thousand_searches_leave_no_memory_behind() {
    const SEARCHES: usize = 10_000;
    static MOST_CODE: AtomicUsize = AtomicUsize::new(0);
    let _alone = PROCESS.write().unwrap_or_else(PoisonError::into_inner);
    let machine = int().only(&["x", "1", "add", "mul", "i", "times", "end"]).unwrap();
    let solve = |round: usize| {
        let first = round as i64;
        let (task, options, ending) = match round % 500 {
            0 => {
                let observer = Observer::new(|_| _ = MOST_CODE.fetch_max(generated_code(), Relaxed));
                let options = Options { compile_after: 16, max_phase: 17, observer, ..busy(Backend::Jit) };
                (noise(), options, Ending::PhaseLimit)
            }
            1..5 => (table(first..first + 9, |x| x * x + 1), Options::default(), Ending::Found),
            _ => (
                table(first..first + 3, |x| x + 1),
                Options { prior: Some(Prior::uniform()), ..strict(20) },
                Ending::Found,
            ),
        };
        assert_eq!(search(&machine, &task, options).ending, ending);
    };
    let code = generated_code();
    // The first searches fill the tables that are built once.
    (0..20).for_each(solve);
    let heap = HEAP.allocated();
    (0..SEARCHES).for_each(solve);
    // The test harness allocates a little meanwhile, but any leak would be a byte a search or more.
    let growth = HEAP.allocated().saturating_sub(heap);
    assert!(growth < SEARCHES, "the heap grew by {growth} bytes");
    assert!(MOST_CODE.load(Relaxed) > code, "no search compiled anything");
    assert_eq!(generated_code(), code);

    let function = program("int", "x x mul").compile(&options(Backend::Jit, 9)).unwrap();
    assert!(generated_code() > code);
    drop(function);
    assert_eq!(generated_code(), code);
}

#[test]
fn concurrent_searches_find_what_each_finds_alone() {
    let _shared = share_process();
    let jobs = [
        (int(), factorial()),
        (int(), table(1..9, |x| x * x + 1)),
        (Machine::built_in("bits32").unwrap(), table(5..40, |x| x & (x - 1))),
        (Machine::built_in("bf").unwrap(), Task::output([1, 2, 3])),
    ];
    let solve = |(machine, task): &(Machine, Task)| answer(machine, task, busy(Backend::Jit)).unwrap();
    let alone = jobs.each_ref().map(solve);
    let (start, doomed) = (Barrier::new(2 * jobs.len() + 1), busy(Backend::Jit));
    thread::scope(|scope| {
        for (job, expected) in jobs.iter().zip(&alone).cycle().take(2 * jobs.len()) {
            let start = &start;
            scope.spawn(move || {
                start.wait();
                assert_eq!(&solve(job), expected);
            });
        }
        let cancelled = scope.spawn(|| search(&jobs[0].0, &noise(), doomed.clone()));
        start.wait();
        doomed.cancel.cancel();
        assert_eq!(cancelled.join().unwrap().ending, Ending::Interrupted);
    });
}

#[test]
fn threads_share_a_function() {
    let _shared = share_process();
    let triangle = program("int", "0 x times i add end").compile(&options(Backend::Jit, u64::MAX)).unwrap();
    assert_eq!(triangle.fallback(), None);
    thread::scope(|scope| {
        for first in 0..4 {
            let triangle = &triangle;
            scope.spawn(move || {
                for x in (first..4000).step_by(4) {
                    assert_eq!(triangle.call(&[x]), Ok(Ok(x * (x + 1) / 2)));
                }
            });
        }
    });
}

#[test]
fn another_thread_cancels_a_search_under_way() {
    let _shared = share_process();
    for backend in BACKENDS {
        let (cancel, (sender, phases)) = (Cancel::default(), mpsc::channel());
        let observer = Observer::new(move |event| {
            if let Event::Progress(progress) = event {
                sender.send(progress.phase).unwrap();
            }
        });
        let options = Options { cancel: cancel.clone(), observer, ..busy(backend) };
        let running = thread::spawn(|| search(&int(), &noise(), options));
        assert!(phases.iter().any(|phase| phase >= 16));
        cancel.cancel();
        let report = running.join().unwrap();
        assert_eq!(report.ending, Ending::Interrupted);
        assert!(report.solution.is_none() && report.candidates > 0);
    }
}

/// Panics without a message on standard error.
fn give_up() -> ! {
    resume_unwind(Box::new("given up"))
}

fn assert_gives_up<T>(work: impl FnOnce() -> T) {
    let panic = catch_unwind(AssertUnwindSafe(work)).err().expect("the panic was swallowed");
    assert_eq!(panic.downcast_ref(), Some(&"given up"));
}

/// A check that refuses so many times, and then panics once. The other threads must stop by themselves.
fn fuse(length: usize) -> impl Fn() -> bool {
    let calls = AtomicUsize::new(0);
    move || calls.fetch_add(1, Relaxed) == length && give_up()
}

#[test]
fn a_panic_of_a_check_or_an_observer_unwinds_to_the_caller() {
    let _shared = share_process();
    let (folder, rows) = (tempfile::tempdir().unwrap(), || Task::inputs([[3], [5], [12]]));
    for backend in BACKENDS {
        for strict in [true, false] {
            let options = Options { strict, ..busy(backend) };
            let (each, all) = (fuse(2000), fuse(2000));
            for task in [rows().check_each(move |_, _, _| each()), rows().check_all(move |_, _| all())] {
                assert_gives_up(|| search(&int(), &task, options.clone()));
            }
            let observer = Observer::new(|event| {
                if matches!(event, Event::Progress(progress) if progress.phase >= 14) {
                    give_up()
                }
            });
            let checkpoint = Checkpoint::open(folder.path().join(format!("{backend:?} {strict}"))).ok();
            assert_gives_up(|| search(&int(), &noise(), Options { observer, checkpoint, ..options }));
        }
        assert_eq!(answer(&int(), &factorial(), busy(backend)).unwrap().0, "1 x times i mul end");
    }
}

#[test]
fn a_function_outlives_a_panic_of_its_host() {
    let _shared = share_process();
    let host = Host::new(|_| ())
        .instruction("fragile", 1, 1, |(), top| if top[0] == 13 { give_up() } else { Reply::value(top[0]) });
    let program = Program::parse(&int().with_host(host).unwrap(), "0 x times i fragile add end").unwrap();
    for backend in BACKENDS {
        let function = program.compile(&options(backend, 1000)).unwrap();
        assert_gives_up(|| function.call(&[20]));
        assert_eq!((function.call(&[12]), function.fallback()), (Ok(Ok(78)), None));
    }
}
