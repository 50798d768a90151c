//! Trying a batch on the path, and checking the candidates that it lets through.

use smallvec::SmallVec;

use super::batch::{Batch, Entry};
use super::grammar::{Edge, Need, Node};
use super::sweep::Sweep;
use super::trail::Flow;
use super::walk::{Walk, Worker};
use crate::Result;
use crate::backend::kernel::{FIRST_VALUE, Frame};
use crate::backend::{Stop, columns};

use crate::prior::Cost;
use crate::task::Steps;

/// Checking one candidate by itself costs as much as this many do in a batch.
const SOLO_COST: usize = 40;

/// A batch of this many endings takes longer than looking its state up among the equal ones.
const WORTH_A_LOOKUP: usize = 512;

const MAX_LANE_STEPS: u64 = 1 << 16;

impl Walk<'_> {
    /// Filters a batch on one case after another, until so few candidates are left that it is
    /// quicker to check each by itself. Returns false if the loop is too large for lanes.
    pub(super) fn try_batch(&mut self, node: &Node, batch: &Batch, slack: Cost) -> Result<bool> {
        if let Some(lanes) = &batch.lanes
            && !(lanes.is_usable()
                && self.suits_lanes(0)
                && columns::fits(self.worker.sketch.make_head(self.sweep.grammar, &self.worker.path)))
        {
            return Ok(false);
        }
        let (mut count, mut case) = (batch.count(slack), 0);
        self.candidates += count as u64;
        while count > 0
            && (case == 0
                || case < self.carried
                    && self.worker.survivors.len() * SOLO_COST > count
                    && (batch.lanes.is_none() || self.suits_lanes(case)))
        {
            self.find_matches(batch, case, count, slack)?;
            let Worker { survivors, matches, .. } = &mut *self.worker;
            if case > 0 {
                // Both lists rise.
                let mut earlier = survivors.iter().peekable();
                matches.retain(|candidate| {
                    while earlier.next_if(|&other| other < candidate).is_some() {}
                    earlier.peek() == Some(&candidate)
                });
            }
            std::mem::swap(survivors, matches);
            self.sift(case, count);
            let survivors = &self.worker.survivors;
            (count, case) = (survivors.last().map_or(0, |&last| usize::from(last) + 1), case + 1);
        }
        let length = self.worker.path.length();
        for number in (0..self.worker.survivors.len()).take_while(|_| count > 0) {
            let instructions: SmallVec<[u8; 16]> = batch.reversed(self.worker.survivors[number]).collect();
            instructions.iter().rev().fold(node, |node, &instruction| {
                let edge = node.edge(instruction).expect("the grammar only grows");
                self.worker.path.push(self.sweep.problem, edge);
                self.sweep.grammar.node(edge.to)
            });
            self.check(case)?;
            self.worker.path.truncate(length);
        }
        Ok(true)
    }

    /// Lanes prove no loop endless, so each such loop runs through its whole budget.
    fn suits_lanes(&self, case: usize) -> bool {
        let spare = self.sweep.phase_cost().saturating_sub(self.worker.path.cost());
        self.sweep.problem.budgets[case].at_most(spare) <= MAX_LANE_STEPS
    }

    /// Whether a batch shows at once that no program is right that starts with the path, outside loops,
    /// and one more instruction. Most nodes are such leaves, and this spares them a visit.
    #[inline]
    pub(super) fn rules_out(&mut self, node: &Node, edge: &Edge, slack: Cost) -> Result<bool> {
        let (sweep, child) = (self.sweep, self.sweep.grammar.node(edge.to));
        let is_leaf = !edge.kind.jumps
            && sweep.problem.goal.as_ref().is_none_or(|goal| goal.fusion.value.is_none())
            && slack < child.rest(Need::Loop)
            && usize::from(node.depth.max(child.depth)) <= columns::LANE_DEPTH;
        let Some(batch) = is_leaf.then(|| child.batches.covering(sweep, child, slack)).flatten() else {
            return Ok(false);
        };
        let count = batch.count(slack);
        if count >= WORTH_A_LOOKUP && sweep.prunes {
            return Ok(false);
        }
        let Worker { path, trail, frame, matches, .. } = &mut *self.worker;
        let frame = frame.get_or_insert_with(Frame::new);
        frame.load(trail.state(path.length(), 0));
        frame.execute(sweep.problem.machine.word(), sweep.grammar.code(node, edge), usize::MAX);
        matches.clear();
        list_passing(sweep, batch, frame, 0, count, matches)?;
        self.candidates += if matches.is_empty() { count as u64 } else { 0 };
        Ok(matches.is_empty())
    }

    /// Lists those among the first `count` candidates that may be right on a case.
    #[inline]
    fn find_matches(&mut self, batch: &Batch, case: usize, mut count: usize, slack: Cost) -> Result<()> {
        let (sweep, length, top) = (self.sweep, self.worker.path.length(), self.worker.path.top());
        let (level, cost) = (if batch.lanes.is_some() { top.opener } else { length }, top.rank.cost);
        let flow = self.flow(level, case)?;
        let Worker { trail, sketch, frame, survivors, matches, .. } = &mut *self.worker;
        matches.clear();
        if flow == Flow::Failed {
            return Ok(());
        }
        let (frame, state) = (frame.get_or_insert_with(Frame::new), trail.state(level, case));
        frame.load(state);
        if let Some(lanes) = &batch.lanes {
            let entry = Entry {
                state,
                entered: flow == Flow::Running,
                head: sketch.head(),
                steps_per_pass: (length - level + 1) as u64,
                budget: sweep.problem.budgets[case],
                limits: sweep.limits,
                slack: sweep.phase_cost().saturating_sub(cost),
            };
            let wanted = (case > 0).then(|| survivors.iter().map(|&candidate| batch.lane(candidate)));
            let left = lanes.run(sweep.engine, frame, &entry, batch.lanes_for(count), wanted)?;
            count = left.map_or(0, |left| if left < slack { count.min(batch.count(left)) } else { count });
            trail.ran_out = true;
        }
        list_passing(sweep, batch, frame, case, count, matches)?;
        if let Some(lanes) = &batch.lanes {
            matches.retain(|&candidate| lanes.has_ended(frame, batch.lane(candidate)));
        }
        Ok(())
    }

    /// Drops the survivors that a case refutes by a condition which is no comparison.
    #[inline]
    fn sift(&mut self, case: usize, count: usize) {
        let (sweep, Worker { path, trail, frame, survivors, values, scores, .. }) =
            (self.sweep, &mut *self.worker);
        let goal =
            sweep.problem.goal.as_ref().filter(|goal| goal.fusion.value.is_some() && !survivors.is_empty());
        let Some((goal, frame)) = goal.zip(frame.as_deref()) else { return };
        let latest = &frame.registers[FIRST_VALUE.into()..][..count];
        if goal.conditions.score.is_some() {
            if case == 0 {
                scores.clear();
                scores.resize(count, goal.floor);
            }
            let ceiling = sweep.record.ceiling.get();
            survivors.retain(|&candidate| {
                let (value, score) = (latest[usize::from(candidate)], &mut scores[usize::from(candidate)]);
                let term = if goal.fusion.value_is_term { Some(value) } else { goal.term(case, value) };
                term.is_some_and(|term| {
                    *score += goal.excess(case, term);
                    *score <= ceiling
                })
            });
        }
        if goal.fusion.value_is_term {
            return;
        }
        values.resize_with(values.len().max(case + 1), Vec::new);
        latest.clone_into(&mut values[case]);
        let budget = sweep.problem.budgets[case].at_most(sweep.phase_cost().saturating_sub(path.cost()));
        let is_last = case + 1 == sweep.problem.cases.narrow.len();
        if goal.conditions.distinct || goal.conditions.closures.each.is_some() || is_last {
            survivors.retain(|&candidate| {
                let (output, steps) =
                    (|case: usize| values[case][usize::from(candidate)], &mut Steps::new(budget));
                let is_right = (!goal.conditions.distinct
                    || (0..case).all(|earlier| output(earlier) != output(case)))
                    && goal.satisfies_closure(case, output(case), steps)
                    && (!is_last || goal.satisfies_last_closure(output, steps));
                trail.ran_out |= steps.are_overdrawn();
                is_right
            });
        }
    }

    /// Checks the path as a whole program, starting with the case that is likeliest to refute it.
    pub(super) fn check(&mut self, first_case: usize) -> Result<()> {
        let (sweep, length) = (self.sweep, self.worker.path.length());
        let depth = self.worker.path.node(sweep.grammar, length).depth.into();
        let slack = sweep.phase_cost().saturating_sub(self.worker.path.cost());
        let steps = |case: usize| Steps::new(sweep.problem.budgets[case].at_most(slack));
        let mut trial = sweep.problem.goal.as_ref().map(|goal| goal.trial(sweep.record.ceiling.get()));
        let carried = if sweep.engine.compiles_everything() { 0 } else { self.carried };
        for case in (first_case..carried).chain(0..first_case.min(carried)) {
            let flow = self.flow(length, case)?;
            let state = || self.worker.trail.state(length, case);
            if flow != Flow::Succeeded
                && !(flow == Flow::Running
                    && sweep.problem.expect(case, sweep.limits).is_met(Stop::Finished, state(), depth))
            {
                return Ok(());
            }
            // A value that was printed is no longer at hand, so that is left to the definition.
            if let Some(trial) = trial.as_mut().filter(|_| flow == Flow::Running && depth == 1) {
                let steps = &mut steps(case);
                if !trial.add(case, state().stack(1)[0], steps) {
                    self.worker.trail.ran_out |= steps.are_overdrawn();
                    return Ok(());
                }
            }
        }
        if let Some(trial) = &mut trial {
            let steps = &mut steps(sweep.problem.budgets.len() - 1);
            if !trial.finish(steps) {
                self.worker.trail.ran_out |= steps.are_overdrawn();
                return Ok(());
            }
        }
        sweep.submit(&self.worker.path.tokens(), self.carried)
    }
}

/// Evaluates the first `count` candidates of a batch on a frame, and lists those that pass the comparison.
#[inline(always)]
fn list_passing(
    sweep: &Sweep,
    batch: &Batch,
    frame: &mut Frame,
    case: usize,
    count: usize,
    passing: &mut Vec<u16>,
) -> Result<()> {
    let wanted = match &sweep.problem.goal {
        Some(goal) => Some(goal.fusion.load(case, frame)).filter(|_| goal.fusion.verdict.is_some()),
        None => Some(sweep.problem.cases.narrow[case].output[0]),
    };
    sweep.engine.evaluate(&batch.endings, frame, count)?;
    match wanted {
        Some(wanted) => columns::find(frame, count, wanted, passing),
        None => passing.extend(0..count as u16),
    }
    Ok(())
}
