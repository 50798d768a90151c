//! Judging outputs by a task's conditions, for the definition and for the filters alike.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::fusion::Fusion;
use crate::machine::Word;
use crate::task::{Case, Conditions, Steps, Values, evaluate};

/// So many outputs are told apart by going through them all.
const FEW: usize = 32;

/// The conditions of a task, with what follows from them on each case.
pub(super) struct Goal {
    word: Word,
    pub conditions: Conditions,
    pub fusion: Fusion,
    rows: Vec<Row>,
    /// No score is less than this.
    pub floor: i128,
}

struct Row {
    inputs: SmallVec<[i64; 3]>,
    columns: Values,
    /// Its place in the task.
    place: usize,
    /// The least that it can add to the score.
    floor: i128,
}

/// The highest score that can still matter. It only falls.
pub(super) struct Ceiling(AtomicI64);

impl Ceiling {
    pub fn at(score: i128) -> Self {
        let ceiling = Self(i64::MAX.into());
        ceiling.lower_to(score);
        ceiling
    }

    pub fn lower_to(&self, score: i128) {
        self.0.fetch_min(score.clamp(i64::MIN.into(), i64::MAX.into()) as i64, Relaxed);
    }

    #[inline]
    pub fn get(&self) -> i128 {
        match self.0.load(Relaxed) {
            i64::MAX => i128::MAX,
            score => score.into(),
        }
    }
}

impl Goal {
    pub fn new(conditions: Conditions, cases: &[Case], word: Word) -> Self {
        let row = |case: &Case| {
            let floor = conditions.score.as_ref().map_or(0, |score| {
                let (low, high) =
                    score.term.range(word, &|place| place.checked_sub(1).map(|column| case.columns[column]));
                if score.sign > 0 { low } else { -high }
            });
            let inputs = case.inputs.iter().map(|bits| bits.cast_signed()).collect();
            Row { inputs, columns: case.columns.clone(), place: case.place, floor }
        };
        let rows: Vec<_> = cases.iter().map(row).collect();
        Self {
            word,
            fusion: Fusion::new(&conditions, cases, word),
            floor: rows.iter().map(|row| row.floor).sum(),
            rows,
            conditions,
        }
    }

    /// Whether the check expression holds.
    #[inline]
    pub fn passes(&self, case: usize, out: u64) -> bool {
        self.conditions.passes(self.word, &self.rows[case].columns, out)
    }

    /// Whether the closure for single rows is content, and within its steps.
    #[inline]
    pub fn satisfies_closure(&self, case: usize, out: u64, steps: &mut Steps) -> bool {
        let test = self.conditions.closures.each.as_ref();
        test.is_none_or(|test| {
            test(&self.rows[case].inputs, out.cast_signed(), steps) && !steps.are_overdrawn()
        })
    }

    /// Likewise the closure for all rows, given the output of each case.
    #[inline]
    pub fn satisfies_last_closure(&self, output: impl Fn(usize) -> u64, steps: &mut Steps) -> bool {
        self.conditions.closures.all.as_ref().is_none_or(|test| {
            let mut outputs = SmallVec::<[i64; FEW]>::from_elem(0, self.rows.len());
            self.rows
                .iter()
                .enumerate()
                .for_each(|(case, row)| outputs[row.place] = output(case).cast_signed());
            test(&outputs, steps) && !steps.are_overdrawn()
        })
    }

    /// The value of the score's term, or 0 if there is no score. There is none if it faults.
    #[inline]
    pub fn term(&self, case: usize, out: u64) -> Option<u64> {
        let score = self.conditions.score.as_ref();
        score.map_or(Some(0), |score| evaluate(&score.term, self.word, &self.rows[case].columns, out))
    }

    /// What a term adds to the score beyond the least that its case must.
    #[inline]
    pub fn excess(&self, case: usize, term: u64) -> i128 {
        let sign = self.conditions.score.as_ref().map_or(0, |score| score.sign);
        i128::from(sign) * self.word.decode(term) - self.rows[case].floor
    }

    pub fn trial(&self, ceiling: i128) -> Trial<'_> {
        Trial { goal: self, ceiling, score: self.floor, outputs: SmallVec::new(), many: FxHashSet::default() }
    }
}

/// The outputs of one program so far.
pub(super) struct Trial<'a> {
    goal: &'a Goal,
    ceiling: i128,
    /// A lower bound, until every case is in.
    pub score: i128,
    /// Each after its case. Beyond the first few, `many` has them too if they must be distinct.
    outputs: SmallVec<[(usize, u64); FEW]>,
    many: FxHashSet<u64>,
}

impl Trial<'_> {
    /// Takes the output on one more case. Returns whether the program may still be a solution.
    #[inline]
    pub fn add(&mut self, case: usize, out: u64, steps: &mut Steps) -> bool {
        let goal = self.goal;
        let Some(term) = goal.passes(case, out).then(|| goal.term(case, out)).flatten() else { return false };
        self.score += goal.excess(case, term);
        let is_repeated = goal.conditions.distinct
            && (self.outputs.iter().take(FEW).any(|&(_, earlier)| earlier == out)
                || self.outputs.len() >= FEW && !self.many.insert(out));
        self.outputs.push((case, out));
        !is_repeated && self.score <= self.ceiling && goal.satisfies_closure(case, out, steps)
    }

    /// Puts the outputs to the closure for all rows, if every case is in.
    #[inline]
    pub fn finish(&mut self, steps: &mut Steps) -> bool {
        if self.goal.conditions.closures.all.is_none() || self.outputs.len() < self.goal.rows.len() {
            return true;
        }
        self.outputs.sort_unstable();
        self.goal.satisfies_last_closure(|case| self.outputs[case].1, steps)
    }
}
