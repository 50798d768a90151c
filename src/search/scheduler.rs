//! The loop over phases.

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicUsize;
use std::time::{Duration, Instant};

use super::evidence::explained_bits;
use super::grammar::Grammar;
use super::limits::Limits;
use super::problem::{Hit, Problem};
use super::seen::Seen;
use super::shortcuts::Shortcuts;
use super::sweep::{Findings, Sweep};
use super::trail::Setting;
use super::traits::Traits;
use super::walk::Worker;
use super::{Ending, Options, Progress, Report, Solution};
use crate::backend::Engine;
use crate::prior::{BIT, ROUNDING};
use crate::{Backend, Program, Result};

/// After a sweep that is quicker than this, the next is not worth a second thread.
const SHARED_SWEEP: Duration = Duration::from_millis(1);

/// From here on, the phases of a context prior are swept two at a time.
const PAIRED_PHASES: u32 = 22;

/// The grammar is no cache, so a search needs room for it however little memory it is given.
const MIN_GRAMMAR_MEMORY: usize = 64 << 20;

/// How `Options::memory` is shared out, in sixteenths. The rest is for the threads and the process.
mod share {
    pub const SHORTCUTS: usize = 6;
    pub const EQUAL_STATES: usize = 3;
    pub const BATCHES: usize = 2;
    pub const COMPILED_KERNELS: usize = 1;
    pub const LOOPS: usize = 1;
    pub const GRAMMAR: usize = 2;
}

pub(super) struct Scheduler<'a> {
    problem: &'a Problem,
    options: &'a Options,
    limits: &'a Limits,
    observer: &'a (dyn Fn(Progress) + Sync),
    traits: &'a Traits,
    engine: Engine,
    tables: Tables<'a>,
    shortcuts: Option<Shortcuts<'a>>,
    explained_bits: f64,
    candidates: u64,
    /// Of the last sweep: its time, and whether any program ran out of steps.
    last_sweep: Duration,
    ran_out: bool,
}

/// What sweeps keep from one to the next.
struct Tables<'a> {
    trusts_cases: bool,
    grammar: Grammar<'a>,
    seen: Seen,
    workers: Vec<Worker>,
    batch_room: AtomicUsize,
}

impl<'a> Tables<'a> {
    fn new(problem: &'a Problem, options: &Options, traits: &Traits, trusts_cases: bool) -> Self {
        Self {
            trusts_cases,
            grammar: Grammar::new(problem, options.prune, traits.mirror.clone().filter(|_| trusts_cases)),
            seen: Seen::default(),
            workers: Vec::new(),
            batch_room: (options.memory / 16 * share::BATCHES).into(),
        }
    }
}

impl<'a> Scheduler<'a> {
    pub fn new(
        problem: &'a Problem,
        options: &'a Options,
        traits: &'a Traits,
        limits: &'a Limits,
        observer: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        let (word, sixteenth) = (problem.machine.word(), options.memory / 16);
        let explained_bits = explained_bits(&problem.cases, word);
        let has_shortcuts = !options.strict && traits.pure;
        Self {
            problem,
            options,
            limits,
            observer,
            traits,
            engine: Engine::new(
                word,
                options.backend,
                options.compile_after,
                sixteenth * share::COMPILED_KERNELS,
            ),
            tables: Tables::new(problem, options, traits, options.prune && options.compile_after > 0),
            shortcuts: has_shortcuts.then(|| {
                Shortcuts::new(problem, traits, limits, explained_bits, sixteenth * share::SHORTCUTS)
            }),
            explained_bits,
            candidates: 0,
            last_sweep: Duration::ZERO,
            ran_out: false,
        }
    }

    #[cfg(test)]
    pub fn sabotaged(mut self, sabotage: crate::backend::Sabotage) -> Self {
        self.engine.sabotage = Some(sabotage);
        self
    }

