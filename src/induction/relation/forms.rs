//! The forms of linear relation that are tried, each with the bits that pick it.

use super::count_bits;
use crate::search::relation::{Pattern, Source};

/// Bounds on the order of a recurrence, and on the lags of one with three terms.
const MAX_ORDER: usize = 32;
const MAX_SPARSE_LAG: usize = 16;

/// A pattern, and the bits that pick it.
#[derive(Debug, Clone)]
pub(crate) struct Form {
    pub pattern: Pattern,
    pub bits: f64,
}

impl Form {
    /// `addend` is the number of coefficients of the polynomial that is added.
    fn new(sources: impl IntoIterator<Item = Source>, degree: usize, addend: usize, bits: f64) -> Self {
        let sources =
            [(Source::One, addend)].into_iter().chain(sources.into_iter().map(|source| (source, degree + 1)));
        Self { pattern: Pattern { sources: sources.collect(), divisor: 0 }, bits }
    }

    /// The form with a divisor of each degree up to some.
    fn with_divisors(self, degree: usize) -> impl Iterator<Item = Self> {
        (0..=degree).map(move |divisor| Self {
            pattern: Pattern { divisor, ..self.pattern.clone() },
            bits: self.bits,
        })
    }

    /// Whether it matters what the index of the first term is.
    pub fn has_index(&self) -> bool {
        let is_plain =
            |&(source, count): &(Source, usize)| count <= 1 && matches!(source, Source::One | Source::Lag(_));
        self.pattern.divisor > 0 || !self.pattern.sources.iter().all(is_plain)
    }
}

/// The forms for all of so many terms, cheapest first.
pub(crate) fn whole(terms: usize) -> Vec<Form> {
    let mut forms = polynomials(terms.min(MAX_ORDER), 2.0);
    for addend in 0..=3 {
        let added = count_bits(addend + 1);
        for order in 1..=MAX_ORDER {
            forms.push(Form::new(lags(1, order), 0, addend, 1.5 + added + count_bits(order)));
        }
        // Interleaved sequences that follow the same recurrence.
        for (stride, order) in
            (2..terms).flat_map(|stride| (1..=4.min(terms / stride)).map(move |order| (stride, order)))
        {
            forms.push(Form::new(
                lags(stride, order),
                0,
                addend,
                2.0 + added + count_bits(stride) + count_bits(order),
            ));
        }
        for (order, degree) in (1..=5).flat_map(|order| (1..=4).map(move |degree| (order, degree))) {
            let form = Form::new(
                lags(1, order),
                degree,
                addend,
                4.0 + added + count_bits(order) + count_bits(degree),
            );
            forms.extend(form.with_divisors(degree));
        }
        for base in [2, 3, 4, 5, 10].into_iter().filter(|_| addend <= 2) {
            let (part, bits) =
                (|shift| Source::Part { base, shift }, 5.0 + added + count_bits(base as usize - 1));
            forms.push(Form::new([part(0), Source::Remainder(base)], 0, addend, bits));
            forms.push(Form::new([Source::Lag(1), part(0)], 0, addend, bits + 1.0));
        }
    }
    for (last, middle) in
        (3..terms.min(MAX_ORDER)).flat_map(|last| (1..last).map(move |middle| (last, middle)))
    {
        let bits = 4.0 + count_bits(last) + (last as f64).log2();
        forms.extend((0..=1).map(|addend| Form::new([middle, last].map(Source::Lag), 0, addend, bits + 1.0)));
        let firsts = (1..middle).filter(|_| last <= MAX_SPARSE_LAG);
        forms.extend(firsts.map(|first| {
            Form::new([first, middle, last].map(Source::Lag), 0, 0, bits + (last as f64).log2())
        }));
    }
    forms.retain(|form| form.pattern.unknowns() < terms);
    forms.sort_by(|a, b| {
        (a.bits + a.pattern.unknowns() as f64).total_cmp(&(b.bits + b.pattern.unknowns() as f64))
    });
    forms
}

/// The forms for the terms whose indices are alike modulo a period.
pub(crate) fn of_class(period: usize) -> Vec<Form> {
    let base = period as i64;
    let (part, mut forms) = (|shift| Source::Part { base, shift }, polynomials(5, 1.5));
    forms.push(Form::new([Source::Quotient(base)], 0, 1, 3.0));
    let sources: [(&[Source], f64); 8] = [
        (&[Source::Lag(1)], 3.0),
        (&[Source::Lag(period)], 3.0),
        (&[part(0)], 3.0),
        (&[Source::Lag(1), Source::Lag(2)], 4.0),
        (&[Source::Lag(period), Source::Lag(2 * period)], 4.5),
        (&[part(0), part(1)], 5.0),
        (&[part(0), part(-1)], 5.0),
        (&[Source::Lag(1), part(0)], 5.0),
    ];
    for (sources, bits) in sources {
        forms.extend(
            (0..=3)
                .map(|addend| Form::new(sources.iter().copied(), 0, addend, bits + count_bits(addend + 1))),
        );
    }
    for (lag, degree) in [1, period].into_iter().flat_map(|lag| [(lag, 1), (lag, 2)]) {
        let form = Form::new([Source::Lag(lag)], degree, 0, 6.0 + count_bits(degree));
        forms.extend(form.with_divisors(degree));
    }
    forms
}

/// Those of up to so many coefficients, if all together take `bits` to pick.
pub(crate) fn polynomials(most: usize, bits: f64) -> Vec<Form> {
    (1..=most).map(|count| Form::new([], 0, count, bits + count_bits(count))).collect()
}

fn lags(stride: usize, count: usize) -> impl Iterator<Item = Source> {
    (1..=count).map(move |number| Source::Lag(stride * number))
}
