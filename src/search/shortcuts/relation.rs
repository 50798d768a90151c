//! Linear relations between the terms of a sequence, with polynomials in the index for coefficients.

use num_bigint::BigInt;

use super::algebra::{Echelon, PRIME, express_last, residue};

/// What a coefficient multiplies, besides a power of the index.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Source {
    One,
    /// `a(n - lag)`, which is 0 before the first term.
    Lag(usize),
    /// `a(n / base + shift)`.
    Part {
        base: i64,
        shift: i64,
    },
    /// `n / base`, and `n % base`.
    Quotient(i64),
    Remainder(i64),
}

/// `d(n) * a(n)` is a sum of sources, each times a polynomial in n.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    /// Each with the number of its polynomial's coefficients.
    pub sources: Vec<(Source, usize)>,
    /// The degree of d.
    pub divisor: usize,
}

impl Pattern {
    pub fn unknowns(&self) -> usize {
        self.sources.iter().map(|(_, count)| count).sum::<usize>() + self.divisor
    }
}

/// The polynomials of a pattern, each with its lowest coefficient first.
pub(crate) struct Relation {
    pub factors: Vec<Vec<BigInt>>,
    pub divisor: Vec<BigInt>,
}

/// Numbers with consecutive indices.
#[derive(Clone, Copy)]
pub(crate) struct Series<'a> {
    pub values: &'a [BigInt],
    /// What [`residues`] gives for them.
    pub residues: &'a [u64],
    pub offset: i32,
}

pub(crate) fn residues(values: &[BigInt]) -> Vec<u64> {
    values.iter().map(residue).collect()
}

/// What a source comes to at some place.
enum Value {
    Number(i64),
    Term(usize),
}

impl Series<'_> {
    pub fn index(&self, place: usize) -> i64 {
        place as i64 + i64::from(self.offset)
    }

    /// For how many of some places, in their order, a pattern seems to hold, and how many of those
    /// confirm it. The others could have been fitted whatever their terms are.
    pub fn reach(&self, pattern: &Pattern, places: impl Iterator<Item = usize>) -> (usize, usize) {
        let (mut echelon, mut holding, mut confirming) = (Echelon::default(), 0, 0);
        for row in places.map_while(|place| self.residue_row(pattern, place)) {
            match echelon.add(row) {
                Some(column) if column == pattern.unknowns() => break,
                pivot => (holding, confirming) = (holding + 1, confirming + usize::from(pivot.is_none())),
            }
        }
        (holding, confirming)
    }

    /// Whether some pattern that is a part of this one may hold on all the places.
    pub fn may_hold_a_part(&self, pattern: &Pattern, places: impl Iterator<Item = usize>) -> bool {
        let (mut echelon, rows) =
            (Echelon::default(), places.filter_map(|place| self.residue_row(pattern, place)));
        rows.filter_map(|row| echelon.add(row)).nth(pattern.unknowns()).is_none()
    }

    pub fn solve(&self, pattern: &Pattern, places: impl Iterator<Item = usize>) -> Option<Relation> {
        let rows =
            places.filter_map(|place| self.row(pattern, place, BigInt::from, self.values, |a, b| a * b));
        let (coefficients, leading) = express_last(rows, pattern.unknowns() + 1)?;
        let mut coefficients = coefficients.into_iter();
        Some(Relation {
            factors: pattern
                .sources
                .iter()
                .map(|&(_, count)| coefficients.by_ref().take(count).collect())
                .collect(),
            divisor: coefficients.map(|coefficient| -coefficient).chain([leading]).collect(),
        })
    }

    fn residue_row(&self, pattern: &Pattern, place: usize) -> Option<Vec<u64>> {
        let number = |number: i64| number.rem_euclid(PRIME as i64).cast_unsigned();
        self.row(pattern, place, number, self.residues, |a, b| a * b % PRIME)
    }

    /// The value of each column, the term times the highest power last. It has none if it would need a later term.
    fn row<V: Clone>(
        &self,
        pattern: &Pattern,
        place: usize,
        number: impl Fn(i64) -> V,
        terms: &[V],
        times: impl Fn(&V, &V) -> V,
    ) -> Option<Vec<V>> {
        let (index, mut row) = (number(self.index(place)), Vec::with_capacity(pattern.unknowns() + 1));
        let values = pattern.sources.iter().map(|&(source, count)| (self.value(source, place), count));
        for (value, count) in values.chain([(Some(Value::Term(place)), pattern.divisor + 1)]) {
            let value = match value? {
                Value::Number(value) => number(value),
                Value::Term(place) => terms[place].clone(),
            };
            row.extend(std::iter::successors(Some(value), |value| Some(times(value, &index))).take(count));
        }
        Some(row)
    }

    fn value(&self, source: Source, place: usize) -> Option<Value> {
        let index = self.index(place);
        let earlier = match source {
            Source::One => return Some(Value::Number(1)),
            Source::Quotient(base) => return Some(Value::Number(index.div_euclid(base))),
            Source::Remainder(base) => return Some(Value::Number(index.rem_euclid(base))),
            Source::Lag(lag) => place as i64 - lag as i64,
            Source::Part { base, shift } => index.div_euclid(base) + shift - i64::from(self.offset),
        };
        (earlier < place as i64).then(|| usize::try_from(earlier).map_or(Value::Number(0), Value::Term))
    }
}
