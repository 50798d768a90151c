//! Setting up the sweep of a phase, on tables that last from one to the next.

use std::sync::atomic::AtomicUsize;
use std::time::{Duration, Instant};

use super::{Solver, share};
use crate::checkpoint::Prefix;
use crate::prior::{BIT, Cost};
use crate::search::grammar::Grammar;
use crate::search::hit::{Hit, Wanted};
use crate::search::jobs::shared_cost;
use crate::search::journal::Journal;
use crate::search::seen::Seen;
use crate::search::sweep::{Findings, Sweep};
use crate::search::trail::Setting;
use crate::search::walk::Worker;
use crate::search::{Limits, Problem};
use crate::{Ending, Options, Progress, Result};

/// After a sweep that is quicker than this, the next is not worth a second thread.
const SHARED_SWEEP: Duration = Duration::from_millis(1);
/// A sweep meets a new state for about so many candidates.
const CANDIDATES_PER_STATE: u64 = 512;

pub(super) struct Tables<'a> {
    trusts_cases: bool,
    grammar: Grammar<'a>,
    seen: Seen,
    /// The new states of the last sweep, where no worker has counted them.
    recalled_states: usize,
    workers: Vec<Worker>,
    batch_room: AtomicUsize,
}

/// What came of a sweep.
#[derive(Default)]
pub(super) struct Pass {
    pub hits: Vec<Hit>,
    pub candidates: u64,
    pub steps: u64,
    /// Whether any program may have run out of steps.
    pub ran_out: bool,
}

impl<'a> Tables<'a> {
    pub fn new(problem: &'a Problem, options: &Options, may_trust: bool) -> Self {
        let trusts_cases =
            may_trust && options.prune && options.compile_after > 0 && problem.may_trust_cases();
        let mirror = problem.traits.mirror.clone().filter(|_| trusts_cases);
        Self {
            trusts_cases,
            grammar: Grammar::new(problem, options.prune, mirror),
            seen: Seen::default(),
            recalled_states: 0,
            workers: Vec::new(),
            batch_room: (options.memory / 16 * share::BATCHES).into(),
        }
    }

    /// Prepares for the sweep after one that another process made.
    pub fn expect_after(&mut self, candidates: u64) {
        self.recalled_states = (candidates / CANDIDATES_PER_STATE).min(1 << 30) as usize;
    }

    pub fn work(&self) -> u64 {
        self.workers.iter().map(|worker| worker.trail.work()).sum()
    }

    fn steps(&self) -> u64 {
        self.workers.iter().map(|worker| worker.trail.steps).sum()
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
        let (phases, sixteenth) = (phase.saturating_sub(self.grammar.limit / BIT), options.memory / 16);
        if !self.grammar.grow(phase * BIT, options.grammar_memory(), limits) {
            limits.reach(Ending::MemoryLimit);
            return false;
        }
        *self.batch_room.get_mut() += self.grammar.drop_provisional_batches();
        let tape = problem.traits.roomy_tape.filter(|_| self.trusts_cases).or(problem.machine.tape);
        self.workers.resize_with(threads.max(self.workers.len()), || Worker::new(&problem.machine, tape));
        if options.prune {
            let counts = self
                .workers
                .iter_mut()
                .map(|worker| &mut worker.new_states)
                .chain([&mut self.recalled_states]);
            let states: usize = counts.map(std::mem::take).sum();
            self.seen.reserve(states << phases.min(2), sixteenth * share::EQUAL_STATES);
        }
        true
    }
}

impl Solver<'_> {
    /// Walks a phase, or what the checkpoint has left of it, beside a chore and the shortcuts.
    pub(super) fn sweep(&mut self, phase: u32, chore: Box<dyn FnOnce() -> Result<()> + '_>) -> Result<Pass> {
        let (problem, options, tables, journal) =
            (self.problem, self.options, &mut self.tables, self.journal.as_ref());
        let report = |tried| {
            options.observer.tell(Progress { phase, candidates: self.candidates.saturating_add(tried) })
        };
        report(0);
        if !tables.grow(
            problem,
            options,
            phase,
            if self.is_long { options.thread_count() } else { 1 },
            self.limits,
        ) {
            return Ok(Pass::default());
        }
        let everything = || vec![Prefix::new()];
        let (roots, earlier) =
            journal.map_or_else(|| (everything(), 0), |journal| journal.begin(phase, tables.trusts_cases));
        let (shard, steps_before, started) =
            (journal.map(Journal::shard).unwrap_or_default(), tables.steps(), Instant::now());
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
            journal,
            shard,
            shared_cost: if shard.is_whole() { Cost::MAX } else { shared_cost(phase) },
            growth: (3 * BIT).max(if problem.model.is_uniform() { problem.model.dearest() } else { 0 }),
            findings: Findings::new(phase, earlier),
            report: &report,
        };
        let known = journal.iter().flat_map(|journal| &journal.pending_hits).filter(|hit| hit.phase <= phase);
        known.for_each(|hit| sweep.keep(hit.clone(), |_| ()));
        let shortcuts = self.shortcuts.as_mut();
        sweep.run(&roots, &mut tables.workers, || {
            chore()?;
            shortcuts.map_or(Ok(()), |shortcuts| {
                shortcuts.advance(phase, &|| problem.wanted != Wanted::BestScore && sweep.findings.has_hit())
            })
        })?;
        let mut findings = sweep.findings;
        self.is_long = started.elapsed() >= SHARED_SWEEP;
        let unseen = *findings.ran_out.get_mut() || roots != everything();
        let ran_out = tables
            .workers
            .iter_mut()
            .fold(unseen, |any, worker| any | std::mem::take(&mut worker.trail.ran_out));
        let (candidates, steps, were_misled) =
            (*findings.candidates.get_mut(), tables.steps() - steps_before, findings.were_misled());
        let hits = findings.into_hits();
        if !were_misled {
            return Ok(Pass { hits, candidates, steps, ran_out });
        }
        // A better prefix that only seemed to do the same may have hidden the answer.
        self.tables = Tables::new(problem, options, false);
        let mut again = self.sweep(phase, Box::new(|| Ok(())))?;
        again.hits.extend(hits);
        Ok(Pass { candidates: candidates + again.candidates, steps: steps + again.steps, ..again })
    }
}
