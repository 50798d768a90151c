//! Predicting how a sequence goes on, by a mixture of all the accounts of it that are found.

mod families;

mod mixture;

mod strings;
mod views;

use std::sync::{Mutex, PoisonError};

use num_bigint::BigInt;

use self::mixture::Mixture;
use self::views::View;
use super::{Bounds, Effort};
use crate::error::refuse;
use crate::search::{Limits, Solver, Swept, on_deep_stack, schedule, share_out};
use crate::{Ending, Machine, Options, Progress, Result, Terms, Word};

/// The most terms that are predicted.
const MAX_NEXT: usize = 10_000;
/// The most continuations in a forecast, and the least probability of any but the first.
const LISTED: usize = 5;
const NEGLIGIBLE: f64 = 1e-3;

/// How a sequence may go on.
#[derive(Debug, Clone)]
pub struct Forecast {
    /// Likeliest first.
    pub continuations: Vec<Continuation>,
    /// The probability that the terms follow none of the programs that were found.
    pub no_pattern: f64,
    /// How far the search went.
    pub effort: Effort,
}

/// One way for a sequence to go on.
#[derive(Debug, Clone)]
pub struct Continuation {
    /// The next terms. Fewer than were asked for mean that a string ends after them, or that the
    /// one after them has more than 16,384 bits.
    pub terms: Vec<BigInt>,
    /// Its share of the mass that was found.
    pub probability: f64,
    /// For a string: what the mass that is still undecided could make of that.
    pub bounds: Option<Bounds>,
    /// The likeliest program that goes on so. A mere guess has none.
    pub rule: Option<Rule>,
}

/// A program that accounts for a sequence.
#[derive(Debug, Clone)]
pub struct Rule {
    /// It takes `n`, `a(n - 1)`, `a(n - 2)` and so on, which are 0 before the first term, and gives
    /// `a(n)`. For a string, it is the start of a program that prints it.
    pub program: String,
    /// The same, for a person to read.
    pub readable: String,
    /// The index of the first term.
    pub offset: i32,
    /// The first terms, which the program does not give.
    pub starts: Vec<BigInt>,
    /// The terms that it takes to be mistyped: the place of each, from 0, and what it gives there.
    pub exceptions: Vec<(usize, BigInt)>,
    /// The length of the whole description.
    pub bits: f64,
}

/// The `next` terms of an integer sequence or, on a machine that prints, the next symbols of a string.
///
/// ```
/// use levin_jit::{Machine, Options, predict};
///
/// let terms = [1, 1, 2, 5, 14, 42, 132, 429, 1430, 4862].into_iter().collect();
/// let forecast = predict(&Machine::built_in("seq")?, &terms, 2, &Options::default())?;
/// assert_eq!(forecast.continuations[0].terms, [16796.into(), 58786.into()]);
/// assert!(forecast.continuations[0].probability > 0.99);
/// # Ok::<(), levin_jit::Error>(())
/// ```
pub fn predict(machine: &Machine, terms: &Terms, next: usize, options: &Options) -> Result<Forecast> {
    if !(1..=MAX_NEXT).contains(&next) {
        refuse!("the number of terms to predict is from 1 to {MAX_NEXT}");
    }
    if terms.values.is_empty() && !machine.prints() {
        refuse!("there are no terms");
    }
    let mut forecast = match machine.word() {
        _ if machine.prints() => strings::predict(machine, &terms.values, next, options)?,
        _ if machine.has_host() => {
            refuse!("`{}` has a host, so it can predict only if it prints", machine.name())
        }
        Word::I64 if machine.inputs > 0 => on_deep_stack(|| predict_integers(machine, terms, next, options))?,
        _ => refuse!(
            "`{}` cannot predict: that takes a machine that prints, or one on i64 with an input",
            machine.name()
        ),
    };
    forecast.continuations.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let likely =
        forecast.continuations.iter().take_while(|continuation| continuation.probability >= NEGLIGIBLE);
    forecast.continuations.truncate(likely.count().clamp(1, LISTED));
    Ok(forecast)
}

/// Solves the families, and then searches all views of the sequence phase by phase.
fn predict_integers(machine: &Machine, terms: &Terms, next: usize, options: &Options) -> Result<Forecast> {
    let limits = Limits::new(options);
    // What the last phase has found by the time limit is still worth judging.
    let grace = Limits::new(&Options {
        time: options.time.map(|time| time.saturating_add(time / 32)),
        ..options.clone()
    });
    let mut mixture = Mixture::new(machine, terms, next, options, &grace)?;
    if !options.strict {
        families::solve(&mut mixture, &limits);
    }
    let views = View::all(&mixture, options)?;
    // With one thread each, what pruning drops does not depend on how many there are.
    let each = Options {
        threads: Some(std::num::NonZeroUsize::MIN),
        memory: options.memory / views.len().max(1),
        observer: Default::default(),
        ..options.clone()
    };
    let solvers: Vec<_> = views
        .iter()
        .map(|view| (view, Mutex::new((Solver::new(&view.problem, &each, &limits), true))))
        .collect();
    let (mut threads, mut candidates, mut fallback) = (vec![(); options.thread_count()], 0, None);
    let (ending, phase) = schedule(&mixture.model(), options.max_phase, &limits, |phase| {
        options.observer.tell(Progress { phase, candidates });
        let threads = if phase < mixture::CHEAP_PHASE / 2 { &mut threads[..1] } else { &mut threads[..] };
        share_out(
            threads,
            &solvers,
            &limits,
            || Ok(()),
            |(), (view, solver)| {
                let (solver, has_more) = &mut *solver.lock().unwrap_or_else(PoisonError::into_inner);
                if *has_more && let Some(phase) = phase.checked_sub(view.delay) {
                    *has_more = solver.advance(phase)?.ending != Some(Ending::Exhausted);
                }
                Ok(())
            },
        )?;
        let mut is_exhausted = true;
        candidates = 0;
        for (view, solver) in &solvers {
            let (solver, has_more) = &*solver.lock().unwrap_or_else(PoisonError::into_inner);
            solver.solutions().for_each(|(tokens, bits)| view.propose(tokens, bits, &mut mixture));
            (candidates, is_exhausted) = (candidates + solver.candidates(), is_exhausted && !has_more);
            fallback = fallback.take().or(solver.fallback());
        }
        let ending = if mixture.is_settled(phase) {
            Some(Ending::Found)
        } else {
            is_exhausted.then_some(Ending::Exhausted)
        };
        Ok(Swept { ending, work: None })
    })?;
    Ok(mixture.forecast(Effort { ending, phase, candidates, elapsed: limits.elapsed(), fallback }))
}
