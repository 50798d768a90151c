//! A prior bound to the instructions of one search: an automaton with weights on its edges.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{BIT, Cost, INPUT, LITERAL, Prior, Probability, Situation, UNREACHABLE, Weights, cost_of};
use crate::machine::{Effect, Machine, Shape, Token};
use crate::{Error, Result};

/// All that the probabilities of further instructions depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PriorState {
    row: u32,
    situation: Situation,
}

impl PriorState {
    /// A number that no other state has.
    pub fn number(self) -> u64 {
        u64::from(self.row) << 32 | u64::from(self.situation.number())
    }
}

struct Row {
    /// One for each instruction, then one for literals.
    weights: Vec<u64>,
    total: u64,
}

pub(crate) struct Model {
    machine: Arc<Machine>,
    source: Option<Arc<Weights>>,
    /// The column of the prior that each instruction takes its weights from, then that of literals.
    columns: Vec<Option<usize>>,
    rows: Vec<Row>,
    /// Those of the source, for quick lookups.
    contexts: Option<FxHashMap<(Situation, Option<usize>), usize>>,
    dearest: Cost,
}

impl Model {
    /// The model of a prior that the user gave, or else of the machine's own.
    pub fn for_search(prior: Option<&Prior>, machine: Arc<Machine>) -> Result<Self> {
        let Some(prior) = prior else {
            let own =
                Prior::built_in(&machine.defaults.prior).map_err(|error| error.in_file(machine.name()))?;
            return Self::new(&own, machine, false);
        };
        Self::new(prior, machine, true)
    }

    /// An instruction that the prior does not name is treated as the likeliest one of its kind that
    /// the prior does name. If `exacting`, that is allowed for constants only.
    fn new(prior: &Prior, machine: Arc<Machine>, exacting: bool) -> Result<Self> {
        let count = machine.instructions.len();
        let Some(source) = prior.0.clone() else {
            // Literals lie outside the sum, so that the instructions get the textbook's 1/n.
            let rows = vec![Row { weights: vec![1; count + 1], total: count.max(1) as u64 }];
            return Ok(Self {
                machine,
                source: None,
                contexts: None,
                columns: Vec::new(),
                dearest: dearest(&rows),
                rows,
            });
        };
        if let Some(other) = source.machine.as_ref().filter(|&other| exacting && other != machine.stem()) {
            let cause = format!(
                "it was made for the machine `{other}`, and not `{}`; remove its line `machine` to use it all the same",
                machine.name()
            );
            return Err(Error::input(cause).in_file(&source.name));
        }
        let column = |name: &str| source.columns.iter().position(|column| column == name);
        let named: Vec<_> = machine
            .instructions
            .iter()
            .filter_map(|known| Some((&known.effect, column(&known.name)?)))
            .collect();
        let stand_in = |effect: &Effect| {
            let kind = |effect: &Effect| {
                (
                    std::mem::discriminant(&effect.control),
                    effect.pops,
                    effect.pushes.len(),
                    effect.as_constant().is_some(),
                )
            };
            let alike = named.iter().filter(|(other, _)| kind(other) == kind(effect));
            alike.map(|&(_, column)| column).max_by_key(|&column| source.rows[0][column])
        };
        let mut columns = Vec::new();
        for instruction in &machine.instructions {
            let own = column(&instruction.name).or(column(INPUT).filter(|_| instruction.is_input()));
            if own.is_none() && exacting && instruction.as_constant().is_none() {
                let cause = format!(
                    "it has no column for `{}`, an instruction of `{}`; add one, or leave the instruction out",
                    instruction.name,
                    machine.name()
                );
                return Err(Error::input(cause).in_file(&source.name));
            }
            columns.push(own.or_else(|| stand_in(&instruction.effect)));
        }
        columns.push(column(LITERAL).or_else(|| stand_in(&Effect::constant(0))));
        let summed = count + usize::from(column(LITERAL).is_some());
        let pooled = |own: &Option<usize>| own.is_some() && *own == column(INPUT);
        // The inputs share their column's weight, and scaling up the others keeps all weights whole.
        let sharers = columns.iter().filter(|own| pooled(own)).count().max(1) as u64;
        let scales: Vec<_> = columns.iter().map(|own| if pooled(own) { 1 } else { sharers }).collect();
        let rows = source.rows.iter().map(|row| {
            let mean = row.iter().sum::<u64>().div_ceil(row.len() as u64);
            let weights: Vec<_> = columns
                .iter()
                .zip(&scales)
                .map(|(own, scale)| scale * own.map_or(mean, |own| row[own]))
                .collect();
            Row { total: weights[..summed].iter().sum::<u64>().max(1), weights }
        });
        let rows: Vec<_> = rows.collect();
        let contexts = source.contexts.clone().map(FxHashMap::from_iter);
        Ok(Self { dearest: dearest(&rows), rows, contexts, machine, columns, source: Some(source) })
    }

