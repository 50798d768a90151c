//! One pass over all the programs of a phase, shared out among threads.

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::hit::{Hit, Wanted};
use super::jobs::Job;
use super::journal::Journal;
use super::problem::Verdict;
use super::rank::Rank;
use super::record::Record;
use super::scheduler::share_out;
use super::seen::Seen;
use super::trail::Setting;
use super::walk::{Walk, Worker};
use crate::backend::Stop;
use crate::checkpoint::Prefix;
use crate::machine::Token;
use crate::prior::{BIT, Cost, ROUNDING, cost_of};
use crate::{Result, Shard};

/// A prefix that costs more than this is one job, which makes thousands of them.
const JOB_COST: Cost = 12 * BIT;

/// What the threads of a sweep share.
pub(super) struct Sweep<'a> {
    pub setting: Setting<'a>,
    pub record: &'a Record<'a>,
    pub seen: &'a Seen,
    /// Whether prefixes may be taken as equal because they are on the cases that walks carry, and
    /// on a roomy tape.
    pub trusts_cases: bool,
    /// The memory that batches may still take.
    pub batch_room: &'a AtomicUsize,
    pub journal: Option<&'a Journal<'a>>,
    pub shard: Shard,
    /// The subtrees of dearer prefixes are dealt out among the shards.
    pub shared_cost: Cost,
    /// By how much the reach of a batch is likely to grow with its next size.
    pub growth: Cost,
    pub findings: Findings,
    /// Called now and then with the number of candidates that this sweep has tried.
    pub report: &'a (dyn Fn(u64) + Sync),
}

/// What a sweep has come to so far.
pub(super) struct Findings {
    /// The highest cost that a better answer could have.
    limit: AtomicU32,
    /// Under a uniform prior, a hit that no later program of its length can beat: the high bits of
    /// its order, and its length in the low sixteen.
    leader: AtomicU64,
    /// The best comes first.
    hits: Mutex<Vec<Hit>>,
    /// Whether a program was right as a walk saw it, but wrong on another case or on the real tape.
    misled: AtomicBool,
    /// Whether the definition found a program short of steps.
    pub ran_out: AtomicBool,
    pub candidates: AtomicU64,
}

impl Findings {
    pub fn new(phase: u32, candidates: u64) -> Self {
        Self {
            limit: (phase * BIT).into(),
            leader: u64::MAX.into(),
            hits: Mutex::default(),
            misled: false.into(),
            ran_out: false.into(),
            candidates: candidates.into(),
        }
    }

    pub fn has_hit(&self) -> bool {
        !self.hits.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    pub fn were_misled(&self) -> bool {
        self.misled.load(Relaxed)
    }

    pub fn into_hits(self) -> Vec<Hit> {
        self.hits.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> Deref for Sweep<'a> {
    type Target = Setting<'a>;

    fn deref(&self) -> &Setting<'a> {
        &self.setting
    }
}

impl Sweep<'_> {
    /// The cost beyond which no program matters that starts with a prefix of this rank.
    #[inline]
    pub fn limit(&self, prefix: &Rank) -> Cost {
        let (limit, leader) = (self.findings.limit.load(Relaxed), self.findings.leader.load(Relaxed));
        if prefix.order >> 16 > leader >> 16 {
            return limit.min(Cost::from(leader as u16) * self.problem.model.dearest() - 1);
        }
        limit
    }

    /// Puts a program that passed the filters to the definition. `carried` cases were among those.
    pub fn submit(&self, tokens: &[Token], carried: usize) -> Result<()> {
        let findings = &self.findings;
        match self.problem.solves(tokens, self.phase.load(Relaxed), self.engine, self.limits)? {
            Verdict::Solves(hit) => {
                self.distrust_if(hit.slowest_case >= carried);
                self.keep(hit, |hit| {
                    self.journal.inspect(|journal| {
                        journal.update(|pending| pending.hits.extend(journal.claims([hit])))
                    });
                });
            }
            Verdict::Fails { case, stop } => {
                findings.ran_out.fetch_or(stop == Stop::OutOfSteps, Relaxed);
                self.distrust_if(stop != Stop::Cancelled && case >= carried || stop == Stop::Fault);
            }
            Verdict::Excluded => {}
        }
        Ok(())
    }

