//! Meeting in the middle: undoing the last operations of a program, and looking up what is left.

use rustc_hash::FxHashSet;

use super::bank::{Bank, RUN, Scratch};
use super::constants::{Constants, Subject};
use super::sample::{Values, combine, hash};
use super::writer::Words;
use crate::backend::kernel::GROUP;
use crate::backend::vector::Vector;
use crate::machine::{Op, Word};

/// The most goals that are kept to be undone further.
const MAX_GOALS: usize = 1 << 12;

/// An operation whose one operand, the hole, follows from the other and the result.
#[derive(Clone, Copy)]
struct Rule {
    op: Op,
    hole_first: bool,
    size: usize,
}

/// Values that would solve the task if an expression had them.
struct Goal {
    values: Values,
    size: usize,
    /// The goal that this one serves, by a rule and a known entry. The task's own has none.
    parent: Option<Step>,
}

#[derive(Clone, Copy)]
struct Step {
    goal: usize,
    rule: Rule,
    known: u32,
}

pub(super) struct Inverse {
    rules: Vec<Rule>,
    goals: Vec<Goal>,
    hashes: FxHashSet<u64>,
    /// Contexts up to this size have been tried.
    size: usize,
    pub work: u64,
}

impl Rule {
    /// Solves for the hole, and returns its hash. A division is taken to be exact.
    #[inline]
    fn undo(self, word: Word, goal: &[Vector], known: &[Vector], hole: &mut [Vector]) -> Option<u64> {
        let exact = |a: &[Vector], b: &[Vector], hole: &mut [Vector]| {
            let divides = |(&a, &b): (&u64, &u64)| b != 0 && word.apply(Op::Mod, a, b) == 0;
            a.as_flattened()
                .iter()
                .zip(b.as_flattened())
                .all(divides)
                .then(|| combine(word, Op::Div, a, b, hole))?
        };
        match (self.op, self.hole_first) {
            (Op::Add, _) => combine(word, Op::Sub, goal, known, hole),
            (Op::Sub, true) => combine(word, Op::Add, goal, known, hole),
            (Op::Sub, false) => combine(word, Op::Sub, known, goal, hole),
            (Op::Xor, _) => combine(word, Op::Xor, goal, known, hole),
            (Op::Mul, _) => exact(goal, known, hole),
            (Op::Div, true) => {
                combine(word, Op::Mul, goal, known, hole).filter(|_| !known.as_flattened().contains(&0))
            }
            _ => exact(known, goal, hole),
        }
    }
}

impl Inverse {
    pub fn new(bank: &Bank) -> Self {
        let forms = [
            (Op::Add, true),
            (Op::Sub, true),
            (Op::Sub, false),
            (Op::Xor, true),
            (Op::Mul, true),
            (Op::Div, true),
            (Op::Div, false),
        ];
        let rule = |(op, hole_first)| {
            let token = bank.writer.operator(op)?;
            Some(Rule {
                op,
                hole_first,
                size: bank.operators.iter().find(|operator| operator.token == token)?.size,
            })
        };
        let own = Goal { values: bank.sample.goal.clone(), size: 0, parent: None };
        Self {
            rules: forms.into_iter().filter_map(rule).collect(),
            hashes: [hash(&own.values)].into_iter().collect(),
            goals: vec![own],
            size: 0,
            work: 0,
        }
    }

    /// Tries all contexts up to a size, and the kept ones again, against the bank as it now is.
    pub fn advance(
        &mut self,
        bank: &Bank,
        size: usize,
        propose: &mut impl FnMut(Option<Words>),
        stop: &dyn Fn() -> bool,
    ) {
        for goal in &self.goals {
            self.meet(bank, goal.parent, hash(&goal.values), &goal.values, propose);
        }
        let groups = bank.sample.groups();
        let (mut run, mut holes, mut scratch) =
            (Vec::with_capacity(RUN), vec![[0; GROUP]; RUN * groups], Scratch::default());
        while self.size < size {
            self.size += 1;
            for goal in 0..self.goals.len() {
                for known_size in 1..self.size.saturating_sub(self.goals[goal].size) {
                    let rules: Vec<_> = self
                        .rules
                        .iter()
                        .filter(|rule| self.goals[goal].size + rule.size + known_size == self.size)
                        .copied()
                        .collect();
                    for known in bank.entries(known_size).take_while(|_| !rules.is_empty()) {
                        let values = bank.borrow_values(known, &mut scratch[..groups]);
                        for &rule in &rules {
                            let hole = &mut holes[run.len() * groups..][..groups];
                            run.extend(
                                rule.undo(bank.sample.word, &self.goals[goal].values, values, hole)
                                    .map(|hash| (Step { goal, rule, known }, hash)),
                            );
                            if run.len() == RUN {
                                self.meet_run(bank, &mut run, &holes, propose);
                            }
                            self.work += 1;
                            if self.work.is_multiple_of(4096) && stop() {
                                return;
                            }
                        }
                    }
                }
            }
            self.meet_run(bank, &mut run, &holes, propose);
        }
    }

    /// Solves for the constants between the kept goals and entries, where the two add up to a size.
    pub fn solve_constants(
        &mut self,
        bank: &Bank,
        size: usize,
        propose: &mut impl FnMut(Option<Words>),
        stop: &dyn Fn() -> bool,
    ) {
        let (sample, mut scratch) = (&bank.sample, Scratch::default());
        for goal in self.goals[1..].iter().filter(|goal| goal.size < size) {
            let constants = Constants::new(sample.word, sample.rows(&goal.values));
            for entry in bank.entries(size - goal.size) {
                let values = bank.borrow_values(entry, &mut scratch[..sample.groups()]).as_flattened();
                let subject = Subject { writer: bank.writer, values, words: &|| bank.words(entry) };
                constants.solve(subject, &mut |hole| {
                    propose(hole.and_then(|hole| self.complete(bank, goal.parent, hole)))
                });
                self.work += 1;
                if self.work.is_multiple_of(4096) && stop() {
                    return;
                }
            }
        }
    }

    fn meet_run(
        &mut self,
        bank: &Bank,
        run: &mut Vec<(Step, u64)>,
        holes: &[Vector],
        propose: &mut impl FnMut(Option<Words>),
    ) {
        run.iter().for_each(|&(_, hash)| bank.index.touch(hash));
        for ((step, hash), values) in run.drain(..).zip(holes.chunks(bank.sample.groups())) {
            self.meet(bank, Some(step), hash, values, propose);
            if self.goals.len() < MAX_GOALS && self.hashes.insert(hash) {
                self.goals.push(Goal { values: values.to_vec(), size: self.size, parent: Some(step) });
            }
        }
    }

    #[inline]
    fn meet(
        &self,
        bank: &Bank,
        step: Option<Step>,
        hash: u64,
        values: &[Vector],
        propose: &mut impl FnMut(Option<Words>),
    ) {
        let Some(entry) = bank.index.get(hash) else { return };
        if bank.borrow_values(entry, &mut Scratch::default()[..values.len()]) == values {
            propose(self.complete(bank, step, bank.words(entry)));
        }
    }

    /// The whole program, given an expression for the goal that a step leads to.
    fn complete(&self, bank: &Bank, step: Option<Step>, hole: Words) -> Option<Words> {
        std::iter::successors(step, |step| self.goals[step.goal].parent).try_fold(
            hole,
            |hole, Step { rule, known, .. }| {
                let (a, b) =
                    if rule.hole_first { (hole, bank.words(known)) } else { (bank.words(known), hole) };
                bank.writer.binary(rule.op, a, b)
            },
        )
    }
}
