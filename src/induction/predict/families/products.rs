//! Sequences whose generating functions are products: they count partitions, coins or divisors.

use num_bigint::BigInt;
use num_traits::{One, ToPrimitive, Zero};

use super::FAMILY;
use crate::induction::predict::mixture::{Mixture, Proposal};
use crate::induction::relation::{Fitter, MAX_PERIOD, Member, count_bits, forms, integer_bits};
use crate::machine::{Expr, Op};
use crate::search::algebra::PRIME;
use crate::search::relation::{Series, residues};
use crate::search::{Limits, Words};

/// The most factors `1 - x^k` that are tried on any sequence, and the most that are read off one.
const MAX_DIFFERENCES: usize = 5;
const MAX_FACTORS: u64 = 16;
/// Their degrees add up to no more than this, and no more terms are transformed.
const MAX_DEGREE: usize = 40;
/// The bits that pick one of the families here.
const KIND: f64 = FAMILY + 3.0;

pub(super) fn solve(mixture: &mut Mixture, fitter: &Fitter, limits: &Limits) {
    differences(mixture, fitter, fitter.series.residues, &mut Vec::new());
    let zeros = fitter.series.values.iter().take_while(|value| value.is_zero()).count();
    let terms = &fitter.series.values[zeros..fitter.series.values.len().min(zeros + MAX_DEGREE)];
    let Some(lead) = terms.first().filter(|_| terms.len() > 2 && !limits.are_reached()) else { return };
    if terms.iter().all(|term| (term % lead).is_zero()) {
        let exponents = euler_exponents(&terms.iter().map(|term| term / lead).collect::<Vec<_>>());
        let bits = KIND + mixture.price_of_starts(zeros + 1);
        let members =
            [finite_product(fitter, &exponents, zeros, lead), endless_product(fitter, &exponents, zeros)];
        for (words, own) in members.into_iter().flatten() {
            mixture.propose(Proposal {
                words,
                offset: fitter.series.offset,
                bits: bits + own,
                has_starts: true,
            });
        }
    }
    for skipped in 0..=1 {
        if let Some((words, bits)) = divisor_sum(fitter, skipped) {
            mixture.propose(Proposal {
                words,
                offset: fitter.series.offset,
                bits: KIND + 1.0 + bits,
                has_starts: false,
            });
        }
    }
}

/// Takes differences at some strides, until the last terms that are left are zero.
fn differences(mixture: &mut Mixture, fitter: &Fitter, left: &[u64], strides: &mut Vec<usize>) {
    let gaps = strides.iter().scan(0, |last, &stride| Some(stride - std::mem::replace(last, stride) + 1));
    let bits = KIND + count_bits(strides.len().max(1)) + gaps.map(count_bits).sum::<f64>() - 1.0;
    let first = left.iter().rposition(|&value| value != 0).map_or(0, |last| last + 1);
    if first + 2 <= left.len()
        && !strides.is_empty()
        && bits + mixture.price_of_starts(first) <= mixture.horizon()
    {
        let words =
            recurrence(fitter, &expand(strides.iter().copied())).and_then(|terms| fitter.writer.sum(terms));
        words.into_iter().for_each(|words| {
            mixture.propose(Proposal { words, offset: fitter.series.offset, bits, has_starts: false })
        });
        return;
    }
    let room = left.len().min(MAX_DEGREE).saturating_sub(strides.iter().sum());
    for stride in (strides.last().map_or(1, |&last| last)..room)
        .filter(|_| bits < mixture.horizon())
        .collect::<Vec<_>>()
    {
        if strides.len() < MAX_DIFFERENCES {
            let earlier = std::iter::repeat_n(&0, stride).chain(left);
            let next: Vec<_> =
                left.iter().zip(earlier).map(|(value, earlier)| (value + PRIME - earlier) % PRIME).collect();
            strides.push(stride);
            differences(mixture, fitter, &next, strides);
            strides.pop();
        }
    }
}

/// The coefficients of the product of `1 - x^k` over some k.
fn expand(strides: impl Iterator<Item = usize>) -> Vec<BigInt> {
    strides.fold(vec![BigInt::one()], |product, stride| {
        let mut next = product.clone();
        next.resize(product.len() + stride, BigInt::ZERO);
        next[stride..].iter_mut().zip(&product).for_each(|(next, own)| *next -= own);
        next
    })
}

/// The terms of the recurrence that a denominator stands for.
fn recurrence(fitter: &Fitter, denominator: &[BigInt]) -> Option<Vec<(BigInt, Option<Words>)>> {
    let used = denominator.iter().enumerate().skip(1).filter(|(_, coefficient)| !coefficient.is_zero());
    used.map(|(lag, coefficient)| Some((-coefficient, Some(fitter.earlier(lag)?)))).collect()
}

/// The e(k), from k = 1, for which a series that starts with 1 is the product of `(1 - x^k)^-e(k)`.
fn euler_exponents(terms: &[BigInt]) -> Vec<BigInt> {
    let mut sums: Vec<BigInt> = Vec::new();
    for n in 1..terms.len() {
        let known: BigInt = sums.iter().zip(terms[1..n].iter().rev()).map(|(sum, term)| sum * term).sum();
        sums.push(&terms[n] * n - known);
    }
    summands(&sums).into_iter().zip(1u32..).map(|(summand, k)| summand / k).collect()
}

