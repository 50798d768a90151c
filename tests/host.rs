//! Instructions that call an embedder's functions: in runs, searches, sums and exports.

pub mod common;
#[path = "../examples/maze/world.rs"]
pub mod world;

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;

use common::options;
use common::tasks::{answer, search, strict};
use levin_jit::{
    Backend, Host, Language, Machine, Options, Program, Query, Reply, Result, RunOptions, Sampling, Search,
    Status, Task, complexity, predict, probability, sample,
};
use world::Maze;

const BACKENDS: [Backend; 3] = [Backend::Interpreter, Backend::Jit, Backend::Both];

/// A dial of so many places, which starts at the first input. Turning it to the second solves.
const PLACES: i64 = 101;

#[derive(Debug, Clone, Copy, PartialEq, Hash)]
struct Dial {
    place: i64,
    goal: i64,
}

impl Dial {
    fn turn_to(&mut self, place: i64) -> Reply {
        self.place = place.rem_euclid(PLACES);
        if self.place == self.goal { Reply::solved() } else { Reply::done() }
    }
}

fn dial(own: &[&str], hashed: bool) -> Machine {
    let host = Host::new(|inputs| Dial { place: inputs[0], goal: inputs[1] })
        .instruction("double", 0, 0, |dial, _| dial.turn_to(2 * dial.place))
        .instruction("turn", 1, 0, |dial, by| match by[0] {
            by @ 0..PLACES => dial.turn_to(dial.place + by).taking(by.unsigned_abs()),
            _ => Reply::fault().taking(2),
        })
        .instruction("look", 0, 1, |dial, _| Reply::value(dial.place))
        .instruction("digits", 3, 1, |_, digits| {
            Reply::value(digits.iter().fold(0, |sum, digit| 10 * sum + digit % 10)).taking(3)
        });
    let machine = Machine::built_in("int").unwrap().only(own).unwrap();
    machine.with_host(if hashed { host.hashed() } else { host }).unwrap()
}

const WORDS: [&str; 9] = ["1", "3", "add", "dup", "drop", "i", "times", "while", "end"];

/// What programs of the dial mean, one step at a time.
struct Reference {
    dial: Dial,
    stack: Vec<i64>,
    steps: u64,
    budget: u64,
}

impl Reference {
    fn take(&mut self, steps: i64) -> std::result::Result<(), Status> {
        self.steps += steps.unsigned_abs();
        if self.steps > self.budget { Err(Status::OutOfSteps) } else { Ok(()) }
    }

    fn pop(&mut self) -> i64 {
        self.stack.pop().unwrap()
    }

    fn run(&mut self, mut words: &[&str], pass: i64) -> std::result::Result<(), Status> {
        while let Some(&word) = words.split_off_first() {
            self.take(1)?;
            let pushed = match word {
                "times" | "while" => {
                    self.repeat(word, split_off_body(&mut words), pass)?;
                    None
                }
                "double" | "turn" => {
                    let (by, extra) =
                        if word == "turn" { [self.pop(); 2].into() } else { (self.dial.place, 0) };
                    if by >= PLACES {
                        return self.take(2).and(Err(Status::Fault));
                    }
                    self.dial.place = (self.dial.place + by) % PLACES;
                    self.take(extra)?;
                    if self.dial.place == self.dial.goal {
                        return Err(Status::Solved);
                    }
                    None
                }
                "digits" => {
                    self.take(3)?;
                    Some(self.pop() % 10 + self.pop() % 10 * 10 + self.pop() % 10 * 100)
                }
                "look" => Some(self.dial.place),
                "add" => Some(self.pop().checked_add(self.pop()).ok_or(Status::Fault)?),
                "dup" => self.stack.last().copied(),
                "drop" => self.stack.pop().and(None),
                "i" => Some(pass),
                _ => word.parse().ok(),
            };
            self.stack.extend(pushed);
        }
        Ok(())
    }

    fn repeat(&mut self, opener: &str, body: &[&str], outer: i64) -> std::result::Result<(), Status> {
        if opener == "times" {
            return (1..=self.pop()).try_for_each(|pass| self.run(body, pass));
        }
        while self.stack.last() != Some(&0) {
            self.run(body, outer)?;
        }
        Ok(())
    }
}

