//! Families of programs whose constants are solved for instead of enumerated. They only propose:
//! the mixture runs each program like any other.

mod primes;
mod products;

use super::mixture::{Mixture, Proposal};
use crate::induction::relation::{Fitter, MAX_PERIOD, Member, forms};
use crate::machine::Expr;
use crate::search::relation::{Series, residues};
use crate::search::{Limits, Writer};

/// The first so many terms are fitted.
const WINDOW: usize = 96;
/// Forms with fewer unknowns than this are also fitted to the earlier terms alone.
const SMALL: usize = 7;
/// The bits that say that a program comes from a family.
const FAMILY: f64 = 2.0;

pub(super) fn solve(mixture: &mut Mixture, limits: &Limits) {
    let (machine, values) = (mixture.machine.clone(), &mixture.terms[..mixture.terms.len().min(WINDOW)]);
    let (writer, residues) = (Writer(&machine), &residues(values));
    let Some(index) = writer.leaf(Expr::Input(0)) else { return };
    let choice = FAMILY + (mixture.offsets.len() as f64).log2();
    let fitter =
        |&offset: &i32| Fitter { series: Series { values, residues, offset }, writer, index: index.clone() };
    let all: Vec<_> = mixture.offsets.iter().map(fitter).collect();
    for form in forms::whole(values.len()).iter().take_while(|_| !limits.are_reached()) {
        let (fitters, choice) = if form.has_index() { (&all[..], choice) } else { (&all[..1], FAMILY) };
        for fitter in fitters {
            let is_affordable =
                |bits: f64, first| choice + bits + mixture.price_of_starts(first) <= mixture.horizon();
            propose(mixture, fitter, fitter.fit(form, (1, 0), &is_affordable), choice);
        }
    }
    products::solve(mixture, &all[0], limits);
    primes::solve(mixture);
    for period in (2..=MAX_PERIOD.min(values.len() / 2)).take_while(|_| !limits.are_reached()) {
        let forms = forms::of_class(period);
        for fitter in &all {
            let (price, horizon) = (|first| choice + mixture.price_of_starts(first), mixture.horizon());
            let member = fitter.interleave(&forms, period, &price, horizon);
            propose(mixture, fitter, member, choice);
        }
    }
    // The latest terms are fitted first, so a typo among them hides the relation unless they are left out.
    let small: Vec<_> = forms::whole(values.len().min(SMALL))
        .into_iter()
        .filter(|form| form.pattern.sources.len() <= 4)
        .collect();
    for length in
        [1, 2, 3, values.len() / 3, values.len() / 2].map(|left_out| values.len().saturating_sub(left_out))
    {
        if mixture.is_convinced() || limits.are_reached() {
            break;
        }
        let fitter =
            Fitter { series: Series { values: &values[..length], ..all[0].series }, ..all[0].clone() };
        for form in &small {
            let is_affordable = |bits: f64, first| first <= 3 && choice + bits <= mixture.horizon();
            propose(mixture, &fitter, fitter.fit(form, (1, 0), &is_affordable), choice);
        }
    }
}

fn propose(mixture: &mut Mixture, fitter: &Fitter, member: Option<Member>, choice: f64) {
    if let Some(Member { words, bits, .. }) = member {
        mixture.propose(Proposal {
            words,
            offset: fitter.series.offset,
            bits: choice + bits,
            has_starts: false,
        });
    }
}