    /// Takes a solution into account, and calls `if_kept` on one that may be wanted.
    pub fn keep(&self, hit: Hit, if_kept: impl FnOnce(&Hit)) {
        self.record.note(&hit);
        let (wanted, bits) = (self.problem.wanted, hit.probability.bits());
        let limit = match wanted {
            // A less likely program wins only by solving in an earlier phase.
            Wanted::First | Wanted::BestScore => {
                (cost_of(bits) + ROUNDING).max(hit.phase.saturating_sub(1) * BIT)
            }
            Wanted::LeastKt => cost_of(hit.kt()) + ROUNDING,
            Wanted::Within(margin) => cost_of(bits + margin),
            Wanted::Rivals => Cost::MAX,
            Wanted::Each => return,
        };
        let is_unbeatable = self.problem.is_unbeatable(&hit);
        let mut hits = self.findings.hits.lock().unwrap_or_else(PoisonError::into_inner);
        let is_best = hits.first().is_none_or(|best| hit.compare(best, wanted).is_lt());
        if is_best && is_unbeatable {
            self.findings.limit.fetch_min(limit, Relaxed);
        }
        if let Wanted::Within(_) | Wanted::Rivals = wanted {
            if_kept(&hit);
            let place = if is_best { 0 } else { hits.len() };
            hits.insert(place, hit);
        } else if is_best {
            if_kept(&hit);
            if is_unbeatable {
                self.phase.fetch_min(hit.phase, Relaxed);
            }
            if wanted == Wanted::First && self.problem.model.is_uniform() {
                self.lead_with(&hit);
            }
            *hits = vec![hit];
        }
    }

    /// Ends the sweep if a program has shown that walks do not see all that tells prefixes apart.
    fn distrust_if(&self, misled: bool) {
        if misled && self.trusts_cases && self.problem.wanted != Wanted::Each {
            self.journal.inspect(|journal| journal.note_misled());
            self.findings.misled.store(true, Relaxed);
            self.findings.limit.store(0, Relaxed);
        }
    }

    fn lead_with(&self, hit: &Hit) {
        let rank = hit.tokens.iter().fold(Rank::default(), |rank, &token| match token {
            Token::Instruction(instruction) => {
                rank.then(self.problem, instruction, self.problem.model.dearest())
            }
            Token::Literal(_) => unreachable!("a sweep writes no literals"),
        });
        if hit.phase.saturating_sub(1) * BIT < rank.cost {
            self.findings.leader.store(rank.order >> 16 << 16 | u64::from(rank.length), Relaxed);
        }
    }

    /// Notes what is left of a job. Once the limits are reached, a walk passes over work that it has not done.
    pub fn note_left(&self, job: usize, left: Vec<Prefix>) {
        if let Some(journal) = self.journal.filter(|_| self.limits.ending().is_none()) {
            journal.update(|pending| {
                (pending.jobs[job], pending.candidates) = (left, self.findings.candidates.load(Relaxed))
            });
        }
    }

    /// Walks the subtrees of some prefixes, with one thread for each worker. The first also does a
    /// `chore`: while the others walk or, if it is alone, afterwards.
    pub fn run(
        &self,
        roots: &[Prefix],
        workers: &mut [Worker],
        chore: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut jobs: Vec<_> = roots.iter().filter_map(|prefix| self.job(prefix)).collect();
        if let Some(others) = (workers.len() - 1).checked_ilog2() {
            jobs = Walk::new(self, &mut workers[0]).top(&jobs, JOB_COST + BIT * others)?;
            // The largest go first, so that the threads finish together.
            jobs.sort_by_key(|job| job.cost);
        }
        if let Some(journal) = self.journal.filter(|_| self.limits.ending().is_none()) {
            journal.update(|pending| pending.jobs = jobs.iter().map(|job| vec![job.prefix()]).collect());
        }
        let jobs: Vec<_> = jobs.iter().enumerate().collect();
        let walk =
            |worker: &mut Worker, &(number, job): &(usize, &Job)| Walk::new(self, worker).job(number, job);
        if workers.len() == 1 {
            return share_out(workers, &jobs, self.limits, || Ok(()), walk).and_then(|()| chore());
        }
        share_out(workers, &jobs, self.limits, chore, walk)
    }
}