/// The words up to and including the closer of the loop that they start in.
fn split_off_body<'a, 'b>(words: &mut &'a [&'b str]) -> &'a [&'b str] {
    let mut open = 1;
    let closer = words.iter().position(|&word| {
        open += i32::from(matches!(word, "times" | "while")) - i32::from(word == "end");
        open == 0
    });
    words.split_off(..=closer.unwrap()).unwrap()
}

fn random_program(machine: &Machine, rng: &mut fastrand::Rng) -> Program {
    let names: Vec<_> = machine.instruction_names().collect();
    loop {
        let mut phrase =
            |most| (0..rng.usize(1..most)).map(|_| *rng.choice(&names).unwrap()).collect::<Vec<_>>();
        let (before, body, after) = (phrase(5).join(" "), phrase(7).join(" "), phrase(3).join(" "));
        let opener = rng.choice(["times", "times", "while"]).unwrap();
        if let Ok(program) = Program::parse(machine, &format!("{before} {opener} {body} end {after}")) {
            return program;
        }
    }
}

#[test]
fn steps_and_states_are_exact_at_every_budget() {
    let (mut rng, mut endings) = (fastrand::Rng::with_seed(1), Vec::new());
    for round in 0..80 {
        let program = random_program(&dial(&WORDS, round % 2 == 0), &mut rng);
        let (text, start) =
            (program.to_string(), Dial { place: rng.i64(1..9), goal: rng.i64(..).rem_euclid(30) });
        for budget in 0..70 {
            let mut reference = Reference { dial: start, stack: Vec::new(), steps: 0, budget };
            let status =
                reference.run(&text.split(' ').collect::<Vec<_>>(), 0).err().unwrap_or(Status::Halted);
            let output =
                reference.stack.iter().filter(|_| status == Status::Halted).map(|&value| value.into());
            let expected = (status, reference.steps.min(budget), output.collect(), reference.dial);
            // The last is compiled, and started again, in the middle of a run.
            let ways = [(Backend::Interpreter, 0), (Backend::Jit, 0), (Backend::Jit, 15)];
            for (backend, compile_after) in ways {
                let options = RunOptions { compile_after, ..options(backend, budget) };
                let (outcome, dial) = program
                    .run_for_state::<Dial>(&[start.place.into(), start.goal.into()], &options)
                    .unwrap();
                let actual = (outcome.status, outcome.steps, outcome.output, dial);
                assert_eq!(actual, expected, "{text} from {start:?}, {budget} steps on {backend:?}");
            }
            endings.push(status);
            if status != Status::OutOfSteps {
                break;
            }
        }
    }
    for status in [Status::Halted, Status::Solved, Status::Fault, Status::OutOfSteps] {
        assert!(endings.contains(&status), "no run ended as {status:?}");
    }
}

#[test]
fn long_runs_are_exact_across_slices() {
    let program = Program::parse(&dial(&WORDS, false), "100000 times 50 turn end").unwrap();
    for backend in BACKENDS {
        let options = RunOptions { backend, ..RunOptions::default() };
        let (outcome, dial) = program.run_for_state::<Dial>(&[0.into(), (-1).into()], &options).unwrap();
        assert_eq!((outcome.steps, dial.place), (2 + 100_000 * 53, 100_000 * 50 % PLACES));
    }
}

#[test]
fn results_wrap_and_extra_steps_are_capped() {
    let host = Host::new(|_| ()).instruction("all", 0, 1, |(), _| Reply::value(-1).taking(u64::MAX));
    let program =
        Program::parse(&Machine::built_in("bits32").unwrap().with_host(host).unwrap(), "all").unwrap();
    for backend in BACKENDS {
        let outcome = program.run(&[], &options(backend, u64::MAX)).unwrap();
        assert_eq!((outcome.output, outcome.steps), (vec![u32::MAX.into()], 1 + (1 << 32)));
    }
}

