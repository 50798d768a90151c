//! What a checkpoint holds. The names of these fields are the file format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Shard;

/// Results are kept, and tables are not: a search that resumes goes through its phases again,
/// and takes from here what they came to.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Contents {
    /// A hash of all that decides the answer, once a search has begun.
    pub search: Option<String>,
    pub shard: Shard,
    /// One for each solver, by its role.
    pub ledgers: BTreeMap<String, Ledger>,
    /// For `learn`: what was solved under each prior that it has left behind.
    pub rounds: Vec<Round>,
    pub mining: Mining,
}

/// How far one solver has come.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ledger {
    /// By rising phase.
    pub sweeps: Vec<Finished>,
    /// The solutions of the last of those.
    pub hits: Vec<Claim>,
    /// What the shortcuts had by then, the best first.
    pub proposals: Vec<Claim>,
    pub pending: Option<Pending>,
    /// Whether prefixes that only seemed equal have misled it.
    pub misled: bool,
    /// Whether that happened in a shard, which from then on sweeps for the others too.
    pub covers_all: bool,
    /// For a template.
    pub constants: Constants,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Finished {
    pub phase: u32,
    /// False if it was one shard's part of the phase.
    pub whole: bool,
    pub candidates: u64,
    pub steps: u64,
    /// What the scheduler was told, so that it takes the same strides again.
    pub work: Option<u64>,
    /// Whether a proposal had waited long enough, and whether no later phase can hold a solution.
    pub settled: bool,
    pub exhausted: bool,
}

/// A program that solves the task in a phase. It is checked again when it is read.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Claim {
    pub program: String,
    pub phase: u32,
}

/// The numbers of the first instructions of a program.
pub(crate) type Prefix = Vec<u8>;

/// A sweep that is under way.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pending {
    pub phase: u32,
    /// Whether it takes prefixes as equal that are so on the cases which walks carry.
    pub trusts_cases: bool,
    pub candidates: u64,
    /// For each job, the prefixes whose subtrees are still to be walked.
    pub jobs: Vec<Vec<Prefix>>,
    pub hits: Vec<Claim>,
}

/// The first job of a template that is not known to fail.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Constants {
    pub level: u32,
    pub job: u64,
    /// Whether it gave the first of the ledger's hits.
    pub fits: bool,
    pub tried: u64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Round {
    pub phase: u32,
    /// The number of each task that was solved, its answer, and whether that is first in Levin order.
    pub solved: Vec<(usize, Claim, bool)>,
    /// For every task, the candidates and the steps so far.
    pub spent: Vec<[u64; 2]>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mining {
    /// So many sequences have been solved for.
    pub solved: usize,
    /// The last phase whose matches are all here.
    pub phase: Option<u32>,
    pub candidates: u64,
    pub matches: Vec<Matched>,
    /// The programs that the prior has learned from.
    pub taught: Vec<String>,
    /// The hashes that were given up.
    pub closed: Vec<u64>,
    /// The programs of the next phase that lead to some sequence, and whether the bank made them.
    pub suspects: Vec<(String, bool)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Matched {
    pub sequence: usize,
    pub program: String,
    pub offset: i32,
    pub exact: bool,
    pub solved: bool,
    /// As text, since JSON readers may round the last digit of a number.
    pub bits: String,
}
