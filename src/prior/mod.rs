//! Priors: the probability of each next instruction.

mod adapt;
mod context;
mod corpus;
mod file;
mod fit;
mod model;
mod probability;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use self::adapt::Adaptation;
pub(crate) use self::adapt::Learner;
use self::context::Situation;
pub(crate) use self::model::{Model, PriorState};
pub(crate) use self::probability::{BIT, Cost, Probability, ROUNDING, UNREACHABLE, cost_of};
use crate::error::refuse;
use crate::{Machine, Result};

const BUILT_IN: [(&str, &str); 4] = [
    ("int", include_str!("../../machines/int.prior.toml")),
    ("seq", include_str!("../../machines/seq.prior.toml")),
    ("bits32", include_str!("../../machines/bits32.prior.toml")),
    ("bits64", include_str!("../../machines/bits64.prior.toml")),
];

/// A probability for every program, by the names of its instructions. The default is uniform.
///
/// It displays as the text of a prior file.
#[derive(Debug, Clone, Default)]
pub struct Prior(Option<Arc<Weights>>);

/// Rows of integer weights, one for each column, and the rule that picks a row.
#[derive(Debug)]
struct Weights {
    name: String,
    /// The machine that it was made for, if it says.
    machine: Option<String>,
    /// Instructions, and perhaps [`INPUT`] and [`LITERAL`].
    columns: Vec<String>,
    rows: Vec<Vec<u64>>,
    /// The row for a situation and the column of the last instruction, or for any last instruction.
    /// Row 0 serves all other contexts. Without contexts, the row is the address.
    contexts: Option<BTreeMap<(Situation, Option<usize>), usize>>,
}

impl Weights {
    /// A prior that is still to get its rows.
    fn empty(machine: &Machine, columns: Vec<String>) -> Self {
        Self {
            name: "the learned prior".into(),
            machine: Some(machine.stem().into()),
            columns,
            rows: Vec::new(),
            contexts: None,
        }
    }

    /// Adds the row for a context, or else for the next address or all other contexts. No weight is zero.
    fn add(&mut self, context: Option<(Situation, Option<usize>)>, shares: &[f64]) {
        /// The weights of a row add up to about this.
        const SCALE: f64 = 16384.0;
        if let Some(context) = context {
            self.contexts.get_or_insert_default().insert(context, self.rows.len());
        }
        self.rows.push(shares.iter().map(|share| (share * SCALE).round().max(1.0) as u64).collect());
    }
}

impl From<Weights> for Prior {
    fn from(weights: Weights) -> Self {
        Self(Some(Arc::new(weights)))
    }
}

/// The column of the integers that a machine has no instruction for.
const LITERAL: &str = "literal";
/// The column that the inputs of a task share equally, unless they have their own.
const INPUT: &str = "input";

impl Prior {
    /// Every instruction that is searched is equally likely.
    pub fn uniform() -> Self {
        Self(None)
    }

    pub(crate) fn is_uniform(&self) -> bool {
        self.0.is_none()
    }

    /// `uniform`, or the prior that was fitted for a built-in machine.
    pub fn built_in(name: &str) -> Result<Self> {
        // Parsing one takes longer than an easy search does. They hold no hash table, which valgrind would call a leak.
        static PARSED: [OnceLock<Result<Prior>>; BUILT_IN.len()] = [const { OnceLock::new() }; _];
        match BUILT_IN.iter().zip(&PARSED).find(|((known, _), _)| *known == name) {
            Some(((_, text), parsed)) => parsed.get_or_init(|| Self::parse(name, text)).clone(),
            None if name == "uniform" => Ok(Self::uniform()),
            None => {
                let known: Vec<_> =
                    std::iter::once("uniform").chain(BUILT_IN.map(|(name, _)| name)).collect();
                refuse!("there is no prior `{name}`; the built-in ones are {}", known.join(", "))
            }
        }
    }

    /// Reads the text of a prior file. `name` stands for it in errors.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        file::parse(name, text).map(Self::from).map_err(|error| error.in_file(name))
    }
}
