//! The state of the machine after each prefix of the path, on each case, computed on demand.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::endless::Cycles;
use super::expectation::{Expectation, Sequel};
use super::grammar::Grammar;
use super::grammar::Need;
use super::limits::Limits;
use super::path::Path;
use super::problem::Problem;
use super::routines::Routines;

use crate::Result;
use crate::backend::Engine;
use crate::backend::{Run, State, Stop};
use crate::ir::{Code, Mark};
use crate::machine::{Machine, Tape};
use crate::prior::{BIT, Cost};

/// The cells on either side of the head that a state holds at first.
const WINDOW: usize = 12;
/// The steps for which a loop runs as it is written, before it is worth lowering.
const STEPS_AS_WRITTEN: u64 = 1 << 11;
/// The steps after which a loop is unlikely to be proved endless, and runs at full speed.
const WATCHED_STEPS: u64 = 1 << 13;
/// A loop on a stack that cannot take more steps than this is not worth watching.
const UNWATCHED_STEPS: u64 = 256;

/// All that runs depend on, besides the path.
pub(super) struct Setting<'a> {
    pub problem: &'a Problem,

    pub grammar: &'a Grammar<'a>,
    pub engine: &'a Engine,
    pub limits: &'a Limits,
    pub prunes: bool,
    /// The memory that each thread's lowered loops may take.
    pub loop_memory: usize,
    /// A hit lowers it to the phase that it solves.
    pub phase: AtomicU32,
}

impl Setting<'_> {
    /// The phase as a cost. Budgets follow from what a program leaves of it.
    #[inline]
    pub fn phase_cost(&self) -> Cost {
        self.phase.load(Relaxed) * BIT
    }
}

/// What a prefix has come to on one case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    /// Control stands after its last instruction, for the first time.
    Running,
    /// Control has skipped a loop that is still open.
    Skipping,
    /// It has done what the case asks, whatever follows.
    Succeeded,
    /// No program that starts so solves the case in this phase.
    Failed,
}

struct Point {
    stamp: u64,
    flow: Flow,
    /// How the run for this level ended. A level that control did not reach has none.
    stop: Option<Stop>,
    state: State,
}

pub(super) struct Trail {
    tape: Option<Tape>,
    /// The path's code so far, and the stamp and end of each level in it.
    code: Code,
    marks: Vec<(u64, Mark)>,
    /// For each case, by level.
    points: Vec<Vec<Point>>,
    cycles: Cycles,
    routines: Routines,
    /// Whether any run has failed for want of steps.
    pub ran_out: bool,
    /// The steps of all runs.
    pub steps: u64,
    pub sequel: Sequel,
}

impl Trail {
    pub fn new(machine: &Machine, tape: Option<Tape>) -> Self {
        Self {
            tape,
            code: Code::default(),
            marks: vec![(0, Mark::default())],
            points: Vec::new(),
            cycles: Cycles::new(machine),
            routines: Routines::default(),
            ran_out: false,
            steps: 0,
            sequel: Sequel::default(),
        }
    }

    /// The steps of all runs, in the time that one visit to a program takes.
    pub fn work(&self) -> u64 {
        self.steps / 16
    }

    /// How the run ended that a level's flow has just been asked for, if control reached the level.
    #[inline]
    pub fn stop(&self, level: usize, case: usize) -> Option<Stop> {
        self.points[case][level].stop
    }

    /// The state at a level whose flow has just been asked for, and is `Running` or `Skipping` from there.
    #[inline]
    pub fn state(&self, level: usize, case: usize) -> &State {
        &self.points[case][level].state
    }

    #[inline]
    pub fn flow(&mut self, setting: &Setting, path: &Path, level: usize, case: usize) -> Result<Flow> {
        match self.points.get(case).and_then(|points| points.get(level)) {
            Some(point) if point.stamp == path.level(level).stamp => Ok(point.flow),
            _ => self.advance(setting, path, level, case),
        }
    }

    /// A closer runs its whole loop, from before the opener. Any other instruction runs by itself.
    fn advance(&mut self, setting: &Setting, path: &Path, level: usize, case: usize) -> Result<Flow> {
        if self.points.get(case).is_none_or(|points| points.len() <= level) {
            self.allocate(setting, level, case);
        }
        if level == 0 {
            return Ok(Flow::Running);
        }
        let closes = path.level(level).edge.kind.closes;
        let from = if closes { path.level(level - 1).opener - 1 } else { level - 1 };
        let (mut flow, mut stop) = (self.flow(setting, path, from, case)?, None);
        if flow == Flow::Running {
            self.extend_code(setting, path, level);
            let outcome = self.run(setting, path, from, level, case)?;
            (flow, stop) = (outcome.0, Some(outcome.1));
        }
        let point = &mut self.points[case][level];
        (point.stamp, point.flow, point.stop) = (path.level(level).stamp, flow, stop);
        Ok(flow)
    }

