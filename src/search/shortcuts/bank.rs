//! The bank: expressions of distinct values on the sample, built from the bottom up by rising size.

use std::ops::Range;

use super::index::Index;
use super::sample::{MAX_ROWS, Sample, Values, hash};
use super::writer::{Words, Writer};
use crate::backend::kernel::GROUP;
use crate::backend::vector::Vector;
use crate::machine::{Control, Expr, Instruction, Op, Token};
use crate::search::problem::Problem;

/// The values of this many entries are kept. Those of later ones are computed again when needed.
const KEPT: usize = 1 << 15;
/// There is room for a few leaves, and for one more for every so many entries.
const FEW_LEAVES: usize = 256;
const ENTRIES_PER_LEAF: usize = 64;
/// Candidates are looked up this many at a time.
pub(super) const RUN: usize = 32;

pub(super) type Scratch = [Vector; MAX_ROWS / GROUP];

/// How an expression is made: an operator on one or two entries, or else a leaf by its number.
#[derive(Debug, Clone, Copy)]
pub(super) struct Recipe {
    operator: Option<u8>,
    operands: [u32; 2],
}

/// An instruction that takes one or two values and leaves one.
pub(super) struct Operator {
    pub token: Token,
    pub result: Expr,
    pub arity: usize,
    pub size: usize,
    commutes: bool,
}

/// An expression that the bank has not met before.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub recipe: Recipe,
    /// Its number, unless the bank is full.
    pub entry: Option<u32>,
    pub values: &'a [Vector],
}

pub(super) struct Bank<'a> {
    pub writer: Writer<'a>,
    pub sample: Sample,
    pub operators: Vec<Operator>,
    /// Inputs, constants and whole loops.
    leaves: Vec<(Words, Values)>,
    recipes: Vec<Recipe>,
    kept: Vec<Vector>,
    /// The entries of each size so far.
    sizes: Vec<Range<u32>>,
    pub index: Index,
    capacity: usize,
    /// The expressions evaluated.
    pub work: u64,
}

/// The size of each instruction that takes `arity` values and leaves one: about its bits, if all
/// of them together have the probability `share`. The prior's preferences are softened, since it
/// was made for programs with loops.
pub(super) fn sized(problem: &Problem, arity: usize, share: f64) -> Vec<Operator> {
    let suitable = problem.machine.instructions.iter().zip(0..).filter(|&(instruction, index)| {
        let effect = &instruction.effect;
        effect.control == Control::Next
            && effect.indices() == 0
            && (effect.pops, effect.pushes.len()) == (arity, 1)
            && problem.model.weight(index) > 0
    });
    let weight = |index| (problem.model.weight(index) as f64).powf(0.6);
    let total: f64 = suitable.clone().map(|(_, index)| weight(index)).sum();
    let operator = |(instruction, index): (&Instruction, u8)| {
        let size = (total / weight(index) / share).log2().round().max(1.0) as usize;
        Operator {
            token: Token::Instruction(index),
            result: instruction.effect.pushes[0].clone(),
            arity,
            size,
            commutes: instruction.effect.as_operator().is_some_and(Op::commutes),
        }
    };
    suitable.map(operator).collect()
}

impl<'a> Bank<'a> {
    pub fn new(problem: &'a Problem, sample: Sample, memory: usize) -> Self {
        let operators = [sized(problem, 2, 0.9), sized(problem, 1, 0.1)].into_iter().flatten().collect();
        let kept_bytes = 2 * KEPT * size_of::<Vector>() * sample.groups();
        // The list of recipes doubles too, and a leaf takes up to a kilobyte.
        let capacity = (memory - kept_bytes.min(memory / 2))
            / (2 * size_of::<Recipe>() + Index::BYTES_PER_ENTRY + 1024 / ENTRIES_PER_LEAF);
        Self {
            writer: Writer(&problem.machine),
            sample,
            operators,
            leaves: Vec::new(),
            recipes: Vec::new(),
            kept: Vec::new(),
            sizes: vec![Range::default()],
            index: Index::new(),
            capacity: capacity.min(1 << 28),
            work: 0,
        }
    }

    /// The largest size that has been built.
    pub fn size(&self) -> usize {
        self.sizes.len() - 1
    }

    pub fn entries(&self, size: usize) -> Range<u32> {
        self.sizes.get(size).cloned().unwrap_or(0..0)
    }

    /// Whether another leaf fits. Leaves keep their text and values, so they take far more than other entries.
    pub fn has_room_for_leaves(&self) -> bool {
        self.leaves.len() < self.capacity / ENTRIES_PER_LEAF + FEW_LEAVES
    }

    /// Adds an expression that is not made of entries to the next size, and shows it to `observe` if it is new.
    pub fn add_leaf(&mut self, words: Words, values: Values, observe: &mut impl FnMut(&Self, Found)) {
        let hash = hash(&values);
        if self.has_room_for_leaves() && self.index.get(hash).is_none() {
            let recipe = Recipe { operator: None, operands: [self.leaves.len() as u32, 0] };
            self.leaves.push((words, values.clone()));
            self.admit(recipe, hash, &values, observe);
        }
    }

