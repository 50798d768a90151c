//! Near misses: programs that are wrong on a row or two, which may be the table's mistake.
//!
//! A second search counts wrong rows as a score, so no row is special to its kernels. It runs some
//! phases behind the first, which keeps it to a small share of the time.

use smallvec::smallvec;

use super::hit::Wanted;
use super::problem::Problem;
use super::shortcuts::exact_forms;
use super::{Options, Words};
use crate::machine::{Expr, Op};
use crate::task::{Case, Cases, Conditions, Score};
use crate::{BigInt, Miss, Program, Task};

/// How many phases it runs behind, but it is never stopped before the least.
pub(crate) const LAG: u32 = 7;
pub(super) const LEAST_PHASE: u32 = 12;
/// The least that an exception costs, and about what it does as a rule.
pub(super) const CHEAPEST_EXCEPTION: f64 = 5.0;
const USUAL_EXCEPTION: f64 = 10.0;
/// A table may have one wrong row for so many, and two at most.
const ROWS_PER_EXCEPTION: usize = 5;
/// Forms are fitted to at most so many rows of a part of the table.
const FITTED_ROWS: usize = 48;
const MAX_EXCEPTIONS: usize = 2;

/// A program that is right on all rows but a few. It is no solution.
#[derive(Debug, Clone)]
pub struct NearMiss {
    /// The program.
    pub program: Program,
    /// Its size, and the bits that say which rows are wrong and by how much.
    pub bits: f64,
    /// Those rows.
    pub misses: Vec<Miss>,
}

/// How many of so many values may be wrong.
pub(crate) fn tolerance(count: usize) -> usize {
    (count / ROWS_PER_EXCEPTION).min(MAX_EXCEPTIONS)
}

/// The bits that pick one of so many values, and correct it.
pub(crate) fn exception_bits(count: usize, given: &BigInt, computed: &BigInt) -> f64 {
    (count as f64).log2() + (2 * (given - computed).bits().min(given.bits() + 1) + 1) as f64
}

impl Problem {
    /// The same table, where a row or two may be wrong, if it is large enough for that.
    pub(crate) fn tolerant(&self, options: &Options) -> Option<Self> {
        let tolerance = tolerance(self.cases.narrow.len());
        if tolerance == 0
            || self.goal.is_some()
            || !self.traits.pure
            || self.cases.template.is_some()
            || self.affordable_bits.is_infinite()
        {
            return None;
        }
        let score = Some(Score { sign: 1, term: Expr::binary(Op::Ne, Expr::Popped(0), Expr::Popped(1)) });
        let case = |(place, case): (usize, &Case)| Case {
            inputs: case.inputs.clone(),
            output: smallvec![0],
            columns: case.output.clone(),
            place,
        };
        let narrow = self.cases.narrow.iter().enumerate().map(case).collect();
        let cases = Cases {
            narrow,
            conditions: Some(Conditions { score, ..Conditions::default() }),
            ..Cases::default()
        };

        let problem = Self::with_model(self.machine.clone(), self.model.clone(), cases, options);
        Some(Self {
            wanted: Wanted::Within(USUAL_EXCEPTION),
            tolerance: tolerance as i128,
            affordable_bits: self.explained_bits,
            ..problem
        })
    }

    /// What can be solved for once any two fifths of the rows are left out.
    pub(super) fn forms_of_parts(&self) -> Vec<Words> {
        let (mut rows, decode): (Vec<_>, _) =
            (self.cases.narrow.iter().collect(), |&bits: &u64| self.machine.word().decode(bits));
        rows.sort_unstable_by(|a, b| a.inputs.iter().map(decode).cmp(b.inputs.iter().map(decode)));
        let without = |left_out: [usize; 2]| {
            let kept =
                rows.iter().enumerate().filter(|(place, _)| !left_out.contains(&(5 * place / rows.len())));
            exact_forms(
                &self.machine,
                &Cases {
                    narrow: kept.take(FITTED_ROWS).map(|(_, &case)| case.clone()).collect(),
                    ..Cases::default()
                },
            )
        };
        let mut forms: Vec<_> =
            (0..5).flat_map(|last| (0..last).map(move |first| [first, last])).flat_map(without).collect();
        forms.sort_unstable();
        forms.dedup();
        forms
    }

    /// The cheapest account of a task among some programs with their exceptions, if it takes under `limit` bits.
    pub(super) fn best_near_miss(
        &self,
        task: &Task,
        mut programs: Vec<Words>,
        mut limit: f64,
    ) -> Option<NearMiss> {
        let (mut best, count) = (None, self.cases.narrow.len() + self.cases.wide.len());
        programs.sort_by_cached_key(|words| (self.model.bits(words).to_bits(), words.clone()));
        for words in programs {
            let own = self.model.bits(&words);
            if own + CHEAPEST_EXCEPTION >= limit {
                break;
            }
            let program = Program::new(self.machine.clone(), words);
            let Some(misses) = task.few_misses(&program, tolerance(count)) else { continue };
            let exception =
                |miss: &Miss| Some(exception_bits(count, miss.given.as_ref()?, miss.computed.as_ref()?));
            let bits = own + misses.iter().map(exception).sum::<Option<f64>>().unwrap_or(f64::INFINITY);
            if !misses.is_empty() && bits < limit {
                (best, limit) = (Some(NearMiss { program, bits, misses }), bits);
            }
        }
        best
    }
}
