//! Nothing but the task, the machine and the prior decides the answer of a strict search.

pub mod common;

use std::num::{NonZeroU64, NonZeroUsize};

use common::random;
use common::tasks::{Examples, address_prior, answer, context_prior, skewed_rows, strict};
use fastrand::Rng;
use levin_jit::{Backend, Machine, Options, Prior};

/// Compares the plainest walk there is, with no tables and no kernels, to every faster one.
/// Returns whether there is an answer.
fn is_invariant(rng: &mut Rng, machine: &Machine, examples: &Examples, options: &Options) -> bool {
    let plain = Options { prune: false, memory: 0, backend: Backend::Interpreter, ..options.clone() };
    let expected = answer(machine, &examples.task(), plain);
    let mut shuffled = examples.clone();
    rng.shuffle(&mut shuffled.rows);
    let variants = [
        ("defaults", options.clone()),
        ("no pruning", Options { prune: false, ..options.clone() }),
        ("interpreter", Options { backend: Backend::Interpreter, ..options.clone() }),
        ("tiny memory", Options { memory: 40_000, ..options.clone() }),
        ("threads", Options { threads: NonZeroUsize::new(3), ..options.clone() }),
        ("eager and checked", Options { backend: Backend::Both, compile_after: 300, ..options.clone() }),
    ];
    for (variant, options) in variants {
        let names: Vec<_> = machine.instruction_names().collect();
        assert_eq!(
            answer(machine, &shuffled.task(), options),
            expected,
            "{variant}: {} {names:?} {examples:?}",
            machine.name()
        );
    }
    expected.is_some()
}

/// Tries random tasks under a uniform, a memoryless, an address and a context prior.
fn under_each_prior(machine: &Machine, inputs: usize, length: usize, phases: [u32; 4], seed: u64) -> usize {
    let rng = &mut Rng::with_seed(seed);
    let [one_row, by_address] = [1, 5].map(|rows| address_prior(machine, &skewed_rows(rng, machine, rows)));
    let priors = [Prior::uniform(), one_row, by_address, context_prior(rng, machine)];
    let mut solved = 0;
    for (prior, max_phase) in priors.into_iter().zip(phases) {
        let Some(examples) = Examples::random(rng, machine, inputs, length) else { continue };
        let (c, min_steps) = random::pick(rng, &[(64, 12), (1024, 40), (4096, 100)]);
        let options = Options {
            prior: Some(prior),
            c: NonZeroU64::new(c),
            min_steps: Some(min_steps),
            ..strict(max_phase)
        };
        solved += usize::from(is_invariant(rng, machine, &examples, &options));
    }
    solved
}

#[test]
fn stack_machines() {
    let words = [
        "x", "y", "1", "2", "add", "sub", "mul", "div", "xor", "dup", "swap", "over", "drop", "times",
        "while", "end", "i",
    ];
    for name in ["int", "bits32"] {
        let machine = Machine::built_in(name).unwrap().only(&words).unwrap();
        let solved: usize = (0..4).map(|seed| under_each_prior(&machine, 2, 7, [29, 27, 27, 20], seed)).sum();
        assert!(solved >= 8, "only {solved} tasks had an answer");
    }
}

#[test]
fn sequences() {
    let words = [
        "x", "1", "4", "add", "mul", "pow", "gcd", "binomial", "sqrt", "prime", "is_prime", "divisors",
        "dup", "drop", "times", "end", "i",
    ];
    let machine = Machine::built_in("seq").unwrap().only(&words).unwrap();
    let solved: usize = (0..6).map(|seed| under_each_prior(&machine, 1, 7, [27, 26, 26, 20], seed)).sum();
    assert!(solved >= 12, "only {solved} tasks had an answer");
}

#[test]
fn loops_under_the_fitted_prior() {
    let programs = [
        ("int", "0 1 x times swap over add over add end drop"),
        ("int", "0 x while 3 div swap over add swap end drop"),
        ("int", "1 y times x mul 1 add end"),
        ("int", "0 x times i times j add end end"),
        ("int", "0 x times i y mod add end"),
        ("seq", "0 x times i prime add end"),
        ("seq", "0 x times i x gcd add end"),
        ("bits32", "x 31 times dup 1 shr xor end"),
        ("bits64", "0 x while swap 1 add swap 1 shr end drop"),
    ];
    let rng = &mut Rng::with_seed(1);
    let mut solved = 0;
    for (name, text) in programs {
        let program = common::program(name, text);
        let examples = (0..100).find_map(|_| Examples::of(&program, rng, program.inputs(), 8)).unwrap();
        solved += usize::from(is_invariant(rng, program.machine(), &examples, &strict(22)));
    }
    assert!(solved >= 7, "only {solved} tasks had an answer");
}

#[test]
fn printing_machines() {
    let (bf, tiny) = (Machine::built_in("bf").unwrap(), Machine::built_in("01le").unwrap());
    let mute = bf.clone().without(&[","]).unwrap();
    for (machine, inputs, phases) in
        [(&mute, 0, [23, 22, 22, 18]), (&bf, 1, [21, 20, 20, 17]), (&tiny, 0, [20, 20, 20, 16])]
    {
        let solved: usize = (0..5).map(|seed| under_each_prior(machine, inputs, 9, phases, seed)).sum();
        assert!(solved >= 8, "only {solved} tasks had an answer");
    }
}

#[test]
fn random_machines() {
    let mut solved = 0;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let inputs = rng.usize(..2);
        solved += under_each_prior(&random::model(rng, inputs).machine(), inputs, 5, [17, 16, 16, 13], seed);
    }
    assert!(solved >= 100, "only {solved} tasks had an answer");
}
