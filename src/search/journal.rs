//! A solver's part of a checkpoint: what it notes there, and what it takes back.

use std::sync::Arc;

use super::hit::Hit;
use super::limits::Limits;
use super::problem::{Problem, Verdict};
use super::{Ending, MAX_PHASE, Options};
use crate::backend::Engine;
use crate::checkpoint::{Claim, Finished, Ledger, Pending, Prefix};
use crate::machine::Token;
use crate::{Checkpoint, Machine, Prior, Program, Result, Shard};

/// Does some work under the options' checkpoint, or one in memory if they need that. `subject`
/// describes what is searched for, in words that no release changes.
pub(crate) fn with_checkpoint<T>(
    machine: &Machine,
    subject: impl FnOnce() -> String,
    options: &Options,
    limits: &Limits,
    work: impl FnOnce(&Options) -> Result<T>,
) -> Result<T> {
    if options.checkpoint.is_none() && options.shard.is_whole() && options.new_phases.is_none() {
        return work(options);
    }
    let prior = options.prior.clone().map_or_else(|| Prior::built_in(&machine.defaults.prior), Ok)?;
    let identity = format!(
        "{}\n{}\n{prior}\n{} {} {} {}",
        subject(),
        machine.identity(),
        options.c.unwrap_or(machine.defaults.c),
        options.min_steps.unwrap_or(machine.defaults.min_steps),
        options.max_length,
        options.strict,
    );
    let checkpoint = options.checkpoint.clone().unwrap_or_default();
    let options = Options { checkpoint: Some(checkpoint.clone()), ..options.clone() };
    checkpoint.keep(&identity, options.shard, || limits.reach(Ending::Interrupted), || work(&options))
}

impl Checkpoint {
    /// A program that it holds. All of them share one machine.
    pub(crate) fn program(&self, machine: &Arc<Machine>, text: &str) -> Result<Program> {
        let parsed = Program::parse(machine, text).map_err(|error| self.damaged(error))?;
        Ok(Program::new(machine.clone(), parsed.tokens().to_vec()))
    }
}

impl Problem {
    pub(crate) fn claim(&self, tokens: &[Token], phase: u32) -> Claim {
        Claim { program: self.machine.spell(tokens.iter().copied()), phase }
    }

    /// Puts a claim to the definition. There is no verdict if the search is cancelled meanwhile.
    pub(crate) fn verify(
        &self,
        claim: &Claim,
        checkpoint: &Checkpoint,
        limits: &Limits,
    ) -> Result<Option<Hit>> {
        let (program, untimed) = (checkpoint.program(&self.machine, &claim.program)?, limits.without_clock());
        // A proposal is judged in a phase that its literals may put far beyond the last.
        let (phase, engine) = (claim.phase.min(MAX_PHASE << 6), Engine::interpreting(self.machine.word()));
        match self.solves(program.tokens(), phase, &engine, &untimed)? {
            Verdict::Solves(hit) => Ok(Some(hit)),
            _ if untimed.ending().is_some() && limits.are_reached() => Ok(None),
            _ => Err(checkpoint.damaged(format_args!("`{program}` is no solution"))),
        }
    }
}

pub(super) struct Journal<'a> {
    problem: &'a Problem,
    checkpoint: &'a Checkpoint,
    role: String,
    shard: Shard,
    /// How many more phases may be begun.
    allowance: Option<u32>,
    /// What the checkpoint held at the start, until a new sweep supersedes it: the solutions of the
    /// last finished sweep and of the pending one, and the proposals.
    pub hits: Vec<Hit>,
    pub pending_hits: Vec<Hit>,
    pub proposals: Vec<Hit>,
}