    /// Whether all instructions cost the same everywhere, so that equal lengths tie exactly.
    pub fn is_uniform(&self) -> bool {
        self.source.is_none()
    }

    /// Whether an instruction costs the same everywhere, so that removing one reprices no other.
    pub fn is_memoryless(&self) -> bool {
        self.rows.len() == 1
    }

    /// Whether the prior knows the shape of a program, and so wastes little on ill-formed ones.
    pub fn has_contexts(&self) -> bool {
        self.contexts.is_some()
    }

    /// The weight of an instruction where nothing is known of its context.
    pub fn weight(&self, instruction: u8) -> u64 {
        self.rows[0].weights[usize::from(instruction)]
    }

    /// The weight of each instruction in a state, and their total, which may hold that of literals too.
    #[inline]
    pub fn weights(&self, state: PriorState) -> (&[u64], u64) {
        let Row { weights, total } = &self.rows[state.row as usize];
        (&weights[..weights.len() - 1], *total)
    }

    /// The number of addresses that have a row of their own.
    pub(super) fn addresses(&self) -> usize {
        if self.has_contexts() { 1 } else { self.rows.len() }
    }

    /// The weights of the instructions and then of literals: at an address, and in a context.
    pub(super) fn row_at(&self, address: usize) -> &[u64] {
        &self.rows[address.min(self.addresses() - 1)].weights
    }

    pub(super) fn row_in(&self, situation: Situation, last: Option<Token>) -> &[u64] {
        let last = last.and_then(|token| *self.columns.get(self.index(token))?);
        &self.rows[self.in_context(situation, last).map_or(0, |state| state.row as usize)].weights
    }

    /// The contexts that have a row of their own, as far as the machine has their instructions.
    pub(super) fn contexts(&self) -> impl Iterator<Item = (Situation, Option<Token>)> {
        let token = |index| {
            if index < self.machine.instructions.len() {
                Token::Instruction(index as u8)
            } else {
                Token::Literal(0)
            }
        };
        let contexts = self.source.iter().flat_map(|source| &source.contexts).flatten();
        contexts.map(move |(&(situation, last), _)| {
            (situation, last.and_then(|_| self.columns.iter().position(|&own| own == last)).map(token))
        })
    }

    /// The instruction that a random word falls on, unless it falls on literals.
    #[inline]
    pub fn draw(&self, state: PriorState, random: u64) -> Option<u8> {
        let scaled = |total: u64| ((u128::from(random) * u128::from(total)) >> 64) as u64;
        if self.is_uniform() && !self.machine.instructions.is_empty() {
            return Some(scaled(self.rows[0].total) as u8);
        }
        let (weights, total) = self.weights(state);
        let point = scaled(total);
        // Counting needs no branch, and a branch on a random number is mispredicted.
        let count =
            |(passed, sum): (usize, u64), weight| (passed + usize::from(sum + weight <= point), sum + weight);
        let passed = weights.iter().fold((0, 0), count).0;
        (passed < weights.len()).then_some(passed as u8)
    }

    pub fn start(&self) -> PriorState {
        self.in_context(Situation::START, None).unwrap_or(PriorState { row: 0, situation: Situation::START })
    }

    /// The state after a token, whose effect leads to `shape`.
    pub fn next(&self, state: PriorState, token: Token, effect: &Effect, shape: &Shape) -> PriorState {
        let last = self.columns.get(self.index(token)).copied().flatten();
        let by_address = PriorState { row: (state.row + 1).min(self.rows.len() as u32 - 1), ..state };
        self.in_context(state.situation.after(effect, shape), last).unwrap_or(by_address)
    }

