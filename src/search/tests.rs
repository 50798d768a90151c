//! Tests that need to reach inside: a JIT that is wrong or missing, and the proofs of non-halting.

use std::cell::Cell;

use fastrand::Rng;

use super::endless::Cycles;
use super::expectation::Expectation;
use super::limits::Limits;
use super::solver::Solver;
use super::{Options, Report, Search};
use crate::backend::{Run, Sabotage, State, Stop};
use crate::ir::{Code, Inst};
use crate::machine::Op;
use crate::{Backend, Error, Machine, Program, Result, Task};

fn sabotaged(task: &Task, options: Options, sabotage: Sabotage) -> Result<Report> {
    let search =
        Search::new(&Machine::built_in("int")?, task, Options { strict: true, time: None, ..options })?;
    Solver::new(&search.problem, &search.options, &Limits::new(&search.options)).sabotaged(sabotage).run()
}

fn multiply_by_adding(code: &mut Code) -> std::result::Result<(), String> {
    for inst in &mut code.insts {
        if let Inst::Binary { op: op @ Op::Mul, .. } = inst {
            *op = Op::Add;
        }
    }
    Ok(())
}

fn factorials() -> Task {
    Task::examples([([0], 1), ([1], 1), ([2], 2), ([3], 6), ([4], 24), ([5], 120)])
}

fn noise() -> Task {
    Task::examples([([3], 7919), ([4], 104_729), ([5], 1223), ([6], 90_001)])
}

#[test]
fn a_wrong_lowering_of_the_answer_is_caught() {
    let Err(Error::Disagreement(reproducer)) =
        sabotaged(&factorials(), Options::default(), multiply_by_adding)
    else {
        panic!("the answer was not checked");
    };
    assert!(
        reproducer.contains("program: 1 x times i mul end") && reproducer.contains("Mul"),
        "{reproducer}"
    );
}

#[test]
fn a_wrong_lowering_of_a_kernel_is_caught_by_sampling_and_by_replay() {
    for backend in [Backend::Jit, Backend::Both] {
        let outcome =
            sabotaged(&noise(), Options { backend, max_phase: 28, ..Options::default() }, multiply_by_adding);
        assert!(
            matches!(&outcome, Err(Error::Disagreement(reproducer)) if reproducer.contains("Mul")),
            "{outcome:?}"
        );
    }
}

#[test]
fn without_a_jit_the_interpreter_stands_in_and_says_so() {
    let options = Options { compile_after: 1, ..Options::default() };
    let report = sabotaged(&factorials(), options, |_| Err("no executable memory".into())).unwrap();
    assert_eq!(report.solution.unwrap().program.to_string(), "1 x times i mul end");
    assert_eq!(report.fallback.as_deref(), Some("no executable memory"));
}

/// Runs random programs under watch. One that is stopped must not halt or print when it runs on.
fn proofs_hold(machine: &str, words: &[&str]) {
    let machine = Machine::built_in(machine).unwrap();
    let (mut rng, mut cycles, limits, mut proved) = (
        Rng::with_seed(7),
        Cycles::new(&machine),
        Limits::new(&Options { time: None, ..Options::default() }),
        0,
    );
    for _ in 0..200_000 {
        let text: Vec<_> = (0..rng.usize(3..16)).map(|_| words[rng.usize(..words.len())]).collect();
        let Ok(program) = Program::parse(&machine, &text.join(" ")) else { continue };
        let (code, inputs, traffic) = (program.routine().0.code, [rng.u64(..9), rng.u64(..9)], Cell::new(0));
        let mut streams = Expectation::new(&inputs, &[0; 64], false, &limits).counting(&traffic);
        let mut state = State::new(machine.tape, 40, &inputs);
        if Run::whole(&code, 3000).interpret(
            machine.word(),
            &mut state,
            &mut streams,
            &mut cycles.watch(&traffic, 16),
        ) == Stop::Watched
        {
            proved += 1;
            let mut longer = State::new(machine.tape, 4000, &inputs);
            let stop =
                Run::whole(&code, 100_000).interpret(machine.word(), &mut longer, &mut streams, &mut ());
            assert!(
                matches!(stop, Stop::OutOfSteps | Stop::Outgrown),
                "{program} was proved endless, but ends as {stop:?}"
            );
            assert_eq!(longer.printed, state.printed, "{program} was proved silent");
        }
    }
    assert!(proved >= 100, "only {proved} programs were proved endless");
}

#[test]
fn no_program_that_is_proved_endless_halts() {
    proofs_hold("bf", &["+", "+", "-", ">", ">", "<", "<", "[", "[", "]", "]", ".", ","]);
    proofs_hold(
        "int",
        &[
            "x", "y", "1", "while", "end", "while", "end", "times", "swap", "over", "mod", "sub", "neg",
            "drop",
        ],
    );
    proofs_hold("01le", &["0", "L", "E"]);
}
