//! Fitting a context prior to a large corpus of programs.

use super::corpus::{Corpus, blend, normalised, smoothed};
use super::{Prior, Weights};
use crate::Program;
use crate::machine::{Machine, Token};

/// A context's own counts are blended with so many counts of the wider context around it.
const BLEND: f64 = 30.0;
/// The share of each row that is spread evenly, so that programs unlike the corpus stay in reach.
const EVEN: f64 = 0.03;
/// A context needs to save so many bits for each column, which keeps chance from making rare ones look rich.
const LEAST_GAIN: f64 = 8.0;

impl Prior {
    /// A prior that predicts each instruction of some programs, which are all for `machine`, from its
    /// situation and the instruction before it. It takes thousands; [`learn`](crate::learn) does with a few.
    pub fn fit<'a>(machine: &Machine, programs: impl IntoIterator<Item = &'a Program>) -> Self {
        let mut corpus = Corpus::new(machine);
        programs.into_iter().for_each(|program| corpus.add(program));
        let (columns, overall): (_, Vec<_>) =
            (&corpus.columns, corpus.totals().iter().map(|count| count + 1.0).collect());
        // It names no machine, so that it also serves copies of this one.
        let mut weights = Weights { machine: None, ..Weights::empty(machine, corpus.names.clone()) };
        // Loops within or after loops are slow to try, so they get only what the corpus gives them.
        let opens = |token| machine.effect(token, false).opens();
        let unseen =
            overall.iter().zip(columns).map(|(&count, &token)| if opens(token) { 0.0 } else { count });
        weights.add(None, &blend(&normalised(unseen), &normalised(columns.iter().map(|_| 1.0)), EVEN));
        for (&situation, counts) in &corpus.situations {
            let share = |&token: &Token| {
                let is_extra_loop = opens(token) && !situation.precedes_loops();
                f64::from(u8::from(corpus.fits(&counts.shape, token) && !is_extra_loop))
            };
            let even = normalised(columns.iter().map(share));
            let wider = normalised(overall.iter().zip(&even).map(|(count, even)| count * even));
            let (own, pooled) =
                counts.distinctive(Vec::new(), LEAST_GAIN * columns.len() as f64, columns.len());
            let pooled = smoothed(&pooled, &wider, BLEND);
            weights.add(Some((situation, None)), &blend(&pooled, &even, EVEN));
            for last in own.into_iter().filter(Option::is_some) {
                weights.add(
                    Some((situation, last)),
                    &blend(&smoothed(&counts.by_last[&last], &pooled, BLEND), &even, EVEN),
                );
            }
        }
        weights.into()
    }
}
