//! The interpreter and the JIT do what the naive reference does, under every budget.

pub mod common;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use common::model::{Action, Effect, Expr, FUNCTIONS, Instruction, Model, OPERATORS, Tape, Word};
use common::{BACKENDS, built_in, options, program, random, reference};
use fastrand::Rng;
use levin_jit::{Backend, BigInt, Cancel, Io, Machine, Outcome, Program, RunOptions, Status};

/// Where a random run is cut off.
const LONGEST: u64 = 3000;
/// Every run on the JIT compiles anew, so only one program in so many is compiled.
const COMPILE_EVERY: u64 = 3;

/// A program with its arguments, and what it should do.
struct Case<'a> {
    model: &'a Model,
    program: &'a Program,
    arguments: &'a [BigInt],
    trace: reference::Trace,
}

impl<'a> Case<'a> {
    fn new(model: &'a Model, program: &'a Program, arguments: &'a [BigInt]) -> Self {
        Self { model, program, arguments, trace: reference::run(model, program, arguments, LONGEST) }
    }

    fn check(&self, backend: Backend, budget: u64) {
        let outcome = self.program.run(self.arguments, &options(backend, budget));
        self.assert_expected(outcome.unwrap(), budget, &format!("{backend:?}"));
    }

    fn assert_expected(&self, outcome: Outcome, budget: u64, runner: &str) {
        let Self { model, program, arguments, trace } = self;
        assert_eq!(
            outcome,
            trace.outcome(budget),
            "{runner}, {budget} steps, {arguments:?}\n{program}\n{model}"
        );
    }

    /// Every budget if the run takes at most `short` steps; else a sample, and those around its end.
    fn check_budgets(&self, rng: &mut Rng, backend: Backend, short: u64) {
        let steps = self.trace.steps;
        let mut budgets: Vec<u64> = if steps <= short {
            (0..=steps).collect()
        } else {
            let edges = [rng.u64(..short), steps - 1, steps];
            (0..short / 4).map(|_| rng.u64(..steps)).chain(edges).collect()
        };
        if self.trace.status != Status::OutOfSteps {
            budgets.extend([steps + 1, u64::MAX]);
        }
        for budget in budgets {
            self.check(backend, budget);
        }
    }
}

/// Checks the program that `make` gives for each seed, and that the runs were of every wanted kind.
fn check_random(seeds: Range<u64>, wanted: &[Status], make: impl Fn(&mut Rng) -> (Model, Program)) {
    let mut seen = Vec::new();
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        let (model, program) = make(rng);
        let arguments = random::arguments(rng, program.machine(), 10);
        let case = Case::new(&model, &program, &arguments);
        case.check_budgets(rng, Backend::Interpreter, 64);
        if seed % COMPILE_EVERY == 0 {
            case.check_budgets(rng, Backend::Jit, 12);
        }
        if model.word == Word::I64 && case.trace.status != Status::Fault {
            let outcome = program.run_big(&arguments, &options(Backend::Interpreter, LONGEST));
            case.assert_expected(outcome.unwrap(), LONGEST, "big integers");
        }
        if case.trace.steps > program.length() as u64 {
            seen.push(case.trace.status);
        }
    }
    assert!(wanted.iter().all(|status| seen.contains(status)), "too few of the programs loop");
}

const ALL_ENDINGS: [Status; 3] = [Status::Halted, Status::Fault, Status::OutOfSteps];

fn check_random_machines(seeds: Range<u64>) {
    check_random(seeds, &ALL_ENDINGS, |rng| {
        let model = random::model(rng, 3);
        // The long ones do not fit one segment of the lowering.
        let length = if rng.u8(..50) == 0 { 100 } else { rng.usize(2..16) };
        let program = random::program(rng, &model.machine(), length);
        (model, program)
    });
}