/// The f(d), from d = 1, whose sums over the divisors d of n are the given ones.
fn summands(sums: &[BigInt]) -> Vec<BigInt> {
    let mut summands = sums.to_vec();
    for divisor in 1..=sums.len() {
        let own = summands[divisor - 1].clone();
        summands.iter_mut().skip(2 * divisor - 1).step_by(divisor).for_each(|multiple| *multiple -= &own);
    }
    summands
}

/// A quotient of a few factors. Parts of the numerator that lie beyond the given terms are added where they fall.
fn finite_product(
    fitter: &Fitter,
    exponents: &[BigInt],
    zeros: usize,
    lead: &BigInt,
) -> Option<(Words, f64)> {
    let exponents: Vec<i32> = exponents.iter().map(ToPrimitive::to_i32).collect::<Option<_>>()?;
    if exponents.iter().map(|exponent| u64::from(exponent.unsigned_abs())).sum::<u64>() > MAX_FACTORS {
        return None;
    }
    let factors = |sign: i32| {
        (1..)
            .zip(&exponents)
            .flat_map(move |(k, exponent)| std::iter::repeat_n(k, (sign * exponent).max(0) as usize))
    };
    let (writer, mut terms) = (fitter.writer, recurrence(fitter, &expand(factors(1)))?);
    for (place, coefficient) in (zeros..).zip(expand(factors(-1))).skip(fitter.series.values.len() - zeros) {
        let index = writer.number(&(BigInt::from(place) + fitter.series.offset))?;
        terms.push((coefficient * lead, Some(writer.binary(Op::Eq, fitter.index.clone(), index)?)));
    }
    let (mut bits, mut last) = (0.0, 0usize);
    for (k, &exponent) in (1usize..).zip(&exponents).filter(|(_, exponent)| **exponent != 0) {
        // The gaps are a few long, as a rule. One more bit says whether there is another factor.
        bits += count_bits((k - last).div_ceil(2)) + 1.0 + integer_bits(&exponent.into())
            - if exponent == 1 { 2.0 } else { 0.0 }
            + 0.5;
        last = k;
    }
    Some((writer.sum(terms)?, bits + 1.0))
}

/// `n a(n)` is the sum over i of `a(n - i)` times the sum of `d e(d)` over the divisors d of i.
fn endless_product(fitter: &Fitter, exponents: &[BigInt], zeros: usize) -> Option<(Words, f64)> {
    let writer = fitter.writer;
    let (pass, outer) = (writer.leaf(Expr::Index(0))?, writer.leaf(Expr::Index(1))?);
    let Member { words: exponent, bits, .. } = formula_of_pass(fitter, exponents)?;
    let inner = over_divisors(fitter, pass.clone(), outer, writer.binary(Op::Mul, pass.clone(), exponent)?)?;
    let degree = writer.sum([
        (1.into(), Some(fitter.index.clone())),
        (-(BigInt::from(zeros) + fitter.series.offset), None),
    ])?;
    let product = [inner, writer.input_at(pass)?, vec![writer.operator(Op::Mul)?]].concat();
    Some((writer.binary(Op::Div, writer.total(degree.clone(), product)?, degree)?, bits))
}

/// The sum of a simple function over the divisors of the index, counted from 1 after so many terms.
fn divisor_sum(fitter: &Fitter, skipped: usize) -> Option<(Words, f64)> {
    let writer = fitter.writer;
    let Member { words, bits, .. } =
        formula_of_pass(fitter, &summands(fitter.series.values.get(skipped..)?))?;
    let index = writer.sum([
        (1.into(), Some(fitter.index.clone())),
        (BigInt::from(1 - skipped as i64) - fitter.series.offset, None),
    ])?;
    Some((over_divisors(fitter, index.clone(), index, words)?, bits))
}

/// The sum of `term` over the passes that divide a number, which is written `count` outside the loop and `number` in it.
fn over_divisors(fitter: &Fitter, count: Words, number: Words, term: Words) -> Option<Words> {
    let writer = fitter.writer;
    let remainder = [number, writer.leaf(Expr::Index(0))?, vec![writer.operator(Op::Mod)?]].concat();
    writer.total(count, writer.select(remainder, writer.word(0)?, term)?)
}

/// Polynomials in the pass of a loop, one for each residue class, that give all of some values.
fn formula_of_pass(fitter: &Fitter, values: &[BigInt]) -> Option<Member> {
    let series = Series { values, residues: &residues(values), offset: 1 };
    let fitter = Fitter { series, writer: fitter.writer, index: fitter.writer.leaf(Expr::Index(0))? };
    let (forms, periods) = (forms::polynomials(6, 0.0), 1..=MAX_PERIOD.min(values.len() / 2));
    periods
        .filter_map(|period| fitter.interleave_all(&forms, period))
        .min_by(|a, b| a.bits.total_cmp(&b.bits))
}
