//! Following the mass of one prefix, as further instructions are drawn.

use super::mass::Mass;
use super::tally::Tally;
use super::{Future, Prefix, Question};
use crate::backend::Stop;
use crate::hash::mix;
use crate::machine::Machine;
use crate::prior::{BIT, Cost};
use crate::search::grammar::{Edge, Node};
use crate::search::path::Path;
use crate::search::sketch::Sketch;
use crate::search::trail::{Flow, Setting, Trail};
use crate::{Ending, Result};

/// Merging a prefix takes as long as walking a subtree with this much slack does.
const WORTH_MERGING: Cost = 5 * BIT;
/// Visits between two looks at the clock.
const POLL_PERIOD: u64 = 128;

/// One thread's working memory, and what it has come to in this sweep.
#[repr(align(128))]
pub(super) struct Worker {
    path: Path,
    pub trail: Trail,
    sketch: Sketch,
    pub tally: Tally,
    /// The prefixes that wait to be merged.
    pub longer: Vec<Prefix>,
    /// The bytes that its sequels may take.
    memory: usize,
}

impl Worker {
    pub fn new(machine: &Machine, sequel: usize, memory: usize) -> Self {
        let mut trail = Trail::new(machine, machine.tape);
        trail.sequel.wanted = sequel;
        Self {
            path: Path::new(),
            trail,
            sketch: Sketch::new(machine.word()),
            tally: Tally::default(),
            longer: Vec::new(),
            memory,
        }
    }
}

/// For the given symbols and for the whole string, and for each period: the last place that breaks it.
pub(super) type Breaks = [Vec<usize>; 2];

pub(super) fn breaks(string: &[u64], given: usize) -> Breaks {
    let last_break = |end, period| (period..end).rfind(|&place| string[place] != string[place - period]);
    [given, string.len()].map(|end| (0..end).map(|period| last_break(end, period).unwrap_or(0)).collect())
}

/// What becomes of a prefix once it has printed all that it will by itself.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// It needs another instruction.
    Open,
    /// It halts, faults or goes on in silence.
    Ended,
    /// It prints a wrong symbol next, or has printed all that matters.
    Settled,
    OutOfSteps,
}

pub(super) struct Walk<'a> {
    setting: &'a Setting<'a>,
    question: Question,
    string: &'a [u64],
    breaks: &'a Breaks,
    worker: &'a mut Worker,
}

impl<'a> Walk<'a> {
    pub fn new(
        setting: &'a Setting<'a>,
        question: Question,
        breaks: &'a Breaks,
        worker: &'a mut Worker,
    ) -> Self {
        worker.path.truncate(0);
        Self { setting, question, string: &setting.problem.cases.narrow[0].output, breaks, worker }
    }

    /// Credits the empty prefix. Returns it, if more is asked than it answers.
    pub fn start(mut self, mass: Mass) -> Vec<Prefix> {
        let fate = if self.wanted() == 0 { Fate::Settled } else { Fate::Open };
        self.credit(&mass, None, 0, fate);
        let root =
            Prefix { instructions: Default::default(), cost: 0, mass, printed: 0, future: Future::default() };
        (fate == Fate::Open).then_some(root).into_iter().collect()
    }

    /// Follows a prefix to the edge of the phase, but if it `merges`, puts off its likelier extensions.
    pub fn extend(&mut self, prefix: &Prefix, merges: bool) -> Result<()> {
        let (setting, path) = (self.setting, &mut self.worker.path);
        let common = path.edges(0, path.length()).zip(&prefix.instructions);
        let common = common.take_while(|(edge, instruction)| edge.instruction == **instruction).count();
        path.truncate(common);
        for &instruction in &prefix.instructions[common..] {
            let edge =
                path.node(setting.grammar, path.length()).edge(instruction).expect("it was drawn before");
            path.push(setting.problem, edge);
            // Its runs are known to end, whatever mass they were given the steps for.
            path.reprice(0);
            self.worker.trail.flow(setting, path, path.length(), 0)?;
        }
        path.reprice(prefix.merged_cost());
        self.visit(&prefix.mass, prefix.printed, merges.then_some(prefix))
    }

