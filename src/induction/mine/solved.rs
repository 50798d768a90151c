//! Shortcuts for one sequence at a time: polynomials, interleaved or not, and short recurrences.

use num_bigint::BigInt;

use super::Match;
use super::matcher::Matcher;
use crate::induction::relation::forms::{self, Form};
use crate::induction::relation::{Fitter, MAX_PERIOD};
use crate::machine::Expr;
use crate::prior::Model;
use crate::search::algebra::PRIME;
use crate::search::relation::{Series, residues};
use crate::search::{Writer, recurrence};

/// The first so many terms are fitted.
pub(super) const TERMS: usize = 64;
/// The most coefficients of a polynomial.
const MAX_COEFFICIENTS: usize = 16;
/// Each class of the index must confirm its polynomial with so many terms.
const SPARE: usize = 2;
/// The bits that say that a program is a polynomial.
const FAMILY: f64 = 3.0;

pub(super) struct Solving<'a> {
    matcher: &'a Matcher,
    model: &'a Model,
    polynomials: Vec<Form>,
}

impl<'a> Solving<'a> {
    pub fn new(matcher: &'a Matcher, model: &'a Model) -> Self {
        Self { matcher, model, polynomials: forms::polynomials(MAX_COEFFICIENTS, 0.0) }
    }

    pub fn solve(&self, sequence: usize, values: &[BigInt]) -> Option<Match> {
        let (matcher, writer, residues) = (self.matcher, Writer(&self.matcher.machine), &residues(values));
        let index = writer.leaf(Expr::Input(0))?;
        for (period, count) in
            (1..=MAX_PERIOD).filter_map(|period| Some((period, coefficients(residues, period)?)))
        {
            let fit = |offset| {
                let fitter =
                    Fitter { series: Series { values, residues, offset }, writer, index: index.clone() };
                Some((fitter.interleave_all(&self.polynomials[count - 1..count], period)?, offset as usize))
            };
            if let Some((member, offset)) =
                [0, 1].into_iter().filter_map(fit).min_by(|a, b| a.0.bits.total_cmp(&b.0.bits))
                && let Some(found) = matcher.confirm(
                    &mut matcher.suspect(member.words, FAMILY + member.bits),
                    sequence,
                    offset,
                )
            {
                return Some(found);
            }
        }
        let words = recurrence::of_terms(writer, &BigInt::ZERO, values, residues).next()?;
        let bits = self.model.bits(&words);
        matcher.confirm(&mut matcher.suspect(words, bits), sequence, 0)
    }
}

/// How many times differences at a stride must be taken for all that are left to be zero.
fn coefficients(residues: &[u64], stride: usize) -> Option<usize> {
    let mut left = [0; TERMS];
    left[..residues.len()].copy_from_slice(residues);
    (1..=MAX_COEFFICIENTS).take_while(|count| (count + SPARE) * stride <= residues.len()).find(|count| {
        let length = residues.len() - count * stride;
        (0..length).for_each(|place| left[place] = (left[place + stride] + PRIME - left[place]) % PRIME);
        left[..length].iter().all(|&difference| difference == 0)
    })
}
