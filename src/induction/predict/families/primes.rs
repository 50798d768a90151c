//! The primes that lie in some residue classes.

use num_traits::ToPrimitive;

use super::FAMILY;
use crate::induction::predict::mixture::{Mixture, Proposal};
use crate::induction::predict::views::next_such_that;
use crate::induction::relation::count_bits;
use crate::machine::{Expr, Op, Word};
use crate::search::{Words, Writer};

/// A set of classes is one literal.
const MAX_MODULUS: u64 = 62;
/// The numbers up to here are gone through.
const MAX_TERM: u64 = 1 << 16;

pub(super) fn solve(mixture: &mut Mixture) {
    let is_prime = |number: &u64| Word::I64.checked(Op::IsPrime, *number, 0) == Some(1);
    let terms: Vec<_> =
        mixture.terms.iter().map_while(|term| term.to_u64().filter(|&term| term <= MAX_TERM)).collect();
    // The first few may divide the modulus.
    let [_, _, terms @ ..] = &terms[..] else { return };
    let [first, .., last] = *terms else { return };
    if !terms.iter().all(is_prime) || !terms.is_sorted_by(|a, b| a < b) {
        return;
    }
    let others: Vec<_> =
        (first..last).filter(is_prime).filter(|prime| terms.binary_search(prime).is_err()).collect();
    let machine = mixture.machine.clone();
    for modulus in 3..=MAX_MODULUS {
        let classes = |primes: &[u64]| primes.iter().fold(0, |set, prime| set | 1 << (prime % modulus));
        let set: u64 = classes(terms);
        if set & classes(&others) == 0
            && let Some(words) = write(Writer(&machine), modulus, set)
        {
            let possible = Word::I64.apply(Op::Totient, modulus, 0) as f64;
            let bits = FAMILY + 5.0 + count_bits(modulus as usize - 2) + possible;
            mixture.propose(Proposal { words, offset: mixture.offsets[0], bits, has_starts: false });
        }
    }
}

/// Bit r of `set` says whether the class of r is in.
fn write(writer: Writer, modulus: u64, set: u64) -> Option<Words> {
    let number = writer.leaf(Expr::Input(0))?;
    let class = writer.scaled(Op::Mod, number.clone(), &modulus.into())?;
    let is_in = match set.count_ones() {
        1 => writer.binary(Op::Eq, class, writer.word(set.ilog2().into())?)?,
        _ => writer.binary(Op::Shr, writer.word(set)?, class)?,
    };
    next_such_that(
        writer,
        [is_in, writer.function(Op::IsPrime, number)?, vec![writer.operator(Op::And)?]].concat(),
    )
}
