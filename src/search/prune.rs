//! Dropping a prefix, with its subtree, for one that is sure to do better.
//!
//! Each rule here drops a solution only if another solution comes before it in the order of
//! answers. So the first is never dropped, however the rules combine and whatever the table forgets.

use super::batch::Batch;
use super::grammar::{Need, Node};
use super::seen::Arrival;
use super::trail::Flow;
use super::walk::Walk;
use crate::Result;
use crate::hash::mix;
use crate::ir::index;
use crate::prior::{BIT, Cost};

/// States are compared relative to the head if it has moved no further than this, after no more
/// instructions than that. All such shifts together then stay within a roomy tape.
const MAX_SHIFT: isize = 16;
const MAX_SHIFTED: usize = 256;

/// Comparing a word takes time in proportion to its length, and a long one is seldom met twice.
const MAX_WORD: u32 = 24;

impl Walk<'_> {
    /// Whether the path fails on some case, or a better prefix reaches the same state. The tests are
    /// made only where the subtree is large enough to repay them.
    pub(super) fn is_redundant(&mut self, node: &Node, slack: Cost, batch: Option<&Batch>) -> Result<bool> {
        let (top, pure) = (*self.worker.path.top(), self.sweep.problem.traits.pure);
        // The logarithm of the size of the subtree, and below, of the sizes that repay each test.
        let size =
            batch.map_or((slack - node.rest(Need::Nothing)) / BIT, |batch| (batch.count(slack) + 1).ilog2());
        let for_states = match (pure, top.anchor > 0) {
            (false, _) => 2,
            (true, false) => 9,
            // Every case must run through the loop.
            (true, true) => 13,
        };
        let for_words = if pure && node.nesting == 0 { 8 } else { 6 };
        if top.edge.kind.opens && node.nesting == 1 {
            Ok(size >= 6 && self.fails_on_entry(node)?)
        } else if node.nesting == 0 && self.sweep.trusts_cases && size >= for_states {
            self.has_equal_state(node)
        } else {
            Ok((2..=MAX_WORD).contains(&top.since_anchor.length)
                && size >= for_words
                && self.has_equal_word(node))
        }
    }

    /// Whether the path ends in the opener of a loop that every case skips. Then the empty body is
    /// as good as any, unless leaving instructions out makes later ones dearer.
    pub(super) fn is_never_entered(&mut self) -> Result<bool> {
        let (length, sweep) = (self.worker.path.length(), self.sweep);
        let applies = self.worker.path.top().edge.kind.opens
            && self.worker.path.node(sweep.grammar, length).nesting == 1
            && sweep.problem.model.is_memoryless()
            && sweep.trusts_cases
            && sweep.problem.traits.has_bare_closer;
        for case in (0..self.carried).take_while(|_| applies) {
            if self.flow(length, case)? != Flow::Skipping {
                return Ok(false);
            }
        }
        Ok(applies)
    }

    /// Whether some case cannot get through the loop that the path has just opened.
    fn fails_on_entry(&mut self, node: &Node) -> Result<bool> {
        let (sweep, length) = (self.sweep, self.worker.path.length());
        let counted = sweep.problem.traits.pure && sweep.grammar.shape(node).loops[0].counted;
        let spare = sweep.phase_cost().saturating_sub(self.worker.path.cost() + node.rest(Need::Nothing));
        // After an earlier loop, the other cases are too dear to run.
        let cases = if self.worker.path.level(length - 1).anchor == 0 { self.carried } else { 1 };
        for case in 0..cases {
            let flow = self.flow(length, case)?;
            let passes = || self.worker.trail.state(length, case).registers[usize::from(index(0)) + 1];
            if flow == Flow::Failed {
                return Ok(true);
            } else if flow == Flow::Running
                && counted
                && passes() > sweep.problem.budgets[case].at_most(spare)
            {
                self.worker.trail.ran_out = true;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Outside loops, two prefixes with the same state on every case have the same future.
    fn has_equal_state(&mut self, node: &Node) -> Result<bool> {
        let length = self.worker.path.length();
        let (mut key, mut loop_steps, mut fewest, mut most) = (node.future, 0, u64::MAX, 0);
        for case in 0..self.carried {
            match self.flow(length, case)? {
                Flow::Failed => return Ok(true),
                Flow::Running => {}
                // A case that is over keeps its steps, but they are not at hand to compare.
                Flow::Succeeded | Flow::Skipping => return Ok(false),
            }
            let state = self.worker.trail.state(length, case);
            key = state.stack(node.depth.into()).iter().fold(key, |key, &value| mix(key, value));
            if !self.sweep.problem.traits.pure {
                key = mix(key, state.host_fingerprint());
                let shift = state.displacement();
                let movable = self.sweep.problem.traits.roomy_tape.is_some()
                    && shift.abs() <= MAX_SHIFT
                    && length <= MAX_SHIFTED;
                let origin = if movable { shift } else { 0 };
                key =
                    mix(mix(key, (state.printed as u64) << 32 | state.read as u64), (shift - origin) as u64);
                key = state
                    .marks()
                    .fold(key, |key, (cell, &value)| mix(mix(key, (cell - origin) as u64), value));
            }
            loop_steps = mix(loop_steps, state.steps.wrapping_sub(length as u64));
            (fewest, most) = (fewest.min(state.steps), most.max(state.steps));
        }
        let most_steps = u32::try_from(most).unwrap_or(u32::MAX);
        let arrival =
            Arrival { rank: self.worker.path.top().rank, most_steps, loop_steps: loop_steps as u32 };
        let beaten = self.sweep.seen.is_beaten(key, arrival, fewest, || true);
        self.worker.new_states += usize::from(!beaten);
        Ok(beaten)
    }

    /// Anywhere, two words that do the same to every state can replace each other.
    fn has_equal_word(&mut self, node: &Node) -> bool {
        let (sweep, path) = (self.sweep, &self.worker.path);
        let (graph, segment) = self.worker.sketch.segment(sweep.grammar, path, path.length());
        let key = mix(
            mix(path.node(sweep.grammar, path.top().anchor).future, node.future),
            segment.fingerprint(graph),
        );
        let arrival = Arrival { rank: path.top().since_anchor, most_steps: 0, loop_steps: 0 };
        let beaten = sweep.seen.is_beaten(key, arrival, 0, || segment.is_lean(graph));
        self.worker.new_states += usize::from(!beaten);
        beaten
    }
}
