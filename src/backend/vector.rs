//! Arithmetic on eight words at once, written so that the compiler vectorises it.

use super::kernel::GROUP;
use crate::machine::{Op, Word};

pub(crate) type Vector = [u64; GROUP];

/// [`Word::apply`] on each lane. It is fast if `op` and the word's sign are known at compile time.
#[inline(always)]
pub(crate) fn apply(word: Word, op: Op, a: Vector, b: Vector) -> Vector {
    match op {
        Op::Div | Op::Mod => divide(word, op, a, b),
        _ => lanewise(
            #[inline(always)]
            |lane| word.apply(op, a[lane], b[lane]),
        ),
    }
}

/// The union of the bits of all lanes.
#[inline(always)]
pub(crate) fn union(vector: Vector) -> u64 {
    vector.iter().fold(0, |all, bits| all | bits)
}

#[inline(always)]
pub(crate) fn lanewise(compute: impl Fn(usize) -> u64) -> Vector {
    let mut vector = [0; GROUP];
    for (lane, value) in vector.iter_mut().enumerate() {
        *value = compute(lane);
    }
    vector
}

/// No processor divides vectors of integers, but small ones are exact as floats.
#[inline(always)]
fn divide(word: Word, op: Op, a: Vector, b: Vector) -> Vector {
    const SMALL: u64 = 1 << 50;
    /// A float that holds a small integer in its low bits once the integer is added to it.
    const BIAS: f64 = (3u64 << 51) as f64;
    let below = if word.is_signed() { SMALL } else { 0 };
    let spread = lanewise(
        #[inline(always)]
        |lane| a[lane].wrapping_add(below) | b[lane].wrapping_add(below),
    );
    if union(spread) >= below + SMALL {
        return divide_each(word, op, a, b);
    }
    let float = |bits: u64| f64::from_bits(BIAS.to_bits().wrapping_add(bits)) - BIAS;
    lanewise(
        #[inline(always)]
        |lane| {
            let (a, b) = (a[lane], b[lane]);
            let nearest = (float(a) / float(b) + BIAS).to_bits().wrapping_sub(BIAS.to_bits());
            let rest = a.wrapping_sub(nearest.wrapping_mul(b));
            let rounded_up = u64::from((rest != 0) & ((rest ^ b).cast_signed() < 0)).wrapping_neg();
            let value = if op == Op::Div {
                nearest.wrapping_add(rounded_up)
            } else {
                rest.wrapping_add(b & rounded_up)
            };
            if b == 0 { 0 } else { value }
        },
    )
}

#[inline(never)]
fn divide_each(word: Word, op: Op, a: Vector, b: Vector) -> Vector {
    let word = if word.is_signed() { Word::I64 } else { word };
    if op == Op::Div {
        lanewise(|lane| word.apply(Op::Div, a[lane], b[lane]))
    } else {
        lanewise(|lane| word.apply(Op::Mod, a[lane], b[lane]))
    }
}

/// Compiles functions for each width of vector, and picks among the versions at run time.
macro_rules! vectorised {
    ($($function:item)*) => {$(
        #[multiversion::multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw+bmi1+bmi2", "x86_64+avx2+bmi1+bmi2"))]
        $function
    )*};
}

pub(crate) use vectorised;
