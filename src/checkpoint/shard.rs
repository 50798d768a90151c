//! One of several parts that each phase of a search is dealt into.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::refuse;
use crate::{Error, Result};

/// Part K of N. The default is the whole. It displays and parses as `K/N`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    number: u32,
    count: u32,
}

impl Shard {
    /// `number` is from 1 to `count`.
    pub fn new(number: u32, count: u32) -> Result<Self> {
        if !(1..=count).contains(&number) {
            refuse!("there is no shard {number}/{count}: K/N has K from 1 to N");
        }
        Ok(Self { number, count })
    }

    /// Whether it is the only one.
    pub fn is_whole(self) -> bool {
        self.count == 1
    }

    pub(crate) fn is_first(self) -> bool {
        self.number == 1
    }

    /// Whether a piece of work is its own, by the number or the hash of that.
    pub(crate) fn owns(self, piece: u64) -> bool {
        piece % u64::from(self.count) == u64::from(self.number - 1)
    }

    /// Checks that some shards are all of one whole, each once.
    pub(super) fn check_complete(shards: &[Self]) -> Result<()> {
        let Some(&Self { count, .. }) = shards.first() else { refuse!("there are no shards to merge") };
        if let Some(other) = shards.iter().find(|shard| shard.count != count) {
            refuse!("the shards {} and {other} are not parts of one whole", shards[0]);
        }
        let mut numbers: Vec<_> = shards.iter().map(|shard| shard.number).collect();
        numbers.sort_unstable();
        if let Some([twice, _]) = numbers.array_windows().find(|[a, b]| a == b) {
            refuse!("the shard {twice}/{count} is given twice");
        }
        match (1..=count).find(|number| numbers.binary_search(number).is_err()) {
            Some(missing) => refuse!("the shard {missing}/{count} is missing"),
            None => Ok(()),
        }
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { number: 1, count: 1 }
    }
}

impl Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/').map(|(number, count)| (number.trim().parse(), count.trim().parse())) {
            Some((Ok(number), Ok(count))) => Self::new(number, count),
            _ => refuse!("a shard is written K/N, as in 3/16"),
        }
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}
