//! The probability that a random program's output starts with a string.

use num_bigint::{BigInt, BigUint};
use num_rational::Ratio;
use num_traits::{One, Zero};

use super::{Bounds, Effort, Fraction};
use crate::error::refuse;
use crate::machine::Token;
use crate::search::{Limits, Problem, Question, Sum, Tally, Weighed, on_deep_stack, weigh};
use crate::task::Cases;
use crate::{Machine, Options, Result};

/// A program that spells out a string this long, and a few instructions more, is not too long.
pub(super) const MAX_SYMBOLS: usize = 4000;

/// What [`probability`] is asked.
#[derive(Debug, Clone, Default)]
pub struct Query {
    /// The symbols whose probability is wanted.
    pub string: Vec<BigInt>,
    /// The symbols that are known to come before them.
    pub given: Vec<BigInt>,
    /// To list so many of the likeliest programs, and weigh those that print nothing more.
    pub explain: Option<usize>,
}

/// What is known of a probability.
#[derive(Debug, Clone)]
pub struct Estimate {
    /// Of the string, given what comes before it.
    pub probability: Bounds,
    /// If explained: of the string with nothing after it, likewise.
    pub ends: Option<Bounds>,
    /// If explained: that nothing follows, given the string too.
    pub ends_here: Option<Bounds>,
    /// If explained: the likeliest of the shortest prefixes that print it all.
    pub programs: Vec<Contribution>,
    /// How far the sum went.
    pub effort: Effort,
}

/// What the start of a program adds to a probability.
#[derive(Debug, Clone)]
pub struct Contribution {
    /// Its instructions. Loops may still be open at its end.
    pub program: String,
    /// Its probability, with that of the prefixes of its length that were merged into it.
    pub probability: Fraction,
    /// Its part of the mass that was found.
    pub share: f64,
}

/// Solomonoff's probability that the output of a program starts with a string, where instructions
/// are drawn from the prior as the run needs them. The bounds tighten until a limit is reached.
///
/// ```
/// use levin_jit::{Machine, Options, Query, parse_symbols, probability};
///
/// let query = Query { string: parse_symbols("1010")?, ..Query::default() };
/// let estimate = probability(&Machine::built_in("01le")?, &query, &Options::default())?;
/// assert_eq!(estimate.probability.exact().unwrap().to_string(), "9/512");
/// # Ok::<(), levin_jit::Error>(())
/// ```
pub fn probability(machine: &Machine, query: &Query, options: &Options) -> Result<Estimate> {
    let symbols = [&query.given[..], &query.string].concat();
    let question = Question {
        given: query.given.len(),
        sequel: query.explain.is_some().into(),
        listed: query.explain.unwrap_or(0),
    };
    let (problem, tally, effort) = sum(machine, &symbols, question, options)?;
    let [before, within, after] = &tally.undecided;
    let (whole, found) = (&tally.whole.sum, tally.whole.sum.lower());
    let Some(probability) = conditional(whole, &[before, within], &tally.given, &[before]) else {
        refuse!("no program of `{}` prints the given string, so nothing follows from it", machine.name());
    };
    let silent = tally.sequels.get(&[][..]).map(|share| share.sum.clone()).unwrap_or_default();
    let ends = |known, unsure: &[&Sum]| {
        query.explain.and(conditional(&silent, &[before, within, after], known, unsure))
    };
    let contribution = |(tokens, mass): (&[Token], Ratio<BigUint>)| Contribution {
        program: problem.machine.spell(tokens.iter().copied()),
        share: Fraction(&mass / &found).to_f64(),
        probability: Fraction(mass),
    };
    Ok(Estimate {
        probability,
        ends: ends(&tally.given, &[before]),
        ends_here: ends(whole, &[before, within]),
        programs: tally.whole.prefixes().map(contribution).collect(),
        effort,
    })
}

/// Weighs the programs that print a string.
pub(super) fn sum(
    machine: &Machine,
    symbols: &[BigInt],
    question: Question,
    options: &Options,
) -> Result<(Problem, Tally, Effort)> {
    check_length(symbols)?;
    let limits = Limits::new(options);
    let problem = Problem::new(machine, Cases::of_string(symbols, machine)?, options)?;
    let Weighed { tally, ending, phase, candidates, fallback } =
        on_deep_stack(|| weigh(&problem, options, &limits, question))?;
    Ok((problem, tally, Effort { ending, phase, candidates, elapsed: limits.elapsed(), fallback }))
}

pub(super) fn check_length(symbols: &[BigInt]) -> Result<()> {
    if symbols.len() > MAX_SYMBOLS {
        refuse!("the string has {} symbols, and the most is {MAX_SYMBOLS}", symbols.len());
    }
    Ok(())
}

/// Bounds on the probability of an event given a wider one, from the mass found for each and the
/// mass that may yet join it. There are none if the wider event is impossible.
pub(super) fn conditional(event: &Sum, may_join: &[&Sum], wider: &Sum, may_widen: &[&Sum]) -> Option<Bounds> {
    let total = |first: Ratio<BigUint>, rest: &[&Sum], part: fn(&Sum) -> Ratio<BigUint>| {
        rest.iter().fold(first, |total, sum| total + part(sum))
    };
    let (least, most) =
        (total(wider.lower(), may_widen, Sum::lower), total(wider.upper(), may_widen, Sum::upper));
    if most.is_zero() {
        return None;
    }
    // Mass that widens the condition does the most harm if it misses the event, and the most good if not.
    let upper = (total(event.upper(), may_join, Sum::upper) / least).min(Ratio::one());
    Some(Bounds { lower: Fraction(event.lower() / most), upper: Fraction(upper) })
}
