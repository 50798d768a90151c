//! Summing the probabilities of all programs that print a string.
//!
//! Instructions are drawn on demand, so the prefixes form a code, and every bit of mass ends up in
//! one place in the [`Tally`]. A phase goes through the likelier prefixes one length at a time, and
//! merges those that have the same future, adding their mass. Below them it walks depth first.

mod mass;
mod tally;
mod walk;

use smallvec::SmallVec;

use self::mass::Mass;
pub(crate) use self::mass::Sum;
pub(crate) use self::tally::Tally;
use self::walk::{Breaks, Walk, Worker, breaks};
use super::grammar::Grammar;
use super::solver::share;
use super::trail::Setting;
use super::{Ending, Limits, Options, Problem, Progress, Swept, schedule, share_out};
use crate::Result;
use crate::backend::Engine;
use crate::prior::{BIT, Cost};

/// Merging is given up after so many lengths without any, or at a length with so many prefixes and none.
const BARREN_LENGTHS: usize = 8;
const BARREN_PREFIXES: usize = 1 << 12;
/// Prefixes go to a thread in runs, so that it can share what they start with.
const RUN: usize = 64;
/// However many prefixes are merged, together they get no further than this many times the phase.
const MAX_GAIN: Cost = 4;

/// What to sum, besides the string, which is the output of the problem's one case.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Question {
    /// How many of the string's symbols are given.
    pub given: usize,
    /// How many symbols after the string are wanted.
    pub sequel: usize,
    /// How many prefixes are listed.
    pub listed: usize,
}

/// The tally of the last phase that was finished.
pub(crate) struct Weighed {
    pub tally: Tally,
    pub ending: Ending,
    pub phase: u32,
    pub candidates: u64,
    pub fallback: Option<String>,
}

/// One prefix that stands for all of its length with the same future.
#[derive(Debug, Clone)]
struct Prefix {
    instructions: SmallVec<[u8; 24]>,
    /// What it costs by itself, and the mass of all.
    cost: Cost,
    mass: Mass,
    printed: usize,
    future: Future,
}

/// Fingerprints of all that decides what a prefix goes on to do.
#[derive(Debug, Clone, Copy, Default)]
struct Future {
    now: u64,
    /// As of the last instruction that can jump.
    at_anchor: u64,
    /// Whether the outermost open loop was skipped, so that nothing in it will ever run.
    is_dead: bool,
}

struct Weigher<'a> {
    problem: &'a Problem,
    options: &'a Options,
    limits: &'a Limits,
    question: Question,
    breaks: Breaks,
    engine: Engine,
    grammar: Grammar<'a>,
    workers: Vec<Worker>,
    candidates: u64,
}

/// Runs phases until all mass is decided or a limit is reached.
pub(crate) fn weigh(
    problem: &Problem,
    options: &Options,
    limits: &Limits,
    question: Question,
) -> Result<Weighed> {
    let mut weigher = Weigher {
        problem,
        options,
        limits,
        question,
        breaks: breaks(&problem.cases.narrow[0].output, question.given),
        engine: Engine::new(problem.machine.word(), options.backend, options.compile_after, 0),
        grammar: Grammar::of_prefixes(problem),
        workers: (0..options.thread_count())
            .map(|_| {
                Worker::new(
                    &problem.machine,
                    question.sequel,
                    (options.memory / 4).max(1 << 24) / options.thread_count(),
                )
            })
            .collect(),
        candidates: 0,
    };
    let mut tally = Tally::default();
    tally.undecided[0].add(&Mass::one(false));
    let (ending, phase) = schedule(&problem.model, options.max_phase, limits, |phase| {
        let before = weigher.work();
        let Some(next) = weigher.sweep(phase, false)? else { return Ok(Swept { ending: None, work: None }) };
        tally = next;
        let ending = if tally.is_decided() {
            Some(Ending::Found)
        } else {
            (!tally.may_improve).then_some(Ending::Exhausted)
        };
        Ok(Swept { ending, work: Some(weigher.work() - before) })
    })?;
    if ending == Ending::Found && tally.is_rounded() {
        tally = weigher.sweep(phase, true)?.unwrap_or(tally);
    }
    let fallback = weigher.engine.fallback().map(str::to_owned);
    Ok(Weighed {
        tally,
        ending: limits.ending().unwrap_or(ending),
        phase,
        candidates: weigher.candidates,
        fallback,
    })
}

