//! The JIT does what the interpreter does: the same output, status and steps, faults included.

#![no_main]

#[path = "../../tests/common/mod.rs"]
pub mod common;

use common::model::Word;
use common::{BACKENDS, options, random};
use fastrand::Rng;
use levin_jit::{Machine, Program};
use levin_jit_fuzz::MACHINES;
use libfuzzer_sys::arbitrary::{self, Arbitrary};
use libfuzzer_sys::{Corpus, fuzz_target};

#[derive(Debug, Arbitrary)]
struct Case {
    /// Else the machine is a random one.
    built_in: Option<u8>,
    /// For that machine, the literals and the arguments.
    seed: u32,
    budget: u16,
    insertions: Vec<Insertion>,
}

/// Up to three words that go into the program together, if that leaves it well formed.
#[derive(Debug, Arbitrary)]
struct Insertion {
    count: u8,
    places_and_names: [(u8, u8); 3],
}

fn grow(machine: &Machine, names: &[&str], insertions: &[Insertion]) -> Option<Program> {
    let (mut words, mut program) = (Vec::new(), None);
    for Insertion { count, places_and_names } in insertions {
        let mut grown = words.clone();
        for &(place, name) in &places_and_names[..=usize::from(count % 3)] {
            grown.insert(usize::from(place) % (grown.len() + 1), names[usize::from(name) % names.len()]);
        }
        if let Ok(parsed) = Program::parse(machine, &grown.join(" ")) {
            (words, program) = (grown, Some(parsed));
        }
    }
    program
}

fuzz_target!(|case: Case| -> Corpus {
    let rng = &mut Rng::with_seed(case.seed.into());
    let machine = match case.built_in {
        Some(number) => MACHINES[usize::from(number) % MACHINES.len()].clone(),
        None => random::model(rng, 3).machine(),
    };
    let literals = [(); 4].map(|()| random::value(rng, Word::of(&machine)).to_string());
    let names: Vec<_> = machine.instruction_names().chain(literals.iter().map(String::as_str)).collect();
    let Some(program) = grow(&machine, &names, &case.insertions) else { return Corpus::Reject };
    let arguments = random::arguments(rng, &machine, 8);
    let [interpreted, compiled] =
        BACKENDS.map(|backend| program.run(&arguments, &options(backend, case.budget.into())).unwrap());
    assert_eq!(interpreted, compiled, "{program} on {arguments:?}\n{}", machine.identity());
    Corpus::Keep
});
