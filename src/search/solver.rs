//! What a search for solutions does in each phase, and keeps from one to the next.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::{Duration, Instant};

use super::grammar::Grammar;
use super::hit::{Hit, Wanted};
use super::holes::{Aim, Filler};
use super::limits::Limits;
use super::problem::{Problem, Verdict};
use super::record::Record;
use super::scheduler::{Swept, schedule};
use super::seen::Seen;
use super::shortcuts::Shortcuts;
use super::sweep::{Findings, Sweep};
use super::trail::Setting;
use super::walk::Worker;
use super::{Ending, MAX_PHASE, Options, Progress, Report};
use crate::backend::Engine;
use crate::machine::Token;
use crate::prior::{BIT, ROUNDING};
use crate::{Backend, Result};

/// After a sweep that is quicker than this, the next is not worth a second thread.
const SHARED_SWEEP: Duration = Duration::from_millis(1);

/// How `Options::memory` is shared out, in sixteenths. The grammar takes two, and the rest is for
/// the threads and the process.
pub(super) mod share {
    pub const SHORTCUTS: usize = 6;
    pub const EQUAL_STATES: usize = 3;
    pub const BATCHES: usize = 2;
    pub const COMPILED_KERNELS: usize = 1;
    pub const LOOPS: usize = 1;
}

pub(crate) struct Solver<'a> {
    problem: &'a Problem,
    options: &'a Options,
    limits: &'a Limits,
    engine: Engine,
    tables: Tables<'a>,
    shortcuts: Option<Shortcuts<'a>>,
    /// For a template, this stands in for the sweeps.
    filler: Option<Filler>,
    record: Arc<Record<'a>>,
    candidates: u64,
    steps: u64,
    /// Of the last sweep: its time, whether any program ran out of steps, and its solutions, best first.
    last_sweep: Duration,
    ran_out: bool,
    hits: Vec<Hit>,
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
    fn new(problem: &'a Problem, options: &Options, trusts_cases: bool) -> Self {
        let mirror = problem.traits.mirror.clone().filter(|_| trusts_cases);
        Self {
            trusts_cases,
            grammar: Grammar::new(problem, options.prune, mirror),
            seen: Seen::default(),
            workers: Vec::new(),
            batch_room: (options.memory / 16 * share::BATCHES).into(),
        }
    }

    /// Makes room for a phase and `threads` workers. Returns false if the limits forbid it.
    fn grow(
        &mut self,
        problem: &Problem,
        options: &Options,
        phase: u32,
        threads: usize,
        limits: &Limits,
    ) -> bool {
        let (phases, sixteenth) = (phase - self.grammar.limit / BIT, options.memory / 16);
        if !self.grammar.grow(phase * BIT, options.grammar_memory(), limits) {
            limits.reach(Ending::MemoryLimit);
            return false;
        }
        *self.batch_room.get_mut() += self.grammar.drop_provisional_batches();
        let tape = problem.traits.roomy_tape.filter(|_| self.trusts_cases).or(problem.machine.tape);
        self.workers.resize_with(threads.max(self.workers.len()), || Worker::new(&problem.machine, tape));
        if options.prune {
            let states: usize =
                self.workers.iter_mut().map(|worker| std::mem::take(&mut worker.new_states)).sum();
            self.seen.reserve(states << phases.min(2), sixteenth * share::EQUAL_STATES);
        }
        true
    }
}

impl<'a> Solver<'a> {
    pub fn new(problem: &'a Problem, options: &'a Options, limits: &'a Limits) -> Self {
        let (word, sixteenth) = (problem.machine.word(), options.memory / 16);
        let record = Arc::new(Record::new(problem, &options.observer));
        let has_shortcuts = !options.strict && problem.traits.pure && problem.cases.template.is_none();
        let engine =
            Engine::new(word, options.backend, options.compile_after, sixteenth * share::COMPILED_KERNELS);
        Self {
            problem,
            options,
            limits,
            filler: problem
                .cases
                .template
                .clone()
                .map(|template| Filler::new(template, Aim::of(problem), word)),
            tables: Tables::new(
                problem,
                options,
                options.prune && options.compile_after > 0 && problem.may_trust_cases(),
            ),
            shortcuts: has_shortcuts.then(|| {
                Shortcuts::new(problem, &engine, limits, record.clone(), sixteenth * share::SHORTCUTS)
            }),
            engine,
            record,
            candidates: 0,
            steps: 0,
            last_sweep: Duration::ZERO,
            ran_out: false,
            hits: Vec::new(),
        }
    }