fn uniform(max_phase: u32) -> Options {
    Options { prior: Some(levin_jit::Prior::uniform()), ..strict(max_phase) }
}

/// Every way to search that must not change the answer.
fn variants(base: &Options) -> [Options; 5] {
    [
        base.clone(),
        Options { prune: false, backend: Backend::Interpreter, ..base.clone() },
        Options { threads: NonZeroUsize::new(3), ..base.clone() },
        Options { backend: Backend::Both, compile_after: 16, ..base.clone() },
        Options { backend: Backend::Interpreter, memory: 0, ..base.clone() },
    ]
}

#[test]
fn a_search_backtracks_to_the_first_program_in_order() {
    let plain = dial(&["1", "3", "times", "end"], false).without(&["digits"]).unwrap();
    let names: Vec<_> = plain.instruction_names().collect();
    let mut texts = vec![String::new()];
    let mut programs = Vec::new();
    for _ in 0..6 {
        texts =
            texts.iter().flat_map(|text| names.iter().map(move |name| format!("{text} {name}"))).collect();
        programs.extend(texts.iter().filter_map(|text| Program::parse(&plain, text).ok()));
    }
    // A floor that no budget outgrows makes the order that of length.
    let base = Options { min_steps: Some(300), c: (1 << 30).try_into().ok(), ..uniform(17) };
    for goal in (2..PLACES).step_by(7) {
        let solves = |program: &&Program| {
            let outcome = program.run(&[1.into(), goal.into()], &options(Backend::Interpreter, 300)).unwrap();
            outcome.status == Status::Solved
        };
        let Some(first) = programs.iter().find(solves) else { continue };
        let found = answer(&plain, &Task::goal([[1, goal]]), base.clone());
        assert_eq!(found.unwrap().0, first.to_string());
    }
}

#[test]
fn the_answer_is_the_same_however_it_is_searched() {
    let own = ["1", "3", "add", "times", "while", "end"];
    let looks = (1..6).map(|place| ([place, -1], 4 * place + 4));
    let tasks =
        [Task::goal([[1, 58]]), Task::goal([[0, 77]]), Task::goal([[1, 14], [2, 18]]), Task::examples(looks)];
    for task in tasks {
        let expected = answer(&dial(&own, false), &task, uniform(30)).expect("the task is easy");
        for hashed in [false, true] {
            for options in variants(&uniform(30)) {
                assert_eq!(answer(&dial(&own, hashed), &task, options).as_ref(), Some(&expected));
            }
        }
    }
    let (machine, task) = (dial(&["3", "times", "end"], true), Task::goal([[1, 16]]));
    let compiled = answer(&machine, &task, Options { compile_after: 0, ..uniform(30) });
    assert_eq!(compiled, answer(&machine, &task, uniform(30)));
}

#[test]
fn hashing_saves_steps() {
    let [plain, hashed] = [false, true]
        .map(|hashed| search(&dial(&["1", "3"], hashed), &Task::goal([[1, -1]]), uniform(24)).steps);
    assert!(0 < hashed && hashed < plain, "{hashed} steps against {plain}");
}

#[test]
fn solved_is_not_the_output_of_an_example() {
    let task = Task::examples([([1, 2], 4)]);
    assert_eq!(answer(&dial(&["3", "add"], true), &task, uniform(20)).unwrap().0, "3 turn look");
}

/// Prints nothing but its count, and has no other state that changes from pass to pass.
fn counter(hashed: bool) -> Machine {
    let file = r#"
        format = 1
        word = "u8"
        [instructions]
        out = { stack = "a --", do = "print a" }
        loop = { opens = "while 1" }
        end = { closes = true }
    "#;
    let host = Host::new(|_| 0_i64).instruction("count", 0, 1, |count, _| Reply::value(*count));
    let host = host.instruction("tick", 0, 0, |count, _| {
        *count += 1;
        if *count == 200 { Reply::solved() } else { Reply::done() }
    });
    Machine::parse("counter", file).unwrap().with_host(if hashed { host.hashed() } else { host }).unwrap()
}