    pub fn cost(&self, state: PriorState, token: Token) -> Cost {
        match self.fraction(state, token) {
            (0, ..) => UNREACHABLE,
            (weight, total, halvings) => cost_of((total as f64 / weight as f64).log2()) + halvings * BIT,
        }
    }

    /// The cost of each instruction where it is likeliest, on a stack of some depth.
    pub fn least_costs(&self, depth: usize) -> Vec<Cost> {
        let rows: Vec<usize> = match self.source.as_ref().and_then(|source| source.contexts.as_ref()) {
            Some(contexts) => contexts
                .iter()
                .filter(|((situation, _), _)| situation.depth() == depth)
                .map(|(_, &row)| row)
                .chain([0])
                .collect(),
            None => (0..self.rows.len()).collect(),
        };
        let rarity = |index: usize| {
            rows.iter()
                .map(|&row| self.rows[row].total as f64 / self.rows[row].weights[index] as f64)
                .fold(f64::INFINITY, f64::min)
        };
        (0..self.machine.instructions.len()).map(|index| cost_of(rarity(index).log2())).collect()
    }

    /// The lowest cost of an instruction anywhere.
    pub fn cheapest(&self) -> Cost {
        let rarity = |row: &Row| row.total as f64 / row.weights.iter().max().map_or(1.0, |&most| most as f64);
        cost_of(self.rows.iter().map(rarity).fold(f64::INFINITY, f64::min).log2())
    }

    /// The highest cost of an instruction that is possible at all.
    pub fn dearest(&self) -> Cost {
        self.dearest
    }

    /// The exact probability of a well-formed program.
    pub fn probability(&self, tokens: &[Token]) -> Probability {
        let mut probability = Probability::one();
        self.fractions(tokens)
            .for_each(|(weight, total, halvings)| probability.scale(weight, total, halvings));
        probability
    }

    /// `-log2` of that, in a time that is linear in the length.
    pub fn bits(&self, tokens: &[Token]) -> f64 {
        self.fractions(tokens)
            .map(|(weight, total, halvings)| Probability::bits_of(weight, total, halvings))
            .sum()
    }

    fn fractions(&self, tokens: &[Token]) -> impl Iterator<Item = (u64, u64, u32)> {
        let (mut state, mut shape) = (self.start(), Shape::default());
        tokens.iter().map(move |&token| {
            let (fraction, effect) =
                (self.fraction(state, token), self.machine.effect(token, shape.in_loop()));
            shape.advance(&self.machine, token).expect("the program is well formed");
            state = self.next(state, token, &effect, &shape);
            fraction
        })
    }

    /// The last phase that holds the same programs as this one, as far as that is plain.
    pub fn last_alike(&self, phase: u32) -> u32 {
        let each = (self.rows[0].total as f64).log2();
        if !self.is_uniform() || each == 0.0 {
            return phase;
        }
        let length = (f64::from(phase) / each + 1e-9).floor();
        (((length + 1.0) * each - 1e-9).ceil() as u32 - 1).max(phase)
    }

    /// The probability of a token as `weight / total / 2^halvings`.
    fn fraction(&self, state: PriorState, token: Token) -> (u64, u64, u32) {
        let row = &self.rows[state.row as usize];
        let halvings = match token {
            Token::Instruction(_) => 0,
            Token::Literal(bits) => self.machine.word().gamma_length(bits),
        };
        (row.weights[self.index(token)], row.total, halvings)
    }

    fn index(&self, token: Token) -> usize {
        match token {
            Token::Instruction(index) => index.into(),
            Token::Literal(_) => self.machine.instructions.len(),
        }
    }

    fn in_context(&self, situation: Situation, last: Option<usize>) -> Option<PriorState> {
        let contexts = self.contexts.as_ref()?;
        let row = contexts.get(&(situation, last)).or_else(|| contexts.get(&(situation, None)));
        Some(PriorState { row: row.map_or(0, |&row| row as u32), situation })
    }
}

fn dearest(rows: &[Row]) -> Cost {
    let rarity = |row: &Row| {
        row.weights
            .iter()
            .filter(|&&weight| weight > 0)
            .min()
            .map_or(1.0, |&least| row.total as f64 / least as f64)
    };
    cost_of(rows.iter().map(rarity).fold(1.0, f64::max).log2())
}
