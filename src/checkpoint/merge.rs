//! Dealing a checkpoint out to shards, and putting theirs together.

use super::{Constants, Contents, Finished, Ledger, Shard};
use crate::Result;
use crate::error::refuse;

impl Contents {
    /// Makes it the checkpoint of a shard. That of the whole serves any.
    pub(super) fn narrow_to(&mut self, shard: Shard) -> Result<()> {
        match self.shard {
            own if own == shard => {}
            own if own.is_whole() => self.ledgers.values_mut().for_each(Ledger::abandon_pending),
            own if shard.is_whole() => {
                refuse!("the checkpoint is of the shard {own}, and not of the whole search")
            }
            own => refuse!("the checkpoint is of the shard {own}, and not of {shard}"),
        }
        self.shard = shard;
        Ok(())
    }

    /// Becomes another checkpoint of the whole search, unless that would lose work.
    pub(super) fn catch_up(&mut self, other: Self) {
        if other.progress() >= self.progress() {
            *self = other;
            return;
        }
        for (role, ledger) in other.ledgers {
            self.ledgers.entry(role).or_default().hits.extend(ledger.hits);
        }
    }

    fn progress(&self) -> impl Ord {
        let of_ledger = |ledger: &Ledger| {
            let Constants { level, job, fits, .. } = ledger.constants;
            (ledger.sweeps.last().map(|sweep| sweep.phase), level, job, fits, ledger.pending.is_some())
        };
        (self.mining.solved, self.mining.phase, self.ledgers.values().map(of_ledger).max())
    }

    /// What all shards of a search have done between them.
    pub(super) fn merged(shards: Vec<Self>) -> Result<Self> {
        Shard::check_complete(&shards.iter().map(|contents| contents.shard).collect::<Vec<_>>())?;
        if let Some(other) = shards.iter().find(|contents| contents.search != shards[0].search) {
            refuse!("the shards {} and {} are of different searches", shards[0].shard, other.shard);
        }
        let progress = |contents: &&Self| (contents.mining.solved, contents.mining.phase);
        let mut whole = shards.iter().max_by_key(progress).expect("they are complete").clone();
        let abreast = shards.iter().filter(|contents| contents.mining.phase == whole.mining.phase);
        whole.mining.suspects = abreast.flat_map(|contents| contents.mining.suspects.clone()).collect();
        for (role, ledger) in &mut whole.ledgers {
            let own = |contents: &Self| contents.ledgers.get(role).cloned().unwrap_or_default();
            *ledger = Ledger::merged(shards.iter().map(own).collect());
        }
        Ok(Self { shard: Shard::default(), ..whole })
    }
}

impl Ledger {
    /// What is left of a sweep holds for one shard alone, but its solutions hold for all.
    fn abandon_pending(&mut self) {
        self.hits.extend(self.pending.take().into_iter().flat_map(|pending| pending.hits));
    }

    fn merged(mut shards: Vec<Self>) -> Self {
        shards.iter_mut().for_each(Self::abandon_pending);
        shards.sort_by_key(|Self { constants, .. }| (constants.level, constants.job, !constants.fits));
        let last_phase = |ledger: &&Self| ledger.sweeps.last().map(|sweep| sweep.phase);
        // Every shard runs the same shortcuts.
        let furthest = shards.iter().max_by_key(last_phase).expect("there is a shard");
        let mut constants = shards[0].constants;
        constants.tried = total(shards.iter().map(|ledger| ledger.constants.tried));
        Self {
            sweeps: furthest
                .sweeps
                .iter()
                .filter_map(|sweep| Finished::merged(sweep.phase, &shards))
                .collect(),
            hits: shards.iter().flat_map(|ledger| ledger.hits.clone()).collect(),
            proposals: furthest.proposals.clone(),
            pending: None,
            misled: shards.iter().any(|ledger| ledger.misled),
            covers_all: false,
            constants,
        }
    }

    /// Its sweep of a phase, or an empty one if it had run out of programs before.
    fn sweep(&self, phase: u32) -> Option<Finished> {
        let spent = self.sweeps.last().filter(|last| last.exhausted && last.phase < phase);
        let empty = spent.map(|_| Finished { phase, exhausted: true, ..Finished::default() });
        self.sweeps.iter().find(|sweep| sweep.phase == phase).copied().or(empty)
    }
}

impl Finished {
    /// Each phase is dealt out anew, so a later phase of one shard does not stand in for this one.
    fn merged(phase: u32, shards: &[Ledger]) -> Option<Self> {
        let parts = || shards.iter().map(|ledger| ledger.sweep(phase));
        parts().flatten().find(|part| part.whole).or_else(|| {
            let parts: Vec<_> = parts().collect::<Option<_>>()?;
            Some(Self {
                phase,
                whole: true,
                candidates: total(parts.iter().map(|part| part.candidates)),
                steps: total(parts.iter().map(|part| part.steps)),
                work: None,
                settled: parts.iter().any(|part| part.settled),
                exhausted: parts.iter().all(|part| part.exhausted),
            })
        })
    }
}

fn total(counts: impl Iterator<Item = u64>) -> u64 {
    counts.fold(0, u64::saturating_add)
}
