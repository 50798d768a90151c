//! The JIT does what the interpreter does: the same output, status and steps, faults included.

#![no_main]

#[path = "../../tests/common/mod.rs"]
pub mod common;

use common::model::Word;
use common::{BACKENDS, options, random};
use fastrand::Rng;
use levin_jit::{Machine, Program};
use levin_jit_fuzz::MACHINES;

use libfuzzer_sys::{Corpus, fuzz_target};

/// The number of a built-in machine, or none for a random one; a seed for that, the literals and the
/// arguments; the budget; and the program.
type Case = (Option<u8>, u32, u16, Vec<Insertion>);

/// A count of up to three words, each a place and a name. They go into the program together, if that
/// leaves it well formed.
type Insertion = (u8, [(u8, u8); 3]);

fn grow(machine: &Machine, names: &[&str], insertions: &[Insertion]) -> Option<Program> {
    let (mut words, mut program) = (Vec::new(), None);
    for (count, places_and_names) in insertions {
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
    let (built_in, seed, budget, insertions) = case;
    let rng = &mut Rng::with_seed(seed.into());
    let machine = match built_in {
        Some(number) => MACHINES[usize::from(number) % MACHINES.len()].clone(),
        None => random::model(rng, 3).machine(),
    };
    let literals = [(); 4].map(|()| random::value(rng, Word::of(&machine)).to_string());
    let names: Vec<_> = machine.instruction_names().chain(literals.iter().map(String::as_str)).collect();
    let Some(program) = grow(&machine, &names, &insertions) else { return Corpus::Reject };
    let arguments = random::arguments(rng, &machine, 8);
    let [interpreted, compiled] =
        BACKENDS.map(|backend| program.run(&arguments, &options(backend, budget.into())).unwrap());
    assert_eq!(interpreted, compiled, "{program} on {arguments:?}\n{}", machine.identity());
    Corpus::Keep
});