#[test]
fn a_loop_that_changes_only_the_host_is_not_endless() {
    for hashed in [false, true] {
        let found = answer(&counter(hashed), &Task::goal([[0; 0]]), strict(30));
        assert_eq!(found.unwrap().0, "loop tick end");
    }
}

#[test]
fn sums_tell_host_states_apart() {
    let query = Query { string: [0, 1, 2].map(Into::into).into(), ..Query::default() };
    let sum = |hashed, prune| {
        let options = Options { prune, max_length: 7, ..strict(40) };
        probability(&counter(hashed), &query, &options).unwrap().probability.lower.to_f64()
    };
    let expected = sum(false, false);
    assert!(expected >= 5_f64.powi(-5), "`loop count out tick end` is missing");
    for (hashed, prune) in [(false, true), (true, true)] {
        assert!((sum(hashed, prune) / expected - 1.0).abs() < 1e-9);
    }
    let least = complexity(&counter(true), &query.string, true, &strict(40)).unwrap();
    assert_eq!(least.program.to_string(), "loop count out tick end");
}

#[test]
fn samples_can_end_as_solved() {
    let mut solved = 0;
    sample(&counter(false), Sampling { count: 2000, seed: 1, max_steps: 1000 }, &strict(0), |sample| {
        solved += usize::from(sample.status == Status::Solved);
        true
    })
    .unwrap();
    assert!(solved > 0);
}

#[test]
fn a_panic_reaches_the_caller() {
    let host = Host::new(|_| 0).instruction("press", 0, 0, |presses, _| {
        *presses += 1;
        assert!(*presses < 5000, "worn out");
        Reply::done()
    });
    let machine =
        Machine::built_in("int").unwrap().only(&["9", "times", "end"]).unwrap().with_host(host).unwrap();
    let assert_panics = |work: &dyn Fn()| {
        assert_eq!(catch_unwind(AssertUnwindSafe(work)).unwrap_err().downcast_ref(), Some(&"worn out"));
    };
    let program = Program::parse(&machine, "9999 times press end").unwrap();
    for backend in BACKENDS {
        assert_panics(&|| drop(program.run(&[], &options(backend, u64::MAX))));
        let threads = NonZeroUsize::new(2);
        let options = Options { backend, threads, compile_after: 16, min_steps: Some(20_000), ..uniform(40) };
        assert_panics(&|| drop(search(&machine, &Task::goal([[0]]), options.clone())));
    }
}

