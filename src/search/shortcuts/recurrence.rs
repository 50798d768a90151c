//! Loops with solved coefficients, for a table that holds consecutive terms of a sequence:
//! `d(i) * a[i] = p1(i) * a[i - 1] + ... + q(i)`, for small polynomials d, p and q.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use super::linear::SPARE_ROWS;
use super::relation::{Pattern, Series, Source, residues};
use super::writer::{Term, Words, Writer};
use crate::machine::{Control, Expr, Op, Word};
use crate::task::Cases;

/// Shuffles reach the top three places of the stack.
const MAX_ORDER: usize = 3;
const MAX_DEGREE: usize = 2;
const MAX_EQUATIONS: usize = 24;

/// The coefficients of each polynomial in the pass, lowest first.
struct Recurrence {
    /// For the oldest term first.
    factors: Vec<Vec<BigInt>>,
    addend: Vec<BigInt>,
    divisor: Vec<BigInt>,
}

/// A program for each form of recurrence that fits.
pub(super) fn of_table(writer: Writer, cases: &Cases) -> Vec<Words> {
    if cases.inputs() != 1 || writer.0.word() != Word::I64 {
        return Vec::new();
    }
    let narrow = cases
        .narrow
        .iter()
        .map(|case| (case.inputs[0].cast_signed().into(), case.output[0].cast_signed().into()));
    let terms: BTreeMap<BigInt, BigInt> =
        narrow.chain(cases.wide.iter().map(|row| (row.inputs[0].clone(), row.output[0].clone()))).collect();
    let first = terms.keys().next().expect("there is a case").clone();
    let terms: Vec<_> = terms
        .iter()
        .take(MAX_EQUATIONS)
        .zip(0..)
        .take_while(|((x, _), n)| **x == &first + n)
        .map(|((_, term), _)| term.clone())
        .collect();
    of_terms(writer, &first, &terms, &residues(&terms)).collect()
}

/// Likewise for terms from some index on, with their residues. The simplest comes first.
pub(crate) fn of_terms<'a>(
    writer: Writer<'a>,
    first: &'a BigInt,
    values: &'a [BigInt],
    residues: &'a [u64],
) -> impl Iterator<Item = Words> + 'a {
    let count = values.len().min(MAX_EQUATIONS);
    // The index of a term is the pass of the loop that computes it.
    let series = move |order: usize| Series { values, residues, offset: 1 - order as i32 };
    let pattern = |order: usize, degree: usize, addend, divisor| {
        let earlier = (1..=order).rev().map(|lag| (Source::Lag(lag), degree + 1));
        Pattern { sources: [(Source::One, addend)].into_iter().chain(earlier).collect(), divisor }
    };
    let fit = move |order: usize, pattern: Pattern| {
        let is_overdetermined = count >= order + pattern.unknowns() + SPARE_ROWS;
        let holds = is_overdetermined && series(order).reach(&pattern, order..count).0 == count - order;
        let mut relation = holds.then(|| series(order).solve(&pattern, order..count))??;
        Some(Recurrence {
            addend: relation.factors.remove(0),
            factors: relation.factors,
            divisor: relation.divisor,
        })
    };
    let may_hold = move |order: usize, degree: usize| {
        series(order).may_hold_a_part(&pattern(order, degree, MAX_DEGREE + 1, degree), order..count)
    };
    let orders = (1..=MAX_ORDER).take(if may_hold(MAX_ORDER, MAX_DEGREE) { MAX_ORDER } else { 0 });
    let kinds = (0..=MAX_DEGREE).flat_map(move |degree| orders.clone().map(move |order| (order, degree)));
    kinds.filter(move |&(order, degree)| may_hold(order, degree)).filter_map(move |(order, degree)| {
        let mut forms = [0, degree]
            .into_iter()
            .flat_map(|divisor| (0..=MAX_DEGREE + 1).map(move |addend| (addend, divisor)));
        let recurrence =
            forms.find_map(|(addend, divisor)| fit(order, pattern(order, degree, addend, divisor)))?;
        recurrence.write(writer, first, &values[..order])
    })
}

impl Recurrence {
    /// The stack holds the latest terms, and the oldest of them is the result.
    fn write(&self, writer: Writer, first: &BigInt, starts: &[BigInt]) -> Option<Words> {
        let pass = writer.leaf(Expr::Index(0))?;
        let polynomial = |coefficients: &[BigInt]| writer.polynomial_in(coefficients, &pass);
        // These two act on the top of the stack, and on the two top values.
        let multiply = |factor: Term| -> Option<Words> {
            if factor.1.is_none() && factor.0.is_one() {
                return Some(Vec::new());
            }
            Some([writer.sum([factor])?, vec![writer.operator(Op::Mul)?]].concat())
        };
        let accumulate =
            |coefficient: &BigInt| writer.operator(if coefficient.is_negative() { Op::Sub } else { Op::Add });
        let swap = || writer.shuffle(2, &[1, 0]);
        let (over, rot) = (|| writer.shuffle(2, &[0, 1, 0]), || writer.shuffle(3, &[1, 2, 0]));

        let order = self.factors.len();
        let mut body = Words::new();
        body.extend(match order {
            1 => None,
            2 => Some(swap()?),
            _ => Some(rot()?),
        });
        body.extend(multiply(polynomial(&self.factors[0])?)?);
        for (age, factor) in self.factors[1..].iter().rev().enumerate() {
            let (coefficient, factor) = polynomial(factor)?;
            if !coefficient.is_zero() {
                let (product, sum) = (multiply((coefficient.abs(), factor))?, accumulate(&coefficient)?);
                body.extend(match age {
                    0 => [vec![over()?], product, vec![sum]].concat(),
                    // b c t -> c t b -> c b t -> c b t+pb -> b c t+pb
                    _ => [vec![rot()?, swap()?, over()?], product, vec![sum, rot()?, swap()?]].concat(),
                });
            }
        }
        let (coefficient, factor) = polynomial(&self.addend)?;
        if !coefficient.is_zero() {
            body.extend(
                [writer.sum([(coefficient.abs(), factor)])?, vec![accumulate(&coefficient)?]].concat(),
            );
        }
        if self.divisor != [BigInt::one()] {
            body.extend(
                [writer.sum([polynomial(&self.divisor)?])?, vec![writer.operator(Op::Div)?]].concat(),
            );
        }
        let mut words: Words =
            starts.iter().map(|start| writer.number(start)).collect::<Option<Vec<_>>>()?.concat();
        words.extend(writer.sum([(BigInt::one(), Some(writer.leaf(Expr::Input(0))?)), (-first, None)])?);
        words.push(writer.find(1, [], Control::Repeat(Expr::Popped(0)))?);
        words.extend(body);
        words.push(writer.find(0, [], Control::Close)?);
        for _ in 1..order {
            words.push(writer.shuffle(1, &[])?);
        }
        Some(words)
    }
}
