//! What a search for solutions does in each phase, and keeps from one to the next.

mod filling;
mod sweeping;

use std::sync::Arc;

use self::sweeping::Tables;
use super::hit::{Hit, Wanted};
use super::holes::{Aim, Filler};
use super::journal::Journal;
use super::limits::Limits;
use super::problem::Problem;
use super::record::Record;
use super::scheduler::{Swept, schedule};
use super::shortcuts::Shortcuts;
use super::{Ending, Options, Report};
use crate::backend::Engine;
use crate::checkpoint::Finished;
use crate::machine::Token;
use crate::prior::{BIT, ROUNDING};
use crate::{Backend, Result};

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
    journal: Option<Journal<'a>>,
    candidates: u64,
    steps: u64,
    /// Whether the next sweep is worth more than one thread.
    is_long: bool,
    /// The solutions of the last sweep, best first.
    hits: Vec<Hit>,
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
            tables: Tables::new(problem, options, true),
            shortcuts: has_shortcuts.then(|| {
                Shortcuts::new(problem, &engine, limits, record.clone(), sixteenth * share::SHORTCUTS)
            }),
            engine,
            record,
            journal: None,
            candidates: 0,
            steps: 0,
            is_long: false,
            hits: Vec::new(),
        }
    }

    /// Has it keep its work in the options' checkpoint under the name of its role, and run their shard.
    pub fn in_role(mut self, role: &str) -> Result<Self> {
        self.journal = Journal::open(self.problem, self.options, role, self.limits)?;
        // Only the shard that meets a misleading program would learn of it.
        let may_mislead =
            self.problem.carried() < self.problem.budgets.len() && !self.options.shard.is_whole();
        if self.journal.as_ref().is_some_and(|journal| may_mislead || journal.edit(|ledger| ledger.misled)) {
            self.tables = Tables::new(self.problem, self.options, false);
        }
        Ok(self)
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
        Self { is_long: true, ..self }
    }

    /// The outcome, once the phases have ended so, after the last that was finished.
    pub fn report(mut self, ending: Ending, finished: u32) -> Result<Report> {
        let is_cut_short = self.limits.ending().is_some();
        if is_cut_short {
            // A checkpoint may know solutions of phases that are not finished.
            let ahead =
                self.journal.iter().flat_map(|journal| journal.hits.iter().chain(&journal.pending_hits));
            let ahead: Vec<_> = ahead.filter(|hit| hit.phase <= self.options.max_phase).cloned().collect();
            self.hits.extend(ahead);
            self.rank_hits();
        }
        if let Some(shortcuts) =
            self.shortcuts.as_mut().filter(|_| self.hits.is_empty() && ending != Ending::Found)
        {
            shortcuts.take_last_resort();
        }
        let proposed = self.proposals().next();
        let swept =
            self.hits.first().filter(|swept| proposed.is_none_or(|proposed| swept.score <= proposed.score));
        let in_order = swept.filter(|_| self.filler.is_none());
        let first_in_order = in_order.is_some_and(|hit| self.problem.is_unbeatable(hit))
            && !is_cut_short
            && self.journal.as_ref().is_none_or(|journal| journal.shard().is_whole());
        let (phase, hit) = (in_order.map_or(finished, |hit| hit.phase), swept.or(proposed));
        let mut fallback = self.fallback();
        if let Some(hit) = hit.as_ref().filter(|_| self.options.backend != Backend::Interpreter) {
            let judge = self.engine.judge();
            self.problem.solves(&hit.tokens, hit.phase, &judge, &self.limits.without_clock())?;
            fallback = fallback.or(judge.fallback().map(str::to_owned));
        }
        let is_stopped = matches!(ending, Ending::Interrupted | Ending::Paused);
        Ok(Report {
            ending: if hit.is_some() && !is_stopped { Ending::Found } else { ending },
            phase,
            finished,
            near_miss: None,
            rivals: Vec::new(),
            solution: hit.map(|hit| self.problem.solution(hit, first_in_order)),
            candidates: self.candidates,
            steps: self.steps,
            elapsed: self.limits.elapsed(),
            grace: self.limits.grace(),
            fallback,
        })
    }

    /// Runs a phase, its shortcuts included.
    pub fn advance(&mut self, phase: u32) -> Result<Swept> {
        self.advance_beside(phase, || Ok(()))
    }

    /// Likewise while other searches have the other threads. No earlier phase may have used those.
    pub fn advance_on_one_thread(&mut self, phase: u32) -> Result<Swept> {
        self.is_long = false;
        self.advance(phase)
    }

    /// Runs just the shortcuts of a phase.
    pub fn advance_shortcuts(&mut self, phase: u32) -> Result<()> {
        self.shortcuts.as_mut().map_or(Ok(()), |shortcuts| shortcuts.advance(phase, &|| false))
    }

    /// Whether the checkpoint has what a phase comes to.
    pub fn recalls(&self, phase: u32) -> bool {
        self.journal.as_ref().is_some_and(|journal| journal.finished(phase).is_some())
    }

    /// Runs a phase, with a chore for one of its threads.
    pub fn advance_beside(&mut self, phase: u32, chore: impl FnOnce() -> Result<()>) -> Result<Swept> {
        if self.filler.is_some() {
            return self.fill(phase);
        }
        let outcome = if let Some(known) = self.journal.as_ref().and_then(|journal| journal.finished(phase)) {
            chore()?;
            self.recall(&known);
            known
        } else if self.journal.as_mut().is_none_or(|journal| journal.may_begin(self.limits)) {
            self.search(phase, Box::new(chore))?
        } else {
            Finished::default()
        };
        self.candidates = self.candidates.saturating_add(outcome.candidates);
        self.steps = self.steps.saturating_add(outcome.steps);
        self.hits.first().inspect(|best| {
            self.record.ceiling.lower_to(best.score - i128::from(self.problem.wanted == Wanted::BestScore))
        });
        let is_found =
            outcome.settled || self.hits.first().is_some_and(|hit| self.problem.is_unbeatable(hit));
        let is_exhausted = outcome.exhausted && phase < self.options.max_phase;
        Ok(Swept {
            ending: if is_found { Some(Ending::Found) } else { is_exhausted.then_some(Ending::Exhausted) },
            work: outcome.work,
        })
    }

    /// Takes a phase from the checkpoint.
    fn recall(&mut self, known: &Finished) {
        let hits = self.journal.iter().flat_map(|journal| &journal.hits);
        self.hits = hits.filter(|hit| hit.phase <= known.phase).cloned().collect();
        self.rank_hits();
        self.shortcuts.iter_mut().for_each(|shortcuts| shortcuts.defer(known.phase));
        self.tables.expect_after(known.candidates);
        self.is_long = true;
    }

    /// Sweeps a phase and runs its shortcuts, and notes that in the checkpoint unless it was cut short.
    fn search(&mut self, phase: u32, chore: Box<dyn FnOnce() -> Result<()> + '_>) -> Result<Finished> {
        let (problem, before) = (self.problem, self.tables.work());
        let pass = self.sweep(phase, chore)?;
        // The best score so far need not have been found again.
        self.hits.truncate(usize::from(problem.wanted == Wanted::BestScore));
        self.hits.extend(pass.hits);
        self.rank_hits();
        let longest = problem.max_length as u64 * u64::from(problem.model.dearest() + ROUNDING);
        let shortcuts = self.shortcuts.as_ref();
        // Shards must all take the same strides, so theirs cannot follow their own work.
        let has_strides = !problem.traits.pure && self.options.shard.is_whole();
        let outcome = Finished {
            phase,
            whole: self.journal.as_ref().is_none_or(|journal| journal.shard().is_whole()),
            candidates: pass.candidates,
            steps: pass.steps,
            work: has_strides.then(|| self.tables.work().saturating_sub(before) + pass.candidates),
            settled: shortcuts.is_some_and(|shortcuts| shortcuts.is_settled(phase)),
            exhausted: !pass.ran_out
                && shortcuts.is_none_or(|shortcuts| shortcuts.is_past_cheap_phases(phase))
                && u64::from(phase * BIT) >= longest,
        };
        if let Some(journal) = self.journal.as_mut().filter(|_| self.limits.ending().is_none()) {
            journal.finish(outcome, &self.hits, shortcuts.into_iter().flat_map(Shortcuts::proposals));
        }
        Ok(outcome)
    }

    fn rank_hits(&mut self) {
        self.hits.sort_by(|a, b| a.compare(b, self.problem.wanted));
        self.hits.dedup_by(|a, b| a.tokens == b.tokens);
    }

    /// The solutions of the last sweep, best first.
    pub(super) fn hits(&self) -> &[Hit] {
        &self.hits
    }

    /// What the shortcuts have found, the best first. The checkpoint knows more until they have caught up.
    fn proposals(&self) -> impl Iterator<Item = &Hit> {
        let recalled = self.journal.iter().flat_map(|journal| &journal.proposals);
        recalled.chain(self.shortcuts.iter().flat_map(Shortcuts::proposals))
    }

    /// The solutions of the last sweep, and all that shortcuts have kept, each with its bits.
    pub fn solutions(&self) -> impl Iterator<Item = (&[Token], f64)> {
        self.hits.iter().chain(self.proposals()).map(|hit| (&hit.tokens[..], hit.probability.bits()))
    }

    /// The programs tried so far, each as often as it was.
    pub fn candidates(&self) -> u64 {
        self.candidates
    }

    /// Why the interpreter stands in for the JIT, if it does.
    pub fn fallback(&self) -> Option<String> {
        self.engine.fallback().map(str::to_owned)
    }
}