    #[cfg(test)]
    pub fn sabotaged(mut self, sabotage: crate::backend::Sabotage) -> Self {
        self.engine.sabotage = Some(sabotage);
        self
    }

    /// Runs phases until there is an answer or a limit is reached.
    pub fn run(mut self) -> Result<Report> {
        let (ending, finished) =
            schedule(&self.problem.model, self.options.max_phase, self.limits, |phase| self.advance(phase))?;
        self.report(ending, finished)
    }

    /// Has even the first sweep use every thread.
    pub fn on_all_threads(self) -> Self {
        Self { last_sweep: SHARED_SWEEP, ..self }
    }

    /// The outcome, once the phases have ended so, after the last that was finished.
    pub fn report(mut self, ending: Ending, finished: u32) -> Result<Report> {
        if let Some(shortcuts) =
            self.shortcuts.as_mut().filter(|_| self.hits.is_empty() && ending != Ending::Found)
        {
            shortcuts.take_last_resort();
        }
        let proposed = self.shortcuts.as_ref().and_then(Shortcuts::best);
        let swept =
            self.hits.first().filter(|swept| proposed.is_none_or(|proposed| swept.score <= proposed.score));
        let first_in_order = self.filler.is_none()
            && swept.is_some_and(|hit| self.problem.is_unbeatable(hit))
            && self.limits.ending().is_none();
        let (phase, hit) =
            (swept.filter(|_| self.filler.is_none()).map_or(finished, |hit| hit.phase), swept.or(proposed));
        let mut fallback = self.fallback();
        if let Some(hit) = hit.as_ref().filter(|_| self.options.backend != Backend::Interpreter) {
            let judge = self.engine.judge();
            self.problem.solves(&hit.tokens, hit.phase, &judge, &self.limits.without_clock())?;
            fallback = fallback.or(judge.fallback().map(str::to_owned));
        }
        Ok(Report {
            ending: if hit.is_some() && ending != Ending::Interrupted { Ending::Found } else { ending },
            phase,
            finished,
            near_miss: None,
            rivals: Vec::new(),
            solution: hit.map(|hit| self.problem.solution(hit, first_in_order)),
            candidates: self.candidates,
            steps: self.steps,
            elapsed: self.limits.elapsed(),
            fallback,
        })
    }

    /// Runs a phase, its shortcuts included.
    pub fn advance(&mut self, phase: u32) -> Result<Swept> {
        self.advance_beside(phase, || Ok(()))
    }

    /// Runs just the shortcuts of a phase.
    pub fn advance_shortcuts(&mut self, phase: u32) -> Result<()> {
        self.shortcuts.as_mut().map_or(Ok(()), |shortcuts| shortcuts.advance(phase, &|| false))
    }

    /// Runs a phase, with a chore for one of its threads.
    pub fn advance_beside(&mut self, phase: u32, chore: impl FnOnce() -> Result<()>) -> Result<Swept> {
        if self.filler.is_some() {
            return self.fill(phase);
        }
        let before = self.work();
        let mut hits = self.sweep(phase, Box::new(chore))?;
        if self.problem.wanted == Wanted::BestScore {
            // The best so far need not have been found again.
            hits.extend(self.hits.drain(..).next());
            hits.sort_by(|a, b| a.compare(b, Wanted::BestScore));
        }
        self.hits = hits;
        self.hits.first().inspect(|best| {
            self.record.ceiling.lower_to(best.score - i128::from(self.problem.wanted == Wanted::BestScore))
        });
        let (problem, shortcuts) = (self.problem, self.shortcuts.as_ref());
        let longest = problem.max_length as u64 * u64::from(problem.model.dearest() + ROUNDING);
        let is_found = self.hits.first().is_some_and(|hit| problem.is_unbeatable(hit))
            || shortcuts.is_some_and(|shortcuts| shortcuts.is_settled(phase));
        let is_exhausted = !self.ran_out
            && phase < self.options.max_phase
            && shortcuts.is_none_or(|shortcuts| shortcuts.is_past_cheap_phases(phase))
            && u64::from(phase * BIT) >= longest;
        Ok(Swept {
            ending: if is_found { Some(Ending::Found) } else { is_exhausted.then_some(Ending::Exhausted) },
            work: (!problem.traits.pure).then(|| self.work().saturating_sub(before)),
        })
    }

