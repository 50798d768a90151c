//! Solomonoff induction: what follows if data is printed by a random program.

mod complexity;
mod fraction;
mod judge;
mod learn;
mod mine;
mod predict;
mod probability;
mod relation;
mod sample;
mod speller;
mod spelling;

use std::time::Duration;

pub use self::complexity::{Complexity, complexity};
pub use self::fraction::{Bounds, Fraction};
pub use self::learn::{Attempt, Learned, learn};
pub use self::mine::{Match, Mined, mine};
pub use self::predict::{Continuation, Forecast, Rule, predict};
pub use self::probability::{Contribution, Estimate, Query, probability};
pub use self::sample::{Sample, Sampling, sample};
use crate::Ending;

/// How far the phases of a query went.
#[derive(Debug, Clone)]
pub struct Effort {
    /// Why they ended.
    pub ending: Ending,
    /// K of the last phase that was finished.
    pub phase: u32,
    /// The programs tried, each as often as it was.
    pub candidates: u64,
    /// The time that it took.
    pub elapsed: Duration,
    /// Why the interpreter stood in for the JIT, if it did.
    pub fallback: Option<String>,
}
