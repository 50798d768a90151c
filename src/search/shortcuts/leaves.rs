//! What the bank builds on: inputs, constants, and the results of the likeliest loops.

use rustc_hash::FxHashMap;

use super::bank::sized;
use super::sample::{Sample, Values, padded};
use super::writer::{Words, Writer};
use crate::Result;
use crate::backend::Engine;
use crate::machine::Expr;
use crate::prior::{BIT, Cost};
use crate::search::grammar::{Grammar, Need};
use crate::search::limits::Limits;
use crate::search::path::Path;
use crate::search::problem::Problem;
use crate::search::trail::{Flow, Setting, Trail};

/// The sizes of a constant that the outputs suggest, of a round one, and of any of two digits.
const SUGGESTED: usize = 6;
const ROUND: usize = 8;
const SMALL: usize = 10;
/// No loop of more bits or instructions is worth a place among the leaves.
const MAX_BITS: u32 = 48;
const MAX_LENGTH: usize = 32;
const GRAMMAR_MEMORY: usize = 16 << 20;

/// The inputs and constants, each with its size.
pub(super) fn atoms(problem: &Problem, sample: &Sample) -> Vec<(usize, Words, Values)> {
    let (writer, word) = (Writer(&problem.machine), sample.word);
    let own = sized(problem, 0, 1.0).into_iter().filter_map(|leaf| {
        let mut values = sample.constant(0);
        sample.evaluate(&leaf.result, &[], &mut values)?;
        // Every expression needs inputs, and needs them more often than any constant.
        let size = if matches!(leaf.result, Expr::Input(_)) {
            1 + sample.inputs.len().ilog2() as usize
        } else {
            leaf.size
        };
        Some((size, vec![leaf.token], values))
    });
    let outputs = sample.rows(&sample.goal);
    let mut counts = FxHashMap::<u64, usize>::default();
    outputs.iter().for_each(|&output| *counts.entry(output).or_default() += 1);
    let mut repeated: Vec<_> = counts
        .into_iter()
        .filter(|&(_, count)| count > 2)
        .map(|(output, count)| (usize::MAX - count, output))
        .collect();
    repeated.sort_unstable();
    let suggested = repeated.into_iter().take(4).map(|(_, output)| (SUGGESTED, output));
    let powers_of_two =
        (4..word.bits().min(33)).map(|exponent| (1 << exponent, usize::from(exponent > 8) * 2));
    let round = powers_of_two
        .flat_map(|(power, extra): (u64, _)| [(ROUND + extra, power), (ROUND + extra, power - 1)]);
    let decimal = [100, 1000, 10_000, 1_000_000, 12, 24, 60, 3600].map(|value| (ROUND, value));
    // Masks that select every other bit, pair, nibble, byte or half of a word that wraps.
    let stripes = (0..word.bits().ilog2())
        .map(|level| word.mask() / ((1 << (1 << level)) + 1))
        .filter(|_| !word.is_signed());
    let stripes = stripes.flat_map(|mask| [(ROUND, mask), (ROUND, !mask & word.mask())]);
    let literals =
        suggested.chain(round).chain(decimal).chain(stripes).chain((0..100).map(|value| (SMALL, value)));
    let literals = literals
        .filter(|&(_, bits)| bits <= word.mask())
        .filter_map(|(size, bits)| Some((size, writer.word(bits)?, sample.constant(bits))));
    own.chain(literals).collect()
}

/// Runs the programs that end in a loop, likeliest first.
pub(super) struct Loops<'a> {
    problem: &'a Problem,
    grammar: Grammar<'a>,
    path: Path,
    trail: Trail,
    /// Programs up to this many bits have been run.
    bits: u32,
    visits: u64,
    /// Whether no further program will be.
    pub is_spent: bool,
}

impl<'a> Loops<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let trail = Trail::new(&problem.machine, None);
        Self {
            problem,
            grammar: Grammar::new(problem, true, None),
            path: Path::new(),
            trail,
            bits: 0,
            visits: 0,
            is_spent: false,
        }
    }

    /// In the bank's unit.
    pub fn work(&self) -> u64 {
        4 * self.visits + self.trail.work()
    }

    /// Goes on by one bit. Hands over the programs that finish on every row of the sample.
    pub fn next(
        &mut self,
        places: &[usize],

        limits: &Limits,
        found: &mut dyn FnMut(Words, Values),
    ) -> Result<()> {
        self.bits += 1;
        self.is_spent = self.bits == MAX_BITS || !self.grammar.grow(self.bits * BIT, GRAMMAR_MEMORY, limits);
        if self.is_spent {
            return Ok(());
        }
        let Self { problem, grammar, path, trail, bits, visits, .. } = self;
        let engine = &Engine::interpreting(problem.machine.word());
        // A few bits to spare give each program the full floor on the first case.
        let setting = Setting {
            problem,
            grammar,
            engine,
            limits,
            prunes: true,
            loop_memory: 0,
            phase: (*bits + 6).into(),
        };
        let mut walk = LoopWalk { setting, places, path, trail, limit: *bits * BIT, visits, found };
        walk.visit(Need::Loop)
    }
}

struct LoopWalk<'a> {
    setting: Setting<'a>,
    places: &'a [usize],
    path: &'a mut Path,
    trail: &'a mut Trail,
    limit: Cost,
    visits: &'a mut u64,
    found: &'a mut dyn FnMut(Words, Values),
}

impl LoopWalk<'_> {
    fn visit(&mut self, need: Need) -> Result<()> {
        let (grammar, length, cost) = (self.setting.grammar, self.path.length(), self.path.cost());
        let node = self.path.node(grammar, length);
        *self.visits += 1;
        if self.visits.is_multiple_of(64) && self.setting.limits.are_reached()
            || self.setting.limits.ending().is_some()
        {
            return Ok(());
        }
        // Whatever follows a loop, the bank does better.
        if node.complete && need == Need::Nothing {
            return if cost + BIT > self.limit { self.run() } else { Ok(()) };
        }
        let limit = if length < MAX_LENGTH { self.limit } else { return Ok(()) };
        for edge in node
            .edges
            .iter()
            .filter(|edge| cost + edge.cost + grammar.node(edge.to).rest(need.after(edge)) <= limit)
        {
            self.path.push(self.setting.problem, edge);
            self.visit(need.after(edge))?;
            self.path.truncate(length);
        }
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        let (length, mut results) = (self.path.length(), Vec::new());
        for &place in self.places {
            *self.visits += 1;
            if self.trail.flow(&self.setting, self.path, length, place)? != Flow::Running {
                return Ok(());
            }
            results.push(self.trail.state(length, place).stack(1)[0]);
        }
        (self.found)(self.path.tokens(), padded(&results));
        Ok(())
    }
}