fn check_built_in_machines(seeds: Range<u64>) {
    for name in built_in::NAMES {
        let machine = Machine::built_in(name).unwrap();
        check_random(seeds.clone(), &[Status::OutOfSteps], |rng| {
            let length = rng.usize(2..24);
            (built_in::model(name), random::program(rng, &machine, length))
        });
    }
}

/// Brainfuck whose loops mostly end on the cell where they began, and so often have closed forms.
fn balanced_brainfuck(rng: &mut Rng, nesting: u32) -> String {
    let piece = |rng: &mut Rng| match rng.u8(..16) {
        0..=3 => random::pick(rng, &["+", "-"]).repeat(rng.usize(1..4)),
        4..=8 if nesting > 0 => {
            let ((there, back), distance) = (random::pick(rng, &[(">", "<"), ("<", ">")]), rng.usize(1..3));
            there.repeat(distance) + &balanced_brainfuck(rng, nesting - 1) + &back.repeat(distance)
        }
        9..=13 if nesting > 0 => {
            let step = random::pick(rng, &["-", "-", "+", "---"]);
            format!("[{step}{}]{}", balanced_brainfuck(rng, nesting - 1), random::pick(rng, &["", "."]))
        }
        14 => random::pick(rng, &["<", ">", ".", ","]).into(),
        _ => "+".into(),
    };
    (0..rng.u8(1..4)).map(|_| piece(rng)).collect()
}

fn check_closed_forms(seeds: Range<u64>) {
    check_random(seeds, &ALL_ENDINGS, |rng| {
        let model = built_in::brainfuck(random::pick(rng, &Word::ALL), random::tape(rng));
        let text = format!(",{}.>.<<.", balanced_brainfuck(rng, 3));
        let program = Program::parse(&model.machine(), &text).unwrap();
        (model, program)
    });
}

#[test]
fn random_machines_match_the_reference() {
    check_random_machines(0..3000);
}

#[test]
fn built_in_machines_match_the_reference() {
    check_built_in_machines(0..200);
}

#[test]
fn loops_in_closed_form_match_the_reference() {
    check_closed_forms(0..1000);
}

#[test]
#[ignore = "takes minutes"]
fn many_more_programs_match_the_reference() {
    check_random_machines(3000..60_000);
    check_closed_forms(1000..15_000);
    check_built_in_machines(200..2000);
}

/// Gives the values of a list, and keeps what is printed.
struct Streams {
    input: std::vec::IntoIter<Option<u64>>,
    output: Vec<u64>,
}

impl Streams {
    fn new(input: impl IntoIterator<Item = Option<u64>>) -> Self {
        Self { input: Vec::from_iter(input).into_iter(), output: Vec::new() }
    }
}

impl Io for Streams {
    fn print(&mut self, value: u64) -> bool {
        self.output.push(value);
        true
    }

    fn read(&mut self) -> Option<u64> {
        self.input.next().flatten()
    }
}

/// A machine whose `apply` takes two values, and is one operator or function.
fn calculator(word: Word, operator: &'static str) -> Model {
    let operands = if FUNCTIONS.contains(&(operator, 1)) { 1 } else { 2 };
    let apply = Effect::stack(2, [Expr::Apply(operator, (0..operands).map(Expr::Popped).collect())]);
    let mut model = Model { word, ..built_in::model("int") };
    model.instructions.retain(|known| ["x", "y", "times", "end"].contains(&known.name.as_str()));
    model.instructions.extend([
        Instruction::new("apply", apply),
        Instruction::new("read", Effect::stack(0, [Expr::Read])),
        Instruction::new("print", Effect { pops: 1, ..Effect::acting(Action::Print(Expr::Popped(0))) }),
    ]);
    model
}

