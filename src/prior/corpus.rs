//! Programs, counted by what follows what.

use std::collections::BTreeMap;

use super::{INPUT, LITERAL, Situation};
use crate::Program;
use crate::machine::{Control, Machine, Shape, Token};

/// A last instruction gets a row of its own if that saves this share of a bit for each instruction
/// seen in its situation. Every row costs the search kernels of its own, so few are better.
const DISTINCT: f64 = 0.02;

pub(super) struct Corpus {
    pub machine: Machine,
    /// A token for each column of a prior, and its name.
    pub columns: Vec<Token>,
    pub names: Vec<String>,
    pub situations: BTreeMap<Situation, Counts>,
}

/// How often each column followed each last instruction in one situation.
pub(super) struct Counts {
    pub by_last: BTreeMap<Option<usize>, Vec<f64>>,
    /// A point in a program that is in the situation.
    pub shape: Shape,
}

fn name(machine: &Machine, token: Token) -> &str {
    match token {
        Token::Instruction(index) if machine.instructions[usize::from(index)].is_input() => INPUT,
        Token::Instruction(index) => &machine.instructions[usize::from(index)].name,
        Token::Literal(_) => LITERAL,
    }
}

impl Corpus {
    pub fn new(machine: &Machine) -> Self {
        let mut corpus = Self {
            machine: machine.clone(),
            columns: Vec::new(),
            names: Vec::new(),
            situations: BTreeMap::new(),
        };
        let literal = machine.has_literals().then_some(Token::Literal(0));
        for token in (0..machine.instructions.len() as u8).map(Token::Instruction).chain(literal) {
            if corpus.column(machine, token).is_none() {
                corpus.columns.push(token);
                corpus.names.push(name(machine, token).into());
            }
        }
        corpus
    }

    /// The column for a token of this machine, or of one with fewer instructions.
    pub fn column(&self, machine: &Machine, token: Token) -> Option<usize> {
        self.names.iter().position(|known| known == name(machine, token))
    }

    pub fn add(&mut self, program: &Program) {
        // A closer outside any loop stands for the end of the program.
        let end = self
            .columns
            .iter()
            .position(|&token| self.machine.effect(token, false).control == Control::Close);
        let (machine, width) = (program.machine(), self.columns.len());
        let (mut situation, mut last, mut shape) = (Situation::START, None, Shape::default());
        for token in program.tokens().iter().copied().map(Some).chain([None]) {
            let column = token.map_or(end, |token| self.column(machine, token));
            if let Some(column) = column {
                let fresh = || Counts { by_last: BTreeMap::new(), shape: shape.clone() };
                let by_last = &mut self.situations.entry(situation).or_insert_with(fresh).by_last;
                by_last.entry(last).or_insert_with(|| vec![0.0; width])[column] += 1.0;
            }
            let Some(token) = token else { break };
            let effect = machine.effect(token, shape.in_loop());
            shape.advance(machine, token).expect("the program is well formed");
            (situation, last) = (situation.after(&effect, &shape), column);
        }
    }

    /// Enters the situations of small programs with one loop, which no program may have been in yet.
    pub fn anticipate(&mut self) {
        let mut waiting = vec![(Situation::START, Shape::default())];
        while let Some((situation, shape)) = waiting.pop() {
            let is_small = shape.depth() <= 5
                && shape.loops.len() <= 1
                && shape.loops.iter().all(|open| open.depth <= 3);
            if is_small && !self.situations.contains_key(&situation) {
                waiting.extend(self.columns.iter().filter_map(|&token| {
                    let (effect, mut next) = (self.machine.effect(token, shape.in_loop()), shape.clone());
                    next.advance(&self.machine, token).ok().map(|()| (situation.after(&effect, &next), next))
                }));
                self.situations.insert(situation, Counts { by_last: BTreeMap::new(), shape });
            }
        }
    }

    /// How often each column came up.
    pub fn totals(&self) -> Vec<f64> {
        let rows = self.situations.values().flat_map(|counts| counts.by_last.values());
        rows.fold(vec![0.0; self.columns.len()], |totals, row| combine(&totals, row, 1.0))
    }

    /// Whether a column's token may stand at a point.
    pub fn fits(&self, shape: &Shape, token: Token) -> bool {
        shape.clone().advance(&self.machine, token).is_ok()
    }

    /// Whether it may stand there, or else end the program there.
    pub fn may_follow(&self, shape: &Shape, token: Token) -> bool {
        self.fits(shape, token)
            || self.machine.effect(token, false).control == Control::Close
                && shape.check_end(&self.machine).is_ok()
    }
}

impl Counts {
    /// Splits off the last instructions that tell the most, and at least `least` bits each, after
    /// those that are `own` in any case. Returns all these, and the counts of the others.
    pub fn distinctive(
        &self,
        mut own: Vec<Option<usize>>,
        least: f64,
        width: usize,
    ) -> (Vec<Option<usize>>, Vec<f64>) {
        let entropy = |counts: &[f64]| {
            let total: f64 = counts.iter().sum();
            counts
                .iter()
                .filter(|&&count| count > 0.0)
                .map(|count| count * (total / count).log2())
                .sum::<f64>()
        };
        let others = self.by_last.iter().filter(|(last, _)| !own.contains(last));
        let mut pooled = others.fold(vec![0.0; width], |pooled, (_, counts)| combine(&pooled, counts, 1.0));
        let least = DISTINCT * pooled.iter().sum::<f64>() + least;
        loop {
            let gain = |counts: &[f64]| {
                entropy(&pooled) - entropy(counts) - entropy(&combine(&pooled, counts, -1.0))
            };
            let others = self.by_last.iter().filter(|(last, _)| !own.contains(*last));
            match others.map(|(last, counts)| (gain(counts), last, counts)).max_by(|a, b| a.0.total_cmp(&b.0))
            {
                Some((gain, &last, counts)) if gain > least => {
                    pooled = combine(&pooled, counts, -1.0);
                    own.push(last);
                }
                _ => return (own, pooled),
            }
        }
    }
}

fn combine(a: &[f64], b: &[f64], sign: f64) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + sign * b).collect()
}

/// The shares of some counts, to which `weight` counts are added in the shares of `wider`.
pub(super) fn smoothed(counts: &[f64], wider: &[f64], weight: f64) -> Vec<f64> {
    blend(&normalised(counts.iter().copied()), wider, weight / (weight + counts.iter().sum::<f64>()))
}

pub(super) fn normalised(counts: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let total = counts.clone().sum::<f64>().max(f64::MIN_POSITIVE);
    counts.map(|count| count / total).collect()
}

pub(super) fn blend(own: &[f64], other: &[f64], share_of_other: f64) -> Vec<f64> {
    own.iter().zip(other).map(|(own, other)| own + share_of_other * (other - own)).collect()
}
