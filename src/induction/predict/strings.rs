//! The next symbols of a string, by M(st) / M(s).

use num_bigint::BigInt;
use num_traits::Zero;

use super::{Continuation, Forecast, Rule};
use crate::error::refuse;
use crate::induction::Fraction;
use crate::induction::probability::{conditional, sum};
use crate::search::Question;
use crate::{Ending, Machine, Options, Result};

pub(super) fn predict(
    machine: &Machine,
    symbols: &[BigInt],
    next: usize,
    options: &Options,
) -> Result<Forecast> {
    let (problem, tally, effort) =
        sum(machine, symbols, Question { given: 0, sequel: next, listed: 0 }, options)?;
    let (found, [_, within, after]) = (tally.whole.sum.lower(), &tally.undecided);
    if found.is_zero() && effort.ending == Ending::Found {
        refuse!("no program of `{}` prints the string, so nothing follows from it", machine.name());
    }
    let continuations = tally.sequels.iter().filter_map(|(sequel, share)| {
        let (tokens, mass) = share.prefixes().next()?;
        let program = problem.machine.spell(tokens.iter().copied());
        Some(Continuation {
            terms: sequel.iter().map(|&bits| machine.word().decode(bits).into()).collect(),
            probability: Fraction(share.sum.lower() / &found).to_f64(),
            bounds: conditional(&share.sum, &[within, after], &tally.whole.sum, &[within]),
            rule: Some(Rule {
                readable: program.clone(),
                program,
                offset: 0,
                starts: Vec::new(),
                exceptions: Vec::new(),
                bits: -Fraction(mass).log2(),
            }),
        })
    });
    Ok(Forecast { continuations: continuations.collect(), no_pattern: found.is_zero().into(), effort })
}