    /// Draws an instruction after the path, which has printed so many symbols.
    fn visit(&mut self, mass: &Mass, printed: usize, merging: Option<&Prefix>) -> Result<()> {
        let (setting, length, node) = (self.setting, self.worker.path.length(), self.node());
        self.worker.tally.visits += 1;
        if self.worker.tally.visits.is_multiple_of(POLL_PERIOD) {
            setting.limits.are_reached();
            // Each sequel holds its symbols, a program, and a bin for each bit of the phase.
            let each = 8 * self.question.sequel + 32 * (64 + (setting.phase_cost() / BIT) as usize) + 512;
            if self.worker.tally.sequels.len() * each > self.worker.memory {
                setting.limits.reach(Ending::MemoryLimit);
            }
        }
        let slack = setting.phase_cost().saturating_sub(self.worker.path.cost());
        let is_longest = length == setting.problem.max_length;
        if is_longest || Self::is_out_of_reach(node, slack) || setting.limits.ending().is_some() {
            self.leave_undecided(mass, printed, !is_longest);
            return Ok(());
        }
        let (weights, total) = setting.problem.model.weights(node.prior());
        let (mut ending, mut unexplored) = (total, 0);
        for edge in &node.edges {
            let weight = weights[usize::from(edge.instruction)];
            ending -= weight;
            // An instruction that neither prints nor jumps could only show a fault.
            let is_idle = || {
                !edge.kind.prints
                    && !edge.kind.jumps
                    && Self::is_out_of_reach(setting.grammar.node(edge.to), slack - edge.cost)
            };
            if edge.cost > slack || is_idle() {
                unexplored += weight;
            } else {
                self.worker.path.push(setting.problem, edge);
                self.arrive(&mass.times(weight, total), printed, merging)?;
                self.worker.path.truncate(length);
            }
        }
        if unexplored > 0 {
            self.leave_undecided(&mass.times(unexplored, total), printed, true);
        }
        // A closer outside any loop ends the program, and any other draw without an edge is a fault.
        let closing = if node.complete && node.depth > 0 { setting.grammar.closing_weight(node) } else { 0 };
        if closing > 0 {
            let (now, fate) = self.finish(length, node.depth.into());
            self.credit(&mass.times(closing, total), Some(printed), now, fate);
        }
        if ending > closing && printed >= self.string.len() {
            self.credit(&mass.times(ending - closing, total), Some(printed), printed, Fate::Ended);
        }
        Ok(())
    }

    #[inline]
    fn is_out_of_reach(node: &Node, slack: Cost) -> bool {
        !node.is_expanded || node.edges.first().is_some_and(|cheapest| cheapest.cost > slack)
    }

    /// Runs the last instruction of the path, before which so many symbols were printed.
    fn arrive(&mut self, mass: &Mass, before: usize, merging: Option<&Prefix>) -> Result<()> {
        let (printed, fate) = match self.steady_period()? {
            Some(period) => self.repeat(before, period),
            None => self.run(before)?,
        };
        self.credit(mass, Some(before), printed, fate);
        let top = *self.worker.path.top();
        match merging {
            _ if fate != Fate::Open => {}
            Some(parent) if top.rank.cost + WORTH_MERGING <= self.setting.phase_cost() => {
                let instructions =
                    parent.instructions.iter().copied().chain([top.edge.instruction]).collect();
                let (cost, future) = (
                    parent.cost.saturating_add(top.edge.cost),
                    self.future(parent.future, &top.edge, printed),
                );
                self.worker.longer.push(Prefix { instructions, cost, mass: mass.clone(), printed, future });
            }
            _ => self.visit(mass, printed, None)?,
        }
        Ok(())
    }

    /// Returns how many right symbols have been printed, and what then.
    fn run(&mut self, before: usize) -> Result<(usize, Fate)> {
        let Worker { path, trail, .. } = &mut *self.worker;
        let length = path.length();
        let flow = trail.flow(self.setting, path, length, 0)?;
        let Some(stop) = trail.stop(length, 0) else { return Ok((before, Fate::Open)) };
        // A loop that starts again with fewer steps than its first pass had may not get as far.
        let printed = trail.state(length, 0).printed.max(before);
        Ok(match stop {
            Stop::Finished | Stop::Skipped => (printed, Fate::Open),
            Stop::Halted(depth) => self.finish(length, depth.into()),
            Stop::Refused => (printed - usize::from(flow == Flow::Failed), Fate::Settled),
            Stop::Solved | Stop::Fault | Stop::Watched => (printed, Fate::Ended),
            Stop::OutOfSteps | Stop::Cancelled | Stop::Outgrown => (printed, Fate::OutOfSteps),
        })
    }

    /// Ends the program at a level. A value on its stack is its last symbol.
    fn finish(&mut self, level: usize, depth: usize) -> (usize, Fate) {
        let state = self.worker.trail.state(level, 0);
        let printed = state.printed;
        match state.stack(depth).first().copied() {
            Some(value) if self.accepts(printed, value) => (printed + 1, Fate::Ended),
            Some(_) => (printed, Fate::Settled),
            None => (printed, Fate::Ended),
        }
    }

    /// Takes a symbol that is printed without a run. Returns whether it is right.
    fn accepts(&mut self, earlier: usize, symbol: u64) -> bool {
        match earlier.checked_sub(self.string.len()) {
            Some(place) => {
                self.worker.trail.sequel.set(place, symbol);
                true
            }
            None => self.string[earlier] == symbol,
        }
    }