/// Constants take other paths than variables, both in the lowering and in the JIT.
fn check_operator(word: Word, operator: &'static str) {
    let model = calculator(word, operator);
    let machine = model.machine();
    let parse = |text: &str| Program::parse(&machine, text).unwrap();
    let values: Vec<BigInt> = random::extremes(word).into_iter().map(BigInt::from).collect();
    // A fault ends a run, so it needs one of its own. All other pairs share one compiled program.
    let (mut text, mut stream) = (String::new(), Vec::new());
    for b in &values {
        let mut passes = 0;
        for a in &values {
            let arguments = [a.clone(), b.clone()];
            let forms = ["x y".into(), format!("x {b}"), format!("{a} y"), format!("{a} {b}")];
            let programs = forms.map(|form| parse(&format!("{form} apply")));
            let cases = programs.each_ref().map(|program| Case::new(&model, program, &arguments));
            cases.iter().for_each(|case| case.check(Backend::Interpreter, LONGEST));
            if cases[0].trace.status == Status::Fault {
                cases[..2].iter().for_each(|case| case.check(Backend::Jit, LONGEST));
            } else {
                stream.extend([a, b, a].map(BigInt::clone));
                passes += 1;
            }
        }
        text += &format!("{passes} times read read apply print read {b} apply print end ");
    }
    let program = parse(&text);
    let trace = reference::run(&model, &program, &stream, u64::MAX);
    assert_eq!(trace.status, Status::Halted);
    Case { model: &model, program: &program, arguments: &stream, trace }.check(Backend::Jit, u64::MAX);
}

#[test]
fn every_operator_matches_the_reference_at_the_extremes() {
    for word in Word::ALL {
        for operator in OPERATORS.into_iter().flatten().chain(&["min", "max", "sar"]) {
            check_operator(word, operator);
        }
    }
}

#[test]
fn every_function_matches_the_reference_at_the_extremes() {
    for (function, _) in FUNCTIONS {
        check_operator(Word::I64, function);
    }
}

#[test]
fn extra_steps_are_clamped_on_every_word() {
    for word in Word::ALL {
        let mut model = calculator(word, "|");
        let wait = Effect { steps: Some(Expr::Popped(0)), ..Effect::stack(1, [Expr::Popped(0)]) };
        model.instructions.push(Instruction::new("wait", wait));
        for value in random::extremes(word) {
            let (text, arguments) = (format!("3 times x wait print {value} wait print end"), [value.into()]);
            let program = Program::parse(&model.machine(), &text).unwrap();
            let trace = reference::run(&model, &program, &arguments, u64::MAX);
            let case = Case { model: &model, program: &program, arguments: &arguments, trace };
            for backend in BACKENDS {
                case.check_budgets(&mut Rng::with_seed(1), backend, 16);
            }
        }
    }
}

/// Far moves put a loop's cells beyond the margins that the tape is padded with.
#[test]
fn far_cells_of_a_closed_form_stay_on_the_tape() {
    for distance in [1, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 300] {
        for (there, back) in [(">", "<"), ("<", ">")] {
            for (room, counter) in [(0, 0), (0, 2), (distance - 1, 2), (distance, 2)] {
                let model = built_in::brainfuck(Word::Unsigned(8), Tape { cells: 2 * room + 1, start: room });
                let (there, back) = (there.repeat(distance), back.repeat(distance));
                let program =
                    Program::parse(&model.machine(), &format!(",[-{there}+{back}].{there}.")).unwrap();
                for backend in BACKENDS {
                    Case::new(&model, &program, &[counter.into()]).check(backend, LONGEST);
                }
            }
        }
    }
}

#[test]
fn a_busy_beaver_takes_its_known_steps() {
    let beaver = program("bf", "+[>+[<]->]");
    for backend in BACKENDS {
        for (budget, status, steps) in [
            (u64::MAX, Status::Halted, 650_258),
            (650_258, Status::Halted, 650_258),
            (650_257, Status::OutOfSteps, 650_257),
        ] {
            let outcome = beaver.run(&[], &options(backend, budget)).unwrap();
            assert_eq!((outcome.status, outcome.steps), (status, steps));
        }
    }
}

