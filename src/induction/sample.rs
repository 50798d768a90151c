//! Programs drawn from the prior, with what they print.

use std::sync::OnceLock;

use super::Effort;
use crate::backend::Engine;
use crate::hash::mix;
use crate::machine::{Control, Token};
use crate::search::{Draw, Drawer, Limits, Problem, on_deep_stack, share_out};
use crate::task::Cases;
use crate::{Ending, Machine, Options, Progress, Result, Status};

/// The most values that one program prints.
const MAX_OUTPUT: usize = 1 << 22;
/// A thread draws programs for about this many steps at a time, and takes so many turns in a round.
const STEPS_PER_TURN: u64 = 1 << 18;
const TURNS: u64 = 16;

/// What [`sample`] draws.
#[derive(Debug, Clone, Copy)]
pub struct Sampling {
    /// The number of programs.
    pub count: u64,
    /// The same seed gives the same programs, whatever the count, the threads and the backend.
    pub seed: u64,
    /// The step budget of each.
    pub max_steps: u64,
}

/// A program that was drawn, and what it did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sample {
    /// The instructions that its run asked for, and a closer for each loop that was still open.
    pub program: String,
    /// The values printed, then the value left on the stack if it halted with one.
    pub output: Vec<i128>,
    /// An ill-formed draw is a fault, and reaching the greatest length counts as running out of steps.
    pub status: Status,
    /// The instructions executed.
    pub steps: u64,
}

/// Draws programs from the prior, runs them, and hands them to `take` in order for as long as it returns true.
///
/// ```
/// use levin_jit::{Machine, Options, Sampling, sample};
///
/// let mut outputs = Vec::new();
/// let sampling = Sampling { count: 100, seed: 1, max_steps: 1000 };
/// sample(&Machine::built_in("bf")?, sampling, &Options::default(), |sample| {
///     outputs.push(sample.output);
///     true
/// })?;
/// assert_eq!(outputs.len(), 100);
/// # Ok::<(), levin_jit::Error>(())
/// ```
pub fn sample(
    machine: &Machine,
    sampling: Sampling,
    options: &Options,
    mut take: impl FnMut(Sample) -> bool,
) -> Result<Effort> {
    let limits = Limits::new(options);
    let problem = Problem::new(machine, Cases::of_string(&[], machine)?, options)?
        .with_fixed_budget(sampling.max_steps);
    let engine = Engine::new(machine.word(), options.backend, options.compile_after, 0);
    let mut drawers: Vec<_> = (0..options.thread_count())
        .map(|_| Drawer::new(&problem, options, &limits, &engine, MAX_OUTPUT))
        .collect();
    let (turn, describe) =
        ((STEPS_PER_TURN / sampling.max_steps.max(1)).clamp(1, 1024), describer(&problem.machine));
    let turns = (TURNS * STEPS_PER_TURN / sampling.max_steps.max(STEPS_PER_TURN)).max(1) as usize;
    let (mut taken, mut is_wanted) = (0, true);
    while taken < sampling.count && is_wanted && !limits.are_reached() {
        let firsts = (taken..sampling.count).step_by(turn as usize).take(turns * drawers.len());
        let turns: Vec<_> = firsts
            .map(|first| (first..sampling.count.min(first.saturating_add(turn)), OnceLock::new()))
            .collect();
        let draw = |drawer: &mut Drawer,
                    (numbers, samples): &(std::ops::Range<u64>, OnceLock<Vec<Sample>>)| {
            let numbers = numbers.clone().take_while(|_| limits.ending().is_none());
            let drawn = numbers
                .map(|number| drawer.draw(mix(number, mix(sampling.seed, 0))).map(&describe))
                .collect::<Result<_>>()?;
            // A turn that the limits cut short would leave a gap.
            if !limits.are_reached() {
                samples.get_or_init(|| drawn);
            }
            Ok(())
        };
        on_deep_stack(|| share_out(&mut drawers, &turns, &limits, || Ok(()), draw))?;
        is_wanted =
            turns.into_iter().map_while(|(_, samples)| samples.into_inner()).flatten().all(|sample| {
                taken += 1;
                take(sample)
            });
        options.observer.tell(Progress { phase: 0, candidates: taken });
    }
    Ok(Effort {
        ending: limits.ending().filter(|_| taken < sampling.count).unwrap_or(Ending::Found),
        phase: 0,
        candidates: taken,
        elapsed: limits.elapsed(),
        fallback: engine.fallback().map(str::to_owned),
    })
}

fn describer(machine: &Machine) -> impl Fn(Draw) -> Sample {
    let closer = machine
        .instructions
        .iter()
        .position(|instruction| instruction.effect(true).control == Control::Close);
    move |Draw { instructions, nesting, output, status, steps }| {
        let closers = std::iter::repeat_n(closer.unwrap_or_default() as u8, closer.map_or(0, |_| nesting));
        let program = machine.spell(instructions.iter().copied().chain(closers).map(Token::Instruction));
        let output = output[0].iter().chain(output[1]).map(|&bits| machine.word().decode(bits)).collect();
        Sample { program, output, status, steps }
    }
}
