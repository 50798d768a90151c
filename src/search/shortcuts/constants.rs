//! Solving for the constants that turn one expression into the goal, instead of enumerating them.

use num_bigint::BigInt;
use num_integer::Integer;

use super::bank::{Bank, Found};
use super::writer::Words;
use crate::machine::Op;

/// Values up to this size multiply without overflow in 128 bits, with room to spare.
const MODERATE: u128 = 1 << 56;

pub(super) struct Constants {
    goal: Vec<i128>,
    /// Rows with the lowest, the highest and a middling goal. They refute nearly every expression.
    telling: [usize; 3],
}

impl Constants {
    pub fn new(bank: &Bank) -> Self {
        let goal: Vec<_> =
            bank.sample.rows(&bank.sample.goal).iter().map(|&bits| bank.sample.word.decode(bits)).collect();
        let mut rows: Vec<_> = (0..goal.len()).collect();
        rows.sort_by_key(|&row| goal[row]);
        Self { telling: [rows[0], rows[rows.len() - 1], rows[rows.len() / 2]], goal }
    }

    /// Proposes each form that fits the expression.
    #[inline]
    pub fn observe(&self, bank: &Bank, found: Found, propose: &mut impl FnMut(Option<Words>)) {
        let (word, writer) = (bank.sample.word, bank.writer);
        let (values, goal) = (bank.sample.rows(found.values), bank.sample.rows(&bank.sample.goal));
        let [low, high, _] = self.telling;
        if values[low] == values[high] {
            return;
        }
        let words = || bank.spell(found.recipe);
        let value = |row: usize| word.decode(values[row]);
        if let Some((slope, divisor, offset)) = self.line(value) {
            let (slope, divisor, offset) = (BigInt::from(slope), BigInt::from(divisor), BigInt::from(offset));
            let line = |offset| {
                writer.scaled(
                    Op::Div,
                    writer.sum([(slope.clone(), Some(words())), (offset, None)])?,
                    &divisor,
                )
            };
            // The offset is cheaper either inside the division or, as far as it divides, outside.
            let (whole, part) = offset.div_mod_floor(&divisor);
            propose(line(offset));
            propose(line(part).and_then(|line| writer.sum([(1.into(), Some(line)), (whole, None)])));
        }
        if let Some((offset, modulus, base)) = self.cycle(value) {
            let sum = |words, constant: i128| writer.sum([(1.into(), Some(words)), (constant.into(), None)]);
            propose(sum(words(), offset).and_then(|shifted| {
                sum(writer.binary(Op::Mod, shifted, writer.number(&modulus.into())?)?, base)
            }));
        }
        let fits = |op, constant| {
            [high, low]
                .into_iter()
                .chain(0..goal.len())
                .all(|row| word.apply(op, values[row], constant) == goal[row])
        };
        let mut attempt = |op, constant: &dyn Fn() -> u64, plausible: bool| {
            if plausible && fits(op, constant()) {
                propose(writer.word(constant()).and_then(|constant| writer.binary(op, words(), constant)));
            }
        };
        attempt(Op::Xor, &|| values[low] ^ goal[low], true);
        attempt(Op::And, &|| goal.iter().fold(0, |any, bits| any | bits), goal[high] & !values[high] == 0);
        attempt(
            Op::Or,
            &|| goal.iter().fold(word.mask(), |all, bits| all & bits),
            values[high] & !goal[high] == 0,
        );
        if !word.is_signed() {
            attempt(Op::Add, &|| word.apply(Op::Sub, goal[low], values[low]), true);
            // Only an odd difference can be divided by.
            if let Some(odd) = (0..goal.len()).find(|&row| (values[row] ^ values[low]) & 1 == 1) {
                let difference = |of: &[u64]| word.apply(Op::Sub, of[odd], of[low]);
                let factor = word.apply(Op::Mul, difference(goal), word.inverse(difference(values)));
                let rest =
                    |row: usize| word.apply(Op::Sub, goal[row], word.apply(Op::Mul, values[row], factor));
                if [high].into_iter().chain(0..goal.len()).all(|row| rest(row) == rest(low)) {
                    propose(writer.sum([(factor.into(), Some(words())), (rest(low).into(), None)]));
                }
            }
        }
    }

