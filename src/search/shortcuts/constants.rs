//! Solving for the constants that turn one expression into a goal, instead of enumerating them.

use num_bigint::BigInt;
use num_integer::Integer;

use super::writer::{Words, Writer};
use crate::machine::{Op, Word};

/// Values up to this size multiply without overflow in 128 bits, with room to spare.
const MODERATE: u128 = 1 << 56;
/// An extreme that the goal takes on this many rows may be a limit that it is held to.
const PLATEAU: usize = 3;

/// A goal on some rows of the sample. Below, a row is an index into these.
pub(super) struct Constants {
    rows: Vec<usize>,
    goal: Vec<i128>,
    /// Rows with the lowest, the highest and a middling goal. They refute nearly every expression.
    telling: [usize; 3],
    /// The operations with a constant that give the goal on the other rows.
    limits: Vec<(Op, u64)>,
}

/// An expression whose constants are sought: its values on the whole sample, and its text.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub writer: Writer<'a>,
    pub values: &'a [u64],
    pub words: &'a dyn Fn() -> Words,
}

impl Constants {
    pub fn new(word: Word, goal: &[u64]) -> Self {
        Self::on_rows(word, goal, (0..goal.len()).collect(), Vec::new())
    }

    /// The goal between the limits that it seems to be held to, if there are any.
    pub fn unclamped(word: Word, goal: &[u64]) -> Option<Self> {
        let extreme = |op| goal.iter().copied().reduce(|a, b| word.apply(op, a, b));
        let mut limits = vec![(Op::Max, extreme(Op::Min)?), (Op::Min, extreme(Op::Max)?)];
        limits.retain(|(_, limit)| goal.iter().filter(|&bits| bits == limit).count() >= PLATEAU);
        let rows: Vec<_> =
            (0..goal.len()).filter(|&row| limits.iter().all(|&(_, limit)| goal[row] != limit)).collect();
        (!limits.is_empty() && rows.len() > PLATEAU).then(|| Self::on_rows(word, goal, rows, limits))
    }

    fn on_rows(word: Word, goal: &[u64], rows: Vec<usize>, limits: Vec<(Op, u64)>) -> Self {
        let goal: Vec<_> = rows.iter().map(|&row| word.decode(goal[row])).collect();
        let mut order: Vec<_> = (0..goal.len()).collect();
        order.sort_by_key(|&row| goal[row]);
        Self { telling: [order[0], order[order.len() - 1], order[order.len() / 2]], rows, goal, limits }
    }

    /// Proposes each form that fits the expression.
    #[inline]
    pub fn solve(&self, subject: Subject, propose: &mut impl FnMut(Option<Words>)) {
        let (writer, word, [low, high, _]) = (subject.writer, subject.writer.0.word(), self.telling);
        let bits = |row: usize| subject.values[self.rows[row]];
        if bits(low) == bits(high) {
            return;
        }
        let limit = |words: Words, &(op, limit): &(Op, u64)| writer.binary(op, words, writer.word(limit)?);
        let propose = &mut |words: Option<Words>| {
            propose(words.and_then(|words| self.limits.iter().try_fold(words, limit)))
        };
        if (self.goal[low], self.goal[high]) == (0, 1) {
            self.tests(subject, |row| word.decode(bits(row)), propose);
        }
        self.arithmetic(subject, |row| word.decode(bits(row)), propose);
        self.bitwise(subject, bits, propose);
    }