impl Weigher<'_> {
    fn work(&self) -> u64 {
        self.candidates + self.workers.iter().map(|worker| worker.trail.work()).sum::<u64>()
    }

    /// The tally of a phase, unless the limits cut it short.
    fn sweep(&mut self, phase: u32, exactly: bool) -> Result<Option<Tally>> {
        let Self { problem, options, limits, question, .. } = *self;
        if !self.grammar.grow(phase * BIT, options.grammar_memory(), limits) {
            limits.reach(Ending::MemoryLimit);
            return Ok(None);
        }
        let setting = Setting {
            problem,
            grammar: &self.grammar,
            engine: &self.engine,
            limits,
            // Without proofs that loops are endless, no sum would ever be exact.
            prunes: true,
            loop_memory: options.memory / 16 * share::LOOPS / self.workers.len(),
            phase: phase.into(),
        };
        // A length is held up to three times over while it is gathered.
        let room = options.memory / 4 / size_of::<Prefix>() / problem.machine.instructions.len().max(1);
        let mut prefixes =
            Walk::new(&setting, question, &self.breaks, &mut self.workers[0]).start(Mass::one(exactly));
        let mut barren = 0;
        while !prefixes.is_empty() && !limits.are_reached() {
            let gives_up = barren >= BARREN_LENGTHS || barren > 0 && prefixes.len() >= BARREN_PREFIXES;
            let merged_below = if gives_up { 0 } else { cost_of_nth(&prefixes, room) };
            let runs: Vec<_> = prefixes.chunks(if gives_up { 1 } else { RUN }).collect();
            let workers = if runs.len() > 1 { &mut self.workers[..] } else { &mut self.workers[..1] };
            share_out(
                workers,
                &runs,
                limits,
                || Ok(()),
                |worker, run| {
                    let mut walk = Walk::new(&setting, question, &self.breaks, worker);
                    run.iter()
                        .take_while(|_| limits.ending().is_none())
                        .try_for_each(|prefix| walk.extend(prefix, prefix.merged_cost() < merged_below))
                },
            )?;
            if limits.are_reached() {
                break;
            }
            prefixes.clear();
            self.workers.iter_mut().for_each(|worker| prefixes.append(&mut worker.longer));
            let count = prefixes.len();
            prefixes = merge(prefixes, options.prune);
            barren = if prefixes.len() < count { 0 } else { barren + 1 };
            let visits: u64 = self.workers.iter().map(|worker| worker.tally.visits).sum();
            options.observer.tell(Progress { phase, candidates: self.candidates + visits });
        }
        let mut tally = Tally::default();
        for worker in &mut self.workers {
            tally.absorb(std::mem::take(&mut worker.tally), question.listed);
        }
        self.candidates += tally.visits;
        Ok(limits.ending().is_none().then_some(tally))
    }
}

impl Prefix {
    /// The cost that decides how far it is followed.
    fn merged_cost(&self) -> Cost {
        self.mass.cost().max(self.cost / MAX_GAIN)
    }
}

/// A cost that at most `count` of the prefixes are below.
fn cost_of_nth(prefixes: &[Prefix], count: usize) -> Cost {
    if prefixes.len() <= count {
        return Cost::MAX;
    }
    *prefixes.iter().map(Prefix::merged_cost).collect::<Vec<_>>().select_nth_unstable(count).1
}

/// Sorts prefixes. If it `prunes`, the first of those with the same future takes the mass of all.
fn merge(mut prefixes: Vec<Prefix>, prunes: bool) -> Vec<Prefix> {
    if prunes {
        prefixes.sort_unstable_by_key(|prefix| prefix.future.now);
        let unite = |equals: &[Prefix]| {
            let first = equals.iter().min_by_key(|prefix| (prefix.cost, &prefix.instructions));
            Prefix {
                mass: Mass::total(equals.iter().map(|prefix| &prefix.mass)),
                ..first.unwrap_or(&equals[0]).clone()
            }
        };
        prefixes = prefixes.chunk_by(|a, b| a.future.now == b.future.now).map(unite).collect();
    }
    prefixes.sort_unstable_by(|a, b| a.instructions.cmp(&b.instructions));
    prefixes
}