    #[cold]
    fn allocate(&mut self, setting: &Setting, level: usize, case: usize) {
        let tape = self.tape;
        self.points.resize_with(self.points.len().max(case + 1), Vec::new);
        let fresh = || {
            let inputs = &setting.problem.cases.narrow[case].inputs;
            let mut state = State::new(tape, WINDOW, inputs);
            state.start_host(&setting.problem.machine, inputs);
            Point { stamp: 0, flow: Flow::Running, stop: None, state }
        };
        self.points[case].resize_with(level + 1, fresh);
    }

    #[inline]
    fn extend_code(&mut self, setting: &Setting, path: &Path, level: usize) {
        let mut valid = level.min(self.marks.len() - 1);
        while self.marks[valid].0 != path.level(valid).stamp {
            valid -= 1;
        }
        if valid == level {
            return;
        }
        self.marks.truncate(valid + 1);
        self.code.truncate(self.marks[valid].1);
        for before in valid..level {
            let next = path.level(before + 1);
            self.code.append(setting.grammar.code(path.node(setting.grammar, before), &next.edge));
            if next.edge.kind.closes {
                self.code.link(self.marks[path.level(before).opener].1.pc);
            }
            self.marks.push((next.stamp, self.code.end()));
        }
    }

    fn run(
        &mut self,
        setting: &Setting,
        path: &Path,
        from: usize,
        to: usize,
        case: usize,
    ) -> Result<(Flow, Stop)> {
        let (problem, grammar) = (setting.problem, setting.grammar);
        let after = path.node(grammar, to);
        let slack = setting.phase_cost().saturating_sub(path.level(to).rank.cost + after.rest(Need::Nothing));
        let budget = problem.budgets[case].at_most(slack);
        let (earlier, later) = self.points[case].split_at_mut(to);
        let (start, state) = (&earlier[from].state, &mut later[0].state);
        let traffic = Default::default();
        let mut expectation =
            problem.expect(case, setting.limits).counting(&traffic).followed_by(&mut self.sequel);
        let is_loop = to - from > 1;
        let watches = is_loop && setting.prunes && (budget > UNWATCHED_STEPS || !setting.problem.traits.pure);
        let mut interpret =
            |run: Run, from_level: usize, state: &mut State, expectation: &mut Expectation| {
                let mut wider = 0;
                loop {
                    state.copy_from(&earlier[from_level].state, path.node(grammar, from_level).depth.into());
                    state.widen(wider);
                    let stop = if watches {
                        let depth =
                            (from..to).map(|level| path.node(grammar, level).depth).max().unwrap_or(0);
                        run.interpret(
                            problem.machine.word(),
                            state,
                            expectation,
                            &mut self.cycles.watch(&traffic, depth.into()),
                        )
                    } else {
                        run.interpret(problem.machine.word(), state, expectation, &mut ())
                    };
                    if stop != Stop::Outgrown {
                        return stop;
                    }
                    // Watching takes time in proportion to the window, and running again is dearer otherwise.
                    wider = (2 * state.width()).max(if watches { 0 } else { 32 * WINDOW });
                }
            };
        // A loop starts again with more effort each time that it outlasts a stage.
        let stage = |steps: u64| budget.min(start.steps + steps);
        let first = if is_loop { stage(STEPS_AS_WRITTEN) } else { budget };
        // The first pass need not be made again, if the path has made it.
        let has_passed =
            earlier[to - 1].stamp == path.level(to - 1).stamp && earlier[to - 1].flow == Flow::Running;
        let resume = if has_passed { to - 1 } else { from };
        let mut stop = interpret(
            Run { code: &self.code, from: self.marks[resume].1, to: self.marks[to].1, budget: first },
            resume,
            state,
            &mut expectation,
        );
        if stop == Stop::OutOfSteps && first < budget {
            let routine = self.routines.get(grammar, path, from, to, setting.loop_memory);
            let second = if watches { stage(WATCHED_STEPS) } else { first };
            if watches {
                stop = interpret(Run::whole(&routine.code, second), from, state, &mut expectation);
            }
            if stop == Stop::OutOfSteps && second < budget {
                stop = setting.engine.run(routine, start, state, budget, &mut expectation)?;
            }
        }
        self.steps += state.steps.saturating_sub(start.steps);
        self.ran_out |= stop == Stop::OutOfSteps;
        let is_refuted =
            expectation.last.zip(problem.goal.as_ref()).is_some_and(|(out, goal)| !goal.passes(case, out));
        let flow = match stop {
            _ if is_refuted => Flow::Failed,
            Stop::Finished => Flow::Running,
            Stop::Skipped => Flow::Skipping,
            _ if expectation.is_met(stop, state, 0) => Flow::Succeeded,
            _ => Flow::Failed,
        };
        Ok((flow, stop))
    }
}