    /// Builds the next size, and shows each new expression to `observe`. Gives up if `stop` says so.
    pub fn grow(&mut self, observe: &mut impl FnMut(&Self, Found), stop: &dyn Fn() -> bool) {
        let (size, groups) = (self.sizes.len(), self.sample.groups());
        let first = self.sizes[size - 1].end;
        let (mut run, mut results) = (Vec::with_capacity(RUN), vec![[0; GROUP]; RUN * groups]);
        let (mut outer_scratch, mut inner_scratch) = (Scratch::default(), Scratch::default());
        // The larger operand is in the outer loop, so that its values are computed once for all operators.
        for outer_size in 1..size {
            let partners: Vec<_> = (0..)
                .zip(&self.operators)
                .filter_map(|(number, operator)| {
                    let rest = size.checked_sub(outer_size + operator.size)?;
                    let inner =
                        if operator.arity == 1 { 0..u32::from(rest == 0) } else { self.entries(rest) };
                    (rest <= outer_size && !inner.is_empty()).then_some((
                        number,
                        inner,
                        operator.arity == 2 && !operator.commutes,
                    ))
                })
                .collect();
            for outer in self.entries(outer_size).take_while(|_| !partners.is_empty()) {
                self.values(outer, &mut outer_scratch[..groups]);
                for (number, inners, both_ways) in &partners {
                    for inner in inners.clone().take_while(|&inner| inner <= outer) {
                        for swapped in
                            [false, true].into_iter().take(1 + usize::from(*both_ways && inner != outer))
                        {
                            let (a, b) = (
                                &outer_scratch[..groups],
                                self.borrow_values(inner, &mut inner_scratch[..groups]),
                            );
                            let (popped, operands) =
                                if swapped { ([b, a], [inner, outer]) } else { ([a, b], [outer, inner]) };
                            let result = &mut results[run.len() * groups..][..groups];
                            if let Some(hash) = self.sample.evaluate(
                                &self.operators[usize::from(*number)].result,
                                &popped,
                                result,
                            ) {
                                run.push((Recipe { operator: Some(*number), operands }, hash));
                            }
                            self.work += 1;
                            if run.len() == RUN {
                                self.admit_run(&mut run, &results, observe);
                            }
                            if self.work.is_multiple_of(4096) && stop() {
                                return;
                            }
                        }
                    }
                }
            }
        }
        self.admit_run(&mut run, &results, observe);
        self.sizes.push(first..self.recipes.len() as u32);
    }

    fn admit_run(
        &mut self,
        run: &mut Vec<(Recipe, u64)>,
        results: &[Vector],
        observe: &mut impl FnMut(&Self, Found),
    ) {
        run.iter().for_each(|&(_, hash)| self.index.touch(hash));
        for ((recipe, hash), values) in run.drain(..).zip(results.chunks(self.sample.groups())) {
            if self.index.get(hash).is_none() {
                self.admit(recipe, hash, values, observe);
            }
        }
    }

    fn admit(
        &mut self,
        recipe: Recipe,
        hash: u64,
        values: &[Vector],
        observe: &mut impl FnMut(&Self, Found),
    ) {
        let entry = (self.recipes.len() < self.capacity).then_some(self.recipes.len() as u32);
        if let Some(entry) = entry {
            self.index.insert(hash, entry);
            self.recipes.push(recipe);
            if self.recipes.len() <= KEPT.min(self.capacity / 8) {
                self.kept.extend_from_slice(values);
            }
        }
        observe(self, Found { recipe, entry, values });
    }

    /// Writes the values of an entry.
    pub fn values(&self, entry: u32, result: &mut [Vector]) {
        let groups = result.len();
        let Recipe { operator, operands: [a, b] } = self.recipes[entry as usize];
        match (self.kept_values(entry), operator) {
            (Some(kept), _) => result.copy_from_slice(kept),
            (None, None) => result.copy_from_slice(&self.leaves[a as usize].1),
            (None, Some(number)) => {
                let (mut left, mut right) = (Scratch::default(), Scratch::default());
                let popped =
                    [self.borrow_values(a, &mut left[..groups]), self.borrow_values(b, &mut right[..groups])];
                self.sample.evaluate(&self.operators[usize::from(number)].result, &popped, result);
            }
        }
    }

    /// The values of an entry, computed in `scratch` if they are not kept.
    #[inline]
    pub fn borrow_values<'s>(&'s self, entry: u32, scratch: &'s mut [Vector]) -> &'s [Vector] {
        self.kept_values(entry).unwrap_or_else(|| {
            self.values(entry, scratch);
            scratch
        })
    }

    #[inline]
    fn kept_values(&self, entry: u32) -> Option<&[Vector]> {
        let groups = self.sample.groups();
        self.kept.get(entry as usize * groups..(entry as usize + 1) * groups)
    }

    pub fn words(&self, entry: u32) -> Words {
        self.spell(self.recipes[entry as usize])
    }

    pub fn spell(&self, Recipe { operator, operands: [a, b] }: Recipe) -> Words {
        let Some(operator) = operator.map(|number| &self.operators[usize::from(number)]) else {
            return self.leaves[a as usize].0.clone();
        };
        let operands: Vec<_> = [a, b][..operator.arity].iter().map(|&operand| self.words(operand)).collect();
        self.folded(operator, &operands).unwrap_or_else(|| match &operands[..] {
            [a, b] => self.writer.apply(operator.token, operator.commutes, a.clone(), b.clone()),
            _ => [operands.concat(), vec![operator.token]].concat(),
        })
    }

    /// People read `60` more easily than `6 * 10`, but `1 << 20` more easily than its value.
    fn folded(&self, operator: &Operator, operands: &[Words]) -> Option<Words> {
        let values: Vec<_> = operands
            .iter()
            .map(|words| self.writer.as_constant(words).map(|bits| self.sample.constant(bits)))
            .collect::<Option<_>>()?;
        let mut result = self.sample.constant(0);
        self.sample.evaluate(
            &operator.result,
            &values.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            &mut result,
        )?;
        self.writer.word(result[0][0]).filter(|_| self.sample.word.gamma_length(result[0][0]) <= 29)
    }
}
