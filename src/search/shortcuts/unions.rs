//! Putting the goal together from parts that are each right in part: by `min`, `max`, `and` or `or`,
//! or by a choice between cases.

use rustc_hash::FxHashSet;

use super::bank::{Bank, Found, Recipe};
use super::sample::patterns;
use super::writer::Words;
use crate::machine::{Control, Expr, Op};

const MAX_BOUNDS: usize = 1 << 11;
const MAX_COVERS: usize = 1 << 10;
const MAX_CONDITIONS: usize = 1 << 14;
/// An expression that is right on few rows is kept only if it is among this many first entries.
const SIMPLE: u32 = 256;
/// The conditions that are tried for the first of two choices.
const OUTER_CONDITIONS: usize = 512;

/// The expressions that an idempotent operation turns into the goal when it is applied with the goal.
pub(super) struct Bounds {
    op: Op,
    members: Vec<(Recipe, Vec<u64>)>,
    /// The rows where each is right, or for `and` and `or` a few of the bits where it is.
    exact: Vec<u64>,
}

impl Bounds {
    pub fn all(bank: &Bank) -> Vec<Self> {
        let ops =
            [Op::Min, Op::Max, Op::And, Op::Or].into_iter().filter(|&op| bank.writer.operator(op).is_some());
        ops.map(|op| Self { op, members: Vec::new(), exact: Vec::new() }).collect()
    }

    #[inline]
    pub fn observe(
        &mut self,
        bank: &Bank,
        found: Found,
        right: u64,
        propose: &mut impl FnMut(Option<Words>),
    ) {
        let (sample, op) = (&bank.sample, self.op);
        let (values, goal) = (sample.rows(found.values), sample.rows(&sample.goal));
        let by_rows = matches!(op, Op::Min | Op::Max);
        // One of two parts is right on half of the rows, and the other on at least one.
        if by_rows && right == 0
            || values.iter().zip(goal).any(|(&value, &goal)| sample.word.apply(op, value, goal) != goal)
        {
            return;
        }
        let exact = if by_rows { right } else { telling_bits(op, values, goal) };
        let whole = |other: &[u64]| {
            values.iter().zip(other).zip(goal).all(|((&a, &b), &goal)| sample.word.apply(op, a, b) == goal)
        };
        let mut partners =
            self.exact.iter().zip(&self.members).filter(|&(&other, _)| other | exact == sample.all());
        if let Some((_, (other, _))) = partners.find(|(_, (_, other))| whole(other)) {
            propose(bank.writer.binary(op, bank.spell(*other), bank.spell(found.recipe)));
        }
        if self.members.len() < MAX_BOUNDS
            && !(by_rows && self.exact.iter().any(|&other| exact & !other == 0))
        {
            self.members.push((found.recipe, values.to_vec()));
            self.exact.push(exact);
        }
    }
}

/// For each row, whether the value has the lowest bit that the operation has to supply.
fn telling_bits(op: Op, values: &[u64], goal: &[u64]) -> u64 {
    values.iter().zip(goal).rev().fold(0, |set, (&value, &goal)| {
        let needed = if op == Op::Or { goal } else { !goal };
        set << 1 | u64::from((value ^ goal) & needed & needed.wrapping_neg() == 0)
    })
}

/// Expressions by the rows where they are right, and by those where they hold as a condition.
#[derive(Default)]
pub(super) struct Choices {
    /// None is right only where an earlier one is.
    covers: Vec<(u64, Recipe)>,
    conditions: Vec<(u64, Recipe)>,
    known_conditions: FxHashSet<u64>,
}

impl Choices {
    /// Returns the rows where the expression is right.
    #[inline]
    pub fn observe(&mut self, bank: &Bank, found: Found) -> u64 {
        let (all, rows) = (bank.sample.all(), bank.sample.places.len() as u32);
        let (right, holds) = patterns(found.values, &bank.sample.goal);
        let (right, holds) = (right & all, holds & all);
        let least = if found.entry.is_some_and(|entry| entry < SIMPLE) { 1 } else { rows / 4 };
        let least = if self.covers.len() < MAX_COVERS / 2 { least } else { rows * 3 / 4 };
        if right.count_ones() >= least.max(1) && self.covers.len() < MAX_COVERS && self.cover(right).is_none()
        {
            self.covers.push((right, found.recipe));
        }
        if self.conditions.len() < MAX_CONDITIONS
            && holds != all
            && holds != 0
            && self.known_conditions.insert(holds.min(!holds & all))
        {
            self.conditions.push((holds, found.recipe));
        }
        right
    }

    /// Proposes choices between two expressions and between three.
    pub fn unite(&self, bank: &Bank, propose: &mut impl FnMut(Option<Words>)) {
        let [condition, yes, no] = [0, 1, 2].map(Expr::Popped);
        let Some(select) = bank.writer.find(3, [Expr::select(condition, yes, no)], Control::Next) else {
            return;
        };
        let choose = |condition: Recipe, arms: [Words; 2]| {
            [bank.spell(condition), arms.concat(), vec![select]].concat()
        };
        let two = |rows: u64, conditions: usize| {
            self.splits(rows, conditions)
                .map(move |(condition, arms)| choose(condition, arms.map(|arm| bank.spell(arm))))
        };
        let all = bank.sample.all();
        two(all, MAX_CONDITIONS).take(16).for_each(|words| propose(Some(words)));
        for &(holds, condition) in self.conditions.iter().take(OUTER_CONDITIONS) {
            for (side, is_first) in [(holds, true), (all & !holds, false)] {
                // An arm for a row or two would be a way to fit anything.
                let Some(arm) = self.cover(side).filter(|_| 6 * side.count_ones() >= all.count_ones()) else {
                    continue;
                };
                if let Some(rest) = two(all & !side, OUTER_CONDITIONS).next() {
                    propose(Some(choose(
                        condition,
                        if is_first { [bank.spell(arm), rest] } else { [rest, bank.spell(arm)] },
                    )));
                }
            }
        }
    }

    fn cover(&self, rows: u64) -> Option<Recipe> {
        self.covers.iter().find(|&&(right, _)| rows & !right == 0).map(|&(_, recipe)| recipe)
    }

    /// Conditions, with their two arms, that are right on some rows.
    fn splits(&self, rows: u64, conditions: usize) -> impl Iterator<Item = (Recipe, [Recipe; 2])> {
        let larger = self
            .covers
            .iter()
            .filter(move |(right, _)| 2 * (right & rows).count_ones() >= rows.count_ones())
            .take(32);
        let pairs = larger.flat_map(move |a| {
            self.covers.iter().filter(move |b| rows & !(a.0 | b.0) == 0).take(2).map(move |b| (a, b))
        });
        pairs.filter_map(move |(a, b)| {
            self.conditions.iter().take(conditions).find_map(|&(holds, condition)| {
                let separates = |(yes, no): &(&(u64, Recipe), &(u64, Recipe))| {
                    rows & (holds & !yes.0 | !holds & !no.0) == 0
                };
                [(a, b), (b, a)]
                    .iter()
                    .find(|arms| separates(arms))
                    .map(|(yes, no)| (condition, [yes.1, no.1]))
            })
        })
    }
}
