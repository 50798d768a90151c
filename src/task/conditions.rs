//! What outputs must satisfy where they are not given.

use std::fmt;
use std::sync::Arc;

use crate::error::refuse;
use crate::machine::{Expr, Word, parse_expression};
use crate::{Error, Result};

/// The steps that a closure may still spend. Spending more fails the program in this phase.
#[derive(Debug)]
pub struct Steps {
    budget: u64,
    spent: u64,
}

impl Steps {
    pub(crate) fn new(budget: u64) -> Self {
        Self { budget, spent: 0 }
    }

    /// Charges some steps. Once this returns false the answer no longer matters, so a closure can give up.
    pub fn spend(&mut self, steps: u64) -> bool {
        self.spent = self.spent.saturating_add(steps);
        !self.are_overdrawn()
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent
    }

    pub(crate) fn are_overdrawn(&self) -> bool {
        self.spent > self.budget
    }
}

type EachRow = dyn Fn(&[i64], i64, &mut Steps) -> bool + Send + Sync;
type AllRows = dyn Fn(&[i64], &mut Steps) -> bool + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Closures {
    pub each: Option<Arc<EachRow>>,
    pub all: Option<Arc<AllRows>>,
}

impl fmt::Debug for Closures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Closures").finish_non_exhaustive()
    }
}

/// Conditions as the user gave them.
#[derive(Debug, Clone, Default)]
pub(super) struct Requirements {
    pub check: Option<String>,
    pub distinct: bool,
    pub score: Option<(i8, String)>,
    pub closures: Closures,
}

/// Conditions on the words of one machine. In an expression, popped value 0 is the output and the
/// others are the columns of the case.
#[derive(Debug, Clone, Default)]
pub(crate) struct Conditions {
    pub check: Option<Expr>,
    pub distinct: bool,
    pub score: Option<Score>,
    pub closures: Closures,
}

/// The sum of `term` over the cases, times `sign`, is to be least.
#[derive(Debug, Clone)]
pub(crate) struct Score {
    pub sign: i8,
    pub term: Expr,
}

/// What an expression calls a column, whatever its name.
pub(super) fn identifier(name: &str) -> String {
    let parts = name.split(|c: char| !c.is_alphanumeric() && c != '_');
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_")
}

impl Requirements {
    /// There are none if the task's outputs are what is wanted.
    pub fn compile(&self, columns: &[String], word: Word) -> Result<Option<Conditions>> {
        let names: Vec<_> = columns.iter().map(|name| identifier(name)).collect();
        let names: Vec<&str> = ["out"].into_iter().chain(names.iter().map(String::as_str)).collect();
        let parse = |role: &str, text: &String| {
            let parsed = parse_expression(text, word, &names).and_then(|expr| {
                let mentions = |place| expr.any(&|part| *part == Expr::Popped(place));
                if let Some(twice) = (0..names.len())
                    .find(|&place| mentions(place) && names[place + 1..].contains(&names[place]))
                {
                    refuse!("`{}` could mean two things; rename the column", names[twice]);
                }
                if !mentions(0) {
                    refuse!("it does not name `out`, the program's output");
                }
                Ok(expr)
            });
            parsed.map_err(|error| Error::input(format!("in the {role} `{text}`: {error}")))
        };
        let conditions = Conditions {
            check: self.check.as_ref().map(|text| parse("check", text)).transpose()?,
            distinct: self.distinct,
            score: self
                .score
                .as_ref()
                .map(|(sign, text)| parse("score", text).map(|term| Score { sign: *sign, term }))
                .transpose()?,
            closures: self.closures.clone(),
        };
        Ok(Some(conditions).filter(|conditions| conditions.check.is_some() || !conditions.is_check_alone()))
    }
}

impl Conditions {
    pub fn is_check_alone(&self) -> bool {
        !self.distinct && self.score.is_none() && !self.has_closures()
    }

    pub fn has_closures(&self) -> bool {
        self.closures.each.is_some() || self.closures.all.is_some()
    }

    /// Whether an expression names a column.
    pub fn reads(&self, column: usize) -> bool {
        let expressions = self.check.iter().chain(self.score.as_ref().map(|score| &score.term));
        expressions.into_iter().any(|expr| expr.any(&|part| *part == Expr::Popped(column + 1)))
    }

    /// Whether the check, if there is one, holds for an output on a case with these columns.
    #[inline]
    pub fn passes(&self, word: Word, columns: &[u64], out: u64) -> bool {
        self.check
            .as_ref()
            .is_none_or(|check| evaluate(check, word, columns, out).is_some_and(|truth| truth != 0))
    }
}

/// The value of an expression of some conditions, unless it faults.
#[inline]
pub(crate) fn evaluate(expr: &Expr, word: Word, columns: &[u64], out: u64) -> Option<u64> {
    expr.evaluate(word, &|place| place.checked_sub(1).map_or(out, |column| columns[column]))
}
