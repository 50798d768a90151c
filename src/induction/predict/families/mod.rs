//! Families of programs whose constants are solved for instead of enumerated.
//!
//! A member is described by its family, its form and its constants, each constant in an Elias gamma
//! code. Families only propose: the mixture runs each program like any other.

mod forms;
mod primes;
mod products;
mod relation;

use num_bigint::BigInt;
use num_traits::Signed;

use self::forms::Form;
use self::relation::Series;
use super::mixture::{Mixture, Proposal};
use crate::machine::{Expr, Op};
use crate::search::{Limits, Words, Writer};

/// The first so many terms are fitted.
const WINDOW: usize = 96;
/// The most sequences that are interleaved.
const MAX_PERIOD: usize = 12;
/// The bits that say that a program comes from a family.
const FAMILY: f64 = 2.0;

/// A program for the terms of a series from some place on, and the bits that describe it.
struct Member {
    words: Words,
    first: usize,
    bits: f64,
}

pub(super) fn solve(mixture: &mut Mixture, limits: &Limits) {
    let (machine, terms) = (mixture.machine.clone(), &mixture.terms[..mixture.terms.len().min(WINDOW)]);
    let Some(index) = Writer(&machine).leaf(Expr::Input(0)) else { return };
    let choice = FAMILY + (mixture.offsets.len() as f64).log2();
    let all: Vec<_> = mixture
        .offsets
        .iter()
        .map(|&offset| Series::new(Writer(&machine), terms, offset, index.clone()))
        .collect();
    for form in forms::whole(terms.len()).iter().take_while(|_| !limits.are_reached()) {
        let (series, choice) = if form.has_index() { (&all[..], choice) } else { (&all[..1], FAMILY) };
        for series in series {
            let is_affordable =
                |bits: f64, first| choice + bits + mixture.price_of_starts(first) <= mixture.horizon();
            propose(mixture, series, series.fit(form, (1, 0), &is_affordable), choice);
        }
    }
    products::solve(mixture, &all[0], limits);
    primes::solve(mixture);
    for period in (2..=MAX_PERIOD.min(terms.len() / 2)).take_while(|_| !limits.are_reached()) {
        for series in &all {
            let (price, horizon) = (|first| choice + mixture.price_of_starts(first), mixture.horizon());
            let member = interleave(series, &forms::of_class(period), period, &price, horizon);
            propose(mixture, series, member, choice);
        }
    }
}

fn propose(mixture: &mut Mixture, series: &Series, member: Option<Member>, choice: f64) {
    if let Some(Member { words, bits, .. }) = member {
        mixture.propose(Proposal { words, offset: series.offset, bits: choice + bits, has_starts: false });
    }
}

/// Fits each residue class of the index by itself, with the form that is cheapest once the terms
/// before it holds are paid for at `price`.
fn interleave(
    series: &Series,
    forms: &[Form],
    period: usize,
    price: &dyn Fn(usize) -> f64,
    horizon: f64,
) -> Option<Member> {
    let writer = series.writer;
    let mut whole: Option<Member> = None;
    for residue in (0..period).rev() {
        let (first, bits) =
            whole.as_ref().map_or((0, 2.0 + count_bits(period)), |whole| (whole.first, whole.bits));
        let mut best: Option<(f64, Member)> = None;
        for form in forms {
            let total = |own: f64, from: usize| bits + own + price(first.max(from));
            let limit = best.as_ref().map_or(horizon, |(total, _)| *total);
            let member = series.fit(form, (period, residue), &|own, from| total(own, from) < limit);
            best = member.map(|member| (total(member.bits, member.first), member)).or(best);
        }
        let (_, own) = best?;
        let words = match whole {
            Some(rest) if rest.words != own.words => {
                let class = writer.scaled(Op::Mod, series.index.clone(), &period.into())?;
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

/// The bits of a number from 1 up, in a code whose lengths need not be whole.
fn count_bits(count: usize) -> f64 {
    (count as f64 * (count + 1) as f64).log2()
}

/// The length of the Elias gamma code of an integer, numbered as literals are but with 1 before -1.
fn integer_bits(value: &BigInt) -> f64 {
    let number = value.abs() * 2u8 + u8::from(!value.is_positive());
    (2 * number.bits() - 1) as f64
}