    pub fn run(mut self, start: Instant) -> Result<Report> {
        let (mut next, mut finished) = (0, 0);
        let (ending, swept) = loop {
            let phase = self.last_of_sweep(next).min(self.options.max_phase);
            let swept = self.sweep(phase)?;
            if let Some(ending) = self.limits.ending() {
                break (ending, swept);
            }
            (finished, next) = (phase, phase + 1);
            let longest = self.problem.max_length as u64 * u64::from(self.problem.model.dearest() + ROUNDING);
            if swept.is_some() || self.shortcuts.as_ref().is_some_and(|shortcuts| shortcuts.is_settled(phase))
            {
                break (Ending::Found, swept);
            } else if phase == self.options.max_phase {
                break (Ending::PhaseLimit, None);
            } else if !self.ran_out
                && self.shortcuts.as_ref().is_none_or(|shortcuts| shortcuts.is_past_cheap_phases(phase))
                && u64::from(phase * BIT) >= longest
            {
                break (Ending::Exhausted, None);
            }
        };
        let first_in_order = swept.is_some() && self.limits.ending().is_none();
        let phase = swept.as_ref().map_or(finished, |hit| hit.phase);
        let hit = swept.or_else(|| self.shortcuts.take()?.into_best());
        let mut fallback = self.engine.fallback().map(str::to_owned);
        if let Some(hit) = hit.as_ref().filter(|_| self.options.backend != Backend::Interpreter) {
            let judge = self.engine.judge();
            self.problem.solves(
                &hit.tokens,
                hit.phase,
                &judge,
                &Limits::new(start, None, self.options.cancel.clone()),
            )?;
            fallback = fallback.or(judge.fallback().map(str::to_owned));
        }
        Ok(Report {
            ending: if hit.is_some() && ending != Ending::Interrupted { Ending::Found } else { ending },
            phase,
            solution: hit.map(|hit| Solution {
                bits: hit.probability.bits(),
                steps: hit.steps,
                kt: hit.kt(),
                program: Program::new(self.problem.machine.clone(), hit.tokens),
                first_in_order,
                explained_bits: self.explained_bits,
            }),
            candidates: self.candidates,
            elapsed: start.elapsed(),
            fallback,
        })
    }

    /// A program that solves one phase solves all later ones, and a hit tells which was its first.
    /// So one sweep can stand for several phases: for all that hold the same programs, and for two
    /// where phases grow so slowly that repeating the first would cost more than overshooting does.
    fn last_of_sweep(&self, phase: u32) -> u32 {
        if self.problem.model.has_contexts() && phase >= PAIRED_PHASES {
            phase | 1
        } else {
            self.problem.model.last_alike(phase)
        }
    }

    /// Runs a phase, its shortcuts included, and returns the first solution within it.
    fn sweep(&mut self, phase: u32) -> Result<Option<Hit>> {
        let (problem, options, tables, sixteenth) =
            (self.problem, self.options, &mut self.tables, self.options.memory / 16);
        let report =
            |candidates| (self.observer)(Progress { phase, candidates: self.candidates + candidates });
        report(0);
        let phases = phase - tables.grammar.limit / BIT;
        if !tables.grammar.grow(
            phase * BIT,
            (sixteenth * share::GRAMMAR).max(MIN_GRAMMAR_MEMORY),
            self.limits,
        ) {
            self.limits.reach(Ending::MemoryLimit);
            return Ok(None);
        }
        *tables.batch_room.get_mut() += tables.grammar.drop_provisional_batches();
        let threads = if tables.workers.len() <= 1 && self.last_sweep >= SHARED_SWEEP {
            options.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
        } else {
            tables.workers.len().max(1)
        };
        let tape = self.traits.roomy_tape.filter(|_| tables.trusts_cases).or(problem.machine.tape);
        tables.workers.resize_with(threads, || Worker::new(&problem.machine, tape));
        if options.prune {
            let states: usize =
                tables.workers.iter_mut().map(|worker| std::mem::take(&mut worker.new_states)).sum();
            tables.seen.reserve(states << phases.min(2), sixteenth * share::EQUAL_STATES);
        }
        let setting = Setting {
            problem,
            traits: self.traits,
            grammar: &tables.grammar,
            engine: &self.engine,
            limits: self.limits,
            prunes: options.prune,
            loop_memory: sixteenth * share::LOOPS / threads,
            phase: phase.into(),
        };
        let sweep = Sweep {
            setting,
            seen: &tables.seen,
            trusts_cases: tables.trusts_cases,
            batch_room: &tables.batch_room,
            growth: (3 * BIT).max(if problem.model.is_uniform() { problem.model.dearest() } else { 0 }),
            findings: Findings::new(phase),
            report: &report,
        };
        let started = Instant::now();
        let shortcuts = self.shortcuts.as_mut();
        sweep.run(&mut tables.workers, || {
            shortcuts.map_or(Ok(()), |shortcuts| shortcuts.advance(phase, &|| sweep.findings.has_hit()))
        })?;
        let mut findings = sweep.findings;
        self.last_sweep = started.elapsed();
        self.candidates += *findings.candidates.get_mut();
        self.ran_out = tables
            .workers
            .iter_mut()
            .fold(*findings.ran_out.get_mut(), |any, worker| any | std::mem::take(&mut worker.trail.ran_out));
        if findings.were_misled() {
            // A better prefix that only seemed to do the same may have hidden the answer.
            self.tables = Tables::new(problem, options, self.traits, false);
            return Ok(self.sweep(phase)?.into_iter().chain(findings.into_best()).min_by(Hit::compare));
        }
        Ok(findings.into_best())
    }
}