/// Fuel is handed out in slices of about a million steps.
#[test]
fn steps_stay_exact_over_millions() {
    let (model, sum) = (built_in::model("int"), program("int", "0 x times i add end"));
    let arguments = [1_100_000.into()];
    let trace = reference::run(&model, &sum, &arguments, u64::MAX);
    let case = Case { model: &model, program: &sum, arguments: &arguments, trace };
    for backend in BACKENDS {
        for budget in [1 << 20, 2 << 20, case.trace.steps].into_iter().flat_map(|edge| edge - 4..edge + 5) {
            case.check(backend, budget);
        }
    }
}

#[test]
fn factorial_takes_three_steps_a_pass() {
    let factorial = program("int", "1 x times i mul end");
    for backend in BACKENDS {
        for x in 0..=20u64 {
            let outcome = factorial.run(&[x.into()], &options(backend, u64::MAX)).unwrap();
            assert_eq!((outcome.output, outcome.steps), (vec![(1..=x).product()], 2 + 1 + 3 * x));
        }
        assert_eq!(factorial.run(&[21.into()], &options(backend, u64::MAX)).unwrap().status, Status::Fault);
    }
}

#[test]
fn an_endless_printer_prints_what_its_budget_allows() {
    for backend in BACKENDS {
        let outcome = program("01le", "111L0E").run(&[], &options(backend, 12)).unwrap();
        assert_eq!(outcome.output, [1, 1, 1, 0, 0, 0, 0].map(BigInt::from));
        assert_eq!((outcome.status, outcome.steps), (Status::OutOfSteps, 12));
    }
}

#[test]
fn big_integers_pass_the_word_but_not_the_size_cap() {
    let run = |text, x: u32| program("int", text).run_big(&[x.into()], &RunOptions::default()).unwrap();
    assert_eq!(run("1 x times i mul end", 30).output[0].to_string(), "265252859812191058636308480000000");
    assert_eq!(run("2 x times dup mul end", 13).output, [BigInt::from(1) << 8192]);
    let capped = run("2 x times dup mul end", 1000);
    assert_eq!((capped.status, capped.steps), (Status::Fault, 3 + 13 * 3 + 2));
}

/// Every way to run a program, with compilation falling at many different steps.
fn tiers() -> impl Iterator<Item = RunOptions> {
    let jit = (0..40).map(|compile_after| RunOptions { compile_after, ..RunOptions::default() });
    jit.chain([Backend::Interpreter, Backend::Both].map(|backend| options(backend, u64::MAX)))
}

#[test]
fn compiling_midway_neither_repeats_nor_loses_values() {
    let echo = program("bf", ",[.,]");
    for options in tiers() {
        let mut streams = Streams::new((2..=200).chain([0, 99]).map(Some));
        let outcome = echo.run_with(&[1.into()], &mut streams, &options).unwrap();
        assert_eq!((outcome.status, outcome.steps, outcome.fallback), (Status::Halted, 602, None));
        assert_eq!(streams.output, Vec::from_iter(1..=200), "{options:?}");
        assert_eq!(streams.input.as_slice(), [Some(99)], "{options:?}");

        let arguments: Vec<BigInt> = (1..=200).map(BigInt::from).collect();
        assert_eq!(echo.run(&arguments, &options).unwrap().output, arguments, "{options:?}");
    }
}

/// A terminal can give more input after its end.
#[test]
fn input_that_has_ended_stays_ended() {
    let slow = program("bf", ",.,.>-[>-[.-]<-]<,.");
    for options in tiers() {
        let mut streams = Streams::new([Some(1), None, Some(2), Some(3)]);
        slow.run_with(&[], &mut streams, &options).unwrap();
        assert_eq!((&streams.output[..2], streams.output.last()), (&[1, 0][..], Some(&0)), "{options:?}");
        assert_eq!(streams.input.len(), 2, "{options:?}");
    }
}

