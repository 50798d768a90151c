//! Fits the default prior of a built-in stack machine to a generated corpus:
//!
//! ```sh
//! cargo run --release --example fit_prior int > machines/int.prior.toml
//! ```

mod generator;

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use generator::{Generator, INTEGERS, Kind, SEQUENCES, WORDS};
use levin_jit::{Backend, BigInt, Machine, Prior, Program, Result, RunOptions, Status};

const PROGRAMS: usize = 120_000;
const PROBES: u32 = 12;
/// Shorter programs are found under any prior, and longer ones under none.
const LENGTHS: std::ops::RangeInclusive<usize> = 5..=17;

type Probe = [BigInt; 3];

fn main() -> Result<()> {
    let name = std::env::args().nth(1).unwrap_or_else(|| "int".into());
    let machine = Machine::built_in(&name)?;
    let (word, mut rng) = (machine.word(), Rng::with_seed(1));
    let mut probes = |bits: &dyn Fn(u32) -> u32| -> Vec<Probe> {
        (0..PROBES)
            .map(|number| [bits(number); 3].map(|bits| (rng.u64(..) >> (64 - bits)).max(1).into()))
            .collect()
    };
    let small = probes(&|number| 3 + number / 5);
    let large = probes(&|number| if word.is_signed() { 5 + number } else { word.bits() - 2 * number });
    let style = match name.as_str() {
        "seq" => &SEQUENCES,
        _ if word.is_signed() => &INTEGERS,
        _ => &WORDS,
    };
    let mut generator = Generator { rng: &mut rng, style, inputs: 1, words: Vec::new() };

    // Each function counts as often as it is drawn, but always in its shortest spelling.
    let mut functions = HashMap::<Vec<BigInt>, usize>::new();
    let (mut spellings, mut drawn) = (Vec::<Program>::new(), Vec::new());
    for _ in 0..PROGRAMS {
        let kind = generator.kind();
        generator.inputs = style.inputs[generator.rng.usize(..style.inputs.len())];
        let needs_small = match kind {
            Kind::Expression => style.grows_fast,
            Kind::Descent => false,
            _ => word.is_signed(),
        };
        let probes = if needs_small || generator.rng.u32(..5) == 0 { &small } else { &large };
        // Drawing again within the kind keeps loops that seldom end from being crowded out.
        let (program, outputs) = loop {
            let text = generator.program(kind).replace("TOP", &(word.bits() - 1).to_string());
            let program = Program::parse(&machine, &text)?;
            if let Some(outputs) = behaviour(&program, kind, probes) {
                break (program, outputs);
            }
        };
        let function = *functions.entry(outputs).or_insert(spellings.len());
        match spellings.get_mut(function) {
            Some(known) if known.length() <= program.length() => {}
            Some(known) => *known = program,
            None => spellings.push(program),
        }
        drawn.push(function);
    }
    let corpus = drawn
        .iter()
        .map(|&function| &spellings[function])
        .filter(|program| LENGTHS.contains(&program.length()));
    println!("# Written by `cargo run --release --example fit_prior {name}`.");
    print!("{}", Prior::fit(&machine, corpus));
    Ok(())
}

/// The outputs of a program that is of some use: it halts soon on every probe, is not all but
/// constant, and if it has a `while`, makes more passes on some probes than on others.
fn behaviour(program: &Program, kind: Kind, probes: &[Probe]) -> Option<Vec<BigInt>> {
    let options = RunOptions { backend: Backend::Interpreter, max_steps: 1000, ..RunOptions::default() };
    let (mut outputs, mut steps) = (Vec::new(), HashSet::new());
    for probe in probes.iter().rev().filter(|_| program.length() <= *LENGTHS.end()) {
        let outcome = program.run(probe, &options).ok().filter(|outcome| outcome.status == Status::Halted)?;
        outputs.extend(outcome.output);
        steps.insert(outcome.steps);
    }
    let commonest =
        outputs.iter().map(|value| outputs.iter().filter(|other| *other == value).count()).max()?;
    let varies = steps.len() >= 3 || !matches!(kind, Kind::Descent | Kind::FirstSuchThat);
    (varies && commonest + 3 <= outputs.len()).then_some(outputs)
}
