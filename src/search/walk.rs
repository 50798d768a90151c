//! The depth-first walk over the programs of a phase.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::batch::Batch;
use super::grammar::{Edge, Need, Node};
use super::jobs::{Bookmark, Job};
use super::path::Path;
use super::sketch::Sketch;
use super::sweep::Sweep;
use super::trail::{Flow, Trail};
use crate::Result;
use crate::backend::columns::LANE_DEPTH;
use crate::backend::kernel::Frame;
use crate::machine::{Machine, Tape};
use crate::prior::{BIT, Cost};

/// Nodes between two looks at the clock.
const POLL_PERIOD: u32 = 128;
/// One thread's working memory, which lasts from sweep to sweep. No two share a cache line.
#[repr(align(128))]
pub(super) struct Worker {
    pub path: Path,
    pub trail: Trail,
    pub sketch: Sketch,
    /// Made on first use.
    pub frame: Option<Box<Frame>>,
    /// The candidates of a batch that are right so far, and those that are on the latest case.
    pub survivors: Vec<u16>,
    pub matches: Vec<u16>,
    /// Under conditions: the output of each candidate on each case, and its score so far.
    pub values: Vec<Vec<u64>>,
    pub scores: Vec<i128>,
    /// Lookups in the table of equal states that found nothing better.
    pub new_states: usize,
}

impl Worker {
    pub fn new(machine: &Machine, tape: Option<Tape>) -> Self {
        Self {
            path: Path::new(),
            trail: Trail::new(machine, tape),
            sketch: Sketch::new(machine.word()),
            frame: None,
            survivors: Vec::new(),
            matches: Vec::new(),
            values: Vec::new(),
            scores: Vec::new(),
            new_states: 0,
        }
    }
}

pub(super) struct Walk<'a> {
    pub sweep: &'a Sweep<'a>,
    pub worker: &'a mut Worker,
    pub carried: usize,
    /// Prefixes that cost more than this are put off as jobs.
    split: Cost,
    jobs: Vec<Job>,
    pub candidates: u64,
    until_poll: u32,
    pub bookmark: Option<Bookmark>,
}

impl<'a> Walk<'a> {
    pub fn new(sweep: &'a Sweep<'a>, worker: &'a mut Worker) -> Self {
        let carried = sweep.problem.carried();
        Self {
            sweep,
            worker,
            carried,
            split: Cost::MAX,
            jobs: Vec::new(),
            candidates: 0,
            until_poll: 1,
            bookmark: None,
        }
    }

    /// Walks some subtrees down to the prefixes that cost more than `split`, and returns those.
    pub fn top(mut self, roots: &[Job], split: Cost) -> Result<Vec<Job>> {
        self.split = split;
        roots.iter().try_for_each(|root| self.enter(root))?;
        Ok(self.jobs)
    }

    /// Walks the whole subtree of the sweep's job of a number.
    pub fn job(mut self, number: usize, job: &Job) -> Result<()> {
        self.bookmark = self.sweep.journal.map(|_| Bookmark {
            job: number,
            base: job.edges.len(),
            noted: Instant::now(),
        });
        self.enter(job)?;
        self.sweep.note_left(number, Vec::new());
        Ok(())
    }

    fn enter(&mut self, job: &Job) -> Result<()> {
        self.worker.path.truncate(0);
        for edge in &job.edges {
            self.worker.path.push(self.sweep.problem, edge);
        }
        self.visit(job.need)?;
        self.sweep.findings.candidates.fetch_add(std::mem::take(&mut self.candidates), Relaxed);
        Ok(())
    }

    /// Tries every program that starts with the path and whose rest meets the need.
    fn visit(&mut self, mut need: Need) -> Result<()> {
        let (sweep, length, cost) = (self.sweep, self.worker.path.length(), self.worker.path.cost());
        let node = self.worker.path.node(sweep.grammar, length);
        if self.should_stop() {
            return Ok(());
        }
        if cost > self.split {
            self.jobs.push(Job { edges: self.worker.path.edges(0, length).copied().collect(), need, cost });
            return Ok(());
        }
        let Some(slack) = self.slack(node, &mut need)? else { return Ok(()) };
        let batch = if need == Need::Nothing { self.batch(node, slack) } else { None };
        if sweep.prunes && self.is_redundant(node, slack, batch)? {
            return Ok(());
        }
        if let Some(batch) = batch
            && self.try_batch(node, batch, slack)?
        {
            need = Need::Loop;
        } else if node.complete && need == Need::Nothing {
            self.candidates += 1;
            self.check(0)?;
        } else {
            // A prefix that can print is a candidate as it stands.
            self.candidates += u64::from(sweep.problem.machine.prints);
        }
        if length < sweep.problem.max_length && node.rest(need) <= slack {
            self.descend(node, need, slack)?;
        }
        Ok(())
    }

