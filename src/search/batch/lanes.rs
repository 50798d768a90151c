//! Running the loops of a batch in step: the shared head on all lanes, then each tail on its own.

use crate::Result;
use crate::backend::columns::{self, RUNNING};
use crate::backend::kernel::{Frame, Kernel, STRIDE, column};
use crate::backend::{Engine, State};
use crate::ir::{Emitter, Graph, Inst, Reg, Segment, index};
use crate::machine::{Machine, Shape, Word};
use crate::prior::Cost;
use crate::search::budget::Budget;
use crate::search::limits::Limits;

pub(in crate::search) struct Lanes {
    word: Word,
    /// The depth of the stack between two passes.
    depth: usize,
    /// Of the cheapest candidate in each lane, rising.
    costs: Vec<Cost>,
    tails: Kernel,
    /// For a `while`, the code of its condition and the register that this sets.
    condition: Option<(Vec<Inst>, Reg)>,
}

/// One case of a loop whose head is fixed.
pub(in crate::search) struct Entry<'a> {
    /// The state after the opener.
    pub state: &'a State,
    pub entered: bool,
    pub head: &'a [Inst],
    /// The fewest steps that a pass takes in any lane.
    pub steps_per_pass: u64,
    pub budget: Budget,
    pub limits: &'a Limits,
    /// What the phase allows, less the cost of the prefix.
    pub slack: Cost,
}

impl Lanes {
    /// `tails` has the cost of each lane, and the effect of its tail and closer.
    pub(super) fn new(
        graph: &mut Graph,
        machine: &Machine,
        shape: &Shape,
        tails: &[(Cost, &Segment)],
    ) -> Self {
        let (mut emitter, mut ends) = (Emitter::default(), vec![0]);
        for (lane, (_, tail)) in (0..).zip(tails) {
            emitter.locate_stack(column(0) + lane, STRIDE);
            let places: Vec<_> =
                tail.stack.iter().enumerate().map(|(depth, &value)| (emitter.slot(depth), value)).collect();
            emitter.assign(graph, places);
            ends.push(emitter.code.end().pc);
        }
        let depth = shape.loops[0].depth.into();
        let condition =
            shape.opener(machine).and_then(|opener| Segment::new(graph, depth, 0).condition(graph, &opener));
        let condition = condition.map(|condition| {
            let mut emitter = Emitter::default();
            let reg = emitter.value(graph, condition);
            (emitter.code.insts, reg)
        });
        let costs = tails.iter().map(|&(cost, _)| cost).collect();
        Self { word: graph.word(), depth, costs, tails: Kernel::new(emitter.code, ends), condition }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.costs) + self.tails.bytes()
    }

    /// Whether the condition fits the columns.
    pub fn is_usable(&self) -> bool {
        self.condition.as_ref().is_none_or(|(code, _)| columns::fits(code))
    }

    /// The number of lanes with a candidate that costs at most `slack`.
    #[inline]
    fn count(&self, slack: Cost) -> usize {
        self.costs.partition_point(|&cost| cost <= slack)
    }

    /// Whether the loop of a lane ended in the last run.
    #[inline]
    pub fn has_ended(&self, frame: &Frame, lane: usize) -> bool {
        self.condition.is_none() || frame.registers[usize::from(column(RUNNING)) + lane] == 0
    }

    /// Runs the first `lanes` loops, each until it ends or must have run out of steps. If some
    /// lanes are `wanted`, a `while` does not wait for the others. Returns the slack that the
    /// steps leave to the candidates, or `None` if they leave none.
    pub fn run(
        &self,
        engine: &Engine,
        frame: &mut Frame,
        entry: &Entry,
        lanes: usize,
        wanted: Option<impl Iterator<Item = usize>>,
    ) -> Result<Option<Cost>> {
        let slack_after = |passes: u64| {
            let steps = passes.saturating_mul(entry.steps_per_pass).saturating_add(entry.state.steps);
            entry.slack.checked_sub(entry.budget.slack_for(steps))
        };
        let affordable = |passes, lanes: usize| match slack_after(passes) {
            Some(slack) if lanes > 0 && self.costs[lanes - 1] <= slack => lanes,
            slack => slack.map_or(0, |slack| self.count(slack).min(lanes)),
        };
        let in_time = |pass: u64| !(pass.is_multiple_of(256) && entry.limits.are_reached());
        let stack = entry.state.stack(self.depth);
        let Some((condition, holds)) = &self.condition else {
            let passes = if entry.entered { entry.state.registers[usize::from(index(0)) + 1] } else { 0 };
            let lanes = affordable(passes, lanes);
            columns::fill(frame, 0, stack, lanes);
            for pass in (1..=passes).take_while(|&pass| lanes > 0 && in_time(pass)) {
                frame.registers[usize::from(index(0))] = pass;
                self.pass(engine, frame, entry.head, lanes)?;
            }
            return Ok(slack_after(passes));
        };
        columns::fill(frame, 0, stack, lanes);
        columns::fill(frame, RUNNING, &[if wanted.is_some() { 0 } else { u64::MAX }], lanes);
        for lane in wanted.into_iter().flatten() {
            frame.registers[usize::from(column(RUNNING)) + lane] = u64::MAX;
        }
        let (mut running, mut next_review) = (lanes, 1);
        for pass in (1..).take_while(|&pass| in_time(pass)) {
            columns::run(self.word, condition, frame, running);
            if !columns::retire(frame, *holds, self.depth, running) {
                break;
            }
            // Running a little too long costs less than a logarithm on every pass.
            if pass == next_review {
                (running, next_review) = (affordable(pass, running), pass + 1 + pass / 16);
            }
            if running == 0 {
                break;
            }
            self.pass(engine, frame, entry.head, running)?;
        }
        Ok(Some(entry.slack))
    }

    #[inline]
    fn pass(&self, engine: &Engine, frame: &mut Frame, head: &[Inst], lanes: usize) -> Result<()> {
        columns::run(self.word, head, frame, lanes);
        engine.evaluate(&self.tails, frame, lanes)
    }
}
