//! Loops with solved coefficients, for a table that holds consecutive terms of a sequence:
//! `d(i) * a[i] = p1(i) * a[i - 1] + ... + q(i)`, for small polynomials d, p and q.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use super::algebra::express_last;
use super::linear::SPARE_ROWS;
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
    let mut programs = Vec::new();
    for order in 1..=MAX_ORDER {
        for degree in 0..=MAX_DEGREE {
            // The divisor's degree, and the number of the addend's coefficients.
            let forms = [0, degree]
                .into_iter()
                .flat_map(|lower| (0..=MAX_DEGREE + 1).map(move |addend| (lower, addend)));
            let fitting = forms
                .filter_map(|(lower, addend)| fit(&terms, order, [degree + 1, addend, lower + 1]))
                .next();
            programs.extend(fitting.and_then(|recurrence| recurrence.write(writer, &first, &terms[..order])));
        }
    }
    programs
}

/// `counts` has the number of coefficients of each factor, of the addend and of the divisor.
fn fit(terms: &[BigInt], order: usize, [factor, addend, divisor]: [usize; 3]) -> Option<Recurrence> {
    let columns = order * factor + addend + divisor;
    if terms.len() + 1 < order + columns + SPARE_ROWS {
        return None;
    }
    let equation = |(window, pass): (&[BigInt], u32)| {
        let powers = move |value: BigInt, count: usize| {
            (0..count as u32).map(move |exponent| &value * pass.pow(exponent))
        };
        let earlier = window[..order].iter().flat_map(|term| powers(term.clone(), factor));
        powers(BigInt::one(), addend).chain(earlier).chain(powers(window[order].clone(), divisor)).collect()
    };
    let (mut coefficients, leading) = express_last(terms.windows(order + 1).zip(1..).map(equation), columns)?;
    let lower = coefficients.split_off(columns - divisor);
    let factors = coefficients.split_off(addend).chunks(factor).map(<[_]>::to_vec).collect();
    Some(Recurrence {
        factors,
        addend: coefficients,
        divisor: lower.into_iter().map(|coefficient| -coefficient).chain([leading]).collect(),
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