    /// If the path closes a `while` whose first pass changed nothing: how many symbols each pass prints.
    fn steady_period(&mut self) -> Result<Option<usize>> {
        let (Worker { path, trail, .. }, grammar) = (&mut *self.worker, self.setting.grammar);
        let (last, edge) = (path.length() - 1, &path.top().edge);
        if !edge.kind.closes || trail.flow(self.setting, path, last, 0)? != Flow::Running {
            return Ok(None);
        }
        let node = path.node(grammar, last);
        let (closer, depth) = (grammar.effect(node, edge), node.depth.into());
        let (first, now) = (trail.state(path.level(last).opener, 0), trail.state(last, 0));
        let is_steady = closer.actions.is_empty()
            && (closer.pops, closer.pushes.len()) == (0, 0)
            && grammar.shape(node).loops.last().is_some_and(|open| !open.counted)
            && (first.stack(depth), first.displacement()) == (now.stack(depth), now.displacement())
            && first.marks().eq(now.marks())
            && first.host_fingerprint() == now.host_fingerprint();
        Ok(is_steady.then(|| now.printed - first.printed))
    }

    /// Like [`run`](Self::run), for a loop that prints the last `period` symbols for ever.
    fn repeat(&mut self, mut printed: usize, period: usize) -> (usize, Fate) {
        if period == 0 {
            return (printed, Fate::Ended);
        }
        for (mark, breaks) in [self.question.given, self.string.len()].into_iter().zip(self.breaks) {
            if printed < mark && breaks[period] >= printed {
                return (printed, Fate::Settled);
            }
            printed = printed.max(mark);
        }
        for earlier in printed..self.wanted() {
            let source = earlier - period;
            let symbol = self
                .string
                .get(source)
                .unwrap_or_else(|| &self.worker.trail.sequel.values[source - self.string.len()]);
            self.accepts(earlier, *symbol);
        }
        (self.wanted(), Fate::Settled)
    }

    /// Enters mass under every part of the question that its last instruction has answered.
    #[inline]
    fn credit(&mut self, mass: &Mass, before: Option<usize>, printed: usize, fate: Fate) {
        let (wanted, Worker { path, trail, tally, .. }) = (self.wanted(), &mut *self.worker);
        let has_passed = |mark: usize| before < Some(mark) && mark <= printed;
        if has_passed(self.question.given) {
            tally.given.add(mass);
        }
        if has_passed(self.string.len()) {
            tally.whole.add(mass, path, self.question.listed);
        }
        if let Some(length) = printed.checked_sub(self.string.len()).filter(|_| wanted > self.string.len())
            && (printed == wanted || fate == Fate::Ended)
        {
            tally.add_sequel(&trail.sequel.values[..length], mass, path);
        } else if fate == Fate::OutOfSteps {
            self.leave_undecided(mass, printed, true);
        }
    }

    #[inline]
    fn leave_undecided(&mut self, mass: &Mass, printed: usize, for_now: bool) {
        let part = usize::from(printed >= self.question.given) + usize::from(printed >= self.string.len());
        self.worker.tally.undecided[part].add(mass);
        self.worker.tally.may_improve |= for_now;
    }

    /// Outside loops the state decides the future. Inside, the code since the loop began does too.
    fn future(&mut self, parent: Future, edge: &Edge, printed: usize) -> Future {
        let (node, Worker { path, trail, sketch, .. }) = (self.node(), &mut *self.worker);
        let mut future = parent;
        let effect = if node.nesting == 0 {
            let state = trail.state(path.length(), 0);
            let values = state.stack(node.depth.into()).iter();
            let values = values.chain(&trail.sequel.values[..printed.saturating_sub(self.string.len())]);
            let start = mix(mix(printed as u64, state.displacement() as u64), state.host_fingerprint());
            let values = values.fold(start, |hash, &value| mix(hash, value));
            future.is_dead = false;
            state.marks().fold(values, |hash, (cell, &value)| mix(mix(hash, cell as u64), value))
        } else if parent.is_dead {
            parent.at_anchor
        } else if edge.kind.jumps {
            future.is_dead = node.nesting == 1 && trail.stop(path.length(), 0) == Some(Stop::Skipped);
            future.at_anchor = mix(parent.now, edge.instruction.into());
            future.at_anchor
        } else {
            let (graph, segment) = sketch.segment(self.setting.grammar, path, path.length());
            mix(parent.at_anchor, segment.exact_fingerprint(graph))
        };
        Future { now: mix(effect, node.future), ..future }
    }

    fn node(&self) -> &'a Node {
        self.worker.path.node(self.setting.grammar, self.worker.path.length())
    }

    /// The symbols after which nothing matters.
    fn wanted(&self) -> usize {
        self.string.len() + self.question.sequel
    }
}
