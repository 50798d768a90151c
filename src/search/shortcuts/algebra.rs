//! Exact linear algebra on small integer matrices.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

/// A basis of the integer vectors that every row annihilates. Vector k ends, in a positive entry,
/// at the k-th column that depends on those before it.
pub(crate) fn null_space(rows: impl IntoIterator<Item = Vec<BigInt>>, columns: usize) -> Vec<Vec<BigInt>> {
    let mut basis: Vec<Vec<BigInt>> =
        (0..columns).map(|own| (0..columns).map(|column| (column == own).into()).collect()).collect();
    for row in rows {
        let mut products: Vec<BigInt> =
            basis.iter().map(|vector| vector.iter().zip(&row).map(|(a, b)| a * b).sum()).collect();
        let Some(first) = products.iter().position(|product| !product.is_zero()) else { continue };
        let (pivot, scale) = (basis.remove(first), products.remove(first));
        for (vector, product) in basis.iter_mut().zip(products).filter(|(_, product)| !product.is_zero()) {
            for (entry, pivot) in vector.iter_mut().zip(&pivot) {
                *entry = &*entry * &scale - pivot * &product;
            }
            let common =
                vector.iter().fold(BigInt::zero(), |common, entry| common.gcd(entry)) * scale.signum();
            vector.iter_mut().for_each(|entry| *entry /= &common);
        }
        if basis.is_empty() {
            break;
        }
    }
    basis
}

/// Integers with `d * last = Σ c_k * column_k` on every row and `d > 0`, as the c_k and d. It uses
/// no column that depends on earlier ones.
pub(crate) fn express_last(
    rows: impl IntoIterator<Item = Vec<BigInt>>,
    columns: usize,
) -> Option<(Vec<BigInt>, BigInt)> {
    let rows: Vec<_> = rows.into_iter().collect();
    // The columns are dependent as residues if they are as integers.
    let mut echelon = Echelon::default();
    if rows.iter().filter_map(|row| echelon.add(row.iter().map(residue).collect())).nth(columns - 1).is_some()
    {
        return None;
    }
    let mut relation = null_space(rows, columns).pop()?;
    let divisor = relation.pop().filter(|last| !last.is_zero())?;
    Some((relation.into_iter().map(|coefficient| -coefficient).collect(), divisor))
}

/// Arithmetic modulo this prime stands in for the rationals where a quick test must come first.
pub(crate) const PRIME: u64 = (1 << 31) - 1;

pub(crate) fn residue(value: &BigInt) -> u64 {
    let of_magnitude =
        value.iter_u32_digits().rev().fold(0, |high, low| (high << 32 | u64::from(low)) % PRIME);
    if value.is_negative() { (PRIME - of_magnitude) % PRIME } else { of_magnitude }
}

pub(crate) fn reciprocal(value: u64) -> u64 {
    (0..31).rev().fold(1, |power, bit| {
        let square = power * power % PRIME;
        if (PRIME - 2) >> bit & 1 == 1 { square * value % PRIME } else { square }
    })
}

/// Rows of residues, reduced as they come.
#[derive(Default)]
pub(crate) struct Echelon(Vec<(usize, Vec<u64>)>);

impl Echelon {
    /// Returns the first column in which the row adds to the earlier ones, if it does.
    pub fn add(&mut self, mut row: Vec<u64>) -> Option<usize> {
        for (column, pivot) in &self.0 {
            let factor = PRIME - row[*column];
            for (entry, own) in row.iter_mut().zip(pivot).filter(|_| factor != PRIME) {
                *entry = (*entry * pivot[*column] + own * factor) % PRIME;
            }
        }
        let column = row.iter().position(|&entry| entry != 0)?;
        self.0.push((column, row));
        Some(column)
    }
}
