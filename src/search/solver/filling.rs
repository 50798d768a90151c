//! The phases of a template, which go through its constants and not through programs.

use super::Solver;
use crate::checkpoint::Constants;
use crate::search::holes::Portion;
use crate::search::problem::Verdict;
use crate::search::{MAX_PHASE, Swept};
use crate::{Ending, Progress, Result};

impl Solver<'_> {
    /// Tries the template's constants whose lengths add up to no more than a phase.
    pub(super) fn fill(&mut self, phase: u32) -> Result<Swept> {
        let Self { problem, options, limits, ref engine, ref mut journal, .. } = *self;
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
        let known =
            journal.as_ref().map(|journal| journal.edit(|ledger| ledger.constants)).unwrap_or_default();
        filler.skip_to(known.level, known.tried);
        if known.fits && known.level <= phase {
            self.hits.extend(journal.iter().flat_map(|journal| journal.hits.first().cloned()));
        }
        while self.hits.is_empty()
            && filler.level() <= phase
            && !filler.is_exhausted()
            && !limits.are_reached()
            && journal.as_mut().is_none_or(|journal| journal.may_begin(limits))
        {
            options.observer.tell(Progress { phase, candidates: filler.tried });
            let (level, journal) = (filler.level(), journal.as_ref());
            let note = |level, job, tried| {
                journal.inspect(|journal| {
                    journal.edit(|ledger| ledger.constants = Constants { level, job, fits: false, tried })
                });
            };
            let portion = Portion {
                shard: journal.map(|journal| journal.shard()).unwrap_or_default(),
                first: if level == known.level { known.job } else { 0 },
                threads: options.thread_count(),
                reached: &|job, tried| note(level, job, tried),
            };
            let fit = filler.advance(engine, &portion, limits, &accept)?;
            match (&fit, journal.filter(|_| limits.ending().is_none())) {
                (Some((job, hit)), Some(journal)) => journal.edit(|ledger| {
                    ledger.constants = Constants { level, job: *job, fits: true, tried: filler.tried };
                    ledger.hits = journal.claims([hit]);
                }),
                (None, Some(_)) => note(level + 1, 0, filler.tried),
                (_, None) => {}
            }
            self.hits.extend(fit.map(|(_, hit)| hit));
        }
        self.candidates = filler.tried;
        let ending = if self.hits.is_empty() {
            (filler.is_exhausted() && filler.level() <= phase + 1).then_some(Ending::Exhausted)
        } else {
            Some(Ending::Found)
        };
        Ok(Swept { ending, work: None })
    }
}