    /// The `(slope, divisor, offset)` of the least divisor with `goal = (slope * value + offset) / divisor`.
    #[inline]
    fn line(&self, value: impl Fn(usize) -> i128) -> Option<(i128, i128, i128)> {
        let [low, high, middle] = self.telling;
        // Each goal is less than one below the line, so each is less than one from the chord.
        let (run, rise) = (value(high) - value(low), self.goal[high] - self.goal[low]);
        let near = |row: usize| {
            let (along, up) = (value(row) - value(low), self.goal[row] - self.goal[low]);
            let moderate = [run, rise, along, up].iter().all(|part| part.unsigned_abs() < MODERATE);
            moderate && (up * run - rise * along).abs() < run.abs() + (run - along).abs().max(along.abs())
        };
        // A goal that spans so little is a comparison, and no line.
        if rise < 3 || !std::iter::once(middle).chain(0..self.goal.len()).all(near) {
            return None;
        }
        // Every pair of rows bounds the slope from both sides. The signs are set so that it is positive.
        let (sign, mut least, mut most) = (run.signum(), (0, 1), (1, 0));
        for (a, b) in (0..self.goal.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let (run, rise) = (sign * (value(a) - value(b)), self.goal[a] - self.goal[b]);
            let (run, rise) = if run < 0 { (-run, -rise) } else { (run, rise) };
            least = if (rise - 1) * least.1 > least.0 * run { (rise - 1, run) } else { least };
            most = if (rise + 1) * most.1 < most.0 * run { (rise + 1, run) } else { most };
            if run == 0 && rise != 0 || least.0 * most.1 >= most.0 * least.1 {
                return None;
            }
        }
        let (slope, divisor) = simplest_between(least, most);
        let needed = |row: usize| {
            self.goal[row].checked_mul(divisor)?.checked_sub((sign * slope).checked_mul(value(row))?)
        };
        let needed: Vec<_> = (0..self.goal.len()).map(needed).collect::<Option<_>>()?;
        let (lowest, highest) = (*needed.iter().max()?, needed.iter().min()? + divisor - 1);
        // Rounding down, up or to the nearest is likelier than any other offset.
        let usual = [0, divisor - 1, divisor / 2].map(|part| lowest + (part - lowest).rem_euclid(divisor));
        Some((sign * slope, divisor, usual.into_iter().find(|&offset| offset <= highest).unwrap_or(lowest)))
    }

    /// The `(offset, modulus, base)` with `goal = (value + offset) % modulus + base`.
    #[inline]
    fn cycle(&self, value: impl Fn(usize) -> i128) -> Option<(i128, i128, i128)> {
        let [low, high, middle] = self.telling;
        let (span, gap) = (self.goal[high] - self.goal[low], |row: usize| self.goal[row] - value(row));
        let mut modulus = 0u64;
        for row in [high, middle].into_iter().chain(0..self.goal.len()) {
            let difference = u64::try_from((gap(row) - gap(low)).unsigned_abs()).ok()?;
            if difference != 0 && (i128::from(difference) <= span || span < 2) {
                return None;
            }
            modulus = modulus.gcd(&difference);
            if modulus != 0 && i128::from(modulus) <= span {
                return None;
            }
        }
        let modulus = Some(i128::from(modulus)).filter(|&modulus| modulus > 0)?;
        let base = 0.clamp(self.goal[high] - modulus + 1, self.goal[low]);
        let offset = (gap(low) - base).rem_euclid(modulus);
        Some((if 2 * offset > modulus { offset - modulus } else { offset }, modulus, base))
    }
}

/// The fraction of the least denominator strictly between two that are not negative.
fn simplest_between(low: (i128, i128), high: (i128, i128)) -> (i128, i128) {
    let whole = low.0 / low.1;
    if (whole + 1) * high.1 < high.0 {
        return (whole + 1, 1);
    }
    let (denominator, numerator) =
        simplest_between((high.1, high.0 - whole * high.1), (low.1, low.0 - whole * low.1));
    (whole * denominator + numerator, denominator)
}
