//! The search against Levin's procedure as the textbooks give it.

pub mod common;

use std::num::NonZeroU64;

use common::tasks::{Examples, address_prior, answer, skewed_rows, strict};
use fastrand::Rng;
use levin_jit::{Backend, Machine, Options, Prior, Program, RunOptions, Status};

/// A well-formed program, and its probability as a fraction.
type Weighted = (Program, u128, u128);

/// Every program with a probability of at least 2^-phase, in the machine's order.
fn programs(machine: &Machine, rows: &[Vec<u64>], phase: u32) -> Vec<Weighted> {
    let (mut found, mut pending) = (Vec::new(), vec![(String::new(), 0, 1u128, 1u128)]);
    while let Some((text, address, numerator, denominator)) = pending.pop() {
        found.extend(Program::parse(machine, &text).map(|program| (program, numerator, denominator)));
        let row = &rows[address.min(rows.len() - 1)];
        let total = denominator * u128::from(row.iter().sum::<u64>());
        let next = machine.instruction_names().zip(row).map(|(name, &weight)| {
            (format!("{text} {name}"), address + 1, numerator * u128::from(weight), total)
        });
        pending.extend(
            next.filter(|(_, _, numerator, _)| numerator << phase >= total)
                .collect::<Vec<_>>()
                .into_iter()
                .rev(),
        );
    }
    found
}

/// In each phase, runs every program with P >= 1/Phase for P * Phase / c steps.
fn textbook(programs: &[Weighted], examples: &Examples, c: u64, max_phase: u32) -> Option<(String, u32)> {
    (0..=max_phase).find_map(|phase| {
        let solves = |(program, numerator, denominator): &&Weighted| {
            let max_steps = ((numerator << phase) / (denominator * u128::from(c))) as u64;
            let options = RunOptions { backend: Backend::Interpreter, max_steps, ..RunOptions::default() };
            let fits = |(inputs, wanted): &(Vec<_>, Vec<_>)| {
                let run = program.run(inputs, &options).unwrap();
                if examples.prefix {
                    run.output.starts_with(wanted)
                } else {
                    run.status == Status::Halted && run.output == *wanted
                }
            };
            numerator << phase >= *denominator && max_steps > 0 && examples.rows.iter().all(fits)
        };
        let likeliest = programs.iter().filter(solves).min_by(|a, b| (b.1 * a.2).cmp(&(a.1 * b.2)));
        likeliest.map(|(program, ..)| (program.to_string(), phase))
    })
}

/// Compares the two on the tasks of some programs within reach, for each c and on two priors.
fn agree(machine: &Machine, inputs: usize, max_phase: u32) {
    let mut rng = Rng::with_seed(max_phase.into());
    let (flat, skewed) =
        (vec![vec![1; machine.instruction_names().count()]], skewed_rows(&mut rng, machine, 4));
    let (mut searches, mut solved) = (0, 0);
    for (rows, prior) in [(&flat, Prior::uniform()), (&skewed, address_prior(machine, &skewed))] {
        // A program needs a step for each instruction, so the last bit of the phase holds nothing.
        let programs = programs(machine, rows, max_phase - 1);
        for c in [1, 2, 3, 10] {
            let within_reach = |(program, numerator, denominator): &&Weighted| {
                (numerator << max_phase) / denominator >= u128::from(c) * program.length() as u128
            };
            let mut sources: Vec<_> = programs.iter().filter(within_reach).collect();
            rng.shuffle(&mut sources);
            sources.sort_by_key(|(program, ..)| {
                !program.to_string().contains(['[', 'L']) && !program.to_string().contains("end")
            });
            let tasks: Vec<_> = sources
                .iter()
                .step_by(7)
                .filter_map(|(program, ..)| Examples::of(program, &mut rng, inputs, 5))
                .take(6)
                .collect();
            for examples in tasks {
                let options = Options {
                    prior: Some(prior.clone()),
                    c: NonZeroU64::new(c),
                    min_steps: Some(0),
                    ..strict(max_phase)
                };
                let expected = textbook(&programs, &examples, c, max_phase);
                searches += 1;
                solved += usize::from(expected.is_some());
                assert_eq!(
                    answer(machine, &examples.task(), options),
                    expected,
                    "c = {c}, {rows:?}, {examples:?}"
                );
            }
        }
    }
    assert!(solved >= 12 && 2 * solved >= searches, "only {solved} of {searches} tasks had an answer");
}

fn with_one_input(name: &str) -> Machine {
    Machine::built_in(name).unwrap().without(&["y", "z", "w", "u", "v"]).unwrap()
}

#[test]
fn stack_machines() {
    for name in ["int", "bits32", "bits64"] {
        agree(&with_one_input(name), 1, 20);
    }
}

#[test]
fn extra_steps_count() {
    let words =
        ["x", "2", "4", "add", "dup", "pow", "gcd", "binomial", "sqrt", "prime", "divisors", "totient"];
    agree(&Machine::built_in("seq").unwrap().only(&words).unwrap(), 1, 20);
}

#[test]
fn stack_machines_with_loops_in_reach() {
    let only = |name, instructions: &[&str]| Machine::built_in(name).unwrap().only(instructions).unwrap();
    agree(&only("int", &["x", "add", "times", "end", "i"]), 1, 19);
    agree(&only("seq", &["x", "mul", "sigma", "times", "end", "i"]), 1, 20);
    agree(&only("bits32", &["x", "1", "shr", "dup", "while", "end"]), 1, 19);
    agree(&only("bits64", &["x", "y", "mul", "times", "end"]), 2, 19);
}

#[test]
fn brainfuck() {
    let machine = Machine::built_in("bf").unwrap();
    agree(&machine.clone().without(&[","]).unwrap(), 0, 20);
    agree(&machine, 1, 19);
}

#[test]
fn zero_one_loop_end() {
    agree(&Machine::built_in("01le").unwrap(), 0, 18);
}
