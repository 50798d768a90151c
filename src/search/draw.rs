//! Drawing a program from the prior, one instruction at a time, as its run asks for them.

use super::budget::Budget;
use super::grammar::{Edge, Grammar, NodeId};
use super::path::Path;
use super::solver::share;
use super::trail::{Setting, Trail};
use super::{Limits, Options, Problem};
use crate::backend::{Engine, Stop};
use crate::hash::mix;

use crate::{Result, Status};

/// However few steps a program has, it may draw this many instructions.
const LEAST_DRAWS: u64 = 1000;

/// A program, as far as it was drawn, and what it did.
pub(crate) struct Draw<'a> {
    pub instructions: &'a [u8],
    /// The loops that are still open at its end.
    pub nesting: usize,
    /// What it printed, and what it left on the stack.
    pub output: [&'a [u64]; 2],
    pub status: Status,
    pub steps: u64,
}

/// One thread's working memory.
#[repr(align(128))]
pub(crate) struct Drawer<'a> {
    problem: &'a Problem,
    options: &'a Options,
    limits: &'a Limits,
    engine: &'a Engine,
    /// The memory for each of the grammar and the lowered loops.
    memory: usize,
    grammar: Grammar<'a>,
    /// All instructions, and those that may run.
    drawn: Vec<u8>,
    path: Path,
    trail: Trail,
    max_output: usize,
}

impl Problem {
    /// Gives every program the same steps, as a [`Drawer`] needs. Skipping a loop takes one step but
    /// any number of draws, and that number has no finite mean, so the steps bound the draws too.
    pub fn with_fixed_budget(self, steps: u64) -> Self {
        let max_length = (self.max_length as u64).min(steps.max(LEAST_DRAWS)) as usize;
        Self { budgets: vec![Budget::fixed(steps)], max_length, ..self }
    }
}

impl<'a> Drawer<'a> {
    /// A run ends once it has printed `max_output` values.
    pub fn new(
        problem: &'a Problem,
        options: &'a Options,
        limits: &'a Limits,
        engine: &'a Engine,
        max_output: usize,
    ) -> Self {
        let mut trail = Trail::new(&problem.machine, problem.machine.tape);
        trail.sequel.wanted = max_output;
        let memory = (options.memory / 16 * share::LOOPS / options.thread_count()).max(4 << 20);
        Self {
            problem,
            options,
            limits,
            engine,
            memory,
            grammar: Grammar::of_prefixes(problem),
            drawn: Vec::new(),
            path: Path::new(),
            trail,
            max_output,
        }
    }

    /// Forgets the shapes that earlier programs had, if they fill their share of the memory.
    #[inline]
    fn tidy(&mut self) {
        if self.grammar.bytes() > self.memory {
            self.limits.are_reached();
            *self = Self::new(self.problem, self.options, self.limits, self.engine, self.max_output);
        }
    }

    /// The program that a seed stands for.
    pub fn draw(&mut self, seed: u64) -> Result<Draw<'_>> {
        self.tidy();
        self.path.truncate(0);
        self.drawn.clear();
        // The last level that control has reached, and the node after all that was drawn.
        let (mut reached, mut node) = (0, self.path.node_id(0));
        let (status, depth) = 'run: loop {
            let outer = self.grammar.node(node).nesting;
            let mut edge = match self.next(seed, &mut node) {
                Ok(edge) => edge,
                Err(ending) => break ending,
            };
            if self.run(&edge, &mut reached)? == Some(Stop::Skipped) {
                loop {
                    edge = match self.next(seed, &mut node) {
                        Ok(edge) => edge,
                        Err(ending) => break 'run ending,
                    };
                    if self.grammar.node(node).nesting == outer {
                        break;
                    }
                    // The body of a loop that is skipped outside all others can never run, so it needs no code.
                    if outer > 0 {
                        self.push(&edge);
                    }
                }
                self.run(&edge, &mut reached)?;
            }
            match self.trail.stop(reached, 0) {
                Some(Stop::Finished) => {}
                Some(Stop::Halted(depth)) => break (Status::Halted, depth),
                Some(Stop::Solved) => break (Status::Solved, 0),
                Some(Stop::Fault) => break (Status::Fault, 0),
                Some(Stop::Cancelled) => break (Status::Interrupted, 0),
                _ => break (Status::OutOfSteps, 0),
            }
        };
        let (output, steps) =
            (reached > 0).then(|| self.trail.state(reached, 0)).map_or(([&[][..]; 2], 0), |state| {
                ([&self.trail.sequel.values[..state.printed], state.stack(depth.into())], state.steps)
            });
        Ok(Draw {
            instructions: &self.drawn,
            nesting: self.grammar.node(node).nesting.into(),
            output,
            status,
            steps,
        })
    }

    /// Draws an instruction and moves past it, or else tells how the program ends and with how many values.
    #[inline(always)]
    fn next(&mut self, seed: u64, id: &mut NodeId) -> std::result::Result<Edge, (Status, u8)> {
        if self.drawn.len() == self.problem.max_length {
            return Err((Status::OutOfSteps, 0));
        }
        if !self.grammar.node(*id).is_expanded {
            self.grammar.expand(*id);
        }
        let node = self.grammar.node(*id);
        // A counter must go in first, where it is stirred twice.
        let instruction = self.problem.model.draw(node.prior(), mix(self.drawn.len() as u64, seed));
        let Some(&edge) = instruction.and_then(|instruction| node.edge(instruction)) else {
            let ends = node.complete
                && instruction.is_some_and(|instruction| self.grammar.ends_program(instruction));
            return Err(if ends { (Status::Halted, node.depth) } else { (Status::Fault, 0) });
        };
        self.drawn.push(edge.instruction);
        *id = edge.to;
        Ok(edge)
    }

    #[inline]
    fn push(&mut self, edge: &Edge) {
        self.path.push(self.problem, edge);
        self.path.reprice(0);
    }

    /// Runs one more instruction, at the level that is then `reached`.
    #[inline]
    fn run(&mut self, edge: &Edge, reached: &mut usize) -> Result<Option<Stop>> {
        self.push(edge);
        *reached = self.path.length();
        let Self { problem, limits, engine, ref grammar, memory, .. } = *self;
        let setting =
            Setting { problem, grammar, engine, limits, prunes: false, loop_memory: memory, phase: 0.into() };
        self.trail.flow(&setting, &self.path, *reached, 0)?;
        Ok(self.trail.stop(*reached, 0))
    }
}