#[test]
fn a_computed_input_is_an_argument_and_leaves_the_stream_alone() {
    let source = format!("{}read = '-- read'", Machine::built_in_source("seq").unwrap());
    let machine = Machine::parse("reader", &source).unwrap();
    let program = Program::parse(&machine, "0 3 times 1 ago add i ago add read add end").unwrap();
    for options in tiers() {
        let mut streams = Streams::new([Some(100), Some(1000)]);
        let outcome = program.run_with(&[1.into(), 10.into()], &mut streams, &options).unwrap();
        assert_eq!(outcome.output, [BigInt::from(30 + 10 + 111)], "{options:?}");
        assert_eq!(streams.input.len(), 1, "{options:?}");
    }
}

/// Cancels or refuses at the first value, so that the run is known to be under way.
struct Canceller {
    cancel: Cancel,
    wants_more: bool,
}

impl Io for Canceller {
    fn print(&mut self, _: u64) -> bool {
        if self.wants_more {
            self.cancel.cancel();
        }
        self.wants_more
    }

    fn read(&mut self) -> Option<u64> {
        None
    }
}

#[test]
fn an_endless_run_stops_when_cancelled_or_unwanted() {
    for backend in [Backend::Interpreter, Backend::Jit, Backend::Both] {
        for (text, wants_more) in [("+.[]", true), ("+.[>-[-]<]", true), ("+[.]", false)] {
            let options = options(backend, u64::MAX);
            let mut io = Canceller { cancel: options.cancel.clone(), wants_more };
            let outcome = program("bf", text).run_with(&[], &mut io, &options).unwrap();
            assert_eq!((outcome.status, outcome.fallback), (Status::Interrupted, None), "{backend:?} {text}");
        }
    }
    let options = RunOptions::default();
    std::thread::scope(|scope| {
        let run = scope.spawn(|| program("int", "1 while end").run_big(&[], &options).unwrap());
        options.cancel.cancel();
        assert_eq!(run.join().unwrap().status, Status::Interrupted);
    });
}

#[test]
fn a_function_keeps_nothing_from_one_call_to_the_next() {
    let mut calls = 0;
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let (model, length) = (random::model(rng, 3), rng.usize(2..16));
        let program = random::program(rng, &model.machine(), length);
        for backend in BACKENDS {
            let function = program.compile(&options(backend, LONGEST)).unwrap();
            for _ in 0..6 {
                let arguments = random::arguments(rng, program.machine(), 10);
                let outcome = function.run(&arguments).unwrap();
                Case::new(&model, &program, &arguments).assert_expected(outcome.clone(), LONGEST, "function");
                if !program.machine().prints() {
                    let word = |value: &BigInt| i128::try_from(value).unwrap() as i64;
                    let value = function.call(&arguments.iter().map(word).collect::<Vec<_>>()).unwrap();
                    assert_eq!(value, outcome.output.first().map(word).ok_or(outcome.status), "{program}");
                    calls += 1;
                }
            }
        }
    }
    assert!(calls > 500, "only {calls} calls were of machines that do not print");
}

/// Panics when it is first used, and counts its uses.
struct Broken(u32);

impl Io for Broken {
    fn print(&mut self, _: u64) -> bool {
        self.0 += 1;
        std::panic::panic_any("print")
    }

    fn read(&mut self) -> Option<u64> {
        self.0 += 1;
        std::panic::panic_any("read")
    }
}

#[test]
fn a_panic_of_the_streams_unwinds_to_the_caller() {
    for backend in [Backend::Interpreter, Backend::Jit, Backend::Both] {
        for (text, cause) in [("+[.]", "print"), (",.", "read"), ("+[,+]", "read"), (",+[]", "read")] {
            let mut io = Broken(0);
            let run = || program("bf", text).run_with(&[], &mut io, &options(backend, u64::MAX));
            let panic = catch_unwind(AssertUnwindSafe(run)).unwrap_err();
            assert_eq!((panic.downcast_ref(), io.0), (Some(&cause), 1), "{backend:?} {text}");
        }
    }
}
