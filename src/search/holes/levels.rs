//! The order in which constants are tried: by the sum of their lengths in bits.

use smallvec::SmallVec;

use crate::machine::{Hole, Word};

/// A job has about this many ways to fill the holes.
const JOB: u64 = 1 << 20;

/// Consecutive values: the first, and how many.
type Span = (i128, u128);

/// Some ways to fill the holes: for each of some rows, a loop over the values of one hole.
pub(super) struct Job {
    spans: Vec<Span>,
    pub inner: usize,
    pub passes: u64,
    /// The rows count through the other holes' spans, as digits.
    rows: std::ops::Range<u128>,
}

impl Job {
    pub fn size(&self) -> u64 {
        self.passes * (self.rows.end - self.rows.start) as u64
    }

    /// The value of each hole at the start of each loop.
    pub fn rows(&self, word: Word) -> impl Iterator<Item = SmallVec<[u64; 8]>> {
        self.rows.clone().map(move |mut row| {
            let value = |(hole, &(first, count)): (usize, &Span)| {
                let count = if hole == self.inner { 1 } else { count };
                let digit = row % count;
                row /= count;
                (first + digit as i128) as u64 & word.mask()
            };
            self.spans.iter().enumerate().map(value).collect()
        })
    }
}

/// The highest level at which a hole has values.
pub(super) fn highest(hole: &Hole) -> u32 {
    if hole.is_flat {
        0
    } else {
        u128::BITS - hole.low.unsigned_abs().max(hole.high.unsigned_abs()).leading_zeros()
    }
}

/// The values of a hole whose magnitudes have so many bits.
fn spans(hole: &Hole, level: u32) -> impl Iterator<Item = Span> + use<> {
    let (least, most) = ((1i128 << level) / 2, (1i128 << level) - 1);
    let sides =
        if hole.is_flat { [(hole.low, hole.high), (1, 0)] } else { [(least, most), (-most, -least.max(1))] };
    let sides = sides.map(|(low, high)| (low.max(hole.low), high.min(hole.high)));
    sides.into_iter().filter(|(low, high)| low <= high).map(|(low, high)| (low, (high - low + 1) as u128))
}

/// Every choice of a span for each hole whose levels add up to `total`.
fn boxes(holes: &[Hole], total: u32) -> Box<dyn Iterator<Item = Vec<Span>> + Send + '_> {
    let Some((last, others)) = holes.split_last() else {
        return Box::new((total == 0).then(Vec::new).into_iter());
    };
    let levels = total.saturating_sub(others.iter().map(highest).sum())..=total.min(highest(last));
    Box::new(levels.flat_map(move |level| {
        spans(last, level).flat_map(move |span| {
            boxes(others, total - level).map(move |earlier| [earlier, vec![span]].concat())
        })
    }))
}

pub(super) fn jobs(holes: &[Hole], level: u32) -> impl Iterator<Item = Job> + Send {
    boxes(holes, level).flat_map(|spans| {
        let inner = (0..spans.len()).max_by_key(|&hole| spans[hole].1).expect("a template has a hole");
        let (first, count) = spans[inner];
        let rows = spans
            .iter()
            .enumerate()
            .filter(|&(hole, _)| hole != inner)
            .fold(1u128, |rows, (_, span)| rows.saturating_mul(span.1));
        // Few rows are quick to go through, and then small values of the longest hole come first.
        let passes = count.min((u128::from(JOB) / rows).max(1 << 12));
        let step = u128::from(JOB) / passes;
        (0..count).step_by(passes as usize).flat_map(move |done| {
            let mut spans = spans.clone();
            spans[inner].0 = first + done as i128;
            let passes = passes.min(count - done) as u64;
            (0..rows).step_by(step as usize).map(move |row| Job {
                spans: spans.clone(),
                inner,
                passes,
                rows: row..rows.min(row + step),
            })
        })
    })
}
