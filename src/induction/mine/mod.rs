//! One search against a whole collection of sequences.

mod index;
mod lineup;
mod matcher;
mod miner;
mod solved;

use std::sync::{Arc, mpsc};
use std::thread;

use num_bigint::Sign;
use xxhash_rust::xxh3::Xxh3;

use self::matcher::Matcher;
use self::miner::Miner;
use super::Effort;
use crate::error::refuse;
use crate::search::{on_deep_stack, with_checkpoint};
use crate::{Collection, Ending, Machine, Options, Prior, Program, Result, Word};

/// A program for a sequence.
#[derive(Debug, Clone)]
pub struct Match {
    /// The place of the sequence in the collection.
    pub sequence: usize,
    /// Its name.
    pub id: String,
    /// On the input `offset + j` it gives term j, if need be on big integers.
    pub program: Program,
    /// The index of the first term.
    pub offset: i32,
    /// False if what was found had to be scaled or shifted, which the program then does at its end.
    pub exact: bool,
    /// Whether its constants were solved for, and not found by the search.
    pub solved: bool,
    /// The length of its description.
    pub bits: f64,
}

/// What came of [`mine`], besides the matches.
#[derive(Debug, Clone)]
pub struct Mined {
    /// The prior, as it has learned from the programs that the search found.
    pub prior: Prior,
    /// It ends as found if every sequence has a program.
    pub effort: Effort,
}

/// Seeks programs of the index for all sequences at once, and hands `take` the matches phase by
/// phase, those of a checkpoint first, for as long as that returns true. No sequence is matched twice.
///
/// Each phase builds on all matches before it, so a shard pauses after one phase, to be merged.
///
/// ```
/// use levin_jit::{Collection, Machine, Options, mine};
///
/// let collection = Collection::read(b"odd_primes ,3,5,7,11,13,17,19,23,29,31,37,41,43,47,53,59,".to_vec())?;
/// mine(&Machine::built_in("seq")?, &collection, &Options::default(), |found| {
///     assert_eq!((found.program.to_string().as_str(), found.offset), ("x prime", 2));
///     true
/// })?;
/// # Ok::<(), levin_jit::Error>(())
/// ```
pub fn mine(
    machine: &Machine,
    collection: &Collection,
    options: &Options,
    mut take: impl FnMut(Match) -> bool,
) -> Result<Mined> {
    if machine.word() != Word::I64 || machine.prints() || machine.inputs == 0 {
        refuse!(
            "`{}` cannot mine: that takes a machine on i64 that has an input and does not print",
            machine.name()
        );
    }
    let matcher = Arc::new(Matcher::new(&machine.for_inputs(1), collection, options));
    let (sender, matches) = mpsc::channel();
    let subject = || format!("mine\n{}", identity(collection));
    thread::scope(|scope| {
        let search = scope.spawn(|| {
            with_checkpoint(machine, subject, options, &matcher.limits, |options| {
                on_deep_stack(|| Miner::new(machine, &matcher, options, sender)?.run())
            })
        });
        // The channel closes with the miner.
        if !matches.iter().all(&mut take) {
            matcher.limits.reach(Ending::Interrupted);
        }
        search.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// What a checkpoint knows a collection by.
fn identity(collection: &Collection) -> String {
    let mut hasher = Xxh3::new();
    for sequence in 0..collection.count() {
        hasher.update(collection.name(sequence).as_bytes());
        for term in collection.terms(sequence) {
            let (sign, count) = (term.sign() == Sign::Minus, term.iter_u64_digits().len() as u64);
            [count << 1 | u64::from(sign)]
                .into_iter()
                .chain(term.iter_u64_digits())
                .for_each(|word| hasher.update(&word.to_le_bytes()));
        }
    }
    hasher.digest128().to_string()
}