    fn descend(&mut self, node: &Node, need: Need, slack: Cost) -> Result<()> {
        let (sweep, length, rank) = (self.sweep, self.worker.path.length(), self.worker.path.top().rank);
        let has_leaves = node.nesting == 0 && need == Need::Nothing && self.has_batches();
        let only_closers = sweep.prunes && self.is_never_entered()?;
        // A hit lowers the limit at any time.
        let is_in_reach = |edge: &&Edge| edge.bound <= slack && rank.cost + edge.bound <= sweep.limit(&rank);
        for edge in node.edges.iter().take_while(is_in_reach) {
            let need = need.after(edge);
            let is_skipped = only_closers && !edge.kind.closes
                || need != Need::Nothing && edge.cost + sweep.grammar.node(edge.to).rest(need) > slack
                || sweep.is_foreign(&self.worker.path, length, edge)
                || has_leaves && self.rules_out(node, edge, slack - edge.cost)?;
            if !is_skipped {
                self.worker.path.push(sweep.problem, edge);
                self.visit(need)?;
                self.worker.path.truncate(length);
            }
        }
        Ok(())
    }

    #[inline]
    fn should_stop(&mut self) -> bool {
        self.until_poll -= 1;
        if self.until_poll == 0 {
            self.until_poll = POLL_PERIOD;
            self.sweep.limits.are_reached();
            self.note_place();
            if self.candidates > 1 << 20 {
                let candidates = std::mem::take(&mut self.candidates);
                (self.sweep.report)(
                    self.sweep.findings.candidates.fetch_add(candidates, Relaxed) + candidates,
                );
            }
        }
        self.sweep.limits.ending().is_some()
    }

    #[inline]
    pub(super) fn flow(&mut self, level: usize, case: usize) -> Result<Flow> {
        self.worker.trail.flow(self.sweep, &self.worker.path, level, case)
    }

    /// Runs the path on the first case. Returns the most that the rest of a solution can cost.
    fn slack(&mut self, node: &Node, need: &mut Need) -> Result<Option<Cost>> {
        let (sweep, top) = (self.sweep, *self.worker.path.top());
        let mut limit = sweep.limit(&top.rank);
        let spare = limit.saturating_sub(top.rank.cost + node.rest(*need));
        // In a loop of a pure machine, the first pass seldom shows anything that the closer will not.
        let is_telling = match node.nesting {
            0 => true,
            1 if top.edge.kind.opens => true,
            _ => !sweep.problem.traits.pure || top.edge.kind.closes && spare > 3 * BIT,
        };
        let mut level = self.worker.path.length();
        match is_telling.then(|| self.flow(level, 0)).transpose()? {
            Some(Flow::Failed) => return Ok(None),
            Some(Flow::Succeeded) | None => {}
            Some(Flow::Running | Flow::Skipping) => {
                while self.flow(level, 0)? == Flow::Skipping {
                    level = self.worker.path.level(level).opener - 1;
                }
                let (state, case) = (self.worker.trail.state(level, 0), &sweep.problem.cases.narrow[0]);
                if case.output.len().saturating_sub(state.printed)
                    > usize::from(sweep.problem.traits.has_stack)
                    && !top.may_print_again
                {
                    *need = Need::Print;
                }
                // A less likely program would not get even the steps that the path has taken.
                let affordable =
                    sweep.phase_cost().saturating_sub(sweep.problem.budgets[0].slack_for(state.steps));
                self.worker.trail.ran_out |= affordable < limit;
                limit = limit.min(affordable);
            }
        }
        Ok(limit.checked_sub(top.rank.cost).filter(|&slack| slack >= node.rest(*need)))
    }

    fn has_batches(&self) -> bool {
        self.sweep.problem.traits.pure && !self.sweep.engine.compiles_everything()
    }

    fn batch(&self, node: &'a Node, slack: Cost) -> Option<&'a Batch> {
        let (sweep, top) = (self.sweep, self.worker.path.top());
        let depth = |level: usize| usize::from(self.worker.path.node(sweep.grammar, level).depth);
        let length = self.worker.path.length();
        let fits = match node.nesting {
            0 => depth(length) <= LANE_DEPTH,
            // The head of a loop is written out at the opener, at the parent and here.
            1 => {
                top.anchor == top.opener
                    && [top.opener, length - 1, length].into_iter().all(|level| depth(level) <= LANE_DEPTH)
            }
            _ => false,
        };
        (fits && self.has_batches()).then(|| node.batches.covering(sweep, node, slack))?
    }
}
