//! Judging what the shortcuts propose.

use std::sync::Arc;

use super::writer::{Words, Writer};
use crate::backend::Engine;

use crate::prior::BIT;
use crate::search::hit::{Hit, Wanted};
use crate::search::limits::Limits;
use crate::search::problem::{Problem, Verdict};
use crate::search::record::Record;
use crate::{Error, Result};

/// A proposal that the data pays for by less than this is doubtful.
const MARGIN: f64 = 24.0;

/// A proposal with so many instructions more than the best may still cost fewer bits.
const LEEWAY: usize = 8;
/// A proposal is judged in a phase that gives it at least this many steps.
pub(super) const STEPS: u64 = 1 << 14;

pub(super) struct Referee<'a> {
    problem: &'a Problem,
    limits: &'a Limits,
    engine: Engine,
    record: Arc<Record<'a>>,
    /// The solution of the least Kt, and whether it is of a kind that can fit a row by an exception.
    best: Option<(Hit, bool)>,
    /// Every solution, if the problem wants more than one.
    pub kept: Vec<Hit>,
    doubting: bool,
    improved: bool,
    refutations: Vec<usize>,
    error: Option<Error>,
}

impl<'a> Referee<'a> {
    pub fn new(problem: &'a Problem, limits: &'a Limits, record: Arc<Record<'a>>) -> Self {
        let engine = Engine::interpreting(problem.machine.word());
        Self {
            problem,
            limits,
            engine,
            record,
            best: None,
            kept: Vec::new(),
            doubting: false,
            improved: false,
            refutations: Vec::new(),
            error: None,
        }
    }

    pub fn best(&self) -> Option<&Hit> {
        self.best.as_ref().map(|(hit, _)| hit)
    }

    /// The best, if only a simpler program could replace it.
    pub fn unbeatable(&self) -> Option<&Hit> {
        self.best().filter(|best| self.problem.is_unbeatable(best))
    }

    /// The highest score that is worth proposing. A tie with its own best is not, since the bank grows from the simplest up.
    pub fn ceiling(&self) -> i128 {
        let own = self.best().filter(|best| !self.problem.is_unbeatable(best));
        own.map_or(i128::MAX, |best| best.score - 1).min(self.record.ceiling.get())
    }

    pub fn is_doubtful(&self) -> bool {
        self.best.as_ref().is_some_and(|(hit, doubted)| {
            *doubted || hit.probability.bits() + MARGIN > self.problem.affordable_bits
        })
    }

    /// Marks whatever is proposed meanwhile as doubtful.
    pub fn doubting(&mut self, work: impl FnOnce(&mut Self)) {
        self.doubting = true;
        work(self);
        self.doubting = false;
    }

    pub fn propose(&mut self, words: Option<Words>) {
        let machine = &self.problem.machine;
        // Once one form fits, countless longer ones do, and pricing them would take most of the time.
        let longest = self.unbeatable().map_or(usize::MAX, |best| best.tokens.len() + LEEWAY);
        let words = words.filter(|words| words.len() <= longest).map(|words| Writer(machine).tidy(words));
        let Some(words) = words.filter(|words| machine.is_program(words)) else {
            return;
        };
        let bits = self.problem.model.bits(&words);
        // A lone constant is the data spelled out, so it never costs more than the data does.
        let paid_for = bits <= self.problem.affordable_bits || words.len() == 1 && bits.is_finite();
        let is_outdone = |best: &Hit| match self.problem.wanted {
            Wanted::Within(margin) => {
                best.probability.bits() + margin <= bits || self.kept.iter().any(|hit| hit.tokens == words)
            }
            _ => best.kt() <= bits,
        };
        if !paid_for || self.unbeatable().is_some_and(is_outdone) {
            return;
        }
        let phase = bits as u32 + self.problem.budgets[0].slack_for(STEPS) / BIT + 2;
        match self.problem.solves(&words, phase, &self.engine, self.limits) {
            Ok(Verdict::Solves(hit)) => {
                self.record.note(&hit);
                if let Wanted::Within(_) = self.problem.wanted {
                    self.kept.push(hit.clone());
                }
                if self.problem.wanted != Wanted::Each
                    && self.best().is_none_or(|best| (hit.score, hit.kt()) < (best.score, best.kt()))
                {
                    (self.best, self.improved) = (Some((hit, self.doubting)), true);
                }
            }
            Ok(Verdict::Fails { case, .. }) if case < self.problem.cases.narrow.len() => {
                self.refutations.push(case)
            }
            Ok(_) => {}
            Err(error) => self.error = Some(error),
        }
    }

    /// The cases that proposals have failed on since this was last asked, and likewise below.
    pub fn take_refutations(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.refutations)
    }

    pub fn take_improved(&mut self) -> bool {
        std::mem::take(&mut self.improved)
    }

    pub fn take_error(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }
}