    /// Tries the template's constants whose lengths add up to no more than a phase.
    fn fill(&mut self, phase: u32) -> Result<Swept> {
        let Self { problem, options, limits, ref engine, .. } = *self;
        let Some((filler, template)) = self.filler.as_mut().zip(problem.cases.template.as_ref()) else {
            unreachable!("there is a template")
        };
        let accept = |values: &[u64]| {
            let Some(words) = problem.fill(template, values) else { return Ok(None) };
            let ample = (problem.model.bits(&words) as u32).saturating_add(32).min(MAX_PHASE);
            Ok(match problem.solves(&words, ample, engine, limits)? {
                Verdict::Solves(hit) => Some(hit),
                _ => None,
            })
        };
        while self.hits.is_empty()
            && filler.level() <= phase
            && !filler.is_exhausted()
            && !limits.are_reached()
        {
            options.observer.tell(Progress { phase, candidates: filler.tried });
            self.hits.extend(filler.advance(engine, options.thread_count(), limits, &accept)?);
        }
        self.candidates = filler.tried;
        let ending = if self.hits.is_empty() {
            filler.is_exhausted().then_some(Ending::Exhausted)
        } else {
            Some(Ending::Found)
        };
        Ok(Swept { ending, work: None })
    }

    /// The solutions of the last sweep, best first.
    pub(super) fn hits(&self) -> &[Hit] {
        &self.hits
    }

    /// The solutions of the last sweep, and all that shortcuts have kept, each with its bits.
    pub fn solutions(&self) -> impl Iterator<Item = (&[Token], f64)> {
        self.hits
            .iter()
            .chain(self.shortcuts.iter().flat_map(Shortcuts::kept))
            .map(|hit| (&hit.tokens[..], hit.probability.bits()))
    }

    /// The programs tried so far, each as often as it was.
    pub fn candidates(&self) -> u64 {
        self.candidates
    }

    /// Why the interpreter stands in for the JIT, if it does.
    pub fn fallback(&self) -> Option<String> {
        self.engine.fallback().map(str::to_owned)
    }

    fn work(&self) -> u64 {
        self.tables.workers.iter().map(|worker| worker.trail.work()).sum::<u64>() + self.candidates
    }

    fn sweep(&mut self, phase: u32, chore: Box<dyn FnOnce() -> Result<()> + '_>) -> Result<Vec<Hit>> {
        let (problem, options, tables) = (self.problem, self.options, &mut self.tables);
        let report = |tried| options.observer.tell(Progress { phase, candidates: self.candidates + tried });
        report(0);
        let threads = if self.last_sweep >= SHARED_SWEEP { options.thread_count() } else { 1 };
        if !tables.grow(problem, options, phase, threads, self.limits) {
            return Ok(Vec::new());
        }
        let setting = Setting {
            problem,
            grammar: &tables.grammar,
            engine: &self.engine,
            limits: self.limits,
            prunes: options.prune,
            loop_memory: options.memory / 16 * share::LOOPS / tables.workers.len(),
            phase: phase.into(),
        };
        let sweep = Sweep {
            setting,
            record: &self.record,
            seen: &tables.seen,
            trusts_cases: tables.trusts_cases,
            batch_room: &tables.batch_room,
            growth: (3 * BIT).max(if problem.model.is_uniform() { problem.model.dearest() } else { 0 }),
            findings: Findings::new(phase),
            report: &report,
        };
        let started = Instant::now();
        let steps_before = steps_of(&tables.workers);
        let shortcuts = self.shortcuts.as_mut();
        sweep.run(&mut tables.workers, || {
            chore()?;
            shortcuts.map_or(Ok(()), |shortcuts| {
                shortcuts.advance(phase, &|| problem.wanted != Wanted::BestScore && sweep.findings.has_hit())
            })
        })?;
        let mut findings = sweep.findings;
        self.last_sweep = started.elapsed();
        self.candidates += *findings.candidates.get_mut();
        self.steps += steps_of(&tables.workers) - steps_before;
        self.ran_out = tables
            .workers
            .iter_mut()
            .fold(*findings.ran_out.get_mut(), |any, worker| any | std::mem::take(&mut worker.trail.ran_out));
        let were_misled = findings.were_misled();
        let mut hits = findings.into_hits();
        if were_misled {
            // A better prefix that only seemed to do the same may have hidden the answer.
            self.tables = Tables::new(problem, options, false);
            hits.extend(self.sweep(phase, Box::new(|| Ok(())))?);
        }
        hits.sort_by(|a, b| a.compare(b, problem.wanted));
        Ok(hits)
    }
}

fn steps_of(workers: &[Worker]) -> u64 {
    workers.iter().map(|worker| worker.trail.steps).sum()
}
