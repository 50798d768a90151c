//! Fitting forms of linear relation to a sequence, and pricing and writing what fits.
//!
//! A relation is described by its form and its constants, each constant in an Elias gamma code.

pub(super) mod forms;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use self::forms::Form;
use crate::machine::{Expr, Op};
use crate::search::relation::{Relation, Series, Source};
use crate::search::{Term, Words, Writer};

/// The most sequences that are interleaved.
pub(super) const MAX_PERIOD: usize = 12;

/// A series, and the means to write programs for it.
#[derive(Clone)]
pub(super) struct Fitter<'a> {
    pub series: Series<'a>,
    pub writer: Writer<'a>,
    /// How a program gets the index.
    pub index: Words,
}

/// A program for the terms of a series from some place on, and the bits that describe it.
pub(super) struct Member {
    pub words: Words,
    pub first: usize,
    pub bits: f64,
}

impl Fitter<'_> {
    /// Solves a form on as many of the latest indices as it can that leave `class` modulo `period`.
    /// That is worth doing only if `is_affordable` for its bits and the place from which it holds.
    pub fn fit(
        &self,
        form: &Form,
        (period, class): (usize, usize),
        is_affordable: &dyn Fn(f64, usize) -> bool,
    ) -> Option<Member> {
        let (series, least) = (self.series, form.bits + form.pattern.unknowns() as f64);
        let in_class = |&place: &usize| series.index(place).rem_euclid(period as i64) == class as i64;
        let places = || (0..series.values.len()).rev().filter(in_class);
        let (holding, confirming) = is_affordable(least, 0).then(|| series.reach(&form.pattern, places()))?;
        let first = places().nth(holding).map_or(0, |exception| exception + 1);
        let is_promising = confirming > 0 && is_affordable(least, first);
        let relation = is_promising.then(|| series.solve(&form.pattern, places().take(holding)))??;
        let (leading, lower) = relation.divisor.split_last()?;
        let scale = if leading.is_one() { 0.5 } else { 1.0 + integer_bits(leading) };
        let bits =
            form.bits + relation.factors.iter().flatten().chain(lower).map(integer_bits).sum::<f64>() + scale;
        is_affordable(bits, first)
            .then(|| Some(Member { words: self.write(form, &relation)?, first, bits }))?
    }

    /// Fits each residue class of the index by itself, with the form that is cheapest once the terms
    /// before it holds are paid for at `price`.
    pub fn interleave(
        &self,
        forms: &[Form],
        period: usize,
        price: &dyn Fn(usize) -> f64,
        horizon: f64,
    ) -> Option<Member> {
        let writer = self.writer;
        let mut whole: Option<Member> = None;
        for residue in (0..period).rev() {
            let (first, bits) =
                whole.as_ref().map_or((0, 2.0 + count_bits(period)), |whole| (whole.first, whole.bits));
            let mut best: Option<(f64, Member)> = None;
            for form in forms {
                let total = |own: f64, from: usize| bits + own + price(first.max(from));
                let limit = best.as_ref().map_or(horizon, |(total, _)| *total);
                let member = self.fit(form, (period, residue), &|own, from| total(own, from) < limit);
                best = member.map(|member| (total(member.bits, member.first), member)).or(best);
            }
            let (_, own) = best?;
            let words = match whole {
                Some(rest) if rest.words != own.words => {
                    let class = writer.scaled(Op::Mod, self.index.clone(), &period.into())?;
                    writer.select(
                        writer.binary(Op::Eq, class, writer.word(residue as u64)?)?,
                        own.words,
                        rest.words,
                    )?
                }
                _ => own.words,
            };
            whole = Some(Member { words, first: first.max(own.first), bits: bits + own.bits });
        }
        whole
    }

    /// Fits all terms with one of some forms for each class.
    pub fn interleave_all(&self, forms: &[Form], period: usize) -> Option<Member> {
        self.interleave(forms, period, &|first| if first == 0 { 0.0 } else { f64::INFINITY }, f64::MAX)
    }

    /// The words for a term that lies so far back.
    pub fn earlier(&self, lag: usize) -> Option<Words> {
        self.writer.leaf(Expr::Input(lag)).or_else(|| self.writer.input_at(self.writer.word(lag as u64)?))
    }

    fn write(&self, form: &Form, relation: &Relation) -> Option<Words> {
        let (writer, mut terms) = (self.writer, Vec::<Term>::new());
        for (&(source, _), coefficients) in form.pattern.sources.iter().zip(&relation.factors) {
            let (coefficient, factor) = writer.polynomial_in(coefficients, &self.index)?;
            let product = match factor {
                _ if coefficient.is_zero() => None,
                factor if source == Source::One => factor,
                None => Some(self.words(source)?),
                Some(factor) => Some([factor, self.words(source)?, vec![writer.operator(Op::Mul)?]].concat()),
            };
            terms.push((coefficient, product));
        }
        // The addend is solved for first, and people write it last.
        terms.rotate_left(1);
        let (mut scale, factor) = writer.polynomial_in(&relation.divisor, &self.index)?;
        if scale.is_negative() {
            scale = -scale;
            terms.iter_mut().for_each(|(coefficient, _)| *coefficient = -&*coefficient);
        }
        match factor {
            None => writer.scaled(Op::Div, writer.sum(terms)?, &scale),
            factor => writer.binary(Op::Div, writer.sum(terms)?, writer.sum([(scale, factor)])?),
        }
    }

    fn words(&self, source: Source) -> Option<Words> {
        let (writer, index) = (self.writer, self.index.clone());
        match source {
            Source::One => writer.word(1),
            Source::Lag(lag) => self.earlier(lag),
            Source::Quotient(base) => writer.scaled(Op::Div, index, &base.into()),
            Source::Remainder(base) => writer.scaled(Op::Mod, index, &base.into()),
            Source::Part { base, shift } => {
                let part = writer.sum([
                    (1.into(), writer.scaled(Op::Div, index.clone(), &base.into())),
                    (shift.into(), None),
                ])?;
                writer.input_at([index, part, vec![writer.operator(Op::Sub)?]].concat())
            }
        }
    }
}

/// The bits of a number from 1 up, in a code whose lengths need not be whole.
pub(super) fn count_bits(count: usize) -> f64 {
    (count as f64 * (count + 1) as f64).log2()
}

/// The length of the Elias gamma code of an integer, numbered as literals are but with 1 before -1.
pub(super) fn integer_bits(value: &BigInt) -> f64 {
    let number = value.abs() * 2u8 + u8::from(!value.is_positive());
    (2 * number.bits() - 1) as f64
}