    #[inline]
    fn arithmetic(
        &self,
        Subject { writer, words, .. }: Subject,
        value: impl Fn(usize) -> i128 + Copy,
        propose: &mut impl FnMut(Option<Words>),
    ) {
        let plus = |words, constant: BigInt| writer.sum([(1.into(), Some(words)), (constant, None)]);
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
            propose(line(part).and_then(|line| plus(line, whole)));
        }
        if let Some((offset, modulus, base)) = self.cycle(value) {
            let cycle = |shifted| {
                plus(writer.binary(Op::Mod, shifted, writer.number(&modulus.into())?)?, base.into())
            };
            propose(plus(words(), offset.into()).and_then(cycle));
        }
    }

    /// For a goal of yes and no: a threshold, one value, or one residue.
    #[inline]
    fn tests(
        &self,
        Subject { writer, words, .. }: Subject,
        value: impl Fn(usize) -> i128 + Copy,
        propose: &mut impl FnMut(Option<Words>),
    ) {
        let [no, yes, _] = self.telling;
        let side =
            |answer: i128| (0..self.goal.len()).filter(move |&row| self.goal[row] == answer).map(value);
        // With the sign, the values of yes must all lie above those of no.
        let sign = (value(yes) - value(no)).signum();
        let narrow = |(below, above): (i128, i128), row: usize| {
            let gap = if self.goal[row] == 1 {
                (below, above.min(sign * value(row)))
            } else {
                (below.max(sign * value(row)), above)
            };
            (gap.0 < gap.1).then_some(gap)
        };
        if let Some((below, above)) =
            (0..self.goal.len()).try_fold((sign * value(no), sign * value(yes)), narrow)
        {
            // People choose round thresholds.
            let mut steps =
                (0..19).rev().flat_map(|exponent| [5, 1].map(|digit| digit * 10i128.pow(exponent)));
            let threshold = steps
                .find_map(|step| Some(above - above.rem_euclid(step)).filter(|&round| round >= below))
                .unwrap_or(above);
            let op = if threshold == below { Op::Lt } else { Op::Le };
            propose(writer.number(&(sign * threshold).into()).and_then(|threshold| match sign {
                1 => writer.binary(op, threshold, words()),
                _ => writer.binary(op, words(), threshold),
            }));
        }
        // A modulus of 0 stands for the one value itself.
        let divide = |modulus: i128, other: i128| {
            Some(modulus.gcd(&(other - value(yes)))).filter(|&modulus| modulus != 1)
        };
        let Some(modulus) = side(1).try_fold(0, divide) else { return };
        let residue = |value: i128| value.checked_rem_euclid(modulus).unwrap_or(value);
        if side(0).all(|other| residue(other) != residue(value(yes))) {
            let reduced =
                if modulus == 0 { Some(words()) } else { writer.scaled(Op::Mod, words(), &modulus.into()) };
            propose(reduced.and_then(|reduced| {
                writer.binary(Op::Eq, reduced, writer.number(&residue(value(yes)).into())?)
            }));
        }
    }

    /// Masks, and on words that wrap, `factor * value + offset`.
    #[inline]
    fn bitwise(
        &self,
        Subject { writer, words, .. }: Subject,
        bits: impl Fn(usize) -> u64,
        propose: &mut impl FnMut(Option<Words>),
    ) {
        let (word, [low, high, _]) = (writer.0.word(), self.telling);
        let (goal, rows) =
            (|row: usize| self.goal[row] as u64, || [high, low].into_iter().chain(0..self.goal.len()));
        let mut attempt = |op, constant: &dyn Fn() -> u64, plausible: bool| {
            if let Some(constant) = plausible
                .then(constant)
                .filter(|&constant| rows().all(|row| word.apply(op, bits(row), constant) == goal(row)))
            {
                propose(writer.word(constant).and_then(|constant| writer.binary(op, words(), constant)));
            }
        };
        attempt(Op::Xor, &|| bits(low) ^ goal(low), true);
        attempt(Op::And, &|| rows().fold(0, |any, row| any | goal(row)), goal(high) & !bits(high) == 0);
        attempt(
            Op::Or,
            &|| rows().fold(word.mask(), |all, row| all & goal(row)),
            bits(high) & !goal(high) == 0,
        );
        attempt(Op::Add, &|| word.apply(Op::Sub, goal(low), bits(low)), !word.is_signed());
        // Only an odd difference can be divided by.
        if let Some(odd) =
            rows().take_while(|_| !word.is_signed()).find(|&row| (bits(row) ^ bits(low)) & 1 == 1)
        {
            let (rise, run) =
                (word.apply(Op::Sub, goal(odd), goal(low)), word.apply(Op::Sub, bits(odd), bits(low)));
            let factor = word.apply(Op::Mul, rise, word.inverse(run));
            let rest = |row: usize| word.apply(Op::Sub, goal(row), word.apply(Op::Mul, bits(row), factor));
            if rows().all(|row| rest(row) == rest(low)) {
                propose(writer.sum([(factor.into(), Some(words())), (rest(low).into(), None)]));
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
