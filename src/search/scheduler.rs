//! The loop over phases.

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicUsize;
use std::time::{Duration, Instant};

use super::grammar::Grammar;
use super::limits::Limits;
use super::problem::{Hit, Problem};
use super::seen::Seen;
use super::sweep::{Findings, Sweep};
use super::traits::Traits;
use super::walk::Worker;
use super::{Ending, Options, Progress, Report, Solution};
use crate::backend::Engine;
use crate::prior::{BIT, ROUNDING};
use crate::{Backend, Program, Result};

/// After a sweep that is quicker than this, the next is not worth a second thread.
const SHARED_SWEEP: Duration = Duration::from_millis(1);

pub(super) struct Scheduler<'a> {
    problem: &'a Problem,
    options: &'a Options,
    limits: &'a Limits,
    observer: &'a (dyn Fn(Progress) + Sync),
    engine: Engine,
    grammar: Grammar<'a>,
    seen: Seen,
    workers: Vec<Worker>,
    traits: Traits,
    threads: usize,
    batch_room: AtomicUsize,
    trusts_cases: bool,
    candidates: u64,
    /// Of the last sweep: its time, and whether any program ran out of steps.
    last_sweep: Duration,
    ran_out: bool,
}

impl<'a> Scheduler<'a> {
    pub fn new(
        problem: &'a Problem,
        options: &'a Options,
        limits: &'a Limits,
        observer: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        Self::trusting(problem, options, limits, observer, options.prune && options.compile_after > 0)
    }

    fn trusting(
        problem: &'a Problem,
        options: &'a Options,
        limits: &'a Limits,
        observer: &'a (dyn Fn(Progress) + Sync),
        trusts_cases: bool,
    ) -> Self {
        let traits = Traits::of(&problem.machine);
        let threads = options.threads.or_else(|| std::thread::available_parallelism().ok());
        Self {
            problem,
            options,
            limits,
            observer,
            engine: Engine::new(
                problem.machine.word(),
                options.backend,
                options.compile_after,
                options.memory / 16,
            ),
            grammar: Grammar::new(problem, options.prune, traits.mirror.clone().filter(|_| trusts_cases)),
            seen: Seen::default(),
            workers: Vec::new(),
            traits,
            threads: threads.map_or(1, NonZeroUsize::get),
            batch_room: (options.memory / 8).into(),
            trusts_cases,
            candidates: 0,
            last_sweep: Duration::ZERO,
            ran_out: false,
        }
    }

    pub fn run(mut self, start: Instant) -> Result<Report> {
        let (mut next, mut finished) = (0, 0);
        let (ending, hit) = loop {
            // A program that solves one phase solves all later ones, and a hit tells which was its
            // first. So of the phases that hold the same programs, only the last needs a sweep.
            let phase = self.problem.model.last_alike(next).min(self.options.max_phase);
            let hit = self.sweep(phase)?;
            match self.limits.ending() {
                Some(Ending::TimeLimit) | None if hit.is_some() => break (Ending::Found, hit),
                Some(ending) => break (ending, hit),
                None => (finished, next) = (phase, phase + 1),
            }
            if phase == self.options.max_phase {
                break (Ending::PhaseLimit, None);
            }
            let longest = self.problem.max_length as u64 * u64::from(self.problem.model.dearest() + ROUNDING);
            if !self.ran_out && u64::from(phase * BIT) >= longest {
                break (Ending::Exhausted, None);
            }
        };
        let mut fallback = self.engine.fallback().map(str::to_owned);
        if let Some(hit) = hit.as_ref().filter(|_| self.options.backend != Backend::Interpreter) {
            let judge = self.engine.judge();
            self.problem.solves(&hit.tokens, hit.phase, &judge, &Limits::default())?;
            fallback = fallback.or(judge.fallback().map(str::to_owned));
        }
        Ok(Report {
            ending,
            phase: hit.as_ref().map_or(finished, |hit| hit.phase),
            solution: hit.map(|hit| Solution {
                bits: hit.probability.bits(),
                steps: hit.steps,
                program: Program::new(self.problem.machine.clone(), hit.tokens),
                first_in_order: self.limits.ending().is_none(),
            }),
            candidates: self.candidates,
            elapsed: start.elapsed(),
            fallback,
        })
    }

    /// The first solution of a phase.
    fn sweep(&mut self, phase: u32) -> Result<Option<Hit>> {
        let (problem, options, earlier) = (self.problem, self.options, self.candidates);
        let report = |candidates| (self.observer)(Progress { phase, candidates: earlier + candidates });
        report(0);
        let phases = (phase - self.grammar.limit / BIT).min(8);
        *self.batch_room.get_mut() += self.grammar.grow(phase * BIT, self.limits);
        let tape = self.traits.roomy_tape.filter(|_| self.trusts_cases).or(problem.machine.tape);
        let threads = if self.last_sweep >= SHARED_SWEEP { self.threads } else { self.workers.len().max(1) };
        self.workers.resize_with(threads, || Worker::new(&problem.machine, tape));
        let started = Instant::now();
        if options.prune {
            let states: usize =
                self.workers.iter_mut().map(|worker| std::mem::take(&mut worker.new_states)).sum();
            self.seen.reserve(states << phases.min(2), options.memory / 4);
        }
        let sweep = Sweep {
            problem,
            grammar: &self.grammar,
            engine: &self.engine,
            limits: self.limits,
            seen: &self.seen,
            traits: &self.traits,
            prunes: options.prune,
            trusts_cases: self.trusts_cases,
            batch_room: &self.batch_room,
            loop_memory: options.memory / 16 / self.threads,
            growth: (3 * BIT).max(if problem.model.is_uniform() { problem.model.dearest() } else { 0 }),
            findings: Findings::new(phase),
            report: &report,
        };
        sweep.run(&mut self.workers)?;
        let mut findings = sweep.findings;
        self.last_sweep = started.elapsed();
        self.candidates += *findings.candidates.get_mut();
        self.ran_out = self
            .workers
            .iter_mut()
            .fold(false, |any, worker| any | std::mem::take(&mut worker.trail.ran_out));
        if findings.were_misled() {
            // A better prefix that only seemed to do the same may have hidden the answer.
            *self = Self {
                candidates: self.candidates,
                ..Self::trusting(problem, options, self.limits, self.observer, false)
            };
            return self.sweep(phase);
        }
        Ok(findings.into_best())
    }
}
