//! Sums with solved coefficients: polynomials, weighted means, and a linear function plus one or two expressions.

use std::collections::hash_map::Entry;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::algebra::{PRIME, express_last, null_space, reciprocal, residue};
use super::bank::{Bank, Found};
use super::sample::{Sample, Values};
use super::writer::{Words, Writer};
use crate::hash::mix;
use crate::machine::{Expr, Op};

/// A fit must have this many rows more than unknowns.
pub(super) const SPARE_ROWS: usize = 2;
const MAX_DEGREE: usize = 8;
/// The entries that are tried in pairs, and the exact solutions that those may lead to.
const PAIRED: u32 = 1 << 16;
const MAX_SOLVED: usize = 200;

fn integer(sample: &Sample, values: &Values, row: usize) -> BigInt {
    sample.word.decode(sample.rows(values)[row]).into()
}

fn inputs(writer: Writer, sample: &Sample) -> Option<Vec<Words>> {
    (0..sample.inputs.len()).map(|number| writer.leaf(Expr::Input(number))).collect()
}

/// The polynomial in the inputs of the least degree that fits, over a whole divisor.
pub(super) fn polynomial(writer: Writer, sample: &Sample) -> Option<Words> {
    let (rows, count) = (sample.places.len(), sample.inputs.len());
    let mut monomials = vec![vec![0; count]];
    for degree in 0..=MAX_DEGREE {
        let row = |row| {
            let power =
                |(values, &exponent): (&Values, &usize)| integer(sample, values, row).pow(exponent as u32);
            let values = monomials.iter().map(|powers| sample.inputs.iter().zip(powers).map(power).product());
            values.chain([integer(sample, &sample.goal, row)]).collect()
        };
        if degree > 0 && monomials.len() + SPARE_ROWS > rows {
            break;
        }
        if let Some((coefficients, divisor)) = express_last((0..rows).map(row), monomials.len() + 1) {
            let terms: Vec<_> = coefficients.into_iter().zip(monomials).collect();
            return writer.scaled(
                Op::Div,
                writer.sum([writer.polynomial(&terms, &inputs(writer, sample)?)?])?,
                &divisor,
            );
        }
        for highest in monomials.clone().into_iter().filter(|powers| powers.iter().sum::<usize>() == degree) {
            // Raising no variable before the last one that is there makes each monomial once.
            for variable in highest.iter().rposition(|&exponent| exponent > 0).unwrap_or(0)..count {
                monomials.push(highest.clone());
                monomials.last_mut().expect("it was just pushed")[variable] += 1;
            }
        }
    }
    None
}

/// A weighted mean: a linear function of several inputs, divided and rounded down. Least squares
/// gives the weights roughly, and each plausible divisor then gives them as integers.
pub(super) fn weighted_mean(writer: Writer, sample: &Sample) -> Option<Words> {
    let (rows, count) = (sample.places.len(), sample.inputs.len());
    if count < 2 || count + 2 + SPARE_ROWS > rows {
        return None;
    }
    let one = sample.constant(1);
    let columns: Vec<_> = sample.inputs.iter().chain([&one, &sample.goal]).collect();
    let product = |a, b| (0..rows).map(|row| integer(sample, a, row) * integer(sample, b, row)).sum();
    let normal = columns[..=count].iter().map(|a| columns.iter().map(|b| product(a, b)).collect());
    let (slopes, scale) = express_last(normal, count + 2)?;
    let slopes: Vec<f64> =
        slopes[..count].iter().map(|slope| Some(slope.to_f64()? / scale.to_f64()?)).collect::<Option<_>>()?;
    let value = |values: &Values, row: usize| sample.word.decode(sample.rows(values)[row]);
    // Some odd divisor or other always comes close, so only small and round ones count.
    let divisors =
        (3..=20).chain([25, 32, 50, 60, 64, 100, 128, 256, 512, 1000, 1024, 10_000, 65_536, 1_000_000]);
    // Each weight may have to be rounded either way.
    let mut attempts = divisors.flat_map(|divisor| (0..1 << count).map(move |upwards| (divisor, upwards)));
    attempts.find_map(|(divisor, upwards): (i128, usize)| {
        let weight = |(number, slope): (usize, &f64)| {
            i128::from((slope * divisor as f64).floor() as i32) + (upwards >> number & 1) as i128
        };
        let weights: Vec<_> = slopes.iter().enumerate().map(weight).collect();
        let needed = |row| {
            divisor * value(&sample.goal, row)
                - weights
                    .iter()
                    .zip(&sample.inputs)
                    .map(|(weight, input)| weight * value(input, row))
                    .sum::<i128>()
        };
        let offset = [0, divisor / 2, divisor - 1]
            .into_iter()
            .find(|offset| (0..rows).all(|row| (0..divisor).contains(&(offset - needed(row)))))?;
        let common = weights.iter().fold(divisor, |common, weight| num_integer::gcd(common, *weight));
        let terms = weights
            .iter()
            .zip(inputs(writer, sample)?)
            .map(|(weight, input)| ((weight / common).into(), Some(input)));
        writer.scaled(
            Op::Div,
            writer.sum(terms.chain([((offset / common).into(), None)]))?,
            &(divisor / common).into(),
        )
    })
}

