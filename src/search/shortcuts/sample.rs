//! The rows that shortcuts work on, and arithmetic on a value for each of them.

use crate::backend::kernel::GROUP;
use crate::backend::vector::{Vector, apply, lanewise, union, vectorised};
use crate::hash::mix;
use crate::machine::{Expr, FAULT, Op, Word, for_op};
use crate::task::{Case, Cases};

/// A set of rows is one word.
pub(super) const MAX_ROWS: usize = 64;
/// The rows that a larger table starts with. The rest of the room is for rows that refute a program.
const FIRST_ROWS: usize = 48;

/// One value for each row, repeating the first rows to fill the last vector.
pub(super) type Values = Vec<Vector>;

pub(super) struct Sample {
    pub word: Word,
    /// The place of each row among the cases.
    pub places: Vec<usize>,
    pub inputs: Vec<Values>,
    pub goal: Values,
}

impl Sample {
    /// Rows from all over the order of cases, and those at `extra` places.
    pub fn new(cases: &Cases, word: Word, extra: &[usize]) -> Self {
        let (all, count) = (cases.narrow.len(), cases.narrow.len().min(FIRST_ROWS));
        let spread = (0..count).map(|row| row * (all - 1) / (count - 1).max(1));
        let places: Vec<_> = spread.chain(extra.iter().copied()).collect();
        let column = |value: &dyn Fn(&Case) -> u64| {
            padded(&places.iter().map(|&place| value(&cases.narrow[place])).collect::<Vec<_>>())
        };
        let inputs = (0..cases.inputs()).map(|number| column(&|case| case.inputs[number])).collect();
        Self { word, inputs, goal: column(&|case| case.output[0]), places }
    }

    pub fn groups(&self) -> usize {
        self.goal.len()
    }

    /// The values without the repeats.
    pub fn rows<'a>(&self, values: &'a [Vector]) -> &'a [u64] {
        &values.as_flattened()[..self.places.len()]
    }

    /// The set of all rows.
    pub fn all(&self) -> u64 {
        u64::MAX >> (MAX_ROWS - self.places.len())
    }

    pub fn constant(&self, bits: u64) -> Values {
        vec![[bits; GROUP]; self.groups()]
    }

    /// Evaluates an instruction's expression into `result`. Returns its hash, unless some row faults.
    pub fn evaluate(&self, expr: &Expr, popped: &[&[Vector]], result: &mut [Vector]) -> Option<u64> {
        let part = |expr| {
            let mut values = self.constant(0);
            self.evaluate(expr, popped, &mut values).map(|_| values)
        };
        match expr {
            Expr::Binary(op, parts) => {
                return match **parts {
                    [Expr::Popped(a), Expr::Popped(b)] => {
                        combine(self.word, *op, popped[a], popped[b], result)
                    }
                    _ => combine(self.word, *op, &part(&parts[0])?, &part(&parts[1])?, result),
                };
            }
            Expr::Select(parts) => {
                let (condition, yes, no) = (part(&parts[0])?, part(&parts[1])?, part(&parts[2])?);
                for (group, vector) in result.iter_mut().enumerate() {
                    *vector = lanewise(|lane| {
                        if condition[group][lane] != 0 { yes[group][lane] } else { no[group][lane] }
                    });
                }
            }
            Expr::Const(bits) => result.fill([*bits; GROUP]),
            Expr::Popped(position) => result.copy_from_slice(popped[*position]),
            Expr::Input(number) => result.copy_from_slice(&self.inputs[*number]),
            Expr::InputAt(_) | Expr::Index(_) | Expr::Cell | Expr::Read | Expr::Reply => return None,
        }
        Some(hash(result))
    }
}

pub(super) fn padded(rows: &[u64]) -> Values {
    (0..rows.len().div_ceil(GROUP))
        .map(|group| lanewise(|lane| rows[(group * GROUP + lane) % rows.len()]))
        .collect()
}

#[inline(always)]
fn stir(state: Vector, values: Vector) -> Vector {
    const KEYS: Vector = [
        0x9E37_79B9_7F4A_7C15,
        0xD1B5_4A32_D192_ED03,
        0xAEF1_7502_108E_F2D9,
        0xDB4F_0B91_75AE_2165,
        0xBBE0_5633_03A4_615F,
        0xA0F2_EC75_A1FE_1575,
        0x89E1_8285_7D9E_D689,
        0xE19B_01AA_9D42_C633,
    ];
    lanewise(
        #[inline(always)]
        |lane| (state[lane].rotate_left(29) ^ values[lane] ^ values[lane] >> 32).wrapping_mul(KEYS[lane]),
    )
}

#[inline(always)]
fn finish(state: Vector) -> u64 {
    mix(0, state.iter().fold(0, |sum: u64, lane| sum.wrapping_add(*lane)))
}

#[inline(always)]
fn combine_as(word: Word, op: Op, a: &[Vector], b: &[Vector], result: &mut [Vector]) -> Option<u64> {
    let mut state = [1; GROUP];
    for ((a, b), result) in a.iter().zip(b).zip(result) {
        // Small operands cannot overflow, and testing for that takes a few vector instructions.
        let small = union(lanewise(
            #[inline(always)]
            |lane| a[lane].wrapping_add(1 << 31) | b[lane].wrapping_add(1 << 31),
        )) >> 32
            == 0;
        let harmless = small && matches!(op, Op::Add | Op::Sub | Op::Mul);
        // A function tells of a fault by its result, which spares a second call.
        let is_function = op.function().is_some();
        if !harmless
            && !is_function
            && union(lanewise(
                #[inline(always)]
                |lane| word.faults(op, a[lane], b[lane]).into(),
            )) != 0
        {
            return None;
        }
        *result = apply(word, op, *a, *b);
        if is_function && result.contains(&FAULT.cast_unsigned()) {
            return None;
        }
        state = stir(state, *result);
    }
    Some(finish(state))
}

vectorised! {
    pub(super) fn hash(values: &[Vector]) -> u64 {
        let mut state = [1; GROUP];
        for vector in values {
            state = stir(state, *vector);
        }
        finish(state)
    }

    /// Applies an operation to each row. Returns the hash of the result, unless some row faults.
    pub(super) fn combine(word: Word, op: Op, a: &[Vector], b: &[Vector], result: &mut [Vector]) -> Option<u64> {
        if word.is_signed() {
            for_op!(op, |op| combine_as(Word::I64, op, a, b, result))
        } else {
            for_op!(op, |op| combine_as(Word::unsigned(word.mask()), op, a, b, result))
        }
    }

    /// The rows where the values equal the goal, and those where they are not zero.
    pub(super) fn patterns(values: &[Vector], goal: &[Vector]) -> (u64, u64) {
        let (mut equal, mut set) = (0, 0);
        for (group, (values, goal)) in values.iter().zip(goal).enumerate() {
            let bits = union(lanewise(#[inline(always)] |lane| {
                u64::from(values[lane] == goal[lane]) << lane | u64::from(values[lane] != 0) << (GROUP + lane)
            }));
            equal |= (bits & 0xFF) << (GROUP * group);
            set |= bits >> GROUP << (GROUP * group);
        }
        (equal, set)
    }
}
