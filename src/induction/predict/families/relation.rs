//! Fitting a form of linear relation to as many of the latest terms as it holds for.

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use super::forms::{Form, Source};
use super::{Member, integer_bits};
use crate::machine::{Expr, Op};
use crate::search::algebra::{Echelon, PRIME, express_last, residue};
use crate::search::{Term, Words, Writer};

/// Numbers with consecutive indices.
pub(super) struct Series<'a> {
    pub writer: Writer<'a>,
    pub values: &'a [BigInt],
    pub residues: Vec<u64>,
    pub offset: i32,
    /// How a program gets the index.
    pub index: Words,
}

/// What a source comes to at some place.
enum Value {
    Number(i64),
    Term(usize),
}

impl<'a> Series<'a> {
    pub fn new(writer: Writer<'a>, values: &'a [BigInt], offset: i32, index: Words) -> Self {
        Self { writer, values, residues: values.iter().map(residue).collect(), offset, index }
    }

    /// Solves a form on the indices that leave `class` modulo `period`. It is worth solving exactly
    /// only if `is_affordable` for its bits and the place from which it holds.
    pub fn fit(
        &self,
        form: &Form,
        (period, class): (usize, usize),
        is_affordable: &dyn Fn(f64, usize) -> bool,
    ) -> Option<Member> {
        let least = form.bits + form.unknowns() as f64;
        if !is_affordable(least, 0) {
            return None;
        }
        let in_class = |&place: &usize| self.index_of(place).rem_euclid(period as i64) == class as i64;
        let places = || (0..self.values.len()).rev().filter(in_class);
        let mut echelon = Echelon::default();
        let residues = |place| {
            let number = |number: i64| number.rem_euclid(PRIME as i64).cast_unsigned();
            self.row(form, place, number, &self.residues, |a, b| a * b % PRIME)
        };
        let (mut holding, mut spare) = (0, 0);
        for row in places().map_while(residues) {
            // A row that adds to the rank could have been fitted whatever its term is.
            match echelon.add(row) {
                Some(column) if column == form.unknowns() => break,
                pivot => (holding, spare) = (holding + 1, spare + usize::from(pivot.is_none())),
            }
        }
        let first = places().nth(holding).map_or(0, |exception| exception + 1);
        if spare == 0 || !is_affordable(least, first) {
            return None;
        }
        let rows = places()
            .take(holding)
            .filter_map(|place| self.row(form, place, BigInt::from, self.values, |a, b| a * b));
        let (mut coefficients, leading) = express_last(rows, form.unknowns() + 1)?;
        let scale = if leading.is_one() { 0.5 } else { 1.0 + integer_bits(&leading) };
        let bits = form.bits + coefficients.iter().map(integer_bits).sum::<f64>() + scale;
        let lower = coefficients.split_off(form.unknowns() - form.divisor);
        let divisor: Vec<_> = lower.into_iter().map(|coefficient| -coefficient).chain([leading]).collect();
        is_affordable(bits, first)
            .then(|| Some(Member { words: self.write(form, &coefficients, &divisor)?, first, bits }))?
    }

    /// The words for a term that lies so far back.
    pub fn earlier(&self, lag: usize) -> Option<Words> {
        self.writer.leaf(Expr::Input(lag)).or_else(|| self.writer.input_at(self.writer.word(lag as u64)?))
    }

    fn index_of(&self, place: usize) -> i64 {
        place as i64 + i64::from(self.offset)
    }

    /// The value of each column, the term times the highest power last. It has none if it would need a later term.
    fn row<V: Clone>(
        &self,
        form: &Form,
        place: usize,
        number: impl Fn(i64) -> V,
        terms: &[V],
        times: impl Fn(&V, &V) -> V,
    ) -> Option<Vec<V>> {
        let (index, mut row) = (number(self.index_of(place)), Vec::with_capacity(form.unknowns() + 1));
        let values = form.sources.iter().map(|&(source, count)| (self.value(source, place), count));
        for (value, count) in values.chain([(Some(Value::Term(place)), form.divisor + 1)]) {
            let value = match value? {
                Value::Number(value) => number(value),
                Value::Term(place) => terms[place].clone(),
            };
            row.extend(std::iter::successors(Some(value), |value| Some(times(value, &index))).take(count));
        }
        Some(row)
    }

    fn value(&self, source: Source, place: usize) -> Option<Value> {
        let index = self.index_of(place);
        let earlier = match source {
            Source::One => return Some(Value::Number(1)),
            Source::Quotient(base) => return Some(Value::Number(index.div_euclid(base))),
            Source::Remainder(base) => return Some(Value::Number(index.rem_euclid(base))),
            Source::Lag(lag) => place as i64 - lag as i64,
            Source::Part { base, shift } => index.div_euclid(base) + shift - i64::from(self.offset),
        };
        (earlier < place as i64).then(|| usize::try_from(earlier).map_or(Value::Number(0), Value::Term))
    }

    fn write(&self, form: &Form, mut coefficients: &[BigInt], divisor: &[BigInt]) -> Option<Words> {
        let (writer, mut terms) = (self.writer, Vec::<Term>::new());
        for &(source, count) in &form.sources {
            let (coefficient, factor) =
                writer.polynomial_in(coefficients.split_off(..count)?, &self.index)?;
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
        let (mut scale, factor) = writer.polynomial_in(divisor, &self.index)?;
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
        Some(match source {
            Source::One => writer.word(1)?,
            Source::Lag(lag) => self.earlier(lag)?,
            Source::Quotient(base) => writer.scaled(Op::Div, index, &base.into())?,
            Source::Remainder(base) => writer.scaled(Op::Mod, index, &base.into())?,
            Source::Part { base, shift } => {
                let part = writer.sum([
                    (1.into(), writer.scaled(Op::Div, index.clone(), &base.into())),
                    (shift.into(), None),
                ])?;
                writer.input_at([index, part, vec![writer.operator(Op::Sub)?]].concat())?
            }
        })
    }
}
