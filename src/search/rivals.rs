//! Other solutions that behave differently, and inputs that tell them apart.

use num_bigint::BigInt;
use rustc_hash::FxHashSet;

use super::expectation::Expectation;
use super::hit::Wanted;
use super::problem::Problem;
use super::{Ending, Limits, Options, Solution, Solver, Swept, schedule};
use crate::backend::{Run, State};
use crate::hash::mix;

use crate::{Program, Result};

/// Programs are compared on about this many inputs, with so many steps on each.
const PROBES: u64 = 96;
const STEPS: u64 = 1 << 14;
/// Once so many solutions have all behaved as earlier ones do, the table is taken to settle the matter.
const MAX_SPELLINGS: usize = 1 << 17;

/// A solution that is not the answer in disguise.
#[derive(Debug, Clone)]
pub struct Rival {
    /// It fits every row too.
    pub solution: Solution,
    /// Small inputs on which it differs from the answer, so that a row with them would decide.
    pub inputs: Vec<BigInt>,
    /// What the answer gives there, and what the rival does.
    pub outputs: [BigInt; 2],
}

/// The output on each probe, where there is one.
type Behaviour = Vec<Option<u64>>;

/// Searches from the first phase again, this time keeping programs that agree on all rows.
pub(super) fn find(
    problem: &Problem,
    answer: &Solution,
    count: usize,
    options: &Options,
    limits: &Limits,
) -> Result<Vec<Rival>> {
    let options = Options { strict: true, ..options.clone() };
    let again =
        Problem::with_model(problem.machine.clone(), problem.model.clone(), problem.cases.clone(), &options);
    let (again, probes, word) =
        (Problem { wanted: Wanted::Rivals, ..again }, probes(problem), problem.machine.word());
    let (mut solver, mut seen) =
        (Solver::new(&again, &options, limits).in_role("rivals")?, FxHashSet::default());
    let (mut known, mut rivals) = (vec![behaviour(problem, &answer.program, &probes, limits)], Vec::new());
    schedule(&again.model, options.max_phase, limits, |phase| {
        let is_exhausted = solver.advance(phase)?.ending == Some(Ending::Exhausted);
        for hit in solver
            .hits()
            .iter()
            .filter(|hit| seen.insert(hit.tokens.clone()))
            .take_while(|_| !limits.are_reached())
        {
            let solution = again.solution(hit, false);
            let own = behaviour(problem, &solution.program, &probes, limits);
            let difference = |other: &Behaviour| {
                (0..own.len()).find_map(|probe| {
                    Some((probe, [other[probe]?, own[probe]?])).filter(|(_, [a, b])| a != b)
                })
            };
            if let Some((probe, outputs)) =
                difference(&known[0]).filter(|_| known.iter().all(|other| difference(other).is_some()))
            {
                let decode = |bits: u64| BigInt::from(word.decode(bits));
                rivals.push(Rival {
                    solution,
                    inputs: probes[probe].iter().copied().map(decode).collect(),
                    outputs: outputs.map(decode),
                });
                known.push(own);
            }
            if rivals.len() == count {
                break;
            }
        }
        let is_over = rivals.len() == count || is_exhausted || seen.len() > MAX_SPELLINGS;
        Ok(Swept { ending: is_over.then_some(Ending::Found), work: None })
    })?;
    Ok(rivals)
}

/// Inputs to compare programs on. The smallest come first.
fn probes(problem: &Problem) -> Vec<Vec<u64>> {
    let (word, cases) = (problem.machine.word(), &problem.cases.narrow);
    let least = |column: usize| cases.iter().map(|case| word.decode(case.inputs[column])).min().unwrap_or(0);
    let least: Vec<_> = (0..problem.cases.inputs()).map(least).collect();
    let probe = |number: u64| {
        let value = |(column, &least): (usize, &i128)| {
            let (random, near) =
                (mix(number, mix(column as u64, 0)), cases[number as usize % cases.len()].inputs[column]);
            word.mask()
                & match number % 4 {
                    _ if number < PROBES / 2 && problem.cases.inputs() == 1 => {
                        (least.min(0) as u64).wrapping_add(number)
                    }
                    0 | 1 => random % (3 + number / 4),
                    2 => near.wrapping_add(1 + random % 3),
                    _ => near.wrapping_mul(2 + random % 7).wrapping_add(random >> 60),
                }
        };
        least.iter().enumerate().map(value).collect::<Vec<_>>()
    };
    let mut probes: Vec<_> = (0..PROBES).map(probe).collect();
    // Programs differ at zero for all sorts of dull reasons.
    probes.retain(|probe| probe.iter().zip(&least).all(|(&bits, &least)| word.decode(bits) >= least.min(1)));
    probes.sort_by_cached_key(|probe| probe.iter().map(|&bits| word.decode(bits).abs()).sum::<i128>());
    probes
}

fn behaviour(problem: &Problem, program: &Program, probes: &[Vec<u64>], limits: &Limits) -> Behaviour {
    let ((routine, depth), mut state) = (program.routine(), State::new(problem.machine.tape, 256, &[]));
    let output = |inputs: &Vec<u64>| {
        state.restart(inputs);
        state.start_host(&problem.machine, inputs);
        let mut expectation = Expectation::any(inputs, limits);
        let stop = Run::whole(&routine.code, STEPS).interpret(
            problem.machine.word(),
            &mut state,
            &mut expectation,
            &mut (),
        );
        expectation.is_met(stop, &state, depth).then(|| expectation.last.unwrap_or_else(|| state.stack(1)[0]))
    };
    probes.iter().map(output).collect()
}