impl<'a> Journal<'a> {
    /// There is none without a checkpoint.
    pub fn open(
        problem: &'a Problem,
        options: &'a Options,
        role: &str,
        limits: &Limits,
    ) -> Result<Option<Self>> {
        let Some(checkpoint) = &options.checkpoint else { return Ok(None) };
        let ledger = checkpoint.edit(|contents| contents.ledgers.get(role).cloned().unwrap_or_default());
        let verified = |claims: &[Claim]| {
            claims
                .iter()
                .filter_map(|claim| problem.verify(claim, checkpoint, limits).transpose())
                .collect::<Result<_>>()
        };
        Ok(Some(Self {
            problem,
            checkpoint,
            role: role.into(),
            shard: options.shard,
            allowance: options.new_phases,
            hits: verified(&ledger.hits)?,
            pending_hits: verified(&ledger.pending.unwrap_or_default().hits)?,
            proposals: verified(&ledger.proposals)?,
        }))
    }

    pub fn edit<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> T {
        self.checkpoint.edit(|contents| change(contents.ledgers.entry(self.role.clone()).or_default()))
    }

    /// The part of each phase that is this solver's.
    pub fn shard(&self) -> Shard {
        if self.edit(|ledger| ledger.covers_all) { Shard::default() } else { self.shard }
    }

    /// What a phase came to, if it need not be swept again.
    pub fn finished(&self, phase: u32) -> Option<Finished> {
        self.edit(|ledger| {
            let later = ledger
                .sweeps
                .iter()
                .find(|sweep| sweep.phase == phase || sweep.phase > phase && sweep.whole)?;
            Some(if later.phase == phase { *later } else { Finished { phase, ..Finished::default() } })
        })
    }

    /// Whether a new phase may be begun. If not, the search ends.
    pub fn may_begin(&mut self, limits: &Limits) -> bool {
        if !limits.are_reached() && self.allowance == Some(0) {
            limits.reach(Ending::Paused);
        }
        self.allowance = self.allowance.map(|left| left.saturating_sub(1));
        limits.ending().is_none()
    }

    /// Starts a sweep, or takes up the one that was under way. Returns the prefixes that are left of
    /// it, and the candidates so far.
    pub fn begin(&self, phase: u32, trusts_cases: bool) -> (Vec<Prefix>, u64) {
        let hits = self.claims(&self.pending_hits);
        let fresh = Pending { phase, trusts_cases, candidates: 0, jobs: vec![vec![Prefix::new()]], hits };
        self.edit(|ledger| {
            let pending =
                ledger.pending.take().filter(|old| (old.phase, old.trusts_cases) == (phase, trusts_cases));
            let pending = ledger.pending.insert(pending.unwrap_or(fresh));
            (pending.jobs.concat(), pending.candidates)
        })
    }

    /// Changes the sweep that is under way, unless that was misled.
    pub fn update(&self, change: impl FnOnce(&mut Pending)) {
        self.edit(|ledger| ledger.pending.as_mut().map(change));
    }

    /// The other shards cannot know that they may have pruned the answer, so this one takes on their parts.
    pub fn note_misled(&self) {
        self.edit(|ledger| {
            (ledger.misled, ledger.covers_all, ledger.pending) = (true, !self.shard.is_whole(), None)
        });
    }

    pub fn finish<'h>(
        &mut self,
        sweep: Finished,
        hits: &[Hit],
        proposals: impl IntoIterator<Item = &'h Hit>,
    ) {
        let (hits, proposals) = (self.claims(hits), self.claims(proposals));
        self.edit(|ledger| {
            ledger.sweeps.retain(|earlier| earlier.phase < sweep.phase);
            ledger.sweeps.push(sweep);
            (ledger.hits, ledger.proposals, ledger.pending) = (hits, proposals, None);
        });
        (self.hits, self.pending_hits, self.proposals) = Default::default();
    }

    pub fn claims<'h>(&self, hits: impl IntoIterator<Item = &'h Hit>) -> Vec<Claim> {
        hits.into_iter().map(|hit| self.problem.claim(&hit.tokens, hit.phase)).collect()
    }
}