fn assert_refused<T>(result: Result<T>, cause: &str) {
    let error = result.err().unwrap_or_else(|| panic!("accepted in spite of: {cause}")).to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn mistakes_are_explained() {
    let add = |host: Host<()>, name: &str, pops, pushes| {
        host.instruction(name, pops, pushes, |(), _| Reply::done())
    };
    let one = |name, pops, pushes| add(Host::new(|_| ()), name, pops, pushes);
    let (int, hosted) = (|| Machine::built_in("int").unwrap(), dial(&WORDS, true));
    assert_refused(int().with_host(one("add", 0, 0)), "`add`: `int` has an instruction of that name");
    assert_refused(int().with_host(add(one("go", 0, 0), "go", 0, 0)), "of that name already");
    assert_refused(int().with_host(one("go on", 0, 0)), "hold spaces");
    assert_refused(int().with_host(one("77", 0, 1)), "is a literal");
    assert_refused(int().with_host(one("go", 4, 0)), "pops at most 3");
    assert_refused(int().with_host(one("go", 0, 2)), "pushes at most 1");
    assert_refused(Machine::built_in("bf").unwrap().with_host(one("go", 0, 0)), "one character");
    let many = (0..300).fold(Host::new(|_| ()), |host, number| add(host, &format!("f{number}"), 0, 0));
    assert_refused(int().with_host(many), "at most 255 instructions");
    assert_refused(hosted.clone().with_host(one("go", 0, 0)), "has a host already");

    assert_refused(Search::new(&int(), &Task::goal([[1]]), strict(9)), "has no host");
    assert_refused(Search::new(&hosted, &Task::goal([[1, 1_i128 << 70]]), strict(9)), "does not fit");
    assert_refused(predict(&hosted, &[1, 2, 3].into_iter().collect(), 1, &strict(9)), "has a host");
    let (program, arguments) = (Program::parse(&hosted, "look").unwrap(), [1.into(), 2.into()]);
    assert_refused(program.run_for_state::<u8>(&arguments, &RunOptions::default()), "whose state is a `u8`");
    assert_refused(program.run_big(&arguments, &RunOptions::default()), "big integers");
}

#[test]
fn exports_call_the_embedders_functions_in_order() {
    let machine = dial(&["add", "swap", "drop", "i", "times", "end"], false);
    let parse = |text| Program::parse(&machine, text).unwrap();
    assert_eq!(parse("look 2 turn look drop").readable(&[]), "a = look()\nturn(2)\nlook()\nreturn a");

    // Each prints what `look` gives after `f`.
    let python = "place = 1\ndef look(): return place\ndef turn(by):\n    global place\n    place += by\n\
        def digits(a, b, c): return a % 10 * 100 + b % 10 * 10 + c % 10\nf()\nprint(look())";
    let rust = "thread_local!(static PLACE: std::cell::Cell<i64> = 1.into());
        fn look() -> i64 { PLACE.get() }
        fn turn(by: i64) { PLACE.set(look() + by) }
        fn digits(a: i64, b: i64, c: i64) -> i64 { a % 10 * 100 + b % 10 * 10 + c % 10 }
        fn main() { f(); println!(\"{}\", look()) }";
    let c = "#include <stdio.h>\nstatic int64_t place = 1;
        int64_t look(void) { return place; }
        void turn(int64_t by) { place += by; }
        int64_t digits(int64_t a, int64_t b, int64_t c) { return a % 10 * 100 + b % 10 * 10 + c % 10; }
        int main(void) { f(); printf(\"%d\\n\", (int)look()); }\n";
    let program = parse("look 2 times look 3 turn swap turn 0 0 i digits add end turn");
    let inputs = [1.into(), (-1).into()];
    let (_, dial) = program.run_for_state::<Dial>(&inputs, &RunOptions::default()).unwrap();
    for (language, file, embedder, command) in [
        (Language::Python, "f.py", python, "python3 f.py"),
        (Language::Rust, "f.rs", rust, "rustc --edition 2021 -D warnings f.rs && ./f"),
        (Language::C, "f.c", c, "cc -std=c11 -pedantic -Wall -Wextra -Werror -o f f.c && ./f"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(file), program.emit(language, &[]) + embedder).unwrap();
        let output = Command::new("sh").args(["-c", command]).current_dir(&folder).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), dial.place.to_string(), "{errors}");
    }
}

#[test]
fn the_maze_is_solved() {
    let maze = Maze::parse(include_str!("../examples/maze/maze.txt")).unwrap();
    let shortest = maze.shortest_path();
    assert_eq!((maze.size(), maze.free_fields(), shortest.len()), ((39, 38), 946, 117));
    for goal in [shortest[20], shortest[116]] {
        let maze = maze.with_goal(goal).unwrap();
        let solution = search(&maze.machine().unwrap(), &maze.task(), strict(32)).solution.unwrap();
        let route = maze.route(&solution.program).unwrap();
        assert_eq!(route.last(), Some(&goal));
        assert!(route.array_windows().all(|[a, b]| a.0.abs_diff(b.0) + a.1.abs_diff(b.1) == 1));
        assert!(solution.steps > route.len() as u64);
    }
}

#[test]
fn a_bad_maze_is_explained() {
    for (text, cause) in [
        ("", "there is no start"),
        ("S.", "there is no goal"),
        ("S.\n.x", "line 2: 'x' in column 2"),
        ("SG\n.G", "line 2: there is a second `G`"),
        ("SG\n...", "line 2: this row has 3 fields, and the first has 2"),
        ("S#G", "there is no way"),
    ] {
        assert_refused(Maze::parse(text), cause);
    }
    let maze = Maze::parse("SG#").unwrap();
    assert_refused(maze.with_goal((0, 2)), "not on a free field");
    assert_refused(maze.with_goal((0, 0)), "on the start");
}