/// Finds entries a and b that make the goal with the inputs and a constant. Seen along the goal
/// and all linear functions, a and b then point the same way, which a hash table notices.
pub(super) struct Pairs {
    /// Linear forms modulo the prime that vanish on linear functions. The first two vanish on the goal too.
    forms: [Vec<u64>; 3],
    /// For each direction, the first entry that has it, and its third form on the same scale.
    directions: FxHashMap<u64, (u32, u64)>,
    solved: usize,
}

impl Pairs {
    pub fn new(sample: &Sample) -> Option<Self> {
        let rows = sample.places.len();
        if !sample.word.is_signed() || sample.inputs.len() + 3 + SPARE_ROWS > rows {
            return None;
        }
        let one = sample.constant(1);
        let columns = || [&one].into_iter().chain(&sample.inputs).chain([&sample.goal]);
        let vanishing = |count| {
            null_space(
                columns()
                    .take(count)
                    .map(|values| (0..rows).map(|row| integer(sample, values, row)).collect()),
                rows,
            )
        };
        let (on_all, on_linear) = (vanishing(usize::MAX), vanishing(sample.inputs.len() + 1));
        let forms = [(1, &on_all), (2, &on_all), (3, &on_linear)].map(|(seed, basis)| {
            let weighted = |row: usize| {
                (0..)
                    .zip(basis)
                    .map(move |(number, vector)| mix(seed, number) % PRIME * residue(&vector[row]) % PRIME)
            };
            (0..rows).map(|row| weighted(row).sum::<u64>() % PRIME).collect()
        });
        Some(Self { forms, directions: FxHashMap::default(), solved: 0 })
    }

    #[inline]
    pub fn observe(&mut self, bank: &Bank, found: Found, propose: &mut impl FnMut(Option<Words>)) {
        let Some(entry) = found.entry.filter(|&entry| entry < PAIRED && self.solved < MAX_SOLVED) else {
            return;
        };
        let mut sums = [0u128; 3];
        for (row, &bits) in bank.sample.rows(found.values).iter().enumerate() {
            let value = bits.cast_signed().rem_euclid(PRIME as i64).cast_unsigned();
            for (sum, form) in sums.iter_mut().zip(&self.forms) {
                *sum += u128::from(value * form[row]);
            }
        }
        let [first, second, third] = sums.map(|sum| (sum % u128::from(PRIME)) as u64);
        if second == 0 {
            return if third != 0 {
                propose(self.solve(bank, &[entry]))
            };
        }
        let scale = reciprocal(second);
        match self.directions.entry(first * scale % PRIME) {
            Entry::Vacant(direction) => _ = direction.insert((entry, third * scale % PRIME)),
            // With the same third form, one is just a linear function of the other.
            Entry::Occupied(direction) if direction.get().1 == third * scale % PRIME => {}
            Entry::Occupied(direction) => {
                let other = direction.get().0;
                propose(self.solve(bank, &[other, entry]));
            }
        }
    }

    fn solve(&mut self, bank: &Bank, entries: &[u32]) -> Option<Words> {
        self.solved += 1;
        let (sample, writer) = (&bank.sample, bank.writer);
        let mut columns = vec![(None, sample.constant(1))];
        columns.extend(inputs(writer, sample)?.into_iter().map(Some).zip(sample.inputs.iter().cloned()));
        for &entry in entries {
            let mut values = sample.constant(0);
            bank.values(entry, &mut values);
            columns.push((Some(bank.words(entry)), values));
        }
        let row = |row| {
            columns
                .iter()
                .map(|(_, values)| values)
                .chain([&sample.goal])
                .map(|values| integer(sample, values, row))
                .collect()
        };
        let (coefficients, divisor) = express_last((0..sample.places.len()).map(row), columns.len() + 1)?;
        writer.scaled(
            Op::Div,
            writer.sum(coefficients.into_iter().zip(columns.into_iter().map(|(words, _)| words)).rev())?,
            &divisor,
        )
    }
}
